//! What a tool of an MCP server is taken to do.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Effect;
use crate::registry::{self, ToolRules};

/// From the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum ToolKind {
    Looks,
    Adds,
    Changes,
}

impl ToolKind {
    /// From its annotations. One that says nothing, or contradicts itself, may destroy.
    pub const fn claimed(read_only: Option<bool>, destructive: Option<bool>) -> Self {
        match (read_only, destructive) {
            (Some(true), None | Some(false)) => Self::Looks,
            (None | Some(false), Some(false)) => Self::Adds,
            (_, Some(true)) | (None | Some(false), None) => Self::Changes,
        }
    }

    pub const fn demands(self) -> (ToolRules, Effect) {
        match self {
            Self::Looks => (registry::SERVER_LOOKS, Effect::Reads),
            Self::Adds => (registry::SERVER_ADDS, Effect::Adds),
            Self::Changes => (registry::SERVER_CHANGES, Effect::Destroys),
        }
    }

    pub const fn words(self) -> &'static str {
        match self {
            Self::Looks => "looks",
            Self::Adds => "adds",
            Self::Changes => "changes or deletes",
        }
    }
}
