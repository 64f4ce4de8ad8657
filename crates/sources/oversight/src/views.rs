//! Sessions and devices, as they are listed.

use jiff::Timestamp;
use keylend_policy::{Capabilities, Capability, Standing, Token, TokenKind};
use keylend_store::{Records, StoreError};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SessionView {
    pub id: String,
    pub name: String,
    #[ts(type = "\"bearer\" | \"device\" | \"delegated\" | \"forward\"")]
    pub kind: String,
    /// The session that made it.
    pub parent: Option<String>,
    pub paused: bool,
    #[ts(as = "Vec<Capability>")]
    pub caps: Capabilities,
    #[ts(as = "String")]
    pub expires_at: Timestamp,
    #[ts(as = "Option<String>")]
    pub last_seen_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct DeviceView {
    pub id: String,
    /// Its person's.
    pub name: String,
    /// Absent until its ticket has been redeemed.
    pub computer: Option<String>,
    pub session: String,
    pub approves: bool,
    #[ts(as = "Option<String>")]
    pub last_seen_at: Option<Timestamp>,
}

/// Every credential with which a request over HTTP would be let in, oldest first.
pub fn sessions(records: &Records<'_>) -> Result<Vec<SessionView>, StoreError> {
    let mut views = Vec::new();
    for stored in records.tokens()? {
        let kind = match &stored.kind {
            TokenKind::Session { device: None } => "bearer",
            TokenKind::Session { .. } => "device",
            TokenKind::Minted { .. } | TokenKind::Pasted => "delegated",
            TokenKind::Forwarded { .. } => "forward",
            TokenKind::App { .. } | TokenKind::Child { .. } | TokenKind::Guest => continue,
        };
        let (parent, token) = (stored.kind.issuer().map(Into::into), records.in_force(stored)?);
        if is_current(&token) {
            views.push(SessionView {
                kind: kind.into(),
                parent,
                paused: token.paused,
                caps: token.capabilities,
                expires_at: token.expires_at(),
                last_seen_at: token.last_contact_at,
                id: token.id,
                name: token.name,
            });
        }
    }
    Ok(views)
}

pub fn devices(records: &Records<'_>) -> Result<Vec<DeviceView>, StoreError> {
    let view = |token: &Token| {
        let device = token.kind.device()?;
        Some(DeviceView {
            id: device.id.clone(),
            name: token.name.clone(),
            computer: device.keys.as_ref().map(|keys| keys.computer.clone()),
            session: token.id.clone(),
            approves: device.approves,
            last_seen_at: token.last_contact_at,
        })
    };
    Ok(records.tokens()?.iter().filter(|token| is_current(token)).filter_map(view).collect())
}

fn is_current(token: &Token) -> bool {
    matches!(token.standing(Timestamp::now()), Standing::Live | Standing::Paused)
}
