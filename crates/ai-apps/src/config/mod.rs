//! Reading, setting and removing Keylend's entry in an app's settings file.

mod backups;
mod disk;
mod error;
mod json;
mod splice;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::AiApp;
use disk::Snapshot;
use error::Cause;
pub use error::ConfigError;
use json::Document;

const ENTRY_NAME: &str = "keylend";

/// The command with which an AI app starts Keylend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
}

/// What an edit did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub changed: bool,
    /// A copy of the file as it was, if there was one and it changed.
    pub backup: Option<PathBuf>,
}

const UNCHANGED: Edit = Edit { changed: false, backup: None };

/// An app's settings file. Each method reads it afresh, because the app rewrites it too.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    app: &'static AiApp,
    path: PathBuf,
}

impl ConfigFile {
    pub fn new(app: &'static AiApp, path: PathBuf) -> Self {
        Self { app, path }
    }

    /// Our entry, or `None` if the file or the entry is missing or the entry is not a command with arguments.
    ///
    /// It refuses what [`set_entry`](Self::set_entry) would, so it serves as a dry run. A read-only file
    /// that already holds an entry is the exception: that connection works without any edit.
    pub fn entry(&self) -> Result<Option<Entry>, ConfigError> {
        self.with_document(|file, document| {
            let entry = document.entry();
            if entry.is_none() {
                file.require_writable()?;
            }
            Ok(entry)
        })
    }

    /// Adds or replaces our entry, first saving a copy of the file in the folder `backups`.
    pub fn set_entry(&self, entry: &Entry, backups: &Path) -> Result<Edit, ConfigError> {
        self.with_document(|file, document| self.save(file, &document.with_entry(entry), backups))
    }

    /// Takes our entry out, whatever its shape, first saving a copy of the file in the folder `backups`.
    pub fn remove_entry(&self, backups: &Path) -> Result<Edit, ConfigError> {
        self.with_document(|file, document| match document.without_entry() {
            Some(text) => self.save(file, &text, backups),
            None => Ok(UNCHANGED),
        })
    }

    fn with_document<T>(&self, act: impl FnOnce(&Snapshot, &Document) -> Result<T, Cause>) -> Result<T, ConfigError> {
        let outcome = Snapshot::read(&self.path).and_then(|file| {
            let text = json::or_empty_object(decode(file.bytes().unwrap_or_default())?);
            act(&file, &Document::parse(&text, self.app.servers_key)?)
        });
        outcome.map_err(|cause| ConfigError::new(self.app, &self.path, cause))
    }

    fn save(&self, file: &Snapshot, text: &str, backups: &Path) -> Result<Edit, Cause> {
        // Bytes are compared, not entries: the app cannot read even the right entry behind a byte order mark.
        if file.bytes() == Some(text.as_bytes()) {
            return Ok(UNCHANGED);
        }
        file.require_writable()?;
        let backup = file.bytes().map(|bytes| backups::save(backups, self.app, file.target(), bytes));
        let backup = backup.transpose().map_err(Cause::NoBackup)?;
        file.replace(text.as_bytes())?;
        Ok(Edit { changed: true, backup })
    }
}

/// UTF-8, or UTF-16 where a byte order mark says so.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(Cause::at(&text, offset, error::Mistake::Encoding));
    }
    Ok(text)
}
