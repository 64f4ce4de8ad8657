//! Moving the servers that an AI app reaches directly behind Keylend.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use keylend_ai_apps::{AiApp, ConfigFile, DirectServer, Found, Running};
use keylend_policy::text::{counted, reveal};
use keylend_policy::{Launch, Lifetime, Preset, Standing, Token, Verb};
use keylend_store::keychain::{self, KeychainError};
use keylend_store::{Import, Pinned, SourceRecord, new_id};

use crate::connection::{find_app, is_same_file, this_machine};
use crate::{
    AppServers, DirectServerView, EntryState, ImportRequest, Imported, MoveOutcome, NewServer, Owner, Problem,
    ServerOutcome, Terms, check, online, sources,
};

/// One import's app and file.
struct Origin<'a> {
    app: &'static AiApp,
    path: &'a Path,
    file: ConfigFile,
    request: &'a ImportRequest,
}

impl Owner {
    /// Changes nothing, and starts nothing.
    pub fn app_servers(&self, app_id: &str, config: Option<PathBuf>) -> Result<AppServers, Problem> {
        let app = find_app(app_id)?;
        let path = self.servers_config(app, config)?;
        let view = |server: DirectServer| DirectServerView {
            name: server.name,
            has_secrets: server.launch.as_ref().is_some_and(Launch::is_private),
            launch: server.launch.as_ref().map(Launch::masked),
            obstacle: server.obstacle.map(|obstacle| reveal(&obstacle.to_string())),
        };
        let direct = ConfigFile::new(app, path.clone()).servers(&this_machine()?)?.into_iter().map(view).collect();
        Ok(AppServers { direct, moved: self.moved_servers(app_id, Some(path.clone()))?, config_path: path })
    }

    /// Each server moves or stays by itself. Access that is there gains those servers, and nothing else about it changes.
    pub fn import(&self, request: &ImportRequest) -> Result<Imported, Problem> {
        let app = find_app(&request.app)?;
        let path = self.servers_config(app, request.config.clone())?;
        let origin = Origin { app, path: &path, file: ConfigFile::new(app, path.clone()), request };
        let mut direct = origin.file.servers(&this_machine()?)?;
        if let Some(name) = request.servers.iter().find(|&name| !direct.iter().any(|server| server.name == *name)) {
            return Err(Problem::invalid(format!("{} reaches no server named “{}” directly.", app.name, reveal(name))));
        }
        direct.retain(|server| request.servers.contains(&server.name));
        let earlier = self.holder(app, &path)?;
        if !direct.is_empty() {
            require_closed(app, &path)?;
            // Connecting it may have been cut short, by a crash in an earlier import.
            if let Some(token) = earlier.as_ref().filter(|token| token.last_contact_at.is_none())
                && self.entry_state(app.id, &path, &token.id) == EntryState::Missing
                && self.moved_servers(app.id, Some(path.clone()))?.is_empty()
            {
                self.repair(&token.id)?;
            }
            self.require_way_in(&origin, earlier.as_ref())?;
        }

        let outcome = |server: &DirectServer| ServerOutcome::of(&server.name, self.move_server(&origin, server));
        let servers: Vec<ServerOutcome> = direct.iter().map(outcome).collect();
        let has_moved = servers.iter().any(|server| matches!(server.outcome, MoveOutcome::Moved { .. }));
        if !has_moved && earlier.is_none() && self.holder(app, &path)?.is_some() {
            self.disconnect(app.id, Some(path.clone()))?;
        }
        let access = self.holder(app, &path)?.map(|token| self.access(&token.id)).transpose()?;
        Ok(Imported { servers, newly_connected: has_moved && earlier.is_none(), access })
    }

    /// Refuses access through which the app would lose the servers, and an entry that connecting would overwrite.
    fn require_way_in(&self, Origin { app, path, file, .. }: &Origin, token: Option<&Token>) -> Result<(), Problem> {
        let name = app.name;
        if let Some(setting) = file.setting_against_entry()? {
            return Err(Problem::invalid(format!(
                "“{setting}” in {name}'s settings shuts out “keylend”, so it would lose these servers. \
                 Change that first. Nothing was changed."
            )));
        }
        let trouble = match token {
            None => {
                file.entry()?.map(|_| format!("{name} has a Keylend entry that is not connected. Connect it first."))
            }
            Some(token) if token.standing(Timestamp::now()) != Standing::Live => {
                Some(format!("{name}'s access has ended or is paused. Renew or resume it first."))
            }
            Some(token) if token.lock.is_some() => Some(format!(
                "{name}'s access is locked to one database, so it could reach no server. Unlock it first."
            )),
            Some(token) => Some(self.entry_state(app.id, path, &token.id))
                .filter(|state| *state != EntryState::Changed)
                .and_then(|state| state.trouble(app)),
        };
        let paused = self.is_all_paused()?.then(|| "All AI apps are paused. Resume them first.".to_owned());
        trouble.or(paused).map_or(Ok(()), |trouble| Err(Problem::invalid(trouble)))
    }

    fn move_server(&self, origin: &Origin, server: &DirectServer) -> Result<MoveOutcome, Problem> {
        let launch = match (&server.obstacle, &server.launch) {
            (None, Some(launch)) => launch,
            (obstacle, _) => {
                return Err(Problem::invalid(reveal(&obstacle.iter().map(ToString::to_string).collect::<String>())));
            }
        };
        let id = new_id();
        let private_place = origin.file.cutting(server)?.private_place(launch);
        if let Some(place) = &private_place
            && let Some(error) = keychain::read(&id).err().filter(|error| *error != KeychainError::NoEntry)
        {
            return Err(Problem::failed(format!("{place} may hold a secret. {error}")));
        }
        let (source, is_new) = self.source_for(&server.name, launch, origin.request.sign_in)?;
        let mut import = Import {
            id,
            app: origin.app.id.into(),
            config: origin.path.into(),
            name: server.name.clone(),
            text: Some(String::new()),
            source_id: source.id.clone(),
            made_source: is_new,
            gave_source: false,
            switched_off: BTreeSet::new(),
        };
        let moved = self.open_route(origin, server, &source, &mut import).and_then(|outcome| {
            // Kept before the entry goes, so that no crash can lose it.
            self.keep(&mut import, &origin.file.cutting(server)?, private_place.is_some())?;
            origin.file.take_out(server, &self.state.home().backups())?;
            Ok(outcome)
        });
        match &moved {
            Ok(_) => {
                let object = format!("{} behind Keylend for {}", source.title(), origin.app.name);
                self.record(Verb::Move, object, self.holder(origin.app, origin.path)?.as_ref());
                self.drop_earlier_copies(&import)?;
            }
            Err(_) => _ = self.undo(&import)?,
        }
        moved
    }

    /// It has just been started, and has answered. Also says whether it is new.
    fn source_for(&self, name: &str, launch: &Launch, sign_in: bool) -> Result<(SourceRecord, bool), Problem> {
        let (name, is_new) = match self.server_launched_by(launch)? {
            Some(existing) => (self.require_working(&existing.name, sign_in).map(|()| existing.name)?, false),
            None => {
                let taken = self.state.read(|records| records.sources())?;
                let mut names =
                    [name.to_owned()].into_iter().chain((2..).map(|number: u32| format!("{name}-{number}")));
                let name = names.find(|name| !taken.iter().any(|source| source.is_named(name))).unwrap_or_default();
                (self.add_server(&NewServer { name, prefix: None, launch: launch.clone(), sign_in })?.name, true)
            }
        };
        Ok((sources::named(&self.state.read(|records| records.sources())?, &name)?.clone(), is_new))
    }

    /// Keylend lists a source's tools from its pins, which says nothing of whether it still runs or still has them.
    fn require_working(&self, name: &str, sign_in: bool) -> Result<(), Problem> {
        let detail = match self.check_server(name) {
            Err(Problem::SignIn { .. }) if sign_in => self.relaunch_server(name, None, true),
            checked => checked,
        }?;
        match detail.server.withheld {
            0 => Ok(()),
            withheld => Err(Problem::invalid(format!(
                "Keylend already has it as “{name}”, and is withholding {} to what it offers. Review that first.",
                counted(withheld as u64, "change")
            ))),
        }
    }

    /// Gives the app the source, then starts the very command in its settings and looks for that source's tools.
    fn open_route(
        &self,
        Origin { app, path, file, request }: &Origin,
        server: &DirectServer,
        source: &SourceRecord,
        import: &mut Import,
    ) -> Result<MoveOutcome, Problem> {
        let token_id = match self.holder(app, path)? {
            Some(token) => token.id,
            None => {
                let terms = request.terms.clone().unwrap_or_else(Terms::for_import);
                self.connect(app.id, &terms, Some(path.into()))?.access.id
            }
        };
        let pins = self.state.read(|records| records.pin_heads(&source.id))?;
        let (wanted, unwanted): (Vec<_>, Vec<_>) =
            pins.into_iter().filter(|pin| pin.offer == Pinned::Tool).partition(|pin| server.tools.allows(&pin.name));
        self.state.write(|records| {
            records.update_token(&token_id, |token| {
                import.gave_source = !token.sources.contains(&source.id);
                token.sources.extend(import.gave_source.then(|| source.id.clone()));
                let unwanted = unwanted.into_iter().map(|pin| pin.listed_name);
                import.switched_off = unwanted.filter(|tool| token.switched_off.insert(tool.clone())).collect();
            })
        })?;

        let Found::Command { entry, switched_off: false } = file.found()? else {
            return Err(Problem::failed(format!("{} has dropped Keylend's entry, or has it switched off.", app.name)));
        };
        let listed = online(async { check::tools_through(&entry).await.map_err(Problem::failed) })?;
        let (tools, tools_lost): (Vec<_>, Vec<_>) =
            wanted.into_iter().map(|pin| pin.listed_name).partition(|tool| listed.contains(tool));
        if tools.is_empty() && !tools_lost.is_empty() {
            return Err(Problem::invalid(format!(
                "Through Keylend, {} would get none of its {}. Let it read and write, then try again.",
                app.name,
                counted(tools_lost.len() as u64, "tool")
            )));
        }
        Ok(MoveOutcome::Moved { source: source.name.clone(), tools, tools_lost })
    }
}

impl Terms {
    /// The app had its servers' full power before, so anything less would take tools away.
    pub fn for_import() -> Self {
        Self {
            capabilities: Preset::Write.capabilities().into(),
            sources: Vec::new(),
            lock: None,
            account_lock: None,
            team: None,
            switched_off: Default::default(),
            shown: Default::default(),
            days: Lifetime::MOST_DAYS,
        }
    }
}

impl ServerOutcome {
    pub(crate) fn of(name: &str, outcome: Result<MoveOutcome, Problem>) -> Self {
        Self { name: name.into(), outcome: outcome.unwrap_or_else(|problem| MoveOutcome::Failed { problem }) }
    }
}

/// Such an app would undo the edit, after Keylend had let go of what it replaced.
pub(crate) fn require_closed(app: &AiApp, path: &Path) -> Result<(), Problem> {
    match app.must_quit && is_same_file(path, &app.config_path(&this_machine()?)) && app.is_running(&Running::now()) {
        true => Err(Problem::invalid(format!(
            "{} is open, and would save its settings over this. Quit it fully first.",
            app.name
        ))),
        false => Ok(()),
    }
}
