//! The databases that were removed, and what it takes to bring each back.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::database::{json_at, to_json};
use crate::{Receipt, Records, SourceRecord, StoreError};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    /// As it was. Tokens keep its id, so they reach it again if it comes back.
    pub source: SourceRecord,
    /// The name of its file in the bin. Only a file that Keylend made goes there.
    pub binned: Option<String>,
    /// The line of History that can undo it.
    pub receipt: Option<Receipt>,
    pub at: Timestamp,
}

impl Records<'_> {
    /// Newest first.
    pub fn removals(&self) -> Result<Vec<Removal>, StoreError> {
        self.query("SELECT record FROM removals ORDER BY rowid DESC", [], |row| json_at(row, "record"))
    }

    pub fn save_removal(&self, removal: &Removal) -> Result<(), StoreError> {
        self.execute(
            "INSERT INTO removals VALUES (?1, ?2) ON CONFLICT (source) DO UPDATE SET record = ?2",
            [&removal.source.id, &self.checked(to_json(removal))?],
        )
    }

    pub fn forget_removal(&self, source_id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM removals WHERE source = ?", [source_id])
    }
}
