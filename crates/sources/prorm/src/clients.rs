//! Delegated tokens, as they are ordered from the service and described by it.

use jiff::{SignedDuration, Timestamp};
use keylend_policy::Capabilities;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::Credential;
use crate::call::id_text;

const MOST_LIVE: usize = 5;
const IDLE_LIMIT: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum ResourceKind {
    Database,
    Store,
}

/// One database or store of an account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Resource {
    pub kind: ResourceKind,
    pub id: String,
}

/// A delegated token to be minted.
#[derive(Clone, Debug)]
pub struct Order {
    pub name: String,
    pub label: Option<String>,
    pub capabilities: Capabilities,
    pub days: u32,
    pub resource: Option<Resource>,
    pub team: Option<String>,
}

pub struct Minted {
    pub credential: Credential,
    pub client: Client,
}

/// A delegated token, as the service describes it.
#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    pub json: Value,
}

impl ResourceKind {
    pub const fn word(self) -> &'static str {
        match self {
            Self::Database => "database",
            Self::Store => "store",
        }
    }
}

impl Resource {
    /// As a token's lock, inside the source `account`.
    pub fn lock(&self, account: &str) -> String {
        format!("{account}/{}/{}", self.kind.word(), self.id)
    }

    pub fn of_lock(lock: &str) -> Option<Self> {
        let (kind, id) = lock.split_once('/')?.1.split_once('/')?;
        Self::named(kind, id)
    }

    pub fn named(kind: &str, id: &str) -> Option<Self> {
        let kind = [ResourceKind::Database, ResourceKind::Store].into_iter().find(|known| known.word() == kind)?;
        Some(Self { kind, id: id.into() })
    }
}

impl Client {
    pub(crate) fn read(json: &Value) -> Option<Self> {
        Some(Self { id: id_text(json.get("id")?)?, json: json.clone() })
    }

    pub fn could_have_id(id: &str) -> bool {
        (1..=128).contains(&id.len())
            && !id.contains("_dt_")
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.json.get(key)?.as_str()
    }

    pub fn time(&self, key: &str) -> Option<Timestamp> {
        self.text(key)?.parse().ok()
    }

    pub fn resource(&self) -> Option<Resource> {
        let resource = self.json.get("resource")?;
        Resource::named(resource.get("kind")?.as_str()?, &id_text(resource.get("id")?)?)
    }

    pub fn is_revoked(&self) -> bool {
        self.json.get("revokedAt").is_some_and(|at| !at.is_null())
    }

    pub fn is_live(&self, now: Timestamp) -> bool {
        let is_idle = self.active_at().is_some_and(|at| now.duration_since(at) > IDLE_LIMIT);
        !self.is_revoked() && !is_idle && self.time("expiresAt").is_none_or(|end| now < end)
    }

    fn active_at(&self) -> Option<Timestamp> {
        self.time("lastSeenAt").or_else(|| self.time("createdAt"))
    }
}

/// The token that the service would end to make room for one more. Those in `leaving` are revoked first.
pub fn displaced<'a>(clients: &'a [Client], leaving: &[&str], now: Timestamp) -> Option<&'a Client> {
    // The service may go on counting an idle token until somebody uses it.
    let counts = |client: &&Client| !client.is_revoked() && client.time("expiresAt").is_none_or(|end| now < end);
    let staying = || clients.iter().filter(counts).filter(|client| !leaving.contains(&client.id.as_str()));
    staying().min_by_key(|client| client.active_at()).filter(|_| staying().count() >= MOST_LIVE)
}
