//! History: what was asked, decided and done.

mod entry;
mod retention;
mod search;

use std::ops::ControlFlow;

pub use entry::{Entry, EntryId, Outcome, OutcomeGroup, Receipt};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Verb, mask_credentials, mask_secrets};
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags, Row, Statement, params};
pub use search::{Asker, Sought};

use crate::database::{Database, Log, Survives, json_at, time_at, to_json};
use crate::{Fault, Home, Presence, StoreError};

const MIGRATIONS: &[&str] = &[
    "
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, token_id TEXT, asker TEXT, is_test INTEGER NOT NULL,
        tool TEXT, verb TEXT NOT NULL, object TEXT NOT NULL, outcome TEXT NOT NULL, approved INTEGER NOT NULL,
        arguments TEXT, detail TEXT, process TEXT
    ) STRICT;
    CREATE INDEX entries_by_token ON entries (token_id);
",
    "
    ALTER TABLE entries ADD COLUMN source TEXT;
    ALTER TABLE entries ADD COLUMN is_read INTEGER;
    CREATE VIRTUAL TABLE search USING fts5(
        words, content = '', contentless_delete = 1, detail = none, tokenize = 'unicode61 remove_diacritics 2'
    );
    CREATE VIRTUAL TABLE terms USING fts5vocab(search, instance);
    CREATE TABLE rewritten (id INTEGER PRIMARY KEY) STRICT;
    CREATE TABLE marks (indexed INTEGER NOT NULL, thinned INTEGER NOT NULL) STRICT;
    INSERT INTO marks VALUES (0, 0);
",
    "ALTER TABLE entries ADD COLUMN answered_by TEXT;",
    "
    DROP TABLE search;
    CREATE VIRTUAL TABLE search USING fts5(
        words, content = '', contentless_delete = 1, detail = none, tokenize = 'unicode61 remove_diacritics 2',
        prefix = '3 4 5 6 7 8'
    );
    DELETE FROM rewritten;
    UPDATE marks SET indexed = 0;
",
];
/// OR FAIL spares SQLite a journal for each statement. The transaction is rolled back whole in any case.
const INSERT: &str = "INSERT OR FAIL INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const REPLACE: &str = "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
const LONGEST_TEXT: usize = 2000;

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
            let mut insert = connection.prepare_cached(INSERT)?;
            entries.iter().try_for_each(|entry| save(connection, &mut insert, None, entry, None).map(drop))
        })
    }

    /// Adds an entry, or with `id` brings one up to date. `process` is the one that will settle it.
    pub(crate) fn save(&self, id: Option<EntryId>, entry: &Entry, process: &Presence) -> Result<EntryId, StoreError> {
        let about_to_destroy = entry.approved && entry.outcome == Outcome::Running;
        let survives = if about_to_destroy { Survives::PowerLoss } else { Survives::Crash };
        self.write(survives, |connection| {
            let mut statement = connection.prepare_cached(if id.is_some() { REPLACE } else { INSERT })?;
            save(connection, &mut statement, id, entry, Some(process.id()))
        })
    }

    /// Newest first.
    pub fn page(
        &self,
        before: Option<EntryId>,
        limit: u32,
        token_id: Option<&str>,
    ) -> Result<Vec<(EntryId, Entry)>, StoreError> {
        self.find(&Sought { asker: token_id.map(|id| Asker::Token(id.into())), ..Sought::default() }, before, limit)
    }

    /// Newest first.
    pub fn find(
        &self,
        sought: &Sought,
        before: Option<EntryId>,
        limit: u32,
    ) -> Result<Vec<(EntryId, Entry)>, StoreError> {
        let mut page = Vec::new();
        self.each(sought, before, |id, entry| {
            page.extend((page.len() < limit as usize).then_some((id, entry)));
            if page.len() < limit as usize { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(page)
    }

    /// Newest first, until `visit` has had enough. What a dead process left unsettled is given as it now stands.
    pub fn each(
        &self,
        sought: &Sought,
        before: Option<EntryId>,
        mut visit: impl FnMut(EntryId, Entry) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let (sql, key) = match (self.expression(sought)?, &sought.asker) {
            (Some(expression), _) => (search::MATCHES, Some(expression)),
            (None, Some(Asker::Token(id))) => {
                ("SELECT * FROM entries WHERE id < ?1 AND token_id = ?2 ORDER BY id DESC", Some(id.clone()))
            }
            (None, _) => ("SELECT * FROM entries WHERE id < ?1 AND ?2 IS NULL ORDER BY id DESC", None),
        };
        self.database.lock().read(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            for row in statement.query_map(params![before.unwrap_or(EntryId::MAX), key], stored_from)? {
                let row = row?;
                let (id, entry) = (row.id, self.as_it_stands(row)?);
                if sought.outcome.is_none_or(|group| group == entry.outcome.group()) && visit(id, entry).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }

    pub fn entry(&self, id: EntryId) -> Result<Option<Entry>, StoreError> {
        let page = self.page(Some(id.saturating_add(1)), 1, None)?;
        Ok(page.into_iter().find(|(found, _)| *found == id).map(|(_, entry)| entry))
    }

    fn as_it_stands(&self, row: Stored) -> rusqlite::Result<Entry> {
        let is_settled = !matches!(row.entry.outcome, Outcome::Waiting | Outcome::Running);
        if is_settled || row.process.is_some_and(|id| Presence::is_running(&self.home, &id)) {
            return Ok(row.entry);
        }
        // Read again: its process may have settled it and exited since the reading began.
        let connection = Connection::open_with_flags(self.home.activity_file(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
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
    let (verb, is_read): (_, Option<bool>) = (json_at(row, "verb")?, row.get("is_read")?);
    // Format 1 did not say what was a read, and masked only Keylend's own tokens.
    let masked = |text: String| if is_read.is_some() { text } else { mask_credentials(&text, 2 * LONGEST_TEXT) };
    let entry = Entry {
        at: time_at(row, "at")?,
        token_id: row.get("token_id")?,
        asker: row.get("asker")?,
        is_test: row.get("is_test")?,
        tool: row.get("tool")?,
        source: row.get("source")?,
        is_read: is_read.unwrap_or(matches!(verb, Verb::Read | Verb::List | Verb::Check)),
        deed: Deed { verb, object: masked(row.get("object")?) },
        outcome: json_at(row, "outcome")?,
        approved: row.get("approved")?,
        answered_by: row.get("answered_by")?,
        arguments: row.get::<_, Option<_>>("arguments")?.map(masked),
        detail: row.get::<_, Option<_>>("detail")?.map(masked),
    };
    Ok(Stored { id: row.get("id")?, process: row.get("process")?, entry })
}

fn save(
    connection: &Connection,
    statement: &mut Statement<'_>,
    id: Option<EntryId>,
    entry: &Entry,
    process: Option<&str>,
) -> rusqlite::Result<EntryId> {
    // All of this text may come from a model.
    let stored = |text: &String| mask_credentials(&mask_secrets(text), LONGEST_TEXT);
    let name = |text: &String| shorten(&mask_secrets(text), LONGEST_TEXT);
    statement.execute(params![
        id,
        entry.at.as_millisecond(),
        entry.token_id,
        entry.asker,
        entry.is_test,
        entry.tool.as_ref().map(name),
        to_json(&entry.deed.verb)?,
        stored(&entry.deed.object),
        to_json(&entry.outcome)?,
        entry.approved,
        entry.arguments.as_ref().map(stored),
        entry.detail.as_ref().map(stored),
        process,
        entry.source,
        entry.is_read,
        entry.answered_by,
    ])?;
    let saved = connection.last_insert_rowid();
    match id {
        Some(id) => search::note_rewritten(connection, id)?,
        None if saved % retention::THINNED_EVERY == 0 => _ = retention::thin(connection, entry.at)?,
        None => {}
    }
    Ok(saved)
}
