//! The state folder, and the name of everything in it.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::{Fault, StoreError};

const DEFAULT_NAME: &str = ".keylend";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    path: PathBuf,
}

impl Home {
    /// Opens `explicit`, else `KEYLEND_HOME`, else `~/.keylend`, making it if need be.
    pub fn locate(explicit: Option<PathBuf>) -> Result<Self, StoreError> {
        let from_variable = || env::var_os("KEYLEND_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = explicit.or_else(from_variable).or_else(default_path).ok_or_else(|| {
            Fault::Unavailable("there is no home folder; name a folder with --home".into()).at(DEFAULT_NAME.as_ref())
        })?;
        make_private(&path).map(|path| Self { path }).map_err(|error| Fault::from(error).at(&path))
    }

    /// Absolute, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// True when `keylend` finds this folder with no option and no variable.
    pub fn is_default(&self) -> bool {
        default_path().and_then(|path| dunce::canonicalize(path).ok()).is_some_and(|path| path == self.path)
    }

    pub fn state_file(&self) -> PathBuf {
        self.path.join("state.db")
    }

    pub fn activity_file(&self) -> PathBuf {
        self.path.join("activity.db")
    }

    /// The records of every entity, so that they are found again however their definitions are grouped.
    pub fn entities_file(&self) -> PathBuf {
        self.path.join("entities.db")
    }

    /// The private keys with which a server signs.
    pub fn signing_keys(&self) -> PathBuf {
        self.path.join("signing-keys.json")
    }

    /// Copies of AI apps' settings, from before each edit.
    pub fn backups(&self) -> PathBuf {
        self.path.join("backups")
    }

    /// Copies of databases, in a folder for each.
    pub fn database_backups(&self) -> PathBuf {
        self.path.join("database-backups")
    }

    /// Databases that Keylend made and that were then deleted.
    pub fn bin(&self) -> PathBuf {
        self.path.join("bin")
    }

    /// The reverse of each recent change.
    pub fn undo(&self) -> PathBuf {
        self.path.join("undo")
    }

    /// The rows behind the questions that are on screen.
    pub fn previews(&self) -> PathBuf {
        self.path.join("previews")
    }

    /// What services have said, which can always be fetched again.
    pub fn cache(&self) -> PathBuf {
        self.path.join("cache")
    }

    /// SQLite copies of spreadsheets, which can always be made again.
    pub fn spreadsheet_copies(&self) -> PathBuf {
        self.cache().join("spreadsheets")
    }

    /// Search indexes of folders of documents, which can always be made again.
    pub fn document_indexes(&self) -> PathBuf {
        self.cache().join("documents")
    }

    pub(crate) fn logs(&self) -> PathBuf {
        self.path.join("logs")
    }

    pub(crate) fn running(&self) -> PathBuf {
        self.path.join("running")
    }
}

fn default_path() -> Option<PathBuf> {
    env::home_dir().map(|home| home.join(DEFAULT_NAME))
}

fn make_private(path: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(path)?;
    let path = dunce::canonicalize(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        const SHARED_BY_ALL: u32 = 0o1000;

        let mode = fs::metadata(&path)?.permissions().mode();
        if mode & SHARED_BY_ALL != 0 || path.parent().is_none() {
            return Err(io::Error::other("that folder is shared by everyone, and Keylend needs one of its own"));
        }
        if mode & 0o077 != 0 {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
        }
    }
    Ok(path)
}
