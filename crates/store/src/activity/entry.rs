//! One line of History.

use jiff::Timestamp;
use keylend_policy::Deed;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Outcome {
    Done,
    /// Done, after a person approved it.
    Approved,
    /// For a person's answer, or for the AI app to collect it.
    Waiting,
    Running,
    /// A person said no.
    Declined,
    /// Keylend said no.
    Refused,
    Failed,
    /// The AI app cancelled it or went away.
    Withdrawn,
    /// Time ran out, or no window could ask.
    Unanswered,
    /// Its process ended while it was running.
    Unknown,
}

/// Outcomes as the owner filters by them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum OutcomeGroup {
    Done,
    Approved,
    Waiting,
    /// By Keylend or by a person.
    Refused,
    Failed,
}

impl Outcome {
    pub const fn group(self) -> OutcomeGroup {
        match self {
            Self::Done => OutcomeGroup::Done,
            Self::Approved => OutcomeGroup::Approved,
            Self::Waiting | Self::Running => OutcomeGroup::Waiting,
            Self::Declined | Self::Refused => OutcomeGroup::Refused,
            Self::Failed | Self::Withdrawn | Self::Unanswered | Self::Unknown => OutcomeGroup::Failed,
        }
    }
}

pub type EntryId = i64;

/// Names a line of History from outside it. An id alone would be used again if History were started afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub id: EntryId,
    /// When the call was made, in milliseconds.
    pub at: i64,
}

impl Receipt {
    pub fn of(id: EntryId, entry: &Entry) -> Self {
        Self { id, at: entry.at.as_millisecond() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub at: Timestamp,
    pub token_id: Option<String>,
    /// The token's name at the time. Absent when the owner acted.
    pub asker: Option<String>,
    /// Made by a connection test, not by the AI app.
    pub is_test: bool,
    pub tool: Option<String>,
    /// The id of the source that it named.
    pub source: Option<String>,
    /// It asked only to read.
    pub is_read: bool,
    pub deed: Deed,
    pub outcome: Outcome,
    /// A person approved it, whatever happened next.
    pub approved: bool,
    /// Who answered its prompt from another computer. Absent where the owner did, or nobody.
    pub answered_by: Option<String>,
    pub arguments: Option<String>,
    pub detail: Option<String>,
}

impl Entry {
    pub fn by_owner(deed: Deed, token_id: Option<String>, at: Timestamp) -> Self {
        Self {
            at,
            token_id,
            asker: None,
            is_test: false,
            tool: None,
            source: None,
            is_read: false,
            deed,
            outcome: Outcome::Done,
            approved: false,
            answered_by: None,
            arguments: None,
            detail: None,
        }
    }
}
