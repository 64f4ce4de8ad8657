//! Copies of settings files as they were before each edit. They may hold other servers' keys, so they are private.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::disk::{create_private_folder, sync_folder};
use crate::AiApp;

/// Kept for each file, besides the very first: the only one from before Keylend touched it.
const RECENT_KEPT: usize = 9;

/// Saves `bytes` as `<app>-<digest of the path>-<number>`, with the extension of `original`.
pub(super) fn save(folder: &Path, app: &AiApp, original: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    create_private_folder(folder)?;
    let digest = Sha256::digest(original.as_os_str().as_encoded_bytes());
    let series = format!("{}-{:.8}-", app.id, hex::encode(digest));
    let earlier = numbered(folder, &series)?;
    // Numbers give the order, because a clock can be set back.
    let number = earlier.last().map_or(1, |(number, _)| number.saturating_add(1));
    let path = folder.join(format!("{series}{number:04}")).with_extension(original.extension().unwrap_or_default());

    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(&path)?;
    sync_folder(folder);

    for (_, stale) in earlier.iter().skip(1).rev().skip(RECENT_KEPT - 1) {
        // One copy too many is no reason to refuse the edit.
        _ = fs::remove_file(stale);
    }
    Ok(path)
}

/// The backups of one file, oldest first.
fn numbered(folder: &Path, series: &str) -> io::Result<Vec<(u64, PathBuf)>> {
    let mut backups = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some(number) = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(series)?.parse().ok()) {
            backups.push((number, path));
        }
    }
    backups.sort();
    Ok(backups)
}
