//! What the owner is shown of a prorm account.

use jiff::Timestamp;
use keylend_policy::Capability;
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::{Resource, ResourceKind};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AccountView {
    /// What [`Terms`](crate::Terms) call it.
    pub name: String,
    pub address: String,
    /// A pasted delegated token, which is used as it is.
    pub delegated: bool,
    /// It is somebody's `keylend serve`, and not prorm.
    pub is_keylend: bool,
    pub manages_tokens: bool,
    /// Those that it holds and can lend.
    pub capabilities: Vec<Capability>,
    pub pending_revocations: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct AccountChoices {
    pub resources: Vec<ResourceChoice>,
    pub teams: Vec<TeamChoice>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ResourceChoice {
    pub kind: ResourceKind,
    pub id: String,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct TeamChoice {
    pub id: String,
    pub name: String,
}

/// A delegated token of the account, wherever it was made.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AccountToken {
    pub id: String,
    pub name: String,
    pub label: Option<String>,
    pub capabilities: Vec<String>,
    pub resource: Option<Resource>,
    pub state: AccountTokenState,
    #[ts(as = "Option<String>")]
    pub created_at: Option<Timestamp>,
    #[ts(as = "Option<String>")]
    pub expires_at: Option<Timestamp>,
    #[ts(as = "Option<String>")]
    pub last_used_at: Option<Timestamp>,
    pub revoked_reason: Option<String>,
    /// The access here that uses it.
    pub access_id: Option<String>,
    /// The service's own record, for scripts.
    #[serde(skip)]
    pub record: serde_json::Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum AccountTokenState {
    Live,
    Expired,
    Revoked,
    /// Revoked here, and the service has not been told yet.
    Revoking,
}

/// A token for an assistant that reaches prorm directly, this once. Not `Debug`, so that it stays out of logs.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Hosted {
    pub token: String,
    /// JSON to paste into an MCP client's settings.
    pub mcp_remote: String,
    /// A command.
    pub claude_code: String,
    #[serde(skip)]
    pub record: serde_json::Value,
}

impl Hosted {
    /// For the MCP server at `origin`, which the assistant is to call `name`.
    pub fn at(origin: &str, name: &str, token: &str) -> Self {
        let (url, header) = (format!("{origin}/mcp"), format!("Authorization: Bearer {token}"));
        let server = json!({"command": "npx", "args": ["-y", "mcp-remote@latest", url, "--header", header]});
        let quoted_url = if url.contains('[') { format!("\"{url}\"") } else { url };
        Self {
            token: token.into(),
            mcp_remote: format!("{:#}", json!({"mcpServers": {name: server}})),
            claude_code: format!("claude mcp add --transport http {name} {quoted_url} --header \"{header}\""),
            record: serde_json::Value::Null,
        }
    }
}
