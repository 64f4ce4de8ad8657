//! Backups of SQLite databases. The files are the only record of which there are, so none can be lost track of.

mod copying;
mod error;
mod progress;
mod restoring;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

pub(crate) use copying::{Copying, require_room};
pub use error::BackupError;
use jiff::Timestamp;
use jiff::fmt::strtime;
use keylend_store::{APPLICATION_ID, FileStamp, Home, SourceRecord, State};
pub(crate) use progress::percent;
pub use progress::settle;
pub use restoring::restore;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::{files, library};

pub(crate) const MOST_BY_AI_APPS: usize = 10;
const LOCK_WAIT: Duration = Duration::from_secs(5);
/// In UTC.
const ID_FORMAT: &str = "%Y%m%d-%H%M%S%.3f";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Backup {
    /// Its time, as "20260131-094500.123".
    pub id: String,
    pub at: Timestamp,
    pub reason: BackupReason,
    pub bytes: u64,
    pub path: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum BackupReason {
    Owner,
    AiApp,
    /// What a restore replaced.
    BeforeRestore,
    /// The same, when that was no longer a database: its bytes, for an expert to salvage.
    Damaged,
}

impl BackupReason {
    const ALL: [Self; 4] = [Self::Owner, Self::AiApp, Self::BeforeRestore, Self::Damaged];

    const fn ending(self) -> &'static str {
        match self {
            Self::Owner => ".owner.db",
            Self::AiApp => ".ai-app.db",
            Self::BeforeRestore => ".before-restore.db",
            Self::Damaged => ".damaged.db",
        }
    }

    fn file_name(self, at: Timestamp) -> String {
        format!("{}{}", at.strftime(ID_FORMAT), self.ending())
    }
}

impl Backup {
    /// `None` for a file that is not a finished backup.
    fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let (id, reason) =
            BackupReason::ALL.into_iter().find_map(|reason| Some((name.strip_suffix(reason.ending())?, reason)))?;
        let at = strtime::parse(format!("{ID_FORMAT}%z"), format!("{id}+0000")).ok()?.to_timestamp().ok()?;
        Some(Self { id: id.to_owned(), at, reason, bytes: FileStamp::of(&path).ok()?.length(), path })
    }
}

/// Newest first.
pub fn list(home: &Home, source_id: &str) -> io::Result<Vec<Backup>> {
    Ok(files::in_folder(&folder(home, source_id))?.into_iter().rev().filter_map(Backup::at).collect())
}

/// For the owner, who has no limit.
pub fn take(state: &State, database: &SourceRecord) -> Result<Backup, BackupError> {
    Copying::begin(state, database, BackupReason::Owner)?.finish(state, &CancellationToken::new())
}

pub fn erase(home: &Home, database: &SourceRecord, id: &str) -> Result<Backup, BackupError> {
    let backup = find(home, database, id)?;
    files::erase(&backup.path)?;
    Ok(backup)
}

pub(crate) fn erase_all(home: &Home, source_id: &str) -> io::Result<()> {
    files::or_absent(fs::remove_dir_all(folder(home, source_id)))
}

/// The id is compared with those that there are, and never made into a path.
fn find(home: &Home, database: &SourceRecord, id: &str) -> Result<Backup, BackupError> {
    list(home, &database.id)?.into_iter().find(|backup| backup.id == id).ok_or(BackupError::NoSuchBackup)
}

fn folder(home: &Home, source_id: &str) -> PathBuf {
    home.database_backups().join(source_id)
}

/// Where a backup is written until it is whole.
fn part_of(backup: &Path) -> PathBuf {
    files::suffixed(backup, ".part")
}

fn file_of(home: &Home, database: &SourceRecord) -> Result<PathBuf, BackupError> {
    match database.hosted() {
        Some(hosted) => Err(BackupError::Hosted(hosted.engine)),
        None if database.spreadsheet().is_some() => Err(BackupError::Spreadsheet),
        None => Ok(library::path_of(home, database)),
    }
}

/// Never creates the file. It is opened for writing where it can be, so that a crashed writer's journal is applied.
fn open(path: &Path) -> Result<Connection, BackupError> {
    FileStamp::of(path)
        .map_err(|error| if error.kind() == io::ErrorKind::NotFound { BackupError::Missing } else { error.into() })?;
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.busy_timeout(LOCK_WAIT)?;
    if number(&connection, "application_id")? == i64::from(APPLICATION_ID) {
        return Err(BackupError::Other("it is one of Keylend's own files".into()));
    }
    Ok(connection)
}

fn number(connection: &Connection, pragma: &str) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, pragma, |row| row.get(0))
}
