//! Why a backup or a restore did not happen, in words that suit the owner and a model alike, and name no file.

use std::io;

use keylend_gate::Failure;
use keylend_store::{Engine, StoreError};
use rusqlite::ErrorCode;

use super::MOST_BY_AI_APPS;

#[derive(Clone, Debug, thiserror::Error)]
pub enum BackupError {
    #[error("Keylend can't use its own files. Opening the Keylend app shows why.")]
    Store(#[from] StoreError),
    #[error("Keylend backs up only SQLite databases. This one is on a {} server, which has its own tools for that.", .0.title())]
    Hosted(Engine),
    #[error("Keylend backs up only SQLite databases. A spreadsheet is an ordinary file, which can simply be copied.")]
    Spreadsheet,
    #[error(
        "AI apps have already made {MOST_BY_AI_APPS} backups of this database. \
         The owner can delete some in the Keylend app."
    )]
    LimitReached,
    #[error("This database is being backed up already. Try again when that has finished.")]
    AlreadyRunning,
    #[error("This database has no such backup.")]
    NoSuchBackup,
    #[error("That backup is damaged, so it can't be restored. Nothing was changed.")]
    BackupDamaged,
    #[error("The database's file has been moved or deleted.")]
    Missing,
    #[error("The folder that held the database's file has gone. Put it back, then try again.")]
    FolderMissing,
    #[error("The database's file is damaged, encrypted or not a SQLite database.")]
    Damaged,
    #[error("Another program has this database locked. Nothing was changed. Try again when it has been closed.")]
    Busy,
    #[error("A file or folder that this needs is read-only, or closed to Keylend. Nothing was changed.")]
    ReadOnly,
    #[error("The disk is full. Nothing was changed, and no partial copy was kept. Try again when there is more room.")]
    DiskFull,
    #[error("The backup was cancelled.")]
    Cancelled,
    #[error("The database could not be copied: {0}. Nothing was changed.")]
    Other(String),
}

impl From<io::Error> for BackupError {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error.kind() {
            StorageFull | QuotaExceeded => Self::DiskFull,
            PermissionDenied | ReadOnlyFilesystem => Self::ReadOnly,
            // The error's own text may hold a path.
            kind => Self::Other(kind.to_string()),
        }
    }
}

impl From<rusqlite::Error> for BackupError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Busy,
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => Self::ReadOnly,
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Damaged,
            Some(ErrorCode::SystemIoFailure) => Self::Other("the disk could not be read or written".into()),
            _ => Self::Other(error.sqlite_error().map_or_else(|| "SQLite refused".into(), ToString::to_string)),
        }
    }
}

impl From<BackupError> for Failure {
    fn from(error: BackupError) -> Self {
        let code = match error {
            BackupError::Cancelled => return Self::Cancelled,
            BackupError::Store(_) => "state_unreadable",
            BackupError::Hosted(_) | BackupError::Spreadsheet => "not_supported",
            BackupError::LimitReached => "limit_reached",
            BackupError::AlreadyRunning => "backup_running",
            BackupError::NoSuchBackup => "not_found",
            BackupError::Missing | BackupError::FolderMissing => "database_missing",
            BackupError::Damaged | BackupError::BackupDamaged => "database_unreadable",
            BackupError::Busy => "database_busy",
            BackupError::DiskFull => "disk_full",
            BackupError::ReadOnly | BackupError::Other(_) => "backup_failed",
        };
        Self::new(code, error.to_string())
    }
}
