//! An app's settings file: Keylend's entry in it, and the servers beside that.

mod backups;
mod before;
mod disk;
mod error;
mod others;
mod ours;
mod privacy;

use std::path::{Path, PathBuf};

use backups::Backups;
use disk::Snapshot;
use error::Cause;
pub use error::ConfigError;
pub use others::Cutting;
pub use ours::{Entry, Found};
use serde_json::Value;

use crate::servers::is_entry;
use crate::syntax::{Document, Flaw, Mistake};
use crate::{AiApp, ENTRY_NAME};

/// What an edit did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub changed: bool,
    /// A copy of the file as it was, if there was one and it changed.
    pub backup: Option<PathBuf>,
}

const UNCHANGED: Edit = Edit { changed: false, backup: None };

/// An app's settings file. Each method reads it afresh, because the app rewrites it too.
/// One that edits it first saves a copy in the folder `backups`.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    app: &'static AiApp,
    path: PathBuf,
}

impl ConfigFile {
    pub fn new(app: &'static AiApp, path: PathBuf) -> Self {
        Self { app, path }
    }

    fn with_document<T>(&self, act: impl FnOnce(&Snapshot, &Document) -> Result<T, Cause>) -> Result<T, ConfigError> {
        let outcome =
            Snapshot::read(&self.path).and_then(|file| act(&file, &self.parse(file.bytes().unwrap_or_default())?));
        outcome.map_err(|cause| ConfigError::new(self.app, &self.path, cause))
    }

    /// Text that the app can read, in which the place of our entry is unambiguous.
    fn parse(&self, bytes: &[u8]) -> Result<Document, Flaw> {
        // UTF-8, or UTF-16 where a byte order mark says so.
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            return Err(Flaw::at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default(), Mistake::Encoding));
        }
        let document = Document::parse(text.into_owned(), self.app.syntax)?;
        document.require_clear(&self.path_of(&document, ENTRY_NAME))?;
        Ok(document)
    }

    /// The keys that lead to the servers.
    fn section(&self, document: &Document) -> Vec<&'static str> {
        let outer = self.app.servers_key;
        let holds_servers = |inner: &Value| inner.is_object() && !is_entry(inner);
        let inner = self.app.inner_key.filter(|inner| document.get(&[outer, inner]).is_some_and(holds_servers));
        [outer].into_iter().chain(inner).collect()
    }

    fn path_of<'a>(&self, document: &Document, name: &'a str) -> Vec<&'a str> {
        self.section(document).into_iter().map(|key| key as &str).chain([name]).collect()
    }

    fn backups<'a>(&self, file: &'a Snapshot, folder: &'a Path) -> Backups<'a> {
        Backups::new(folder, self.app, file.target())
    }

    /// With no `text`, deletes the file.
    fn save(&self, file: &Snapshot, text: Option<&str>, backups: &Path) -> Result<Edit, Cause> {
        // Bytes are compared, not entries: the app cannot read even the right entry behind a byte order mark.
        if file.bytes() == text.map(str::as_bytes) {
            return Ok(UNCHANGED);
        }
        file.require_writable()?;
        let backup = file.bytes().map(|bytes| self.backups(file, backups).save(bytes));
        let backup = backup.transpose().map_err(Cause::NoBackup)?;
        match text {
            Some(text) => file.replace(text.as_bytes())?,
            None => file.delete()?,
        }
        Ok(Edit { changed: true, backup })
    }
}
