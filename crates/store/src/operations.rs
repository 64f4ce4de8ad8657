//! Backups, pauses and resumptions of databases, kept so that any process can say how they went.

use jiff::{SignedDuration, Timestamp};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::database::{json_at, to_json};
use crate::{Records, StoreError};

const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const MOST_FOR_A_DATABASE: u32 = 50;

/// Saved when it starts and when it ends, never in between: each write makes every gate read its view again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub id: String,
    pub source_id: String,
    pub kind: OperationKind,
    pub started_at: Timestamp,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OperationKind {
    Backup,
    Pause,
    Resume,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Stage {
    /// For as long as the [`Presence`](crate::Presence) `process` lasts. It is making `file`, of `bytes` in all.
    Running {
        process: String,
        file: String,
        bytes: u64,
    },
    Succeeded {
        at: Timestamp,
    },
    Cancelled {
        at: Timestamp,
    },
    Failed {
        at: Timestamp,
        error: String,
    },
}

impl Records<'_> {
    /// Newest first.
    pub fn operations(&self) -> Result<Vec<Operation>, StoreError> {
        self.query("SELECT record FROM operations ORDER BY rowid DESC", [], |row| json_at(row, "record"))
    }

    /// As last saved, so their processes may have ended since.
    pub fn running_operations(&self) -> Result<Vec<Operation>, StoreError> {
        self.query("SELECT record FROM operations WHERE running", [], |row| json_at(row, "record"))
    }

    /// Also forgets finished ones that are old, or that too many have followed.
    pub fn save_operation(&self, operation: &Operation) -> Result<(), StoreError> {
        let Operation { id, source_id, started_at, stage, .. } = operation;
        let (is_running, record) = (matches!(stage, Stage::Running { .. }), self.checked(to_json(operation))?);
        let oldest_kept = started_at.checked_sub(KEPT_FOR).unwrap_or(Timestamp::MIN);
        self.execute(
            "INSERT INTO operations VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (id) DO UPDATE SET running = ?4, record = ?5",
            params![id, source_id, started_at.as_millisecond(), is_running, record],
        )?;
        self.execute(
            "DELETE FROM operations WHERE NOT running AND id <> ?1 AND (started_at < ?2
                OR rowid IN (SELECT rowid FROM operations WHERE source = ?3 ORDER BY rowid DESC LIMIT -1 OFFSET ?4))",
            params![id, oldest_kept.as_millisecond(), source_id, MOST_FOR_A_DATABASE],
        )
    }
}
