//! Backups and the bin, as the owner is shown them.

use std::path::PathBuf;

use jiff::Timestamp;
use keylend_databases::backups::{Backup, BackupReason};
use keylend_store::Engine;
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct BackupView {
    /// Unique among its database's backups.
    pub id: String,
    #[ts(as = "String")]
    pub at: Timestamp,
    pub reason: BackupReason,
    pub bytes: u64,
    pub path: PathBuf,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct RestoredBackup {
    pub restored: BackupView,
    /// What the database held until now. Absent when its file was missing.
    pub replaced: Option<BackupView>,
}

/// A removed database that can be brought back.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct BinItem {
    pub id: String,
    pub name: String,
    pub title: String,
    pub engine: Engine,
    pub spreadsheet: Option<crate::SpreadsheetKind>,
    /// Its file in the bin. Absent for one that was only disconnected, such as the owner's own file.
    pub file: Option<PathBuf>,
    pub bytes: Option<u64>,
    /// Where its data is now: that file, the owner's own, or a server.
    pub place: String,
    /// They come back with it, and are erased with it.
    pub backups: usize,
    /// Absent for a file that an earlier Keylend put there. No AI app reaches such a one when it comes back.
    #[ts(as = "Option<String>")]
    pub removed_at: Option<Timestamp>,
}

impl From<Backup> for BackupView {
    fn from(Backup { id, at, reason, bytes, path }: Backup) -> Self {
        Self { id, at, reason, bytes, path }
    }
}
