//! One AI app's access, and whether it still stands.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Capabilities, Device, Ended, Extra, Lifetime, Shown};

const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// Not a secret. It survives editing and renewal, so an AI app's config is written once.
    pub id: String,
    pub name: String,
    pub kind: TokenKind,
    pub capabilities: Capabilities,
    /// Ids, never names: a later source that reuses a name is not included.
    pub sources: Vec<String>,
    /// The one resource that it is locked to: a source's id, followed by "/…" for something inside that source.
    pub lock: Option<String>,
    /// The account's team in which its delegated tokens are minted.
    pub team: Option<String>,
    /// Tools that it does not get, under their listed names.
    pub switched_off: BTreeSet<String>,
    /// By the id of a database. One that is not here is seen whole.
    pub shown: BTreeMap<String, Shown>,
    /// Those that had not run out when it was read.
    pub extras: Vec<Extra>,
    pub lifetime: Lifetime,
    pub created_at: Timestamp,
    /// When its current lifetime began: creation, or the last renewal.
    pub renewed_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    /// When an AI app last reached Keylend with it, whether or not it called a tool.
    pub last_contact_at: Option<Timestamp>,
    pub paused: bool,
    pub revoked_at: Option<Timestamp>,
    pub revoked_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TokenKind {
    /// Keylend wrote its id into this AI app's config.
    App { app: String, config: std::path::PathBuf },
    /// Shown once, for the owner to paste.
    Pasted,
    /// Made by one `keylend mcp` process for itself, and revoked when that ends.
    Child {
        process: String,
        /// It stands for an account's own session, as `--full` asks, and not for a delegated token.
        #[serde(default)]
        whole_session: bool,
        /// The entities that it serves from a store of its own, as `--definition` asks.
        #[serde(default)]
        entities: Vec<String>,
    },
    /// A person's own sign-in to `keylend serve`. Those of one name are one account.
    Session {
        /// With one, it has no bearer: each request is signed.
        #[serde(default)]
        device: Option<Box<Device>>,
    },
    /// Stands for a device's session in the calls that come through a relay, so that those can be stopped alone.
    Forwarded { issuer: String },
    /// Made over the token API. It never has more than the session that made it has now.
    Minted { issuer: String, client_id: String, client_name: String, label: Option<String> },
    /// Whoever comes to `keylend serve` with no credential. It is never stored.
    Guest,
}

impl TokenKind {
    pub const fn is_whole_session(&self) -> bool {
        matches!(self, Self::Child { whole_session: true, .. })
    }

    pub const fn is_session(&self) -> bool {
        matches!(self, Self::Session { .. })
    }

    pub fn device(&self) -> Option<&Device> {
        if let Self::Session { device } = self { device.as_deref() } else { None }
    }

    /// Only `keylend serve` accepts it.
    pub const fn is_remote(&self) -> bool {
        matches!(self, Self::Session { .. } | Self::Minted { .. } | Self::Forwarded { .. })
    }

    /// The id of the session that made it.
    pub fn issuer(&self) -> Option<&str> {
        if let Self::Minted { issuer, .. } | Self::Forwarded { issuer } = self { Some(issuer) } else { None }
    }

    /// The most that such a token may hold.
    pub const fn ceiling(&self) -> Capabilities {
        if self.is_whole_session() || self.is_session() { Capabilities::SESSION } else { Capabilities::DELEGABLE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Standing {
    Live,
    Paused,
    Expired,
    /// Ended by seven days without use.
    Idle,
    Revoked,
}

impl Token {
    pub const GUEST: &str = "guest";

    /// A token that reaches nothing yet.
    pub fn new(id: String, name: String, kind: TokenKind, lifetime: Lifetime, now: Timestamp) -> Self {
        Self {
            id,
            name,
            kind,
            capabilities: Capabilities::NONE,
            sources: Vec::new(),
            lock: None,
            team: None,
            switched_off: BTreeSet::new(),
            shown: BTreeMap::new(),
            extras: Vec::new(),
            lifetime,
            created_at: now,
            renewed_at: now,
            last_used_at: None,
            last_contact_at: None,
            paused: false,
            revoked_at: None,
            revoked_reason: None,
        }
    }

    pub fn expires_at(&self) -> Timestamp {
        match self.kind.device() {
            Some(Device { keys: None, enrol_by, .. }) => *enrol_by,
            _ => self.renewed_at.checked_add(self.lifetime.duration()).unwrap_or(Timestamp::MIN),
        }
    }

    /// When it will end unless it is used or renewed first.
    pub fn ends_at(&self) -> Timestamp {
        self.idle_at().min(self.expires_at())
    }

    /// A session may go unused while the tokens that it made are busy, and they would end with it.
    fn idle_at(&self) -> Timestamp {
        let active_at = self.last_used_at.map_or(self.renewed_at, |used| used.max(self.renewed_at));
        active_at.checked_add(IDLE_LIMIT).ok().filter(|_| !self.kind.is_session()).unwrap_or(Timestamp::MAX)
    }

    /// It was made while the clock was wrong, and would otherwise outlast the longest lifetime.
    fn is_from_the_future(&self, now: Timestamp) -> bool {
        self.kind != TokenKind::Guest && self.renewed_at.duration_since(now) > Lifetime::DAY.duration()
    }

    pub fn standing(&self, now: Timestamp) -> Standing {
        if self.revoked_at.is_some() {
            Standing::Revoked
        } else if now >= self.expires_at() || self.is_from_the_future(now) {
            Standing::Expired
        } else if now > self.idle_at() {
            Standing::Idle
        } else if self.paused {
            Standing::Paused
        } else {
            Standing::Live
        }
    }

    /// Whether it reaches the source that `resource` is, or is in.
    pub fn reaches(&self, resource: &str) -> bool {
        let source = source_of(resource);
        self.sources.iter().any(|id| id == source) && self.lock.as_deref().is_none_or(|lock| source_of(lock) == source)
    }

    /// This token, with no more than `other` has.
    pub fn within(&self, other: &Self) -> Self {
        let sooner = if other.expires_at() < self.expires_at() { other } else { self };
        let locks_agree = self.lock.is_none() || other.lock.is_none() || self.lock == other.lock;
        let mut shown = other.shown.clone();
        for (id, ours) in &self.shown {
            shown.insert(id.clone(), other.shown.get(id).map_or_else(|| ours.clone(), |theirs| ours.within(theirs)));
        }
        Self {
            shown,
            extras: self.extras.iter().filter(|extra| other.extras.contains(extra)).cloned().collect(),
            capabilities: self.capabilities.within(other.capabilities),
            sources: self.sources.iter().filter(|id| locks_agree && other.sources.contains(id)).cloned().collect(),
            lock: self.lock.clone().or_else(|| other.lock.clone()),
            switched_off: &self.switched_off | &other.switched_off,
            lifetime: sooner.lifetime,
            renewed_at: sooner.renewed_at,
            ..self.clone()
        }
    }

    /// This token, as the session that made it leaves it.
    pub fn under(&self, issuer: &Self) -> Self {
        let narrowed = match self.kind {
            TokenKind::Forwarded { .. } => Self {
                id: self.id.clone(),
                name: self.name.clone(),
                revoked_reason: self.revoked_reason.clone(),
                last_contact_at: self.last_contact_at,
                ..issuer.clone()
            },
            _ => self.within(issuer),
        };
        // Its idle time counts from its own beginning, whichever lifetime it now has.
        let last_used_at = self.last_used_at.or(Some(self.renewed_at));
        let revoked_at = self.revoked_at.or(issuer.revoked_at);
        Self { paused: self.paused || issuer.paused, revoked_at, last_used_at, ..narrowed }
    }

    /// Why calls are refused, if they are.
    pub fn ended(&self, now: Timestamp) -> Option<Ended> {
        match self.standing(now) {
            Standing::Live => None,
            Standing::Paused => Some(Ended::Paused),
            Standing::Expired if matches!(self.kind, TokenKind::Child { .. }) => Some(Ended::SessionOver),
            Standing::Expired => Some(Ended::Expired),
            Standing::Idle => Some(Ended::Idle),
            Standing::Revoked => Some(Ended::Revoked),
        }
    }

    /// Its session ends with it.
    pub fn revoke_device(&mut self, reason: &str, now: Timestamp) {
        if let TokenKind::Session { device: Some(device) } = &mut self.kind {
            device.is_revoked = true;
        }
        self.revoke(reason, now);
    }

    /// Revocation is final, so a second one changes nothing.
    pub fn revoke(&mut self, reason: &str, now: Timestamp) {
        if self.revoked_at.is_none() {
            self.revoked_at = Some(now);
            self.revoked_reason = Some(reason.to_owned());
        }
    }
}

/// The id of the source that a resource is, or is in.
pub fn source_of(resource: &str) -> &str {
    resource.split_once('/').map_or(resource, |(source, _)| source)
}
