//! A source, as it is stored.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use keylend_policy::text::capitalised;
use keylend_policy::{Capabilities, Launch};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Engine, EntitiesRecord, Hosted, SpreadsheetRecord};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceRecord {
    pub id: String,
    /// Unique, ignoring case.
    pub name: String,
    pub kind: SourceKind,
    pub upkeep: Upkeep,
}

/// What can be changed about a source without changing which one it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Upkeep {
    pub description: Option<String>,
    /// No AI app reaches it meanwhile.
    pub paused_by: Option<Pauser>,
    /// Documents that `keylend serve` shows to anyone.
    pub is_public: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Pauser {
    /// Only the owner can resume it.
    Owner,
    AiApp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SourceKind {
    /// A relative `path` is inside the state folder, so that the folder can be moved.
    Sqlite {
        path: PathBuf,
        origin: Origin,
    },
    Hosted(Box<Hosted>),
    Spreadsheet(Arc<SpreadsheetRecord>),
    Prorm(AccountRecord),
    Server(Box<ServerRecord>),
    Entities(Arc<EntitiesRecord>),
    /// A folder, with links resolved.
    Documents {
        path: PathBuf,
    },
}

/// An MCP server. What it offers is in its [`Pin`](crate::Pin)s.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerRecord {
    pub prefix: String,
    /// Masked. It is used to reach the server only when nothing is sealed.
    pub launch: Launch,
    /// New with each launch or sign-in, so that running gates know to connect afresh.
    pub launch_id: String,
    /// The whole launch is in the keychain, under `launch_id`.
    pub sealed: bool,
    pub signed_in: bool,
    /// The `PATH` with which it was added.
    pub search_path: Option<String>,
    pub is_modern: bool,
    /// Those of its resources' URIs. Absent when it has no resources.
    pub schemes: Option<Vec<String>>,
    /// Rises whenever its pins change.
    pub revision: u64,
}

/// Its credential is in the keychain, under the source's id, with the addresses to which that may be sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccountRecord {
    pub api: String,
    pub mcp: String,
    /// A delegated token, used as it is, and not a session from which to mint them.
    pub delegated: bool,
    /// The service is somebody's `keylend serve`, and not prorm.
    #[serde(default)]
    pub is_keylend: bool,
    /// Absent when the service does not say.
    pub held: Option<Capabilities>,
    pub signed_in_at: Timestamp,
}

/// A delegated token that was minted at a service. Its secret, if it is kept at all, is in the keychain under `id`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loan {
    pub id: String,
    /// Whose it is: a source's id, or a digest that stands for a session given in the environment.
    pub account: String,
    /// The token here that uses it. With none, or a revoked one, the service is owed a revocation.
    pub token_id: Option<String>,
    pub remote_id: String,
    pub capabilities: Capabilities,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Origin {
    Sample,
    /// The owner's own file, which Keylend never moves or deletes.
    File,
    /// Made at an AI app's request.
    Created,
}

impl SourceRecord {
    pub fn new(id: String, name: String, kind: SourceKind) -> Self {
        Self { id, name, kind, upkeep: Upkeep::default() }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.name.to_lowercase() == name.to_lowercase()
    }

    /// Its name in the owner's sentences.
    pub fn title(&self) -> String {
        match self.account() {
            Some(account) if account.is_keylend => "your Keylend server".into(),
            Some(_) => format!("your {} account", self.name),
            None => capitalised(&self.name),
        }
    }

    pub fn is_public(&self) -> bool {
        self.upkeep.is_public && self.documents().is_some()
    }

    pub fn file(&self) -> Option<(&Path, Origin)> {
        match &self.kind {
            SourceKind::Sqlite { path, origin } => Some((path, *origin)),
            _ => None,
        }
    }

    pub fn hosted(&self) -> Option<&Hosted> {
        match &self.kind {
            SourceKind::Hosted(hosted) => Some(hosted),
            _ => None,
        }
    }

    pub fn spreadsheet(&self) -> Option<&SpreadsheetRecord> {
        match &self.kind {
            SourceKind::Spreadsheet(spreadsheet) => Some(spreadsheet),
            _ => None,
        }
    }

    /// Absent for a source that is not a database. A spreadsheet is queried in a SQLite copy.
    pub const fn engine(&self) -> Option<Engine> {
        match &self.kind {
            SourceKind::Sqlite { .. } | SourceKind::Spreadsheet(_) => Some(Engine::Sqlite),
            SourceKind::Hosted(hosted) => Some(hosted.engine),
            SourceKind::Prorm(_) | SourceKind::Server(_) | SourceKind::Entities(_) | SourceKind::Documents { .. } => {
                None
            }
        }
    }

    pub fn entities(&self) -> Option<&EntitiesRecord> {
        match &self.kind {
            SourceKind::Entities(entities) => Some(entities),
            _ => None,
        }
    }

    pub fn documents(&self) -> Option<&Path> {
        match &self.kind {
            SourceKind::Documents { path } => Some(path),
            _ => None,
        }
    }

    pub fn account(&self) -> Option<&AccountRecord> {
        match &self.kind {
            SourceKind::Prorm(account) => Some(account),
            _ => None,
        }
    }

    pub fn server(&self) -> Option<&ServerRecord> {
        match &self.kind {
            SourceKind::Server(server) => Some(server),
            _ => None,
        }
    }
}
