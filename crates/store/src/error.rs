use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

#[derive(Clone, Debug, thiserror::Error)]
#[error("Keylend can't use {}: {fault}", path.display())]
pub struct StoreError {
    pub path: PathBuf,
    pub fault: Fault,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error(
        "it is damaged ({0}). It was left as it is. \
         Restore it from a backup, or move it away to start afresh; your own databases are not affected."
    )]
    Damaged(String),
    #[error(
        "it was saved by a newer Keylend (format {found}; this one reads up to {known}). \
         It was left as it is. Update Keylend to open it."
    )]
    Newer { found: u32, known: u32 },
    #[error("{0}.")]
    Unavailable(String),
}

impl Fault {
    pub fn at(self, path: &Path) -> StoreError {
        StoreError { path: path.to_owned(), fault: self }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // Our own statements are fixed, so one that fails to compile or convert has met a bad file.
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) | None => {
                Self::Damaged(error.to_string())
            }
            Some(ErrorCode::SystemIoFailure) => Self::Unavailable(format!("the disk may be full or failing ({error})")),
            Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
                Self::Unavailable(format!("it or its folder may be read-only, or the disk may be full ({error})"))
            }
            Some(_) => Self::Unavailable(error.to_string()),
        }
    }
}
