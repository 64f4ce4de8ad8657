//! One of Keylend's own SQLite files: opened, checked for its format version, and kept current.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, Row, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Fault, FileStamp, StoreError};

/// "KLND" in the header of Keylend's own files, so that no copy of one can be mistaken for data.
pub const APPLICATION_ID: i32 = 0x4B4C_4E44;
const LOCK_WAIT: Duration = Duration::from_secs(5);

pub(crate) struct Database {
    path: PathBuf,
    /// Entry `n` takes the file from format `n` to `n + 1`. Released entries never change.
    migrations: &'static [&'static str],
    open: Option<Open>,
    revision: u64,
}

struct Open {
    connection: Connection,
    stamp: FileStamp,
    data_version: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Survives {
    Crash,
    PowerLoss,
}

impl Database {
    pub fn open(path: PathBuf, migrations: &'static [&'static str]) -> Result<Self, StoreError> {
        let mut database = Self { path, migrations, open: None, revision: 0 };
        database.revision()?;
        Ok(database)
    }

    /// Rises whenever the contents may have changed, in any process.
    pub fn revision(&mut self) -> Result<u64, StoreError> {
        self.read(|_| Ok(()))?;
        Ok(self.revision)
    }

    pub fn read<T>(&mut self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let result = self.current().and_then(|connection| Ok(read(connection)?));
        result.map_err(|fault| fault.at(&self.path))
    }

    /// Commits only if `change` succeeds.
    pub fn write<T, E: From<StoreError>>(
        &mut self,
        survives: Survives,
        change: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        self.revision += 1;
        let path = self.path.clone();
        let failed = |error: rusqlite::Error| Fault::from(error).at(&path);
        let connection = self.current().map_err(|fault| fault.at(&path))?;
        let level = if survives == Survives::PowerLoss { "FULL" } else { "NORMAL" };
        connection.pragma_update(None, "synchronous", level).map_err(failed)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        let value = change(&transaction)?;
        transaction.commit().map_err(failed)?;
        Ok(value)
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    fn current(&mut self) -> Result<&mut Connection, Fault> {
        let stamp = FileStamp::of(&self.path).ok();
        let mut open = match self.open.take() {
            Some(open) if Some(open.stamp) == stamp => open,
            Some(stale) => {
                // Its log belongs to the file as it was, and must not be folded into whatever is there now.
                stale.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
                drop(stale);
                self.connect()?
            }
            None => self.connect()?,
        };
        let data_version = open.connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        if data_version != open.data_version {
            self.known_format(&open.connection)?;
            open.data_version = data_version;
            self.revision += 1;
        }
        Ok(&mut self.open.insert(open).connection)
    }

    fn connect(&self) -> Result<Open, Fault> {
        let mut connection = Connection::open(&self.path)?;
        connection.busy_timeout(LOCK_WAIT)?;
        // History is only appended to, so a large cache would hold pages that are never read again.
        connection.pragma_update(None, "cache_size", -256)?;
        if self.known_format(&connection)? < self.migrations.len() {
            use_write_ahead_log(&connection)?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            // Read again under the lock: another process may have got here first.
            for migration in self.migrations.iter().skip(self.known_format(&transaction)?) {
                transaction.execute_batch(migration)?;
            }
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", self.migrations.len() as u32)?;
            transaction.commit()?;
        }
        Ok(Open { connection, stamp: FileStamp::of(&self.path)?, data_version: -1 })
    }

    fn known_format(&self, connection: &Connection) -> Result<usize, Fault> {
        let (found, application, objects): (u32, i32, u32) = connection.query_row(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_user_version, pragma_application_id",
            [],
            |row| row.try_into(),
        )?;
        let known = self.migrations.len() as u32;
        if found > known {
            Err(Fault::Newer { found, known })
        } else if application != APPLICATION_ID && (found, objects) != (0, 0) {
            Err(Fault::Damaged("it is not one of Keylend's files".into()))
        } else {
            Ok(found as usize)
        }
    }
}

/// SQLite does not wait for a lock here, and an AI app may start two copies of the server on a new folder.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline => {
                sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub(crate) fn json_at<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(unreadable)
}

pub(crate) fn time_at(row: &Row<'_>, column: &str) -> rusqlite::Result<Timestamp> {
    Timestamp::from_millisecond(row.get(column)?).map_err(unreadable)
}

pub(crate) fn optional_time_at(row: &Row<'_>, column: &str) -> rusqlite::Result<Option<Timestamp>> {
    row.get::<_, Option<i64>>(column)?.map(Timestamp::from_millisecond).transpose().map_err(unreadable)
}

pub(crate) fn unreadable(error: impl std::error::Error + Send + Sync + 'static) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into())
}
