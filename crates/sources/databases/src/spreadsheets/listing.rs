//! Which files a source has now, and whether each is as it was.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use keylend_gate::Failure;
use keylend_policy::text::grouped;
use keylend_sheets::is_spreadsheet;
use keylend_store::SpreadsheetRecord;
use serde::{Deserialize, Serialize};

const MOST_FILES: usize = 2000;
/// File systems tell the time this coarsely. Those that keep no fractions, such as FAT, count by two seconds.
const TICK: Duration = Duration::from_millis(20);
const WHOLE_TICK: Duration = Duration::from_secs(2);

/// Differs once a file has been saved, even by a program that puts its time back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edition {
    pub length: u64,
    /// Since 1970.
    modified: Duration,
    /// Its inode, and when that last changed.
    node: (u64, i64, i64),
}

pub(super) struct Listed {
    pub path: PathBuf,
    pub name: String,
    /// What its tables are named after.
    pub stem: String,
    pub edition: Option<Edition>,
}

fn since_1970(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

impl Edition {
    /// A link is not followed: it could lead to anything that the owner can read.
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::symlink_metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        #[cfg(unix)]
        let node = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let node = Default::default();
        Ok(Self { length: metadata.len(), modified: since_1970(metadata.modified()?), node })
    }

    /// Waits until a further save would show, which within one tick of the last it might not.
    pub fn once_settled(path: &Path) -> io::Result<Self> {
        let Self { modified, .. } = Self::of(path)?;
        let tick = if modified.subsec_nanos() == 0 { WHOLE_TICK } else { TICK };
        let wait = modified.saturating_add(tick).checked_sub(since_1970(SystemTime::now()));
        wait.filter(|&wait| wait <= tick).into_iter().for_each(thread::sleep);
        Self::of(path)
    }
}

/// Sorted by name. Subfolders and links are left out.
pub(super) fn files(record: &SpreadsheetRecord) -> Result<Vec<Listed>, Failure> {
    let what = if record.is_folder { "folder" } else { "file" };
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => Failure::new(
            "database_missing",
            format!(
                "the spreadsheet's {what} has been moved or deleted. The owner can add it again in the Keylend app."
            ),
        ),
        _ => Failure::new("database_unreadable", format!("the spreadsheet's {what} can't be read: {error}.")),
    };
    // A link that has taken its place could lead anywhere.
    if dunce::canonicalize(&record.path).map_err(unreadable)? != record.path {
        return Err(unreadable(io::ErrorKind::NotFound.into()));
    }
    let mut paths = Vec::new();
    if record.is_folder {
        for entry in fs::read_dir(&record.path).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let is_wanted = is_spreadsheet(&entry.file_name().to_string_lossy());
            paths.extend((is_wanted && entry.file_type().is_ok_and(|kind| kind.is_file())).then(|| entry.path()));
            if paths.len() > MOST_FILES {
                let message =
                    format!("the folder has more than the limit of {} spreadsheets.", grouped(MOST_FILES as u64));
                return Err(Failure::new("limit_reached", message));
            }
        }
    } else {
        Edition::of(&record.path).map_err(unreadable)?;
        paths.push(record.path.clone());
    }
    paths.sort();
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut sharing: HashMap<String, usize> = HashMap::new();
    paths.iter().for_each(|path| *sharing.entry(stem(path).to_lowercase()).or_default() += 1);
    let listed = paths.into_iter().map(|path| {
        let (name, stem) = (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), stem(&path));
        let stem = if sharing.get(&stem.to_lowercase()) > Some(&1) { name.clone() } else { stem };
        Listed { edition: Edition::of(&path).ok(), path, name, stem }
    });
    Ok(listed.collect())
}
