//! Why a settings file was left alone, in words for someone who has never seen JSON.

use std::io;
use std::path::{Path, PathBuf};

use super::disk::MAX_MEBIBYTES;
use crate::AiApp;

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
            Cause::Text { line, .. } => Some(line),
            _ => None,
        }
    }
}

/// Completes "The settings file …".
#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("has a problem on line {line}: {mistake}")]
    Text { line: usize, mistake: Mistake },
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

impl Cause {
    pub(super) fn at(text: &str, offset: usize, mistake: Mistake) -> Self {
        Cause::Text { line: line_at(text, offset), mistake }
    }
}

/// Completes "There is a problem on line 3: …".
#[derive(Debug, thiserror::Error)]
pub(super) enum Mistake {
    #[error("a character was not saved as UTF-8, so save the file again in that encoding")]
    Encoding,
    #[error("there is a comment, which the app cannot read")]
    Comment,
    #[error("there is a comma with nothing after it")]
    TrailingComma,
    #[error("a comma is missing")]
    MissingComma,
    #[error("there are curly quotes where straight quotes (\") are needed")]
    CurlyQuotes,
    #[error("there are single quotes where double quotes (\") are needed")]
    SingleQuotes,
    #[error("there are backticks (```), perhaps copied along with an example")]
    Backticks,
    #[error("a name needs double quotes (\") around it")]
    UnquotedName,
    #[error("there are single backslashes (\\) where double ones (\\\\) are needed")]
    SingleBackslash,
    #[error("some text has no closing quote, or has a tab or line break inside it")]
    UnclosedText,
    #[error("a bracket is never closed, so the file may have been cut short")]
    UnclosedBracket,
    #[error("a second block of settings starts after the first has ended")]
    SecondDocument,
    #[error("there is an invisible character or an unusual space, perhaps pasted from a web page")]
    InvisibleCharacter,
    #[error("the settings are nested more than 512 levels deep")]
    TooDeep,
    #[error("there is something that is not valid JSON, the format that the app reads")]
    NotJson,
    #[error("the settings should be one block in curly brackets {{ }}")]
    RootNotAnObject,
    #[error("\"{0}\" should be a block in curly brackets {{ }}")]
    NotAnObject(&'static str),
    #[error("\"{key}\" appears a second time (first on line {first_line}), so it is unclear which one is meant")]
    Repeated { key: &'static str, first_line: usize },
}

/// Counts lines as editors do: LF, CRLF and a lone CR each end one.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let before = text.get(..offset).unwrap_or(text);
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}
