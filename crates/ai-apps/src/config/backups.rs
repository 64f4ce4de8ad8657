//! Copies of settings files as they were before each edit. They may hold other servers' keys, so they are private.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::before::Before;
use super::disk::{create_private_folder, sync_folder};
use crate::AiApp;

/// Kept for each file, besides the very first: the only one from before Keylend touched it.
const RECENT_KEPT: usize = 9;

/// Those of one file, each named `<app>-<digest of the path>-<number>`, with the extension of the original.
pub(super) struct Backups<'a> {
    folder: &'a Path,
    original: &'a Path,
    series: String,
}

impl<'a> Backups<'a> {
    pub(super) fn new(folder: &'a Path, app: &AiApp, original: &'a Path) -> Self {
        let digest = Sha256::digest(original.as_os_str().as_encoded_bytes());
        Self { folder, original, series: format!("{}-{:.8}-", app.id, hex::encode(digest)) }
    }

    pub(super) fn save(&self, bytes: &[u8]) -> io::Result<PathBuf> {
        let (draft, earlier) = (self.draft(bytes)?, self.numbered()?);
        // Numbers give the order, because a clock can be set back.
        let number = earlier.last().map_or(1, |(number, _)| number.saturating_add(1));
        let name = format!("{}{number:04}", self.series);
        let path = self.folder.join(name).with_extension(self.original.extension().unwrap_or_default());
        draft.persist_noclobber(&path)?;
        sync_folder(self.folder);

        for (_, stale) in earlier.iter().skip(1).rev().skip(RECENT_KEPT - 1) {
            // One copy too many is no reason to refuse the edit.
            _ = fs::remove_file(stale);
        }
        Ok(path)
    }

    /// Replaces each with what `change` makes of it, or deletes it.
    pub(super) fn rewrite(&self, change: impl Fn(&[u8]) -> Option<String>) -> io::Result<()> {
        for (_, path) in self.numbered()? {
            let bytes = fs::read(&path)?;
            match change(&bytes) {
                Some(text) if text.as_bytes() == bytes => {}
                Some(text) => _ = self.draft(text.as_bytes())?.persist(&path)?,
                None => fs::remove_file(&path)?,
            }
        }
        sync_folder(self.folder);
        Ok(())
    }

    /// Without the note, disconnecting leaves an empty section behind, which does no harm.
    pub(super) fn note(&self, before: &Before) {
        if let Before::Section = before {
            _ = fs::remove_file(self.note_path());
        } else if let Ok(draft) = self.draft(&serde_json::to_vec(before).unwrap_or_default()) {
            _ = draft.persist(self.note_path());
        }
    }

    pub(super) fn noted(&self) -> Before {
        fs::read(self.note_path()).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    fn note_path(&self) -> PathBuf {
        self.folder.join(format!(".{}before", self.series))
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        create_private_folder(self.folder)?;
        let mut draft = NamedTempFile::new_in(self.folder)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }

    /// Oldest first.
    fn numbered(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let entries = match fs::read_dir(self.folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut backups = Vec::new();
        for entry in entries {
            let path = entry?.path();
            let number = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(&self.series)?.parse().ok());
            backups.extend(number.map(|number| (number, path)));
        }
        backups.sort();
        Ok(backups)
    }
}
