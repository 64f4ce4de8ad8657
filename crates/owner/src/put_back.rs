//! The entries that importing took out of AI apps' settings: keeping them, and putting them back.
//!
//! They stay until they are put back or forgotten. Removing a source or an app's access neither loses one, nor hands
//! the app its old full power unasked.

use std::path::{Path, PathBuf};

use keylend_ai_apps::{APPS, AiApp, ConfigFile, Cutting};
use keylend_policy::Verb;
use keylend_policy::text::reveal;
use keylend_store::Import;
use keylend_store::keychain::{self, KeychainError};
use secrecy::ExposeSecret;

use crate::connection::{find_app, is_same_file};
use crate::import::require_closed;
use crate::{MoveOutcome, MovedServerView, Owner, Problem, ServerOutcome, sources};

impl Owner {
    /// Reads no settings file, so it works while that is damaged.
    pub fn moved_servers(&self, app_id: &str, config: Option<PathBuf>) -> Result<Vec<MovedServerView>, Problem> {
        let app = find_app(app_id)?;
        let path = self.servers_config(app, config)?;
        let (token, sources) = (self.holder(app, &path)?, self.state.read(|records| records.sources())?);
        let view = |import: Import| {
            let source = sources.iter().find(|source| source.id == import.source_id);
            let is_given = source.zip(token.as_ref()).is_some_and(|(source, token)| token.reaches(&source.id));
            MovedServerView { name: import.name, source: source.map(|source| source.name.clone()), is_given }
        };
        Ok(self.imports_from(app, &path)?.into_iter().map(view).collect())
    }

    /// The ids of the AI apps from which this source was moved.
    pub fn moved_from(&self, source: &str) -> Result<Vec<String>, Problem> {
        let (sources, imports) =
            self.state.read(|records| Ok::<_, Problem>((records.sources()?, records.imports()?)))?;
        let id = &sources::named(&sources, source)?.id;
        let gave_it = |app: &&AiApp| imports.iter().any(|import| import.source_id == *id && import.app == app.id);
        Ok(APPS.iter().filter(gave_it).map(|app| app.id.into()).collect())
    }

    /// Restores each entry's text, and takes away what importing gave. The app stays connected.
    pub fn put_back(
        &self,
        app_id: &str,
        config: Option<PathBuf>,
        names: &[String],
    ) -> Result<Vec<ServerOutcome>, Problem> {
        let app = find_app(app_id)?;
        let path = self.servers_config(app, config)?;
        let chosen = self.chosen(app, &path, names)?;
        if !chosen.is_empty() {
            require_closed(app, &path)?;
        }
        let restore = |import: &Import| {
            ConfigFile::new(app, path.clone()).put_back(&cutting_of(import)?, &self.state.home().backups())?;
            self.record(Verb::Move, format!("“{}” back into {}", import.name, app.name), None);
            Ok(MoveOutcome::PutBack { source_removed: self.undo(import)? })
        };
        // Last out, first in: each then finds the text as it left it.
        let mut outcomes: Vec<_> =
            chosen.iter().rev().map(|import| ServerOutcome::of(&import.name, restore(import))).collect();
        outcomes.reverse();
        Ok(outcomes)
    }

    /// Erases the kept entries, secrets included. Their sources, and who may use them, stay as they are.
    pub fn forget_moved(&self, app_id: &str, config: Option<PathBuf>, names: &[String]) -> Result<(), Problem> {
        let app = find_app(app_id)?;
        self.chosen(app, &self.servers_config(app, config)?, names)?.iter().try_for_each(|import| {
            if import.text.is_none() {
                keychain::delete(&import.id).map_err(Problem::failed)?;
            }
            self.state.write(|records| records.forget_import(&import.id))?;
            self.record(Verb::Delete, format!("the copy of “{}” from {}'s settings", import.name, app.name), None);
            Ok(())
        })
    }

    /// As for connecting, except that an app with no access is looked for where its servers came from.
    pub(crate) fn servers_config(&self, app: &AiApp, config: Option<PathBuf>) -> Result<PathBuf, Problem> {
        let is_given = config.is_some();
        let path = self.connected_config(app, config)?;
        if is_given || self.holder(app, &path)?.is_some() || !self.imports_from(app, &path)?.is_empty() {
            return Ok(path);
        }
        let latest = self.state.read(|records| records.imports())?.into_iter().rfind(|import| import.app == app.id);
        Ok(latest.map_or(path, |import| import.config))
    }

    pub(crate) fn keep(&self, import: &mut Import, cutting: &Cutting, is_private: bool) -> Result<(), Problem> {
        let text = serde_json::to_string(cutting).map_err(Problem::failed)?;
        import.text = (!is_private).then(|| text.clone());
        if is_private {
            keychain::write(self.state.home(), &import.id, text.into()).map_err(Problem::failed)?;
        }
        self.state.write(|records| {
            // Whichever import of a source is put back last has to clear it away.
            for other in records.imports()?.into_iter().filter(|other| other.source_id == import.source_id) {
                import.made_source |= other.made_source;
                if is_same_place(&other, import) {
                    import.gave_source |= other.gave_source;
                    import.switched_off.extend(other.switched_off);
                }
            }
            Ok(records.save_import(import)?)
        })
    }

    /// For an entry that had come back by other means, such as the app's own backup.
    pub(crate) fn drop_earlier_copies(&self, import: &Import) -> Result<(), Problem> {
        let is_copy = |other: &Import| {
            other.id != import.id
                && is_same_place(other, import)
                && (&other.name, &other.source_id) == (&import.name, &import.source_id)
        };
        self.state
            .read(|records| records.imports())?
            .into_iter()
            .filter(is_copy)
            .try_for_each(|copy| self.undo(&copy).map(drop))
    }

    /// Takes away what this import alone still accounts for. Returns whether that included its source.
    pub(crate) fn undo(&self, import: &Import) -> Result<bool, Problem> {
        let token = self.holder(find_app(&import.app)?, &import.config)?;
        let unused = self.state.write(|records| {
            records.forget_import(&import.id)?;
            let others: Vec<_> =
                records.imports()?.into_iter().filter(|other| other.source_id == import.source_id).collect();
            if let Some(token) = token.filter(|_| !others.iter().any(|other| is_same_place(other, import))) {
                records.update_token(&token.id, |token| {
                    token.sources.retain(|id| !import.gave_source || *id != import.source_id);
                    token.switched_off.retain(|tool| !import.switched_off.contains(tool));
                })?;
            }
            let is_held = records
                .tokens()?
                .iter()
                .any(|token| token.revoked_at.is_none() && token.sources.contains(&import.source_id));
            let is_unused = import.made_source && others.is_empty() && !is_held;
            Ok::<_, Problem>(records.sources()?.into_iter().find(|source| is_unused && source.id == import.source_id))
        })?;
        if let Some(Err(error)) = import.text.is_none().then(|| keychain::delete(&import.id)) {
            tracing::warn!("The keychain still holds Keylend's entry {}, which is no longer used. {error}", import.id);
        }
        unused.map_or(Ok(false), |source| self.remove_source(&source.name).map(|_| true))
    }

    fn imports_from(&self, app: &AiApp, path: &Path) -> Result<Vec<Import>, Problem> {
        let imports = self.state.read(|records| records.imports())?.into_iter();
        Ok(imports.filter(|import| import.app == app.id && is_same_file(&import.config, path)).collect())
    }

    fn chosen(&self, app: &AiApp, path: &Path, names: &[String]) -> Result<Vec<Import>, Problem> {
        let mut imports = self.imports_from(app, path)?;
        imports.retain(|import| names.contains(&import.name));
        match names.iter().find(|&name| !imports.iter().any(|import| import.name == *name)) {
            Some(name) => {
                Err(Problem::invalid(format!("No server named “{}” was moved from {}.", reveal(name), app.name)))
            }
            None => Ok(imports),
        }
    }
}

fn is_same_place(one: &Import, other: &Import) -> bool {
    one.app == other.app && is_same_file(&one.config, &other.config)
}

fn cutting_of(import: &Import) -> Result<Cutting, Problem> {
    let lost = || Problem::failed("Keylend's copy of that entry is no longer in the keychain, or is damaged.");
    let text = match import.text.clone().map_or_else(|| keychain::read(&import.id), |text| Ok(text.into())) {
        Err(KeychainError::NoEntry) => return Err(lost()),
        text => text.map_err(Problem::failed)?,
    };
    serde_json::from_str(text.expose_secret()).map_err(|_| lost())
}
