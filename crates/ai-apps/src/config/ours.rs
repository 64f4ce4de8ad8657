//! Reading, setting and removing Keylend's own entry.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::before::Before;
use super::error::Cause;
use super::{ConfigError, ConfigFile, Edit, UNCHANGED};
use crate::app::CommandKey;
use crate::servers::{Expander, is_switched_off, list_against, words_in};
use crate::syntax::{Document, Unsure};
use crate::{AiApp, ENTRY_NAME, Machine, ToolFilter};

/// The command with which an AI app starts Keylend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub command: String,
    pub args: Vec<String>,
}

/// What has our entry's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    Command { entry: Entry, switched_off: bool },
    SomethingElse,
}

impl Entry {
    fn words(&self) -> impl Iterator<Item = &String> {
        [&self.command].into_iter().chain(&self.args)
    }

    /// A word that the app would take for a variable and replace. No app has a way to escape one.
    pub fn misread_by(&self, app: &AiApp, machine: &Machine) -> Option<&str> {
        let expander = Expander { expansion: app.expansion, machine, folder: &machine.home };
        self.words().find(|&word| expander.expand(word, None).is_ok_and(|read| read != *word)).map(String::as_str)
    }

    fn fields(&self, key: CommandKey) -> Vec<(&'static str, Value)> {
        match key {
            CommandKey::Program(key) => vec![(key, json!(self.command)), ("args", json!(self.args))],
            CommandKey::Words => vec![("command", self.words().cloned().collect())],
        }
    }
}

impl ConfigFile {
    /// It refuses what [`set_entry`](Self::set_entry) would, so it serves as a dry run. A read-only file
    /// that already holds an entry is the exception: that connection works without any edit.
    pub fn found(&self) -> Result<Found, ConfigError> {
        self.with_document(|file, document| {
            let ours = document.get(&self.path_of(document, ENTRY_NAME));
            if let Some((ours, root)) = ours.zip(document.get(&[]))
                && let Some((command, args)) = words_in(ours).as_ref().and_then(|(_, words)| words.split_first())
            {
                let entry = Entry { command: command.clone(), args: args.to_vec() };
                return Ok(Found::Command { entry, switched_off: is_switched_off(ENTRY_NAME, ours, root) });
            }
            file.require_writable()?;
            Ok(if ours.is_some() { Found::SomethingElse } else { Found::Nothing })
        })
    }

    /// Our entry, if it is a command.
    pub fn entry(&self) -> Result<Option<Entry>, ConfigError> {
        Ok(if let Found::Command { entry, .. } = self.found()? { Some(entry) } else { None })
    }

    /// A setting outside our entry that keeps the app from using it, whether or not the entry is there yet.
    pub fn setting_against_entry(&self) -> Result<Option<&'static str>, ConfigError> {
        self.with_document(|_, document| {
            let hides_tools = |key: &&str| !ToolFilter::of(ENTRY_NAME, &Value::Null, document.get(&[key])).allows("");
            let list = document.get(&[]).and_then(|root| list_against(ENTRY_NAME, root));
            Ok(list.or(self.app.tool_switches.filter(hides_tools)))
        })
    }

    /// Adds our entry, or sets its command. Whatever else a person has put in it stays.
    pub fn set_entry(&self, entry: &Entry, backups: &Path) -> Result<Edit, ConfigError> {
        self.with_document(|file, document| {
            let path = self.path_of(document, ENTRY_NAME);
            let edited = self.with_entry(document, &path, entry)?;
            let before = match file.bytes() {
                None => Before::NoFile(file.missing_folders()),
                Some(_) => Before::of(document, &self.section(document)),
            };
            let edit = self.save(file, Some(edited.as_ref().unwrap_or(document).text()), backups)?;
            if document.get(&path).is_none() {
                self.backups(file, backups).note(&before);
            }
            Ok(edit)
        })
    }

    /// Takes our entry out, whatever its shape, along with whatever was made only to hold it.
    pub fn remove_entry(&self, backups: &Path) -> Result<Edit, ConfigError> {
        self.with_document(|file, document| {
            let path = self.path_of(document, ENTRY_NAME);
            if document.get(&path).is_none() {
                return Ok(UNCHANGED);
            }
            let before = self.backups(file, backups).noted();
            let text = before.restore(&document.without(&path)?.0, &self.section(document));
            let edit = self.save(file, text.as_deref(), backups)?;
            if let (None, Before::NoFile(folders)) = (text, before) {
                file.remove_empty_folders(folders);
            }
            self.backups(file, backups).note(&Before::Section);
            Ok(edit)
        })
    }

    /// `None` if it is there already.
    fn with_entry(&self, document: &Document, path: &[&str], entry: &Entry) -> Result<Option<Document>, Cause> {
        let existing = document.get(path);
        let command = existing.and_then(words_in);
        if command.as_ref().is_some_and(|(_, words)| words.iter().eq(entry.words())) {
            return Ok(None);
        }
        let (nesting, key) = match (command.as_ref().map(|(keys, _)| keys.as_slice()), self.app.command_key) {
            (Some(&[nesting, key]), _) => (Some(nesting), CommandKey::Program(key)),
            (_, key) => (None, key),
        };
        let mut whole = existing.filter(|_| command.is_some()).cloned().unwrap_or_else(self.app.extras);
        let inner = match nesting {
            Some(nesting) => whole.get_mut(nesting),
            None => Some(&mut whole),
        };
        let fields = entry.fields(key);
        inner
            .and_then(Value::as_object_mut)
            .ok_or(Unsure)?
            .extend(fields.iter().map(|(key, value)| ((*key).into(), value.clone())));

        // Field by field keeps the comments and the order within the entry.
        let field_by_field = || {
            fields.iter().try_fold(None, |edited: Option<Document>, (key, value)| {
                let path: Vec<&str> = path.iter().copied().chain(nesting).chain([*key]).collect();
                let current = edited.as_ref().unwrap_or(document);
                if current.get(&path) == Some(value) { Ok(edited) } else { current.with(&path, value).map(Some) }
            })
        };
        let afresh = || document.with(path, &whole).or_else(|_| document.without(path)?.0.with(path, &whole)).map(Some);
        Ok(if command.is_some() { field_by_field().or_else(|Unsure| afresh())? } else { afresh()? })
    }
}
