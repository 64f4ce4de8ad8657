//! Why a settings file was left alone, in words for someone who has never seen JSON.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::MAX_MEBIBYTES;
use crate::AiApp;
use crate::syntax::{Flaw, Unsure};

#[derive(Debug, thiserror::Error)]
#[error("{app}'s settings file {cause}. Nothing was changed.")]
pub struct ConfigError {
    app: &'static str,
    path: PathBuf,
    cause: Cause,
}

impl ConfigError {
    pub(super) fn new(app: &AiApp, path: &Path, cause: Cause) -> Self {
        Self { app: app.name, path: path.to_owned(), cause }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line to mend, counted from 1, when the trouble is in the file's text.
    pub fn line(&self) -> Option<usize> {
        match self.cause {
            Cause::Text(Flaw { line, .. }) => Some(line),
            _ => None,
        }
    }
}

/// Completes "The settings file …".
#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("has a problem on {0}")]
    Text(#[from] Flaw),
    #[error("is laid out in a way that Keylend can't edit without risk to the rest")]
    Layout(#[from] Unsure),
    #[error("has other settings under the name “{0}” now, so rename or remove those first")]
    NameTaken(String),
    #[error("is larger than {MAX_MEBIBYTES} MiB, the most that Keylend will edit")]
    TooLarge,
    #[error("is a folder or a device, not an ordinary file")]
    NotAFile,
    #[error("is read-only")]
    ReadOnly,
    #[error("is in a read-only folder")]
    ReadOnlyFolder,
    #[error("was saved by another program while Keylend was editing it, so quit the app and try again")]
    ChangedMeanwhile,
    #[error("could not be read: {0}")]
    Unreadable(io::Error),
    #[error("could not be backed up: {0}")]
    NoBackup(io::Error),
    #[error("could not be saved: {0}")]
    Unsaved(io::Error),
}
