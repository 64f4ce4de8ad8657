//! How things stand.

use std::path::PathBuf;

use jiff::Timestamp;
use keylend_ai_apps::{APPS, AiApp, Machine, Running};
use keylend_gate::Offer;
use keylend_policy::{Capabilities, Preset, Token, TokenKind};
use keylend_store::SourceRecord;

use crate::{
    AccessView, AppView, Holder, Overview, Owner, Problem, Resource, Terms, access, connection, extras, lending,
    summary,
};

const MOST_REMOVED: usize = 20;

impl Owner {
    pub fn overview(&self) -> Result<Overview, Problem> {
        let (machine, running) = (connection::this_machine()?, Running::now());
        Ok(Overview {
            apps: APPS.iter().map(|app| app_view(app, &machine, &running)).collect(),
            accesses: self.accesses(|token| token.revoked_at.is_none())?,
            removed: self.removed_accesses()?,
            sources: self.sources()?,
            servers: self.servers()?,
            entities: self.entities()?,
            documents: self.documents()?,
            account: self.account()?,
            enrolments: self.enrolments()?,
            locked_down: self.guard()?.is_locked_down,
            paused: self.is_all_paused()?,
        })
    }

    /// The settings files of the AI apps that are connected.
    pub fn connected_configs(&self) -> Result<Vec<PathBuf>, Problem> {
        let config_of = |token: Token| match token.kind {
            TokenKind::App { config, .. } if token.revoked_at.is_none() => Some(config),
            _ => None,
        };
        Ok(self.state.read(|records| records.tokens())?.into_iter().filter_map(config_of).collect())
    }

    pub fn app(&self, id: &str) -> Result<AppView, Problem> {
        Ok(app_view(connection::find_app(id)?, &connection::this_machine()?, &Running::now()))
    }

    pub fn is_all_paused(&self) -> Result<bool, Problem> {
        Ok(self.state.read(|records| records.all_paused())?)
    }

    /// Oldest first.
    pub fn accesses(&self, wanted: impl Fn(&Token) -> bool) -> Result<Vec<AccessView>, Problem> {
        self.state.clean_up_children(Timestamp::now())?;
        let (tokens, sources) = self.state.read(|records| Ok::<_, Problem>((records.tokens()?, records.sources()?)))?;
        tokens.into_iter().filter(wanted).map(|token| self.view(token, &sources)).collect()
    }

    fn removed_accesses(&self) -> Result<Vec<(String, String)>, Problem> {
        let is_wanted = |token: &Token| token.revoked_at.is_some() && !matches!(token.kind, TokenKind::Child { .. });
        let newest = self.state.read(|records| records.tokens())?.into_iter().rev().filter(is_wanted);
        Ok(newest.take(MOST_REMOVED).map(|token| (token.id, token.name)).collect())
    }

    pub fn access(&self, id: &str) -> Result<AccessView, Problem> {
        let (token, sources) =
            self.state.read(|records| Ok::<_, Problem>((access::find(records, id)?, records.sources()?)))?;
        self.view(token, &sources)
    }

    pub(crate) fn tool_names(&self, id: &str) -> Result<Vec<String>, Problem> {
        let Some(view) = self.state.view(id)? else { return Ok(Vec::new()) };
        let listed = self.routes().listed(&view, Offer::Tool).into_iter();
        Ok(["keylend_whoami".to_owned()].into_iter().chain(listed.map(|tool| tool.name.clone())).collect())
    }

    fn view(&self, token: Token, sources: &[SourceRecord]) -> Result<AccessView, Problem> {
        let (last_used_at, is_lent_by_a_session) = (token.last_used_at, token.kind.issuer().is_some());
        let token = self.state.read(|records| records.in_force(token))?;
        let lendable = match token.kind {
            TokenKind::Child { .. } => token.capabilities,
            _ => token.capabilities.within(Capabilities::DELEGABLE),
        };
        let lock = sources.iter().find(|source| token.lock.as_ref() == Some(&source.id));
        // Locked to a database that has gone, it reaches nothing, and saving these terms must not change that.
        let is_stranded = token.lock.is_some() && !sources.iter().any(|source| token.reaches(&source.id));
        let has_account = sources.iter().any(|source| source.account().is_some() && token.reaches(&source.id));
        let loan = self.state.read(|records| records.loan_of(&token.id))?;
        let is_lent = loan.is_some_and(|loan| Timestamp::now() < loan.expires_at);
        let wants_loan = !matches!(token.kind, TokenKind::Child { .. })
            && !is_lent_by_a_session
            && lending::session_of(&token, sources).is_some();
        let given = sources.iter().filter(|source| !is_stranded && token.sources.contains(&source.id));
        let ticks = |source: &SourceRecord| Some((source.name.clone(), token.shown.get(&source.id)?.clone()));
        let terms = Terms {
            capabilities: lendable.into(),
            shown: given.clone().filter_map(ticks).collect(),
            sources: given.map(|source| source.name.clone()).collect(),
            lock: lock.map(|source| source.name.clone()),
            account_lock: token.lock.as_deref().and_then(Resource::of_lock).filter(|_| has_account),
            team: token.team.clone().filter(|_| has_account),
            switched_off: token.switched_off.iter().cloned().collect(),
            days: token.lifetime.in_days(),
        };
        let holder = match &token.kind {
            TokenKind::App { app, config } => Holder::App {
                app: app.clone(),
                config_path: config.clone(),
                entry: self.entry_state(app, config, &token.id),
            },
            TokenKind::Pasted => Holder::Pasted,
            TokenKind::Child { .. } | TokenKind::Guest => Holder::Process,
            TokenKind::Session { .. } if !is_lent_by_a_session => Holder::Session,
            TokenKind::Session { .. } | TokenKind::Minted { .. } | TokenKind::Forwarded { .. } => Holder::Minted,
        };
        Ok(AccessView {
            holder,
            standing: token.standing(Timestamp::now()),
            terms,
            managing: token.capabilities.without(lendable).into(),
            preset: Preset::matching(lendable),
            summary: keylend_policy::text::capitalised(&summary::abilities(&token, sources)),
            tools: self.tool_names(&token.id)?,
            account_ended: wants_loan && !is_lent && token.revoked_at.is_none(),
            created_at: token.created_at,
            expires_at: token.expires_at(),
            ends_at: token.ends_at(),
            extras: extras::views(&token, sources),
            last_used_at,
            last_contact_at: token.last_contact_at,
            revoked_at: token.revoked_at,
            revoked_reason: token.revoked_reason,
            id: token.id,
            name: token.name,
        })
    }
}

fn app_view(app: &AiApp, machine: &Machine, running: &Running) -> AppView {
    AppView {
        id: app.id.into(),
        name: app.name.into(),
        maker: app.maker.into(),
        installed: app.is_installed(machine),
        running: app.is_running(running),
        must_quit: app.must_quit,
        to_reload: app.to_reload.into(),
        config_path: app.config_path(machine),
    }
}
