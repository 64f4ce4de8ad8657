//! Giving, changing, pausing and ending access.

use std::collections::BTreeMap;

use jiff::Timestamp;
use keylend_policy::text::{counted, reveal};
use keylend_policy::{Capabilities, Lifetime, Shown, Token, TokenKind, TokenSecret, Verb, checked_name, mask_secrets};
use keylend_store::{Records, SourceRecord, new_id};
use serde_json::json;

use crate::{AccessView, Granted, Issued, Owner, Problem, Removed, Terms, sources};

impl Owner {
    /// For an AI app whose settings Keylend does not write. The token is returned this once.
    pub fn create_token(&self, name: &str, terms: &Terms) -> Result<Issued, Problem> {
        let (secret, entry) = (TokenSecret::new(random()?), self.entry(&[])?);
        let token = self.issue(blank(checked_name(name)?, TokenKind::Pasted), terms, &secret)?;

        let server = json!({"command": entry.command, "args": entry.args, "env": {"KEYLEND_TOKEN": secret.expose()}});
        let settings = format!("{:#}", json!({"mcpServers": {"keylend": server}}));
        Ok(Issued { access: self.access(&token.id)?, token: secret.expose().to_owned(), settings })
    }

    pub(crate) fn issue(&self, mut token: Token, terms: &Terms, secret: &TokenSecret) -> Result<Token, Problem> {
        apply(terms, &self.state.read(|records| records.sources())?, &mut token)?;
        self.save_lending(&token, |records| Ok(records.set_secret(&token.id, secret.hash())?))?;
        self.record(Verb::Give, format!("{} access for {}", token.name, days(&token)), Some(&token));
        Ok(token)
    }

    /// The end date starts again only if the number of days changes.
    pub fn edit(&self, id: &str, name: Option<&str>, terms: &Terms) -> Result<Granted, Problem> {
        let tools_before = self.tool_names(id)?;
        let mut token = self.editable(id)?;
        let lifetime = token.lifetime;
        apply(terms, &self.state.read(|records| records.sources())?, &mut token)?;
        if token.lifetime != lifetime {
            token.renewed_at = Timestamp::now();
        }
        if let Some(name) = name {
            token.name = checked_name(name)?;
        }
        self.save_lending(&token, |_| Ok(()))?;
        self.record(Verb::Change, format!("what {} can do", token.name), Some(&token));
        self.granted(id, &tools_before, None)
    }

    /// For as long as before, unless `new_days` says otherwise.
    pub fn renew(&self, id: &str, new_days: Option<u32>) -> Result<AccessView, Problem> {
        let mut token = self.editable(id)?;
        token.lifetime = new_days.map_or(Ok(token.lifetime), Lifetime::days)?;
        token.renewed_at = Timestamp::now();
        self.save_lending(&token, |_| Ok(()))?;
        self.record(Verb::Renew, format!("{}'s access for {}", token.name, days(&token)), Some(&token));
        self.access(id)
    }

    pub fn set_paused(&self, id: &str, paused: bool) -> Result<(), Problem> {
        let token = self.state.write(|records| {
            let token = Token { paused, ..find_unrevoked(records, id)? };
            records.save_token(&token).map(|()| token).map_err(Problem::from)
        })?;
        self.record(pausing(paused), format!("{}'s access", token.name), Some(&token));
        Ok(())
    }

    pub fn set_all_paused(&self, paused: bool) -> Result<(), Problem> {
        if self
            .state
            .write(|records| records.all_paused().and_then(|was| records.set_all_paused(paused).map(|()| was)))?
            != paused
        {
            self.record(pausing(paused), "all access".into(), None);
        }
        Ok(())
    }

    /// Access stops first, so that it stops even if the AI app's settings can't be edited.
    pub fn revoke(&self, id: &str) -> Result<Removed, Problem> {
        let (token, was_live) = self.state.write(|records| {
            let mut token = find(records, id)?;
            let was_live = token.revoked_at.is_none();
            token.revoke("removed by its owner", Timestamp::now());
            records.save_token(&token)?;
            Ok::<_, Problem>((token, was_live))
        })?;
        if was_live {
            self.record(Verb::Remove, format!("{}'s access", token.name), Some(&token));
        }
        let entry_left = self.take_entry_out(&token).err();
        let is_owed = || self.state.read(|records| records.loan_of(id)).map(|loan| loan.is_some());
        if is_owed()? {
            let _ = self.settle();
        }
        Ok(Removed { entry_left, revocation_pending: is_owed()?, name: token.name })
    }

    fn editable(&self, id: &str) -> Result<Token, Problem> {
        let token = self.state.read(|records| find_unrevoked(records, id))?;
        match token.kind {
            TokenKind::Child { .. } => {
                Err(Problem::invalid("That access is set by the command that started it, and ends with it."))
            }
            TokenKind::Minted { .. } | TokenKind::Forwarded { .. } | TokenKind::Guest => {
                Err(Problem::invalid("That access is set by whoever made it. You can pause it or remove it."))
            }
            TokenKind::App { .. } | TokenKind::Pasted | TokenKind::Session { .. } => Ok(token),
        }
    }
}

pub(crate) fn random() -> Result<[u8; 32], Problem> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map(|()| random).map_err(Problem::failed)
}

pub(crate) fn blank(name: String, kind: TokenKind) -> Token {
    Token::new(new_id(), name, kind, Lifetime::DAY, Timestamp::now())
}

pub(crate) fn apply(terms: &Terms, sources: &[SourceRecord], token: &mut Token) -> Result<(), Problem> {
    let id_of = |name: &String| sources::named(sources, name).map(|source| source.id.clone());
    let chosen: Vec<String> = terms.sources.iter().map(id_of).collect::<Result<_, _>>()?;
    // Terms say what can be lent. What else a session holds was settled when it was made.
    let managing = token.capabilities.without(Capabilities::DELEGABLE);
    token.capabilities = Capabilities::of(&terms.capabilities).delegated()?.with(managing);
    token.lifetime = Lifetime::days(terms.days)?;
    token.extras.clear();
    token.switched_off = terms.switched_off.iter().cloned().collect();
    let given = |is_account: bool| {
        sources
            .iter()
            .filter(move |source| source.account().is_some() == is_account)
            .filter(|source| chosen.contains(&source.id))
    };
    let session = given(true).find(|source| source.account().is_some_and(|account| !account.delegated));
    let needs_session = || {
        Problem::invalid(
            "A prorm database, store or team can be chosen only with an account that was added with a console or CLI token.",
        )
    };
    token.lock = match (&terms.lock, &terms.account_lock) {
        (None, None) => None,
        (Some(name), None) => {
            let lock = id_of(name).map(|id| given(false).any(|source| source.id == id).then_some(id))?;
            Some(lock.ok_or_else(|| {
                Problem::invalid("It can be locked only to a database, a server or other data that it has been given.")
            })?)
        }
        (None, Some(resource)) if !resource.id.is_empty() => {
            Some(resource.lock(&session.ok_or_else(needs_session)?.id))
        }
        (_, Some(_)) => return Err(Problem::invalid("It can be locked to only one thing, which needs an id.")),
    };
    token.team = terms.team.clone().map(|team| session.map(|_| team).ok_or_else(needs_session)).transpose()?;
    token.sources = sources.iter().map(|source| source.id.clone()).filter(|id| chosen.contains(id)).collect();
    token.shown = shown_by_id(terms, sources, &chosen)?;
    Ok(())
}

/// Ticks that fit no database are an error: dropping them would leave the one that was meant open to view.
fn shown_by_id(terms: &Terms, sources: &[SourceRecord], chosen: &[String]) -> Result<BTreeMap<String, Shown>, Problem> {
    let mut by_id = BTreeMap::new();
    for (name, shown) in &terms.shown {
        let SourceRecord { id, name, .. } = sources::database_named(sources, name)?;
        if !chosen.contains(id) {
            return Err(Problem::invalid(format!("Tables of “{name}” can be chosen only if it is given “{name}”.")));
        }
        if by_id.insert(id.clone(), shown.clone()).is_some() {
            return Err(Problem::invalid(format!("The tables of “{name}” are chosen twice.")));
        }
    }
    Ok(by_id)
}

pub(crate) fn find(records: &Records<'_>, id: &str) -> Result<Token, Problem> {
    records.token(id)?.ok_or_else(|| Problem::invalid(format!("No access has the id “{}”.", reveal(&mask_secrets(id)))))
}

pub(crate) fn find_unrevoked(records: &Records<'_>, id: &str) -> Result<Token, Problem> {
    match find(records, id)? {
        Token { revoked_at: Some(_), name, .. } => Err(Problem::invalid(format!(
            "{name}'s access has been removed, which is final. Give it new access instead."
        ))),
        token => Ok(token),
    }
}

pub(crate) fn days(token: &Token) -> String {
    counted(token.lifetime.in_days().into(), "day")
}

const fn pausing(paused: bool) -> Verb {
    if paused { Verb::Pause } else { Verb::Resume }
}
