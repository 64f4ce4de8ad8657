use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

/// Differs once a file has been written, replaced or restored. An open SQLite connection may notice none of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileStamp {
    length: u64,
    modified: SystemTime,
    /// Windows has no need of it: an open database can't be replaced there.
    inode: Option<u64>,
}

impl FileStamp {
    /// Does not open the file: closing it again would drop every lock that SQLite holds on it in this process.
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        Ok(Self {
            length: metadata.len(),
            modified: metadata.modified()?,
            #[cfg(unix)]
            inode: Some(std::os::unix::fs::MetadataExt::ino(&metadata)),
            #[cfg(not(unix))]
            inode: None,
        })
    }

    /// True of a file that was written, but not of one that was replaced.
    pub(crate) fn is_same_file(self, other: Self) -> bool {
        self.inode == other.inode
    }

    pub fn length(self) -> u64 {
        self.length
    }
}
