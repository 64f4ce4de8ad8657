//! A SQLite file and those that go with it, as the disk sees them.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// SQLite applies a journal to whichever file it finds it beside, so these never stay behind.
pub(crate) fn companions(database: &Path) -> [PathBuf; 3] {
    ["-journal", "-wal", "-shm"].map(|suffix| suffixed(database, suffix))
}

pub(crate) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.to_owned();
    path.as_mut_os_string().push(suffix);
    path
}

/// With its companions. One that has gone already is no error.
pub(crate) fn erase(database: &Path) -> io::Result<()> {
    [database.to_owned()].into_iter().chain(companions(database)).try_for_each(|file| or_absent(fs::remove_file(file)))
}

/// Sorted by name. A folder that has not been made yet is empty.
pub(crate) fn in_folder(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = or_absent(entries)?;
    files.retain(|file| file.is_file());
    files.sort();
    Ok(files)
}

pub(crate) fn or_absent<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}

/// Even after a power cut, `path` holds all of the draft or whatever it held before.
pub(crate) fn publish(draft: &Path, path: &Path) -> io::Result<()> {
    fs::File::options().write(true).open(draft)?.sync_all()?;
    fs::rename(draft, path)?;
    sync_folder_of(path);
    Ok(())
}

/// Windows can't open a folder, and some file systems can't sync one.
pub(crate) fn sync_folder_of(path: &Path) {
    if let Some(Ok(folder)) = path.parent().map(fs::File::open) {
        let _ = folder.sync_all();
    }
}

/// Part of a file's name, made from a database's, which may hold anything.
pub(crate) fn stem_for(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || matches!(c, ' ' | '-' | '_') { c } else { '_' };
    let stem: String = name.chars().take(40).map(plain).collect();
    // Windows keeps a few short names, such as "con" and "lpt1", for devices.
    if cfg!(windows) && stem.len() <= 5 { stem + "-data" } else { stem }
}
