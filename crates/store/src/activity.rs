//! History: what was asked, decided and done.

use jiff::Timestamp;
use keylend_policy::text::shorten;
use keylend_policy::{Deed, mask_secrets};
use parking_lot::Mutex;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{Database, Log, Survives, json_at, time_at, to_json};
use crate::{Fault, Home, Presence, StoreError};

const MIGRATIONS: &[&str] = &["
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, token_id TEXT, asker TEXT, is_test INTEGER NOT NULL,
        tool TEXT, verb TEXT NOT NULL, object TEXT NOT NULL, outcome TEXT NOT NULL, approved INTEGER NOT NULL,
        arguments TEXT, detail TEXT, process TEXT
    ) STRICT;
    CREATE INDEX entries_by_token ON entries (token_id);
"];
const LONGEST_TEXT: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Outcome {
    Done,
    /// Done, after a person approved it.
    Approved,
    /// For a person's answer, or for the AI app to collect it.
    Waiting,
    Running,
    /// A person said no.
    Declined,
    /// Keylend said no.
    Refused,
    Failed,
    /// The AI app cancelled it or went away.
    Withdrawn,
    /// Time ran out, or no window could ask.
    Unanswered,
    /// Its process ended while it was running.
    Unknown,
}

pub type EntryId = i64;

/// Names a line of History from outside it. An id alone would be used again if History were started afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: EntryId,
    /// When the call was made, in milliseconds.
    pub at: i64,
}

impl Receipt {
    pub fn of(id: EntryId, entry: &Entry) -> Self {
        Self { id, at: entry.at.as_millisecond() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub at: Timestamp,
    pub token_id: Option<String>,
    /// The token's name at the time. Absent when the owner acted.
    pub asker: Option<String>,
    /// Made by a connection test, not by the AI app.
    pub is_test: bool,
    pub tool: Option<String>,
    pub deed: Deed,
    pub outcome: Outcome,
    /// A person approved it, whatever happened next.
    pub approved: bool,
    pub arguments: Option<String>,
    pub detail: Option<String>,
}

impl Entry {
    pub fn by_owner(deed: Deed, token_id: Option<String>, at: Timestamp) -> Self {
        Self {
            at,
            token_id,
            asker: None,
            is_test: false,
            tool: None,
            deed,
            outcome: Outcome::Done,
            approved: false,
            arguments: None,
            detail: None,
        }
    }
}

pub struct Activity {
    home: Home,
    database: Mutex<Database>,
}

impl Activity {
    pub fn open(home: &Home) -> Result<Self, StoreError> {
        let activity = Self::unopened(home);
        activity.revision().map(|_| activity)
    }

    pub(crate) fn unopened(home: &Home) -> Self {
        Self { home: home.clone(), database: Mutex::new(Database::at(home.activity_file(), MIGRATIONS, Log::Gathers)) }
    }

    pub fn revision(&self) -> Result<u64, StoreError> {
        self.database.lock().revision()
    }

    pub fn append(&self, entries: &[Entry]) -> Result<(), StoreError> {
        self.write(Survives::Crash, |connection| {
            entries.iter().try_for_each(|entry| save(connection, None, entry, None).map(drop))
        })
    }

    /// Adds an entry, or with `id` brings one up to date. `process` is the one that will settle it.
    pub(crate) fn save(&self, id: Option<EntryId>, entry: &Entry, process: &Presence) -> Result<EntryId, StoreError> {
        let about_to_destroy = entry.approved && entry.outcome == Outcome::Running;
        let survives = if about_to_destroy { Survives::PowerLoss } else { Survives::Crash };
        self.write(survives, |connection| save(connection, id, entry, Some(process.id())))
    }

    /// Newest first. What a dead process left unsettled is reported as it now stands.
    pub fn page(
        &self,
        before: Option<EntryId>,
        limit: u32,
        token_id: Option<&str>,
    ) -> Result<Vec<(EntryId, Entry)>, StoreError> {
        let sql = match token_id {
            Some(_) => "SELECT * FROM entries WHERE id < ?1 AND token_id = ?2 ORDER BY id DESC LIMIT ?3",
            None => "SELECT * FROM entries WHERE id < ?1 AND ?2 IS NULL ORDER BY id DESC LIMIT ?3",
        };
        let parameters = params![before.unwrap_or(EntryId::MAX), token_id, limit];
        self.database.lock().read(|connection| {
            let mut page = connection.prepare_cached(sql)?;
            let rows: Vec<Stored> = page.query_map(parameters, stored_from)?.collect::<Result<_, _>>()?;
            rows.into_iter().map(|row| Ok((row.id, self.as_it_stands(connection, row)?))).collect()
        })
    }

    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>, StoreError> {
        let page = self.page(Some(id.saturating_add(1)), 1, None)?;
        Ok(page.into_iter().find(|(found, _)| *found == id).map(|(_, entry)| entry))
    }

    fn as_it_stands(&self, connection: &Connection, row: Stored) -> rusqlite::Result<Entry> {
        let is_settled = !matches!(row.entry.outcome, Outcome::Waiting | Outcome::Running);
        if is_settled || row.process.is_some_and(|id| Presence::is_running(&self.home, &id)) {
            return Ok(row.entry);
        }
        // Read again: its process may have settled it and exited since the page was read.
        let Stored { entry, .. } = connection.query_row("SELECT * FROM entries WHERE id = ?", [row.id], stored_from)?;
        let outcome = match entry.outcome {
            Outcome::Waiting => Outcome::Withdrawn,
            Outcome::Running => Outcome::Unknown,
            settled => settled,
        };
        Ok(Entry { outcome, ..entry })
    }

    fn write<T>(
        &self,
        survives: Survives,
        change: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let failed = |error| Fault::from(error).at(&self.home.activity_file());
        self.database.lock().write(survives, |connection| change(connection).map_err(failed))
    }
}

struct Stored {
    id: EntryId,
    process: Option<String>,
    entry: Entry,
}

fn stored_from(row: &Row<'_>) -> rusqlite::Result<Stored> {
    let entry = Entry {
        at: time_at(row, "at")?,
        token_id: row.get("token_id")?,
        asker: row.get("asker")?,
        is_test: row.get("is_test")?,
        tool: row.get("tool")?,
        deed: Deed { verb: json_at(row, "verb")?, object: row.get("object")? },
        outcome: json_at(row, "outcome")?,
        approved: row.get("approved")?,
        arguments: row.get("arguments")?,
        detail: row.get("detail")?,
    };
    Ok(Stored { id: row.get("id")?, process: row.get("process")?, entry })
}

fn save(
    connection: &Connection,
    id: Option<EntryId>,
    entry: &Entry,
    process: Option<&str>,
) -> rusqlite::Result<EntryId> {
    // All of this text may come from a model.
    let stored = |text: &String| shorten(&mask_secrets(text), LONGEST_TEXT);
    // OR FAIL spares SQLite a journal for each statement. The transaction is rolled back whole in any case.
    let sql = match id {
        Some(_) => "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        None => "INSERT OR FAIL INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    };
    connection.prepare_cached(sql)?.execute(params![
        id,
        entry.at.as_millisecond(),
        entry.token_id,
        entry.asker,
        entry.is_test,
        entry.tool.as_ref().map(stored),
        to_json(&entry.deed.verb)?,
        stored(&entry.deed.object),
        to_json(&entry.outcome)?,
        entry.approved,
        entry.arguments.as_ref().map(stored),
        entry.detail.as_ref().map(stored),
        process,
    ])?;
    Ok(connection.last_insert_rowid())
}
