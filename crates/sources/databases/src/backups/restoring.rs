//! Putting a backup in a database's place, all at once, and keeping what was there.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use keylend_store::{Home, SourceRecord, State};
use rusqlite::Connection;
use rusqlite::backup::{self, StepResult};
use tokio_util::sync::CancellationToken;

use super::{Backup, BackupError, BackupReason, Copying, file_of, find, folder, number, open, part_of};
use crate::{files, library};

const NO_PAGES: i32 = 0;
const ALL_PAGES: i32 = -1;

/// Returns the backup that was restored, and one of what it replaced, unless the file was missing.
pub fn restore(state: &State, database: &SourceRecord, id: &str) -> Result<(Backup, Option<Backup>), BackupError> {
    let home = state.home();
    let path = file_of(home, database)?;
    let path = dunce::canonicalize(&path).unwrap_or(path);
    let backup = find(home, database, id)?;
    let saved = open_sound(&backup)?;
    if fs::metadata(&path).is_ok_and(|file| file.permissions().readonly()) {
        return Err(BackupError::ReadOnly);
    }
    let keep_present =
        || Copying::begin(state, database, BackupReason::BeforeRestore)?.finish(state, &CancellationToken::new());
    let replaced = match open(&path).and_then(|present| overwrite(present, &saved, keep_present)) {
        Err(BackupError::Missing | BackupError::Damaged) => {
            drop(saved);
            replace_file(home, database, &path, &backup)?
        }
        overwritten => Some(overwritten?),
    };
    Ok((backup, replaced))
}

fn open_sound(backup: &Backup) -> Result<Connection, BackupError> {
    let checked = open(&backup.path).and_then(|saved| {
        saved.execute_batch("PRAGMA ignore_check_constraints = ON")?;
        let report = saved.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
        // Stars head a report of broken pages. A rule that rows break, or a missing extension, is no fault of the copy.
        match report.map_err(BackupError::from) {
            Ok(report) if report.starts_with("***") => Err(BackupError::Damaged),
            Ok(_) | Err(BackupError::Other(_)) => Ok(saved),
            Err(error) => Err(error),
        }
    });
    match checked {
        Err(BackupError::Damaged) => Err(BackupError::BackupDamaged),
        _ if backup.bytes == 0 || backup.reason == BackupReason::Damaged => Err(BackupError::BackupDamaged),
        checked => checked,
    }
}

/// One SQLite transaction, so programs that have the file open see all of it or none. Writers are shut out before
/// `keep_present` reads, or what they wrote next would be in neither copy.
fn overwrite(
    mut present: Connection,
    saved: &Connection,
    keep_present: impl FnOnce() -> Result<Backup, BackupError>,
) -> Result<Backup, BackupError> {
    let has_log = present.pragma_query_value(None, "journal_mode", |row| row.get::<_, String>(0))? == "wal";
    if has_log && number(&present, "page_size")? != number(saved, "page_size")? {
        return Err(BackupError::Other("its page size has been changed since that backup was made".into()));
    }
    if !has_log {
        // Here a copy's own lock would shut out readers too. This one doesn't, and lasts until the file is closed.
        present.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; ROLLBACK")?;
    }
    let pages = backup::Backup::new(saved, &mut present)?;
    if has_log && pages.step(NO_PAGES)? != StepResult::More {
        return Err(BackupError::Busy);
    }
    let kept = keep_present()?;
    match pages.step(ALL_PAGES)? {
        StepResult::Done => Ok(kept),
        _ => {
            // It is known that nothing was replaced, and each further try would leave another copy.
            let _ = files::erase(&kept.path);
            Err(BackupError::Busy)
        }
    }
}

/// For a file that SQLite can't open, and that no program can therefore be using.
fn replace_file(
    home: &Home,
    database: &SourceRecord,
    path: &Path,
    backup: &Backup,
) -> Result<Option<Backup>, BackupError> {
    let parent = path.parent().ok_or(BackupError::FolderMissing)?;
    if library::is_our_file(database) {
        fs::create_dir_all(parent)?;
    } else if !parent.is_dir() {
        return Err(BackupError::FolderMissing);
    }
    let mut draft = tempfile::NamedTempFile::new_in(parent)?;
    std::io::copy(&mut fs::File::open(&backup.path)?, draft.as_file_mut())?;
    let (draft, now) = (draft.into_temp_path(), Timestamp::now());
    let mut kept = None;
    if let Ok(damaged) = fs::metadata(path) {
        fs::set_permissions(&draft, damaged.permissions())?;
        kept = keep_bytes(path, &folder(home, &database.id).join(BackupReason::Damaged.file_name(now)))?;
    }
    // A journal would be laid over the new file, yet it may hold the last changes to one that was moved elsewhere.
    for companion in files::companions(path).into_iter().filter(|companion| companion.exists()) {
        fs::rename(&companion, files::suffixed(&companion, &format!(".before-restore-{}", now.as_second())))?;
    }
    files::publish(&draft, path)?;
    Ok(kept)
}

fn keep_bytes(damaged: &Path, path: &Path) -> Result<Option<Backup>, BackupError> {
    let part = part_of(path);
    fs::copy(damaged, &part).and_then(|_| files::publish(&part, path)).inspect_err(|_| drop(files::erase(&part)))?;
    Ok(Backup::at(path.to_owned()))
}
