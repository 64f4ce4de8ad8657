//! Finding the files that a killed process left.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The files in `folder` that were last written over `age` ago, by this process's clock and by the disk's. The two can
/// differ, as on a network drive, and by ours alone a file that is still being written could look old.
pub fn older_than(folder: &Path, age: Duration) -> Vec<PathBuf> {
    let disks_now = LazyCell::new(|| tempfile::tempfile_in(folder).and_then(|new| new.metadata()?.modified()).ok());
    let is_old = |written| {
        let is_old_at = |now: SystemTime| now.duration_since(written).is_ok_and(|since| since > age);
        is_old_at(SystemTime::now()) && disks_now.is_some_and(is_old_at)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let old = entries.filter(|entry| entry.metadata().and_then(|file| file.modified()).is_ok_and(is_old));
    old.map(|entry| entry.path()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_files_are_found() {
        let (folder, minute) = (tempfile::tempdir().unwrap(), Duration::from_secs(60));
        let now = SystemTime::now();
        for (name, written) in [("old", now - 20 * minute), ("new", now), ("ahead", now + 20 * minute)] {
            fs::File::create(folder.path().join(name)).unwrap().set_modified(written).unwrap();
        }
        assert_eq!(older_than(folder.path(), 10 * minute), [folder.path().join("old")]);
    }
}
