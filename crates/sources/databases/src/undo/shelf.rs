//! Where each change's reverse is kept. The folder that it is in says how it stands, so each step is one rename.
//!
//! A reverse is on disk, as pending, before its change is committed, and its maker holds a lock on it. One that is
//! pending and unlocked was left by a process that died, and the database itself then tells whether it counts.
//! It is pending again while its undoing is committed, with a witness at the end of its name.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use keylend_store::{Home, Receipt, leftovers};
use serde::Serialize;
use tempfile::NamedTempFile;
use ts_rs::TS;

pub const DAYS_KEPT: i64 = 30;
/// Longer than any question stays up.
const PREVIEW_KEPT: Duration = Duration::from_secs(60 * 60);
const PENDING: &str = "pending";
const KEPT: &str = "kept";
/// Files that hold no rows, and only the hashes of those that were [`Stamped`].
const UNDONE: &str = "undone";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum UndoStanding {
    Available,
    Undone,
}

/// A reverse that this process holds the lock of.
pub(super) struct Held {
    pub file: File,
    /// If it was being undone, the number by which the database tells whether that was committed.
    pub witness: Option<i64>,
    path: PathBuf,
    name: String,
    home: Home,
}

fn name_of(receipt: Receipt) -> String {
    format!("{}-{}", receipt.at, receipt.id)
}

fn is_expired(at: i64, now: Timestamp) -> bool {
    now.as_millisecond().saturating_sub(at) > DAYS_KEPT * 24 * 60 * 60 * 1000
}

fn files_in(folder: PathBuf) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())))
}

pub fn standing(home: &Home, receipt: Receipt, now: Timestamp) -> Option<UndoStanding> {
    let is_in = |folder: &str| home.undo().join(folder).join(name_of(receipt)).exists();
    let standing = [(UNDONE, UndoStanding::Undone), (KEPT, UndoStanding::Available)];
    standing.into_iter().find(|(folder, _)| !is_expired(receipt.at, now) && is_in(folder)).map(|(_, standing)| standing)
}

pub(super) fn is_pending(home: &Home, receipt: Receipt) -> bool {
    let start = name_of(receipt) + ".";
    files_in(home.undo().join(PENDING)).any(|(name, _)| name.starts_with(&start))
}

pub(super) fn has_pending(home: &Home, source_id: &str) -> bool {
    files_in(home.undo().join(PENDING)).any(|(name, _)| name.contains(source_id))
}

/// Erases the rows that are past their time, and any that a killed process left.
pub fn sweep(home: &Home, now: Timestamp) {
    let folders = [PENDING, KEPT, UNDONE].map(|folder| home.undo().join(folder));
    for (name, path) in folders.into_iter().flat_map(files_in) {
        if name.split('-').next().and_then(|at| at.parse().ok()).is_some_and(|at| is_expired(at, now)) {
            let _ = fs::remove_file(path);
        }
    }
    leftovers::sweep(&home.previews(), PREVIEW_KEPT, |_| false);
}

/// An undo can't stop a trigger from stamping a row with the time. This leads from the hash of such a row to that of
/// the row which it stands for, so that the change before can be undone in its turn.
pub(super) type Stamped = HashMap<u128, u128>;

pub(super) fn stamped(home: &Home) -> Stamped {
    let read = |(_, path)| borsh::from_slice::<Vec<(u128, u128)>>(&fs::read(path).ok()?).ok();
    files_in(home.undo().join(UNDONE)).filter_map(read).flatten().collect()
}

impl Held {
    /// Returns once it would survive a loss of power.
    pub fn pending(home: &Home, draft: NamedTempFile, source_id: &str, receipt: Receipt) -> io::Result<Self> {
        let (folder, name) = (home.undo().join(PENDING), name_of(receipt));
        // Nothing that follows the commit should need room on the disk.
        fs::create_dir_all(home.undo().join(KEPT))?;
        fs::create_dir_all(&folder)?;
        draft.as_file().lock()?;
        draft.as_file().sync_data()?;
        let path = folder.join(format!("{name}.{source_id}"));
        let file = draft.persist(&path)?;
        if cfg!(unix) {
            File::open(folder)?.sync_all()?;
        }
        Ok(Self { file, witness: None, path, name, home: home.clone() })
    }

    /// Those of this database's that were left pending.
    pub fn abandoned(home: &Home, source_id: &str) -> Vec<Self> {
        let pending = files_in(home.undo().join(PENDING)).filter_map(|(name, path)| {
            let (name, rest) = name.split_once('.')?;
            let witness = match rest.strip_prefix(source_id)? {
                "" => None,
                ending => Some(ending.strip_prefix('.')?.parse().ok()?),
            };
            Some(Self { witness, ..Self::take(home, name.to_owned(), path)? })
        });
        pending.collect()
    }

    pub fn kept(home: &Home, receipt: Receipt) -> Option<Self> {
        Self::take(home, name_of(receipt), home.undo().join(KEPT).join(name_of(receipt)))
    }

    fn take(home: &Home, name: String, path: PathBuf) -> Option<Self> {
        let file = File::options().read(true).write(true).open(&path).ok()?;
        // Whoever held it until now may have moved it on.
        (file.try_lock().is_ok() && path.exists()).then(|| Self { file, witness: None, path, name, home: home.clone() })
    }

    pub fn begin_undoing(&mut self, source_id: &str, witness: i64) -> io::Result<()> {
        let folder = self.home.undo().join(PENDING);
        let path = folder.join(format!("{}.{source_id}.{witness}", self.name));
        fs::create_dir_all(&folder)?;
        fs::rename(&self.path, &path)?;
        self.path = path;
        Ok(())
    }

    pub fn keep(self) {
        self.move_to(KEPT);
        // Closing it is not enough: a child that is being started shares the lock until it has started.
        let _ = self.file.unlock();
    }

    pub fn mark_undone(mut self, stamped: &[(u128, u128)]) {
        if self.move_to(UNDONE) && self.file.set_len(0).is_ok() && self.file.rewind().is_ok() {
            let _ = borsh::to_vec(stamped).and_then(|bytes| self.file.write_all(&bytes));
        }
    }

    pub fn discard(self) {
        let _ = fs::remove_file(self.path);
    }

    /// A failure loses nothing: the database is asked again how things stand.
    fn move_to(&self, folder: &str) -> bool {
        let folder = self.home.undo().join(folder);
        let moved = fs::create_dir_all(&folder).and_then(|()| fs::rename(&self.path, folder.join(&self.name)));
        moved.inspect_err(|error| tracing::warn!("a change's undo record could not be filed: {error}")).is_ok()
    }
}
