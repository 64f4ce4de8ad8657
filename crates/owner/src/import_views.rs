//! What the owner sends and is shown when moving an AI app's servers behind Keylend.

use std::path::PathBuf;

use keylend_policy::Launch;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{AccessView, Problem, Terms};

/// One AI app's MCP servers.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct AppServers {
    pub config_path: PathBuf,
    /// Those that it reaches without Keylend, in the order of its settings.
    pub direct: Vec<DirectServerView>,
    /// Those that can be put back.
    pub moved: Vec<MovedServerView>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct DirectServerView {
    pub name: String,
    /// Masked. Absent when the entry can't be read.
    pub launch: Option<Launch>,
    /// Moving it needs the keychain.
    pub has_secrets: bool,
    /// Why it can't be moved, in a sentence or two.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct MovedServerView {
    /// What the AI app called it.
    pub name: String,
    /// Absent once that source has been removed.
    pub source: Option<String>,
    /// The AI app's access still includes it. Otherwise the app has lost it until it is put back.
    pub is_given: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ImportRequest {
    pub app: String,
    #[serde(default)]
    pub config: Option<PathBuf>,
    /// Their names in the AI app.
    pub servers: Vec<String>,
    /// For an app that is not connected yet. By default, reading and writing these servers alone.
    #[serde(default)]
    pub terms: Option<Terms>,
    /// Open the browser for a server that wants a sign-in.
    #[serde(default)]
    pub sign_in: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Imported {
    pub servers: Vec<ServerOutcome>,
    /// Absent if the AI app is still not connected.
    pub access: Option<AccessView>,
    /// It was not connected before.
    pub newly_connected: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ServerOutcome {
    pub name: String,
    #[serde(flatten)]
    pub outcome: MoveOutcome,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[ts(export)]
pub enum MoveOutcome {
    Moved {
        source: String,
        /// Those that the AI app now gets through Keylend.
        tools: Vec<String>,
        /// Those that it had directly, and that its access does not allow.
        tools_lost: Vec<String>,
    },
    PutBack {
        /// Nothing else used its source, so that has gone.
        source_removed: bool,
    },
    /// Its entry is where it was.
    Failed { problem: Problem },
}
