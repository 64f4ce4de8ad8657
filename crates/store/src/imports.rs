//! The servers that were moved out of AI apps' settings, and what it takes to put each back.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::database::{json_at, to_json};
use crate::{Records, StoreError};

/// It outlives its source and its token, since it may be the only copy of the server's settings.
#[derive(Clone, Serialize, Deserialize)]
pub struct Import {
    pub id: String,
    pub app: String,
    pub config: PathBuf,
    /// The entry's name in that file.
    pub name: String,
    /// The entry as it was written. Absent when that is in the keychain, under `id`.
    pub text: Option<String>,
    pub source_id: String,
    /// The source came from an import, and was not added by hand.
    pub made_source: bool,
    /// The app's token has the source only because of an import.
    pub gave_source: bool,
    /// The tools that were switched off for that token, to match the entry.
    pub switched_off: BTreeSet<String>,
}

impl Records<'_> {
    /// Oldest first.
    pub fn imports(&self) -> Result<Vec<Import>, StoreError> {
        self.query("SELECT record FROM imports ORDER BY rowid", [], |row| json_at(row, "record"))
    }

    pub fn save_import(&self, import: &Import) -> Result<(), StoreError> {
        self.execute("REPLACE INTO imports VALUES (?, ?)", [&import.id, &self.checked(to_json(import))?])
    }

    pub fn forget_import(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM imports WHERE id = ?", [id])
    }
}
