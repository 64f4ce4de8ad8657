//! Noticing what has become of Keylend's entry in an AI app's settings, and mending it when asked.

use std::path::{Path, PathBuf};

use keylend_ai_apps::{AiApp, ConfigFile, Entry, Found};
use keylend_policy::TokenKind;

use crate::connection::find_app;
use crate::{EntryState, Granted, Owner, Problem, access};

impl Owner {
    /// Puts the command back. Whatever else is in the entry stays, so one that is switched off is still off.
    pub fn repair(&self, id: &str) -> Result<Granted, Problem> {
        let token = self.state.read(|records| access::find_unrevoked(records, id))?;
        let TokenKind::App { app, config } = &token.kind else {
            return Err(Problem::invalid("Keylend didn't write that AI app's settings, so it can't repair them."));
        };
        let edit = self.write_entry(find_app(app)?, config, &token)?;
        self.granted(id, &self.tool_names(id)?, Some(edit))
    }

    pub fn repair_app(&self, app_id: &str, config: Option<PathBuf>) -> Result<Granted, Problem> {
        let app = find_app(app_id)?;
        match self.holder(app, &self.connected_config(app, config)?)? {
            Some(token) => self.repair(&token.id),
            None => Err(Problem::invalid(format!("{} is not connected, so there is nothing to repair.", app.name))),
        }
    }

    pub(crate) fn entry_state(&self, app_id: &str, config: &Path, token_id: &str) -> EntryState {
        let state = || {
            let found = ConfigFile::new(find_app(app_id)?, config.into()).found()?;
            Ok::<_, Problem>(compare(found, &self.entry(&["--client", token_id])?))
        };
        state().unwrap_or_else(|problem| EntryState::Unreadable { message: problem.to_string() })
    }
}

fn compare(found: Found, wanted: &Entry) -> EntryState {
    // A wrapper or a bare name is somebody's choice, and not a place where Keylend once was.
    let is_our_program = |command: &str| {
        Path::new(command).is_absolute() && Path::new(command).file_name() == Path::new(&wanted.command).file_name()
    };
    match found {
        Found::Nothing => EntryState::Missing,
        Found::Command { entry, switched_off: false } if entry == *wanted => EntryState::Present,
        Found::Command { entry, switched_off: true } if entry == *wanted => EntryState::SwitchedOff,
        Found::Command { entry, .. } if entry.args == wanted.args && is_our_program(&entry.command) => {
            EntryState::Moved { from: entry.command }
        }
        Found::Command { .. } | Found::SomethingElse => EntryState::Changed,
    }
}

impl EntryState {
    /// What has happened and what to do, for the command line. `None` if all is well.
    pub(crate) fn trouble(&self, app: &AiApp) -> Option<String> {
        let (name, repair) = (app.name, format!("run: keylend repair {}", app.id));
        Some(match self {
            Self::Present => return None,
            Self::Missing => format!("Keylend's entry has been dropped from {name}'s settings. Quit it, then {repair}"),
            Self::Changed => format!("Someone has changed the command in Keylend's entry. To put it back, {repair}"),
            Self::Moved { from } => format!("Keylend has moved since it was at {from}. To tell {name}, {repair}"),
            Self::SwitchedOff => format!("Keylend is switched off in {name}. Switch it on there to use it."),
            Self::Unreadable { message } => message.clone(),
        })
    }
}
