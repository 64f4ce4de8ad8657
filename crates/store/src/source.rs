//! A source, as it is stored.

use std::path::PathBuf;

use keylend_policy::text::capitalised;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceRecord {
    pub id: String,
    /// Unique, ignoring case.
    pub name: String,
    pub kind: SourceKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum SourceKind {
    /// A relative `path` is inside the state folder, so that the folder can be moved.
    Sqlite { path: PathBuf, origin: Origin },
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
    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.name.to_lowercase() == name.to_lowercase()
    }

    /// Its name in the owner's sentences.
    pub fn title(&self) -> String {
        capitalised(&self.name)
    }
}
