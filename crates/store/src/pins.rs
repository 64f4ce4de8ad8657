//! What each MCP server offers, as the owner accepted it.

use keylend_policy::ToolKind;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{json_at, to_json};
use crate::{Records, StoreError};

/// Whatever a server writes for a model to read before any call is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Pinned {
    Tool,
    Prompt,
    Instructions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub head: PinHead,
    /// The server's definition, as JSON. Absent until the owner has accepted one.
    pub accepted: Option<String>,
    /// A different one that it has offered since. While there is one, it is withheld.
    pub proposed: Option<String>,
}

/// All that a gate needs, worked out beforehand so that it can list at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinHead {
    pub offer: Pinned,
    /// The server's own name for it.
    pub name: String,
    /// Given once, and kept.
    pub listed_name: String,
    pub kind: ToolKind,
    /// Of the accepted definition.
    pub digest: Option<[u8; 32]>,
    /// The definition that AI apps get. Absent while it is withheld.
    pub listed: Option<String>,
    pub confirm_key: Option<String>,
}

impl Records<'_> {
    /// In the server's own order.
    pub fn pins(&self, source_id: &str) -> Result<Vec<Pin>, StoreError> {
        self.query("SELECT * FROM pins WHERE source = ? ORDER BY rowid", [source_id], |row| {
            Ok(Pin { head: head_from(row)?, accepted: row.get("accepted")?, proposed: row.get("proposed")? })
        })
    }

    pub fn pin_heads(&self, source_id: &str) -> Result<Vec<PinHead>, StoreError> {
        let sql = "SELECT offer, name, listed_name, kind, digest, listed, confirm_key
                   FROM pins WHERE source = ? ORDER BY rowid";
        self.query(sql, [source_id], head_from)
    }

    /// The caller raises the source's revision.
    pub fn replace_pins(&self, source_id: &str, pins: &[Pin]) -> Result<(), StoreError> {
        self.execute("DELETE FROM pins WHERE source = ?", [source_id])?;
        pins.iter().try_for_each(|Pin { head, accepted, proposed }| {
            let PinHead { offer, name, listed_name, kind, digest, listed, confirm_key } = head;
            let (offer, kind) = (self.checked(to_json(offer))?, self.checked(to_json(kind))?);
            self.execute(
                "INSERT INTO pins VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![source_id, offer, name, listed_name, kind, digest, listed, confirm_key, accepted, proposed],
            )
        })
    }
}

fn head_from(row: &Row<'_>) -> rusqlite::Result<PinHead> {
    Ok(PinHead {
        offer: json_at(row, "offer")?,
        name: row.get("name")?,
        listed_name: row.get("listed_name")?,
        kind: json_at(row, "kind")?,
        digest: row.get("digest")?,
        listed: row.get("listed")?,
        confirm_key: row.get("confirm_key")?,
    })
}
