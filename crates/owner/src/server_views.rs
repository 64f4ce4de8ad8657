//! What the owner sends and is shown about MCP servers.

use keylend_policy::{Launch, ToolKind};
use keylend_servers::Change;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct NewServer {
    pub name: String,
    /// Made from the name, unless it is given. It may be empty.
    pub prefix: Option<String>,
    pub launch: Launch,
    /// If it wants a sign-in, open the browser for that. Otherwise the answer is [`Problem::SignIn`](crate::Problem).
    pub sign_in: bool,
}

/// One server in pasted text.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct PastedServer {
    /// Absent when the text gives none.
    pub name: Option<String>,
    /// As it was pasted, secrets and all.
    pub launch: Launch,
    /// Its command line or address, masked.
    pub place: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ServerView {
    /// What [`Terms`](crate::Terms) calls it.
    pub name: String,
    pub title: String,
    pub prefix: String,
    /// Its command line or address, masked.
    pub place: String,
    /// Masked.
    pub launch: Launch,
    pub uses_keychain: bool,
    pub signed_in: bool,
    /// How many of its listed tools are of each kind.
    pub looks: usize,
    pub adds: usize,
    pub changes: usize,
    pub prompts: usize,
    pub has_resources: bool,
    /// New or changed definitions that wait for the owner.
    pub withheld: usize,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ServerDetail {
    pub server: ServerView,
    /// Those that are listed, in the server's order.
    pub tools: Vec<ServerTool>,
    pub withheld: Vec<Change>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ServerTool {
    /// What AI apps and [`Terms`](crate::Terms) call it.
    pub listed_name: String,
    /// The server's own words, with invisible characters spelled out.
    pub name: String,
    pub title: Option<String>,
    pub description: String,
    pub kind: ToolKind,
}

/// Where a request comes from, for what only the window may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Window,
    CommandLine,
}
