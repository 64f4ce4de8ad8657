//! Tells a running process from one that was killed. The system drops a file lock however its holder ends, and
//! unlike a process id a lock is never reused.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::{Fault, Home, StoreError, leftovers, new_id};

/// A file is unlocked for a moment after it is made, so only an older one is known to be abandoned.
const SWEPT_AFTER: Duration = Duration::from_secs(60);

pub struct Presence {
    id: String,
    path: PathBuf,
    _lock: File,
}

impl Presence {
    pub fn announce(home: &Home) -> Result<Self, StoreError> {
        let id = new_id();
        let path = home.running().join(&id);
        let lock = || -> io::Result<File> {
            fs::create_dir_all(home.running())?;
            let file = File::create_new(&path)?;
            file.lock()?;
            Ok(file)
        };
        Ok(Self { _lock: lock().map_err(|error| Fault::from(error).at(&path))?, id, path })
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn is_running(home: &Home, id: &str) -> bool {
        is_locked(&home.running().join(id))
    }

    pub(crate) fn sweep(home: &Home) {
        leftovers::sweep(&home.running(), SWEPT_AFTER, is_locked);
    }
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
