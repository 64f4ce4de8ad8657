//! The tables of `state.db`, and the rows in them.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Capabilities, EXTRA_LASTS, Extra, Lifetime, SecretHash, Token, TokenKind};
use rusqlite::{Connection, OptionalExtension, Params, Row, params};

use crate::database::{json_at, optional_time_at, time_at, to_json, unreadable};
use crate::{Fault, SourceRecord, StoreError};

pub(crate) const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE tokens (
        id TEXT PRIMARY KEY, secret_sha256 BLOB UNIQUE, name TEXT NOT NULL, kind TEXT NOT NULL,
        capabilities TEXT NOT NULL, sources TEXT NOT NULL, lock TEXT, lifetime_hours INTEGER NOT NULL,
        created_at INTEGER NOT NULL, renewed_at INTEGER NOT NULL, last_used_at INTEGER, last_contact_at INTEGER,
        paused INTEGER NOT NULL, revoked_at INTEGER, revoked_reason TEXT
    ) STRICT;
    CREATE TABLE sources (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL) STRICT;
    CREATE TABLE settings (all_paused INTEGER NOT NULL) STRICT;
    INSERT INTO settings VALUES (0);
",
    "
    CREATE TABLE loans (
        id TEXT PRIMARY KEY, account TEXT NOT NULL, token_id TEXT UNIQUE, remote_id TEXT NOT NULL,
        capabilities TEXT NOT NULL, expires_at INTEGER NOT NULL
    ) STRICT;
    ALTER TABLE tokens ADD COLUMN team TEXT;
",
    "
    CREATE TABLE pins (
        source TEXT NOT NULL, offer TEXT NOT NULL, name TEXT NOT NULL, listed_name TEXT NOT NULL, kind TEXT NOT NULL,
        digest BLOB, listed TEXT, confirm_key TEXT, accepted TEXT, proposed TEXT, UNIQUE (source, offer, name)
    ) STRICT;
    ALTER TABLE tokens ADD COLUMN switched_off TEXT NOT NULL DEFAULT '[]';
",
    "CREATE TABLE imports (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;",
    "
    ALTER TABLE tokens ADD COLUMN shown TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE sources ADD COLUMN upkeep TEXT NOT NULL DEFAULT '{}';
    CREATE TABLE operations (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, started_at INTEGER NOT NULL, running INTEGER NOT NULL,
        record TEXT NOT NULL
    ) STRICT;
    CREATE TABLE removals (source TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
",
    "-- A source may now be a spreadsheet, which an earlier Keylend would take for damage.",
    "-- Or entities, or a folder of documents.",
    "ALTER TABLE tokens ADD COLUMN extras TEXT NOT NULL DEFAULT '[]';",
    "-- A token may now be a session of `keylend serve`, or be made by one.",
    "
    ALTER TABLE settings ADD COLUMN locked_down INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE access_rules (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
    CREATE TABLE enrolments (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
    CREATE TABLE revocations (seq INTEGER PRIMARY KEY, token_id TEXT NOT NULL) STRICT;
    CREATE TRIGGER feed AFTER UPDATE ON tokens
    WHEN old.revoked_at IS NULL AND new.revoked_at IS NOT NULL AND new.secret_sha256 IS NOT NULL
    BEGIN INSERT INTO revocations (token_id) VALUES (new.id); END;
",
];

/// The state, inside one transaction.
pub struct Records<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) path: &'a Path,
}

impl Records<'_> {
    /// Oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>, StoreError> {
        self.query("SELECT * FROM tokens ORDER BY rowid", [], token_from)
    }

    pub fn token(&self, id: &str) -> Result<Option<Token>, StoreError> {
        Ok(self.query("SELECT * FROM tokens WHERE id = ?", [id], token_from)?.pop())
    }

    /// As it stands, which for one that a session made depends on that session too.
    pub fn in_force(&self, token: Token) -> Result<Token, StoreError> {
        let Some(issuer) = token.kind.issuer() else { return Ok(token) };
        let missing = || Fault::Damaged("a token's session is missing".into()).at(self.path);
        Ok(token.under(&self.token(issuer)?.ok_or_else(missing)?))
    }

    pub fn token_with_secret(&self, hash: SecretHash) -> Result<Option<Token>, StoreError> {
        Ok(self.query("SELECT * FROM tokens WHERE secret_sha256 = ?", [hash.0], token_from)?.pop())
    }

    pub fn save_token(&self, token: &Token) -> Result<(), StoreError> {
        let millisecond = |at: Option<Timestamp>| at.map(Timestamp::as_millisecond);
        self.execute(
            "INSERT INTO tokens VALUES (?1, NULL, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
             ON CONFLICT (id) DO UPDATE SET name = ?2, kind = ?3, capabilities = ?4, sources = ?5, lock = ?6,
                lifetime_hours = ?7, renewed_at = ?9, last_used_at = ?10, last_contact_at = ?11, paused = ?12,
                revoked_at = ?13, revoked_reason = ?14, team = ?15, switched_off = ?16, shown = ?17, extras = ?18",
            params![
                token.id,
                token.name,
                self.checked(to_json(&token.kind))?,
                self.checked(to_json(&token.capabilities))?,
                self.checked(to_json(&token.sources))?,
                token.lock,
                token.lifetime.in_hours(),
                token.created_at.as_millisecond(),
                token.renewed_at.as_millisecond(),
                millisecond(token.last_used_at),
                millisecond(token.last_contact_at),
                token.paused,
                millisecond(token.revoked_at),
                token.revoked_reason,
                token.team,
                self.checked(to_json(&token.switched_off))?,
                self.checked(to_json(&token.shown))?,
                self.checked(to_json(&token.extras))?,
            ],
        )?;
        let Some(at) = token.revoked_at.filter(|_| token.kind.is_session()) else { return Ok(()) };
        self.execute(
            "UPDATE tokens SET revoked_at = ?2, revoked_reason = 'the session that made it was revoked'
             WHERE kind ->> 'issuer' = ?1 AND revoked_at IS NULL",
            params![token.id, at.as_millisecond()],
        )
    }

    pub fn forget_token(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM tokens WHERE id = ?", [id])
    }

    pub fn set_secret(&self, token_id: &str, hash: SecretHash) -> Result<(), StoreError> {
        self.execute("UPDATE tokens SET secret_sha256 = ? WHERE id = ?", params![hash.0, token_id])
    }

    /// Changes a token that exists, and does nothing otherwise.
    pub fn update_token(&self, id: &str, change: impl FnOnce(&mut Token)) -> Result<(), StoreError> {
        let Some(mut token) = self.token(id)? else { return Ok(()) };
        change(&mut token);
        self.save_token(&token)
    }

    /// Oldest first.
    pub fn sources(&self) -> Result<Vec<SourceRecord>, StoreError> {
        self.query("SELECT * FROM sources ORDER BY rowid", [], |row| {
            Ok(SourceRecord {
                id: row.get("id")?,
                name: row.get("name")?,
                kind: json_at(row, "kind")?,
                upkeep: json_at(row, "upkeep")?,
            })
        })
    }

    /// A source that has this id already is replaced.
    pub fn add_source(&self, source: &SourceRecord) -> Result<(), StoreError> {
        let (kind, upkeep) = (self.checked(to_json(&source.kind))?, self.checked(to_json(&source.upkeep))?);
        self.execute(
            "INSERT INTO sources VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET name = ?2, kind = ?3, upkeep = ?4",
            [&source.id, &source.name, &kind, &upkeep],
        )
    }

    /// Tokens keep the id, so one that was locked to this source stays locked, to nothing.
    pub fn remove_source(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM pins WHERE source = ?", [id])?;
        self.execute("DELETE FROM sources WHERE id = ?", [id])
    }

    pub fn all_paused(&self) -> Result<bool, StoreError> {
        let paused = self.connection.query_row("SELECT all_paused FROM settings", [], |row| row.get(0)).optional();
        self.checked(paused)?.ok_or_else(|| Fault::Damaged("its settings are missing".into()).at(self.path))
    }

    pub fn set_all_paused(&self, paused: bool) -> Result<(), StoreError> {
        self.execute("UPDATE settings SET all_paused = ?", [paused])
    }

    pub(crate) fn query<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        convert: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, StoreError> {
        let statement = self.connection.prepare_cached(sql);
        self.checked(statement.and_then(|mut statement| statement.query_map(parameters, convert)?.collect()))
    }

    pub(crate) fn execute(&self, sql: &str, parameters: impl Params) -> Result<(), StoreError> {
        self.checked(self.connection.execute(sql, parameters)).map(drop)
    }

    pub(crate) fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T, StoreError> {
        result.map_err(|error| Fault::from(error).at(self.path))
    }
}

pub(crate) fn token_from(row: &Row<'_>) -> rusqlite::Result<Token> {
    let kind: TokenKind = json_at(row, "kind")?;
    let mut extras: Vec<Extra> = json_at(row, "extras")?;
    // Setting the clock back must not stretch one.
    extras.retain(|extra| (SignedDuration::ZERO..=EXTRA_LASTS).contains(&extra.until.duration_since(Timestamp::now())));
    Ok(Token {
        id: row.get("id")?,
        name: row.get("name")?,
        // Masked on the way in, so that the rule holds whatever wrote the row.
        capabilities: json_at::<Capabilities>(row, "capabilities")?.within(kind.ceiling()),
        kind,
        sources: json_at(row, "sources")?,
        lock: row.get("lock")?,
        team: row.get("team")?,
        switched_off: json_at(row, "switched_off")?,
        shown: json_at(row, "shown")?,
        extras,
        lifetime: Lifetime::from_stored_hours(row.get("lifetime_hours")?).map_err(unreadable)?,
        created_at: time_at(row, "created_at")?,
        renewed_at: time_at(row, "renewed_at")?,
        last_used_at: optional_time_at(row, "last_used_at")?,
        last_contact_at: optional_time_at(row, "last_contact_at")?,
        paused: row.get("paused")?,
        revoked_at: optional_time_at(row, "revoked_at")?,
        revoked_reason: row.get("revoked_reason")?,
    })
}
