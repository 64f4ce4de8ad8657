//! The tokens that a session makes for itself, over the token API of `keylend serve`.

use std::collections::HashMap;

use jiff::Timestamp;
use keylend_policy::text::{reveal, shorten};
use keylend_policy::{
    Capabilities, CapabilityError, Deed, Lifetime, Standing, Token, TokenKind, TokenSecret, Verb, checked_name,
};
use keylend_store::{Entry, Records, SourceRecord, StoreError, new_id};
use serde::Deserialize;

use crate::{Owner, Problem, Resource, ResourceKind, access};

const MOST_LIVE: usize = 5;
const MOST_AN_HOUR: usize = 200;

/// A mistyped key is refused: a lock that went unread would leave the token wider than was meant.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClientOrder {
    client_name: String,
    caps: Vec<String>,
    expires_in_days: Option<u32>,
    resource: Option<Resource>,
    team_uuid: Option<serde_json::Value>,
    label: Option<String>,
}

pub struct MintedClient {
    pub token: Token,
    pub resource: Option<Resource>,
    /// Its own end, or its session's if that is sooner.
    pub expires_at: Timestamp,
}

#[derive(Debug, thiserror::Error)]
pub enum MintError {
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Capability(#[from] CapabilityError),
    #[error("This session does not hold {0}, so it can't lend it.")]
    NotHeld(String),
    #[error("A Keylend server has no teams, so a token can't be tied to one. Leave teamUuid out.")]
    Team,
    #[error("This session reaches no such {0}.")]
    NoResource(&'static str),
    #[error("This account has no token with that id.")]
    NoClient,
    #[error("This account has made {MOST_AN_HOUR} tokens within an hour. Try again later.")]
    TooMany,
    #[error(transparent)]
    Problem(#[from] Problem),
}

impl From<StoreError> for MintError {
    fn from(error: StoreError) -> Self {
        Self::Problem(error.into())
    }
}

impl Owner {
    /// `seen` has the latest uses, by token id, which are saved only once a minute.
    pub fn mint(
        &self,
        session_id: &str,
        order: &ClientOrder,
        seen: &HashMap<String, Timestamp>,
    ) -> Result<(MintedClient, TokenSecret), MintError> {
        let (secret, now) = (TokenSecret::new(access::random()?), Timestamp::now());
        let (session, client, ended) = self.state.write(|records| {
            let (session, sources) = (access::find_unrevoked(records, session_id)?, records.sources()?);
            let token = order.token(&session, &sources)?;
            let mut live = of_account(records, &session)?;
            if live.iter().filter(|other| now.duration_since(other.created_at).as_hours() < 1).count() >= MOST_AN_HOUR {
                return Err(MintError::TooMany);
            }
            // By their own terms, since renewing a session brings its tokens back.
            live.retain(|other| matches!(other.standing(now), Standing::Live | Standing::Paused));
            live.sort_by_key(|other| {
                seen.get(&other.id).copied().max(other.last_contact_at).unwrap_or(other.created_at)
            });
            live.truncate((live.len() + 1).saturating_sub(MOST_LIVE));
            for other in &mut live {
                other.revoke("the account made a sixth token, and this was the least recently used", now);
                records.save_token(other)?;
            }
            records.save_token(&token)?;
            records.set_secret(&token.id, secret.hash())?;
            Ok::<_, MintError>((session, client(records, token, &sources)?, live))
        })?;
        for other in ended {
            self.record_by(&session, Deed::new(Verb::End, format!("{}'s access, to make room", other.name)));
        }
        let given = format!("{} access for {}", client.token.name, access::days(&client.token));
        self.record_by(&session, Deed::new(Verb::Give, given));
        Ok((client, secret))
    }

    /// Those of the session's account, oldest first.
    pub fn minted(&self, session: &Token) -> Result<Vec<MintedClient>, MintError> {
        self.state.clean_up_children(Timestamp::now())?;
        self.state.read(|records| {
            let sources = records.sources()?;
            of_account(records, session)?.into_iter().map(|token| client(records, token, &sources)).collect()
        })
    }

    pub fn revoke_minted(&self, session: &Token, id: &str) -> Result<MintedClient, MintError> {
        let (client, was_live) = self.state.write(|records| {
            let found = of_account(records, session)?.into_iter().find(|token| token.id == id);
            let mut token = found.ok_or(MintError::NoClient)?;
            let was_live = token.revoked_at.is_none();
            token.revoke("revoked by its account", Timestamp::now());
            records.save_token(&token)?;
            Ok::<_, MintError>((client(records, token, &records.sources()?)?, was_live))
        })?;
        if was_live {
            self.record_by(session, Deed::new(Verb::Remove, format!("{}'s access", client.token.name)));
        }
        Ok(client)
    }

    pub(crate) fn record_by(&self, session: &Token, deed: Deed) {
        let entry = Entry::by_owner(deed, Some(session.id.clone()), Timestamp::now());
        self.append(Entry { asker: Some(session.name.clone()), ..entry });
    }
}

impl ClientOrder {
    fn token(&self, session: &Token, sources: &[SourceRecord]) -> Result<Token, MintError> {
        if self.team_uuid.is_some() {
            return Err(MintError::Team);
        }
        let invalid = |key: &str, why: &dyn std::fmt::Display| MintError::Invalid(format!("{key}: {why}"));
        let client_name = checked_name(&self.client_name).map_err(|why| invalid("clientName", &why))?;
        let label = self.label.as_deref().filter(|label| !label.is_empty()).map(checked_name).transpose();
        let label = label.map_err(|why| invalid("label", &why))?;
        let days = Lifetime::days(self.expires_in_days.unwrap_or(Lifetime::MOST_DAYS));
        let lifetime = days.map_err(|why| invalid("expiresInDays", &why))?;
        let capabilities = self.capabilities(session)?;
        let lock = self.resource.as_ref().map(|wanted| {
            let is_meant = |source: &&SourceRecord| {
                source.is_named(&wanted.id) && session.reaches(&source.id) && resource(source).kind == wanted.kind
            };
            let found = sources.iter().filter(|source| source.account().is_none()).find(is_meant);
            found.map(|source| source.id.clone()).ok_or(MintError::NoResource(wanted.kind.word()))
        });
        // The window and History say whose it is, so that nobody can pass for one of the owner's own AI apps.
        let name = format!("{client_name} ({})", session.name);
        let kind = TokenKind::Minted { issuer: session.id.clone(), client_id: new_id(), client_name, label };
        let (sources, lock) = (session.sources.clone(), lock.transpose()?);
        Ok(Token { capabilities, sources, lock, ..Token::new(new_id(), name, kind, lifetime, Timestamp::now()) })
    }

    /// `ns:*` stands for as much of a namespace as the session holds.
    fn capabilities(&self, session: &Token) -> Result<Capabilities, MintError> {
        let read = |id: &String| match id.contains(',') || id.trim().is_empty() {
            true => Err(CapabilityError::Unknown(shorten(id, 80))),
            false => shorten(id, 80).parse::<Capabilities>(),
        };
        let named: Vec<Capabilities> = self.caps.iter().map(read).collect::<Result<_, _>>()?;
        let mut all = Capabilities::NONE;
        for (id, named) in self.caps.iter().zip(named) {
            let held = Some(named.within(session.capabilities)).filter(|held| !held.is_empty());
            all = all.with(held.ok_or_else(|| MintError::NotHeld(reveal(id)))?);
        }
        Ok(all.delegated()?)
    }
}

fn of_account(records: &Records<'_>, session: &Token) -> Result<Vec<Token>, StoreError> {
    let (tokens, account) = (records.tokens()?, session.name.to_lowercase());
    let sessions = tokens.iter().filter(|token| token.kind.is_session() && token.name.to_lowercase() == account);
    let ids: Vec<&str> = sessions.map(|session| session.id.as_str()).collect();
    let is_its =
        |token: &&Token| matches!(&token.kind, TokenKind::Minted { issuer, .. } if ids.contains(&issuer.as_str()));
    Ok(tokens.iter().filter(is_its).cloned().collect())
}

fn client(records: &Records<'_>, token: Token, sources: &[SourceRecord]) -> Result<MintedClient, MintError> {
    let expires_at = records.in_force(token.clone())?.expires_at();
    Ok(MintedClient { resource: MintedClient::resource_of(&token, sources), expires_at, token })
}

impl MintedClient {
    /// What a token is locked to, as the token API names it.
    pub fn resource_of(token: &Token, sources: &[SourceRecord]) -> Option<Resource> {
        let lock = token.lock.as_ref()?;
        let gone = || Resource::of_lock(lock).unwrap_or(Resource { kind: ResourceKind::Database, id: lock.clone() });
        Some(sources.iter().find(|source| source.id == *lock).map_or_else(gone, resource))
    }
}

/// Whatever is not a database is a store.
fn resource(source: &SourceRecord) -> Resource {
    let kind = if source.engine().is_some() { ResourceKind::Database } else { ResourceKind::Store };
    Resource { kind, id: source.name.clone() }
}
