//! Removing the files that a killed process left.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// Removes the unused files in `folder` that were last written over `age` ago, by this process's clock and by the
/// disk's. The two can differ, as on a network drive, and by ours alone a file still being written could look old.
pub fn sweep(folder: &Path, age: Duration, is_used: impl Fn(&Path) -> bool) {
    let disks_now = LazyCell::new(|| tempfile::tempfile_in(folder).and_then(|new| new.metadata()?.modified()).ok());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(written) = entry.metadata().and_then(|file| file.modified()) else { continue };
        let (path, is_old_at) =
            (entry.path(), |now: SystemTime| now.duration_since(written).is_ok_and(|since| since > age));
        if is_old_at(SystemTime::now()) && !is_used(&path) && disks_now.is_some_and(is_old_at) {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_unused_files_go() {
        let (folder, minute) = (tempfile::tempdir().unwrap(), Duration::from_secs(60));
        let (now, long) = (SystemTime::now(), 20 * minute);
        let files = [("old", now - long), ("used", now - long), ("new", now), ("ahead", now + long)];
        for (name, written) in files {
            fs::File::create(folder.path().join(name)).unwrap().set_modified(written).unwrap();
        }
        sweep(folder.path(), 10 * minute, |path| path.ends_with("used"));
        assert_eq!(files.map(|(name, _)| folder.path().join(name).exists()), [false, true, true, true]);
    }
}
