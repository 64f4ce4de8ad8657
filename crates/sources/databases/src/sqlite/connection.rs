//! One open database, with its schema kept current.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use keylend_gate::Failure;
use keylend_store::{APPLICATION_ID, FileStamp};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use tokio_util::sync::CancellationToken;

use super::{failure, inspect};
use crate::schema::Schema;

const LONGEST_QUERY: Duration = Duration::from_secs(30);
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(5);
const INSTRUCTIONS_BETWEEN_CHECKS: i32 = 2000;

/// How long work may go on.
#[derive(Clone)]
pub(crate) struct Budget {
    deadline: Instant,
    lock_wait: Duration,
    cancel: CancellationToken,
}

impl Budget {
    pub fn full(cancel: &CancellationToken) -> Self {
        Self { deadline: Instant::now() + LONGEST_QUERY, lock_wait: LONGEST_LOCK_WAIT, cancel: cancel.clone() }
    }

    pub(super) fn brief(time: Duration, cancel: &CancellationToken) -> Self {
        Self { deadline: Instant::now() + time, lock_wait: Duration::ZERO, cancel: cancel.clone() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() > self.deadline
    }

    /// Tells a cancellation from the timeout that SQLite takes it for.
    pub(super) fn explain(&self, failure: Failure) -> Failure {
        if self.cancel.is_cancelled() { Failure::Cancelled } else { failure }
    }
}

pub(crate) struct Session {
    pub(super) connection: Connection,
    pub(super) stamp: FileStamp,
    schema: Option<Arc<Schema>>,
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
                "the database's file has been moved or deleted. The owner can add it again in the Keylend app.",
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
        Ok(Self { connection: connect().map_err(failure)?, stamp, schema: None })
    }

    /// Gives `look` one consistent moment of the database.
    pub fn read<T>(
        &mut self,
        budget: &Budget,
        look: impl FnOnce(&Self, &Schema) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let seen = self.begin("BEGIN", budget).and_then(|schema| look(self, &schema));
        self.roll_back();
        seen.map_err(|failure| budget.explain(failure))
    }

    pub(super) fn begin(&mut self, begin: &str, budget: &Budget) -> Result<Arc<Schema>, Failure> {
        let watched = budget.clone();
        self.connection
            .progress_handler(INSTRUCTIONS_BETWEEN_CHECKS, Some(move || watched.is_spent()))
            .map_err(failure)?;
        self.connection.busy_timeout(budget.lock_wait).map_err(failure)?;
        self.execute(begin)?;
        let version = self.number("PRAGMA schema_version")?;
        if let Some(schema) = self.schema.as_ref().filter(|schema| schema.version == version) {
            return Ok(schema.clone());
        }
        if self.number("PRAGMA application_id")? == i64::from(APPLICATION_ID) {
            return Err(Failure::new(
                "database_unreadable",
                "that is one of Keylend's own files, which are never shared.",
            ));
        }
        let tables = inspect::tables(&self.connection).map_err(failure)?;
        Ok(self.schema.insert(Arc::new(Schema { version, tables })).clone())
    }

    /// Out of reach of the budget: a transaction must end, and a commit must not be reported as interrupted.
    pub(super) fn end(&mut self, how: &str) -> Result<(), Failure> {
        self.connection.progress_handler(0, None::<fn() -> bool>).map_err(failure)?;
        self.execute(how)
    }

    pub(super) fn roll_back(&mut self) {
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
