//! Keylend's entry in an AI app's settings, and the access that goes with it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use keylend_ai_apps::{APPS, AiApp, ConfigFile, Edit, Entry, Machine};
use keylend_policy::text::reveal;
use keylend_policy::{Token, TokenKind, Verb};
use keylend_store::Records;

use crate::location::lasting_path;
use crate::{Granted, Owner, Problem, Terms, access};

impl Owner {
    /// Connecting again edits and renews the access that is there. Nothing changes unless the settings can be written.
    pub fn connect(&self, app_id: &str, terms: &Terms, config: Option<PathBuf>) -> Result<Granted, Problem> {
        let app = find_app(app_id)?;
        let path = config_path(app, config)?;
        let earlier = self.holder(app, &path)?;
        let tools_before = earlier.as_ref().map_or(Ok(Vec::new()), |token| self.tool_names(&token.id))?;
        let new = || access::blank(app.name.into(), TokenKind::App { app: app.id.into(), config: path.clone() });
        let (is_new, mut token) = (earlier.is_none(), earlier.unwrap_or_else(new));
        access::apply(terms, &self.state.read(|records| records.sources())?, &mut token)?;
        token.renewed_at = Timestamp::now();
        // Nothing is minted for settings that can't be written.
        ConfigFile::new(app, path.clone()).entry()?;
        self.entry(&[])?;
        let edit = self.save_lending(&token, |records| {
            if holders(records, app, Some(&path))?.iter().any(|holder| holder.id != token.id) {
                return Err(Problem::failed(format!(
                    "{} has just been connected from elsewhere. Try again.",
                    app.name
                )));
            }
            records.update_token(&token.id, |token| token.paused = false)?;
            (!is_new).then(|| self.write_entry(app, &path, &token)).transpose()
        })?;
        // A new token is saved first, so that no crash can leave settings naming one that does not exist.
        let write_new = || {
            self.state.write(|_| self.write_entry(app, &path, &token)).map_err(|problem| {
                let forgotten = self.state.write(|records| records.forget_token(&token.id));
                let _ = self.settle();
                let unfinished = |_| format!("{problem} Its access is saved, and works once you connect it again.");
                forgotten.map_err(unfinished).map_or_else(Problem::failed, |()| problem.clone())
            })
        };
        let edit = edit.map_or_else(write_new, Ok)?;
        self.record(Verb::Connect, format!("{} for {}", token.name, access::days(&token)), Some(&token));
        self.granted(&token.id, &tools_before, Some(edit))
    }

    /// The access that connecting this app again would replace.
    pub fn connected_access(&self, app_id: &str, config: Option<PathBuf>) -> Result<Option<String>, Problem> {
        let app = find_app(app_id)?;
        Ok(self.holder(app, &config_path(app, config)?)?.map(|token| token.id))
    }

    pub(crate) fn holder(&self, app: &AiApp, path: &Path) -> Result<Option<Token>, Problem> {
        Ok(self.state.read(|records| holders(records, app, Some(path)))?.pop())
    }

    /// Returns whether there was anything to remove.
    pub fn disconnect(&self, app_id: &str, config: Option<PathBuf>) -> Result<bool, Problem> {
        let app = find_app(app_id)?;
        let path = self.connected_config(app, config)?;
        let holders = self.state.read(|records| holders(records, app, Some(&path)))?;
        for token in &holders {
            self.revoke(&token.id)?;
        }
        let edit =
            ConfigFile::new(app, path).remove_entry(&self.state.home().backups()).map_err(|error| {
                match holders.is_empty() {
                    true => error.into(),
                    false => Problem::failed(format!(
                        "{}'s access has been removed, but Keylend's entry is still in its settings. {error}",
                        app.name
                    )),
                }
            })?;
        Ok(edit.changed || !holders.is_empty())
    }

    /// Without `config`: the app's usual file, unless the app is connected through one other file alone.
    pub(crate) fn connected_config(&self, app: &AiApp, config: Option<PathBuf>) -> Result<PathBuf, Problem> {
        if config.is_none()
            && let [Token { kind: TokenKind::App { config, .. }, .. }] =
                &*self.state.read(|records| holders(records, app, None))?
        {
            return Ok(config.clone());
        }
        config_path(app, config)
    }

    /// The command with which an AI app starts the server. It holds no secret.
    pub(crate) fn entry(&self, options: &[&str]) -> Result<Entry, Problem> {
        let text = |path: &Path| {
            let unwritable = || {
                Problem::failed(format!("{} is not valid Unicode, so no settings file can hold it.", path.display()))
            };
            path.to_str().map(str::to_owned).ok_or_else(unwritable)
        };
        let mut args: Vec<String> = ["mcp"].iter().chain(options).map(|&word| word.to_owned()).collect();
        if !self.state.home().is_default() {
            args.extend(["--home".into(), text(self.state.home().path())?]);
        }
        Ok(Entry { command: text(&lasting_path(&self.program, std::env::consts::OS)?)?, args })
    }

    /// An entry that names other access is left alone.
    pub(crate) fn take_entry_out(&self, token: &Token) -> Result<(), Problem> {
        if let TokenKind::App { app, config } = &token.kind {
            let file = ConfigFile::new(find_app(app)?, config.clone());
            if file.entry()?.is_some_and(|entry| entry.args.contains(&token.id)) {
                file.remove_entry(&self.state.home().backups())?;
            }
        }
        Ok(())
    }

    pub(crate) fn granted(&self, id: &str, tools_before: &[String], edit: Option<Edit>) -> Result<Granted, Problem> {
        let access = self.access(id)?;
        let has_new_tools = access.tools.iter().any(|tool| !tools_before.contains(tool));
        let restart_needed = has_new_tools || edit.as_ref().is_some_and(|edit| edit.changed);
        Ok(Granted { access, restart_needed, backup: edit.and_then(|edit| edit.backup) })
    }

    pub(crate) fn write_entry(&self, app: &'static AiApp, path: &Path, token: &Token) -> Result<Edit, Problem> {
        let entry = self.entry(&["--client", &token.id])?;
        if let Some(word) = Machine::current().and_then(|machine| entry.misread_by(app, &machine)) {
            return Err(Problem::invalid(format!(
                "{} would take part of {} for a variable. Move Keylend to a folder with a plainer name.",
                app.name,
                reveal(word)
            )));
        }
        Ok(ConfigFile::new(app, path.into()).set_entry(&entry, &self.state.home().backups())?)
    }
}

pub(crate) fn find_app(id: &str) -> Result<&'static AiApp, Problem> {
    keylend_ai_apps::find(id).ok_or_else(|| {
        let known = APPS.iter().map(|app| app.id).collect::<Vec<_>>().join(", ");
        Problem::invalid(format!("Keylend doesn't know an AI app called “{}”. Choose from: {known}.", reveal(id)))
    })
}

pub(crate) fn this_machine() -> Result<Machine, Problem> {
    Machine::current().ok_or_else(|| Problem::failed("There is no home folder in which to look for AI apps."))
}

fn config_path(app: &AiApp, given: Option<PathBuf>) -> Result<PathBuf, Problem> {
    match given {
        Some(path) => std::path::absolute(path).map_err(Problem::invalid),
        None => Ok(app.config_path(&this_machine()?)),
    }
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    let resolved = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    resolved(one) == resolved(other)
}

/// The unrevoked tokens that were written into this app's settings, or with `path`, into that file.
fn holders(records: &Records<'_>, app: &AiApp, path: Option<&Path>) -> Result<Vec<Token>, Problem> {
    let is_held = |token: &Token| match &token.kind {
        TokenKind::App { app: id, config } => id == app.id && path.is_none_or(|path| is_same_file(path, config)),
        _ => false,
    };
    Ok(records.tokens()?.into_iter().filter(|token| token.revoked_at.is_none() && is_held(token)).collect())
}
