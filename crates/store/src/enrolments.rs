//! The servers at which this computer is an enrolled device.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::database::{json_at, to_json};
use crate::{Records, StoreError};

/// Its keys are in the keychain, with the address at which they may be used.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Enrolment {
    pub id: String,
    pub url: String,
    /// Whom the server knows this computer as.
    pub person: String,
    pub approves: bool,
}

impl Records<'_> {
    /// Oldest first.
    pub fn enrolments(&self) -> Result<Vec<Enrolment>, StoreError> {
        self.query("SELECT record FROM enrolments ORDER BY rowid", [], |row| json_at(row, "record"))
    }

    pub fn add_enrolment(&self, enrolment: &Enrolment) -> Result<(), StoreError> {
        self.execute("INSERT INTO enrolments VALUES (?, ?)", [&enrolment.id, &self.checked(to_json(enrolment))?])
    }

    pub fn remove_enrolment(&self, id: &str) -> Result<(), StoreError> {
        self.execute("DELETE FROM enrolments WHERE id = ?", [id])
    }
}
