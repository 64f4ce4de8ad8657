//! One of Keylend's own SQLite files: opened, checked for its format version, and kept current.

use std::fs;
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

pub struct Database {
    path: PathBuf,
    /// Entry `n` takes the file from format `n` to `n + 1`. Released entries never change.
    migrations: &'static [&'static str],
    log: Log,
    open: Option<Open>,
    revision: u64,
}

struct Open {
    connection: Connection,
    stamp: FileStamp,
    log_stamp: Option<FileStamp>,
    data_version: i64,
}

/// SQLite lays a write-ahead log over whatever file it finds beside it, even one that has since been replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Log {
    /// Checkpointed after every write, so the file alone is the whole truth: it can be copied, moved or restored.
    KeptEmpty,
    /// Left for SQLite to checkpoint, which makes frequent writes cheap.
    Gathers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Survives {
    Crash,
    PowerLoss,
}

impl Database {
    /// The file is opened when it is first used.
    pub const fn at(path: PathBuf, migrations: &'static [&'static str], log: Log) -> Self {
        Self { path, migrations, log, open: None, revision: 0 }
    }

    /// Rises whenever the contents may have changed, in any process.
    pub fn revision(&mut self) -> Result<u64, StoreError> {
        self.read(|_| Ok(()))?;
        Ok(self.revision)
    }

    pub fn read<T>(&mut self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let result = self.current().and_then(|open| Ok(read(&open.connection)?));
        result.map_err(|fault| fault.at(&self.path))
    }

    /// Commits only if `change` succeeds.
    pub fn write<T, E: From<StoreError>>(
        &mut self,
        survives: Survives,
        change: impl FnOnce(&Connection) -> Result<T, E>,
    ) -> Result<T, E> {
        self.revision += 1;
        let (path, log) = (self.path.clone(), self.log);
        let failed = |error: rusqlite::Error| Fault::from(error).at(&path);
        let Open { connection, stamp, .. } = self.current().map_err(|fault| fault.at(&path))?;
        let level = if survives == Survives::PowerLoss { "FULL" } else { "NORMAL" };
        connection.pragma_update(None, "synchronous", level).map_err(failed)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
        let value = change(&transaction)?;
        transaction.commit().map_err(failed)?;
        if log == Log::KeptEmpty {
            empty_log(connection);
        }
        // Reopening after its own checkpoint would make SQLite forget it, and the log would then grow without end.
        if let Some(written) = FileStamp::of(&path).ok().filter(|written| written.is_same_file(*stamp)) {
            *stamp = written;
        }
        Ok(value)
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    fn current(&mut self) -> Result<&mut Open, Fault> {
        let stamp = FileStamp::of(&self.path).ok();
        let mut open = match self.open.take() {
            Some(open) if Some(open.stamp) == stamp => open,
            Some(stale) => {
                self.close(stale, stamp);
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
        Ok(self.open.insert(open))
    }

    /// `found` is what is at the path now. Only a file that is as this connection left it is written to.
    fn close(&self, open: Open, found: Option<FileStamp>) {
        let is_still = |was: Option<FileStamp>, now: Option<FileStamp>| {
            was.zip(now).is_some_and(|(was, now)| was.is_same_file(now))
        };
        if found == Some(open.stamp) {
            let _ = open.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false);
        } else if self.log == Log::Gathers
            && !is_still(Some(open.stamp), found)
            && is_still(open.log_stamp, self.log_stamp())
        {
            // The log belongs to the file that has gone, and must not be laid over its successor.
            for suffix in ["-wal", "-shm"] {
                let _ = fs::remove_file(self.beside(suffix));
            }
        }
    }

    fn log_stamp(&self) -> Option<FileStamp> {
        FileStamp::of(&self.beside("-wal")).ok()
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.path.clone();
        path.as_mut_os_string().push(suffix);
        path
    }

    fn connect(&self) -> Result<Open, Fault> {
        let mut connection = Connection::open(&self.path)?;
        // Closing would otherwise write to a file that was refused. `close` lifts this when that is safe.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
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
            empty_log(&connection);
        }
        Ok(Open { connection, stamp: FileStamp::of(&self.path)?, log_stamp: self.log_stamp(), data_version: -1 })
    }

    fn known_format(&self, connection: &Connection) -> Result<usize, Fault> {
        let number = |sql| connection.prepare_cached(sql)?.query_row([], |row| row.get::<_, i64>(0));
        // One moment, or a file that another process is making could be taken for somebody else's.
        let _moment = connection.is_autocommit().then(|| connection.unchecked_transaction()).transpose()?;
        let found = u32::try_from(number("PRAGMA user_version")?).unwrap_or(u32::MAX);
        let is_ours = number("PRAGMA application_id")? == i64::from(APPLICATION_ID);
        let known = self.migrations.len() as u32;
        if !is_ours && (found, number("SELECT count(*) FROM sqlite_schema")?) != (0, 0) {
            Err(Fault::Damaged("it is not one of Keylend's files".into()))
        } else if found > known {
            Err(Fault::Newer { found, known })
        } else {
            Ok(found as usize)
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(open) = self.open.take() {
            self.close(open, FileStamp::of(&self.path).ok());
        }
    }
}

/// A failure loses nothing: what was committed stays in the log until the next checkpoint.
fn empty_log(connection: &Connection) {
    if let Err(error) = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)") {
        tracing::warn!("a checkpoint failed: {error}");
    }
}

/// SQLite does not wait for a lock here, and an AI app may start two copies of the server on a new folder.
pub fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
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

pub fn to_json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

pub fn json_at<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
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
