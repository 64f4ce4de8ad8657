//! The files of a folder that may be shared. No link is followed, and nothing hidden is seen.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

use crate::ShelfError;

pub const EXTENSIONS: [&str; 6] = ["md", "markdown", "mdown", "mdx", "txt", "text"];
pub(crate) const MOST_PAGES: usize = 100_000;
pub(crate) const MOST_ENTRIES: usize = 1_000_000;
const LARGEST_FILE: u64 = 16 << 20;
/// Some file systems tell the time no more finely, so a file as new as this may change again and look the same.
const TICK: Duration = Duration::from_secs(2);

pub(crate) struct Folder {
    /// With links resolved.
    pub root: PathBuf,
    /// Keylend's own, which may be inside it.
    pub home: PathBuf,
}

/// Differs once a file has been saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub String);

pub(crate) struct Listing {
    /// By their paths in the folder, with `/` between the parts.
    pub files: HashMap<String, Stamp>,
    /// How many files and folders had to be looked at.
    pub entries: usize,
}

pub(crate) struct Contents {
    pub text: String,
    pub problem: Option<&'static str>,
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        let modified = file.modified().ok().and_then(|at| at.duration_since(SystemTime::UNIX_EPOCH).ok());
        #[cfg(unix)]
        let node = {
            use std::os::unix::fs::MetadataExt;
            (file.ino(), file.ctime(), file.ctime_nsec())
        };
        #[cfg(not(unix))]
        let node = ();
        let is_fresh = modified.is_some_and(|at| at.subsec_nanos() == 0)
            && file.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age < TICK));
        let nonce = is_fresh.then(SystemTime::now);
        Self(format!("{} {} {node:?} {nonce:?}", file.len(), modified.unwrap_or_default().as_nanos()))
    }
}

impl Folder {
    pub fn list(&self) -> Result<Listing, ShelfError> {
        // A link that has taken the folder's place could lead anywhere.
        if !dunce::canonicalize(&self.root).is_ok_and(|found| found == self.root && found.is_dir()) {
            return Err(ShelfError::Missing);
        }
        let is_seen = |entry: &DirEntry| entry.depth() == 0 || !(is_hidden(entry) || entry.path() == self.home);
        let mut listing = Listing { files: HashMap::new(), entries: 0 };
        for entry in WalkDir::new(&self.root).into_iter().filter_entry(is_seen) {
            listing.entries += 1;
            match entry {
                Ok(entry) => listing.files.extend(self.page_at(&entry)),
                Err(error) if error.depth() == 0 => return Err(ShelfError::Unreadable(error.to_string())),
                Err(_) => {}
            }
            if listing.files.len() > MOST_PAGES || listing.entries > MOST_ENTRIES {
                return Err(ShelfError::TooLarge);
            }
        }
        Ok(listing)
    }

    fn page_at(&self, entry: &DirEntry) -> Option<(String, Stamp)> {
        let ending = entry.path().extension()?;
        (entry.file_type().is_file() && EXTENSIONS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
            .then_some(())?;
        let path = entry.path().strip_prefix(&self.root).ok()?.to_str()?;
        Some((path.replace(std::path::MAIN_SEPARATOR, "/"), Stamp::of(&entry.metadata().ok()?)))
    }

    /// Differs once another folder has taken this one's place.
    pub fn identity(&self) -> Option<String> {
        let folder = fs::symlink_metadata(&self.root).ok()?;
        #[cfg(unix)]
        let node = std::os::unix::fs::MetadataExt::ino(&folder);
        #[cfg(not(unix))]
        let node = 0;
        Some(format!("{node} {:?}", folder.created().ok()))
    }

    pub fn stamp(&self, path: &str) -> Option<Stamp> {
        fs::symlink_metadata(self.root.join(path)).ok().filter(Metadata::is_file).map(|file| Stamp::of(&file))
    }

    /// `path` is one that [`Self::list`] gave.
    pub fn read(&self, path: &str) -> Contents {
        let failed = |problem| Contents { text: String::new(), problem: Some(problem) };
        match bytes_of(&self.root.join(path)) {
            Ok(bytes) if bytes.len() as u64 > LARGEST_FILE => {
                failed("It is over the limit of 16 MiB, so it is left out.")
            }
            Ok(bytes) => match encoding_rs::UTF_8.decode(&bytes) {
                (text, ..) if text.contains('\0') => failed("It is not UTF-8 or UTF-16 text, so it is left out."),
                (text, _, is_damaged) => Contents {
                    text: text.replace("\r\n", "\n").replace('\r', "\n"),
                    problem: is_damaged.then_some("It is not saved as UTF-8, so some letters show as �."),
                },
            },
            Err(_) => failed("It can't be opened, so it is left out."),
        }
    }
}

/// Checked once it is open, since a link may have been put in its way after it was listed.
fn bytes_of(path: &Path) -> io::Result<Vec<u8>> {
    let is_plain_file = || fs::symlink_metadata(path).is_ok_and(|found| found.is_file());
    let file = is_plain_file().then(|| File::open(path)).ok_or(io::ErrorKind::InvalidInput)??;
    let is_in_place = dunce::canonicalize(path)? == path;
    #[cfg(unix)]
    let is_in_place = {
        use std::os::unix::fs::MetadataExt;
        let [opened, listed] = [file.metadata()?, fs::symlink_metadata(path)?].map(|found| (found.dev(), found.ino()));
        is_in_place && opened == listed
    };
    let mut bytes = Vec::new();
    is_in_place.then_some(file).ok_or(io::ErrorKind::InvalidInput)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn is_hidden_name(name: &std::ffi::OsStr) -> bool {
    // Word keeps a lock file such as `~$notes.txt` beside one that it has open.
    [&b"."[..], b"~$"].iter().any(|start| name.as_encoded_bytes().starts_with(start))
}

fn is_hidden(entry: &DirEntry) -> bool {
    #[cfg(windows)]
    let is_flagged =
        entry.metadata().is_ok_and(|found| std::os::windows::fs::MetadataExt::file_attributes(&found) & 2 != 0);
    #[cfg(target_os = "macos")]
    let is_flagged =
        entry.metadata().is_ok_and(|found| std::os::macos::fs::MetadataExt::st_flags(&found) & 0x8000 != 0);
    #[cfg(not(any(windows, target_os = "macos")))]
    let is_flagged = false;
    is_hidden_name(entry.file_name()) || is_flagged
}
