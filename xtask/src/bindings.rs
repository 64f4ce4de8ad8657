//! Noticing stale TypeScript types. `cargo test` rewrites them from the Rust ones, so it should change nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

pub struct Bindings {
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Bindings {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        let mut pending = Vec::from_iter(folder.exists().then(|| folder.to_owned()));
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                for entry in fs::read_dir(&path)? {
                    pending.push(entry?.path());
                }
            } else {
                files.insert(path.strip_prefix(folder)?.to_owned(), fs::read(&path)?);
            }
        }
        Ok(Self { folder: folder.to_owned(), files })
    }

    pub fn require_unchanged(&self) -> Result {
        let now = Self::read(&self.folder)?;
        let paths: BTreeSet<&PathBuf> = self.files.keys().chain(now.files.keys()).collect();
        let changed = paths.into_iter().filter(|&path| self.files.get(path) != now.files.get(path));
        let changed: Vec<_> = changed.map(|path| path.to_string_lossy()).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let (folder, names) = (self.folder.display(), changed.join(", "));
        Err(format!("{folder} was out of date ({names}). It has been regenerated: commit it and test again").into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_and_new_files_are_named_but_rewritten_ones_are_not() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("Same.ts", "same");
        write("Changed.ts", "before");
        let bindings = Bindings::read(folder.path()).unwrap();

        write("Same.ts", "same");
        assert!(bindings.require_unchanged().is_ok());

        write("Changed.ts", "after");
        write("New.ts", "new");
        assert!(bindings.require_unchanged().unwrap_err().to_string().contains("(Changed.ts, New.ts)"));
    }
}
