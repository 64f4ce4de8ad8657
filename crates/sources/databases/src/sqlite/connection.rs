//! One open database, with its schema kept current.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use keylend_gate::Failure;
use keylend_store::{APPLICATION_ID, Engine, FileStamp};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::{failure, inspect};
use crate::budget::Budget;
use crate::cell::Cell;
use crate::schema::Schema;
use crate::spreadsheets;
use crate::statement::{Sink, Statement};

const INSTRUCTIONS_BETWEEN_CHECKS: i32 = 2000;

pub(crate) struct Session {
    pub(super) connection: Connection,
    pub(super) stamp: FileStamp,
    /// With the version that it was read at.
    schema: Option<(i64, Arc<Schema>)>,
    /// When a read that was left open began.
    open_since: Option<Instant>,
}

impl Session {
    /// A connection that is read-only from the start can neither recover from a crashed writer nor tidy up after
    /// itself, so this one is only barred from changing the data.
    pub fn read_only(path: &Path) -> Result<Self, Failure> {
        let session = Self::open(path)?;
        session.connection.execute_batch("PRAGMA query_only = ON").map_err(failure)?;
        Ok(session)
    }

    /// Never creates the file. SQLite opens a write-protected one for reading.
    pub(super) fn open(path: &Path) -> Result<Self, Failure> {
        let stamp = FileStamp::of(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Failure::new(
                "database_missing",
                "the database's file has been moved or deleted. The owner can put it back, or remove it from Keylend and add it from its new place.",
            ),
            _ => Failure::new("database_unreadable", format!("the database's file can't be read: {error}.")),
        })?;
        let connect = || {
            let connection =
                Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            // The file may come from anywhere, so its views and triggers get no special trust.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
            // Otherwise a statement is compiled again for each new bound value.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            Ok(connection)
        };
        Ok(Self { connection: connect().map_err(failure)?, stamp, schema: None, open_since: None })
    }

    /// Gives `look` one consistent moment of the database.
    pub fn read<T>(
        &mut self,
        budget: &Budget,
        look: impl FnOnce(&Self, &Arc<Schema>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let seen = self.read_and_stay(Instant::now(), budget, look);
        self.roll_back();
        seen
    }

    /// The same, of a moment after `asked_at`, and leaves that open for the next call until [`Self::roll_back`].
    pub(super) fn read_and_stay<T>(
        &mut self,
        asked_at: Instant,
        budget: &Budget,
        look: impl FnOnce(&Self, &Arc<Schema>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let schema = match self.schema.clone() {
            Some((_, schema)) if self.is_open_after(asked_at) => self.keep_to(budget).map(|()| schema),
            _ => {
                self.roll_back();
                self.open_since = Some(Instant::now());
                self.begin("BEGIN", budget)
            }
        };
        let seen = schema.and_then(|schema| look(self, &schema));
        seen.inspect_err(|_| self.roll_back()).map_err(|failure| budget.explain(failure))
    }

    pub(super) fn is_open_after(&self, moment: Instant) -> bool {
        self.open_since > Some(moment)
    }

    /// In a transaction that could not be ended.
    pub(super) fn is_stuck(&self) -> bool {
        self.open_since.is_none() && !self.connection.is_autocommit()
    }

    fn keep_to(&mut self, budget: &Budget) -> Result<(), Failure> {
        let watched = budget.clone();
        self.connection.progress_handler(INSTRUCTIONS_BETWEEN_CHECKS, Some(move || watched.is_spent())).map_err(failure)
    }

    pub(super) fn begin(&mut self, begin: &str, budget: &Budget) -> Result<Arc<Schema>, Failure> {
        self.keep_to(budget)?;
        self.connection.busy_timeout(budget.lock_wait).map_err(failure)?;
        self.execute(begin)?;
        let version = self.number("PRAGMA schema_version")?;
        if let Some((_, schema)) = self.schema.as_ref().filter(|(known, _)| *known == version) {
            return Ok(schema.clone());
        }
        let application = self.number("PRAGMA application_id")?;
        if application == i64::from(APPLICATION_ID) {
            return Err(Failure::new(
                "database_unreadable",
                "that is one of Keylend's own files, which are never shared.",
            ));
        }
        let mut tables = inspect::tables(&self.connection).map_err(failure)?;
        if application == i64::from(spreadsheets::COPY_ID) {
            tables = spreadsheets::describe(&self.connection, tables).map_err(failure)?;
        }
        Ok(self.schema.insert((version, Arc::new(Schema::new(Engine::Sqlite, tables)))).1.clone())
    }

    pub fn run(&self, statement: &Statement, each: Sink<'_>) -> Result<(), Failure> {
        let mut prepared = self.connection.prepare_cached(&statement.sql).map_err(failure)?;
        for (place, value) in (1_usize..).zip(&statement.values) {
            let cell = Cell::of(value);
            let value = match &cell {
                Cell::Null => ValueRef::Null,
                Cell::Integer(whole) => ValueRef::Integer(*whole),
                Cell::Real(real) => ValueRef::Real(*real),
                Cell::Text(text) => ValueRef::Text(text),
                Cell::Bytes(bytes) => ValueRef::Blob(bytes),
            };
            prepared.raw_bind_parameter(place, value).map_err(failure)?;
        }
        let width = prepared.column_count();
        let (mut rows, mut spare) = (prepared.raw_query(), Vec::<Cell<'_>>::with_capacity(width));
        while let Some(row) = rows.next().map_err(failure)? {
            let cell = |place| match row.get_ref(place) {
                Ok(ValueRef::Null) | Err(_) => Cell::Null,
                Ok(ValueRef::Integer(whole)) => Cell::Integer(whole),
                Ok(ValueRef::Real(real)) => Cell::Real(real),
                Ok(ValueRef::Text(text)) => Cell::Text(text.into()),
                Ok(ValueRef::Blob(bytes)) => Cell::Bytes(bytes.into()),
            };
            let mut cells = emptied(spare);
            cells.extend((0..width).map(cell));
            each(&cells)?;
            spare = emptied(cells);
        }
        Ok(())
    }

    /// Out of reach of the budget: a transaction must end, and a commit must not be reported as interrupted.
    pub(super) fn end(&mut self, how: &str) -> Result<(), Failure> {
        self.connection.progress_handler(0, None::<fn() -> bool>).map_err(failure)?;
        self.execute(how)
    }

    pub(super) fn roll_back(&mut self) {
        self.open_since = None;
        if !self.connection.is_autocommit() {
            // If this fails the session is not reused, and closing it rolls back.
            let _ = self.end("ROLLBACK");
        }
    }

    pub(super) fn execute(&self, sql: &str) -> Result<(), Failure> {
        self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute([])).map(drop).map_err(failure)
    }

    fn number(&self, sql: &str) -> Result<i64, Failure> {
        self.connection.prepare_cached(sql).and_then(|mut query| query.query_row([], |row| row.get(0))).map_err(failure)
    }
}

/// Keeps the allocation for cells that borrow from another row.
fn emptied<'a>(mut cells: Vec<Cell<'_>>) -> Vec<Cell<'a>> {
    cells.clear();
    cells.into_iter().map(|_| Cell::Null).collect()
}
