//! Reading someone else's file and replacing it in one step.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{self, Path, PathBuf};

use super::error::Cause;

pub(super) const MAX_MEBIBYTES: u64 = 64;
const MAX_BYTES: u64 = MAX_MEBIBYTES << 20;
const MAX_LINKS: usize = 40;
const DRAFT: &str = ".keylend-";
const DRAFT_RANDOM: usize = 6;

/// A file as it was at one moment, or its absence.
pub(super) struct Snapshot {
    path: PathBuf,
    /// Where `path` leads. Writing here leaves a symbolic link a link.
    target: PathBuf,
    found: Option<(Metadata, Vec<u8>)>,
}

impl Snapshot {
    pub(super) fn read(path: &Path) -> Result<Self, Cause> {
        let target = follow_links(path).map_err(Cause::Unreadable)?;
        let found = match fs::metadata(&target) {
            // Checked before opening, which would wait for ever on a named pipe.
            Ok(metadata) if !metadata.is_file() => return Err(Cause::NotAFile),
            Ok(metadata) => Some((metadata, read_bounded(&target)?)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(Cause::Unreadable(error)),
        };
        Ok(Self { path: path.to_owned(), target, found })
    }

    pub(super) fn target(&self) -> &Path {
        &self.target
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        self.found.as_ref().map(|(_, bytes)| bytes.as_slice())
    }

    /// A rename would succeed over a read-only file, so the mark is honoured here.
    pub(super) fn require_writable(&self) -> Result<(), Cause> {
        if self.found.as_ref().is_some_and(|(metadata, _)| metadata.permissions().readonly()) {
            return Err(Cause::ReadOnly);
        }
        let nearest_folder = self.target.ancestors().skip(1).find_map(|folder| fs::metadata(folder).ok());
        // On Windows, a folder's read-only attribute only marks it as customised.
        if cfg!(unix) && nearest_folder.is_some_and(|folder| folder.permissions().readonly()) {
            return Err(Cause::ReadOnlyFolder);
        }
        Ok(())
    }

    /// Puts `bytes` in the file's place, unless it has changed since it was read. A crash leaves the old or the new.
    pub(super) fn replace(&self, bytes: &[u8]) -> Result<(), Cause> {
        let folder = self.target.parent().ok_or(Cause::NotAFile)?;
        let draft = self.write_draft(folder, bytes).map_err(Cause::Unsaved)?;
        self.require_unchanged()?;
        draft.persist(&self.target).map_err(|failure| Cause::Unsaved(failure.error))?;
        sync_folder(folder);
        Ok(())
    }

    pub(super) fn delete(&self) -> Result<(), Cause> {
        self.require_unchanged()?;
        fs::remove_file(&self.target).map_err(Cause::Unsaved)
    }

    pub(super) fn missing_folders(&self) -> usize {
        self.target.ancestors().skip(1).take_while(|folder| !folder.exists()).count()
    }

    /// An empty settings folder would make the app look installed.
    pub(super) fn remove_empty_folders(&self, most: usize) {
        _ = self.target.ancestors().skip(1).take(most).try_for_each(fs::remove_dir);
    }

    fn require_unchanged(&self) -> Result<(), Cause> {
        let now = Snapshot::read(&self.path)?;
        if now.target == self.target && now.bytes() == self.bytes() { Ok(()) } else { Err(Cause::ChangedMeanwhile) }
    }

    fn write_draft(&self, folder: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
        create_private_folder(folder)?;
        sweep_drafts(folder);
        // A temporary file starts as 0600, which is also the mode that a new config should have.
        let mut draft = tempfile::Builder::new().prefix(DRAFT).rand_bytes(DRAFT_RANDOM).tempfile_in(folder)?;
        // Some file systems have no locks, and then nothing is swept either.
        _ = draft.as_file().try_lock();
        draft.write_all(bytes)?;
        if let Some((metadata, _)) = &self.found {
            keep_owner(draft.as_file(), metadata)?;
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}

/// A draft that nobody has locked was left by a kill, and holds a copy of the settings with any keys in them.
fn sweep_drafts(folder: &Path) {
    let is_draft = |name: &str| {
        name.strip_prefix(DRAFT)
            .is_some_and(|rest| rest.len() == DRAFT_RANDOM && rest.chars().all(char::is_alphanumeric))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok())
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("it is a link that leads round in a circle"))
}

fn read_bounded(path: &Path) -> Result<Vec<u8>, Cause> {
    let mut bytes = Vec::new();
    let length = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if length.map_err(Cause::Unreadable)? as u64 > MAX_BYTES { Err(Cause::TooLarge) } else { Ok(bytes) }
}

/// Under `sudo`, the draft would otherwise belong to root and lock the app out of its own settings.
#[cfg(unix)]
fn keep_owner(draft: &File, original: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let ours = draft.metadata()?;
    if (ours.uid(), ours.gid()) == (original.uid(), original.gid()) {
        return Ok(());
    }
    fchown(draft, Some(original.uid()), Some(original.gid()))
}

#[cfg(not(unix))]
fn keep_owner(_draft: &File, _original: &Metadata) -> io::Result<()> {
    Ok(())
}

pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Makes a rename durable where the system allows it. The rename has happened either way, so this cannot fail.
pub(super) fn sync_folder(folder: &Path) {
    _ = File::open(folder).and_then(|folder| folder.sync_all());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_by_the_app_during_our_edit_is_left_alone() {
        for before in [Some("{}"), None] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("config.json");
            if let Some(text) = before {
                fs::write(&path, text).unwrap();
            }
            let snapshot = Snapshot::read(&path).unwrap();
            fs::write(&path, "[]").unwrap();

            assert!(matches!(snapshot.replace(b"ours"), Err(Cause::ChangedMeanwhile)));
            assert_eq!(fs::read_to_string(&path).unwrap(), "[]");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "the draft was left behind");
        }
    }
}
