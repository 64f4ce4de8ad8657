//! Taking one backup: a page-for-page copy of one moment, which appears whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use keylend_gate::Failure;
use keylend_store::{Home, Operation, OperationKind, Presence, SourceRecord, Stage, State, new_id};
use rusqlite::Connection;
use rusqlite::backup::{self, StepResult};
use tokio_util::sync::CancellationToken;

use super::{Backup, BackupError, BackupReason, MOST_BY_AI_APPS, file_of, folder, list, number, open, part_of, settle};
use crate::files;

const PAGES_BETWEEN_CHECKS: i32 = 256;

/// A backup that has begun.
pub(crate) struct Copying {
    pub operation: Operation,
    /// In a read transaction. Without one, SQLite would start again whenever another program wrote.
    original: Connection,
    path: PathBuf,
    _presence: Presence,
}

/// Whether an AI app may have another backup made. An old one is never deleted to make room.
pub(crate) fn require_room(home: &Home, database: &SourceRecord) -> Result<(), BackupError> {
    file_of(home, database)?;
    let made = list(home, &database.id)?.iter().filter(|backup| backup.reason == BackupReason::AiApp).count();
    if made < MOST_BY_AI_APPS { Ok(()) } else { Err(BackupError::LimitReached) }
}

impl Copying {
    pub fn begin(state: &State, database: &SourceRecord, reason: BackupReason) -> Result<Self, BackupError> {
        let home = state.home();
        let original = open(&file_of(home, database)?)?;
        original.execute_batch("BEGIN")?;
        let bytes = number(&original, "page_count")?.saturating_mul(number(&original, "page_size")?).unsigned_abs();
        settle(state)?;
        let presence = Presence::announce(home)?;
        // Under the state's lock, so that two processes can't both take the last place.
        state.write(|records| {
            if records.running_operations()?.iter().any(|running| running.source_id == database.id) {
                return Err(BackupError::AlreadyRunning);
            }
            if reason == BackupReason::AiApp {
                require_room(home, database)?;
            }
            let started_at = Timestamp::now();
            let file = reason.file_name(started_at);
            let path = folder(home, &database.id).join(&file);
            let operation = Operation {
                id: new_id(),
                source_id: database.id.clone(),
                kind: OperationKind::Backup,
                started_at,
                stage: Stage::Running { process: presence.id().to_owned(), file, bytes },
            };
            records.save_operation(&operation)?;
            Ok(Self { operation, original, path, _presence: presence })
        })
    }

    pub fn finish(self, state: &State, cancel: &CancellationToken) -> Result<Backup, BackupError> {
        let part = part_of(&self.path);
        let copied = copy(&self.original, &part, cancel);
        // Other programs may be waiting to write, and need not wait for the disk as well.
        drop(self.original);
        let made = copied.and_then(|()| Ok(files::publish(&part, &self.path)?));
        if made.is_err() {
            let _ = files::erase(&part);
        }
        let at = Timestamp::now();
        let stage = match &made {
            Ok(()) => Stage::Succeeded { at },
            Err(BackupError::Cancelled) => Stage::Cancelled { at },
            Err(error) => Stage::Failed { at, error: Failure::from(error.clone()).to_string() },
        };
        // If this is lost, `settle` works it out from whether the file is there.
        if let Err(error) = state.write(|records| records.save_operation(&Operation { stage, ..self.operation })) {
            tracing::warn!("How a backup ended was not saved. {error}");
        }
        made.and_then(|()| Backup::at(self.path).ok_or(BackupError::NoSuchBackup))
    }
}

fn copy(original: &Connection, part: &Path, cancel: &CancellationToken) -> Result<(), BackupError> {
    part.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(part)?;
    let mut copy = Connection::open(part)?;
    // A part file is thrown away after any failure, and is synced once, at the end.
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let pages = backup::Backup::new(original, &mut copy)?;
    while !cancel.is_cancelled() {
        match pages.step(PAGES_BETWEEN_CHECKS)? {
            StepResult::Done => return Ok(()),
            StepResult::More => {}
            _ => return Err(BackupError::Busy),
        }
    }
    Err(BackupError::Cancelled)
}
