//! What the owner asks of History, and is shown of it.

use jiff::Timestamp;
use keylend_store::{Asker, Outcome, OutcomeGroup};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(export)]
pub struct HistoryFilter {
    pub asker: Option<Asker>,
    /// A source's name.
    pub source: Option<String>,
    pub outcome: Option<OutcomeGroup>,
    /// Words that start words of the sentence, the tool, the request or the reply.
    pub search: String,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct HistoryPage {
    pub lines: Vec<HistoryLine>,
    /// What to give as `before` for the page after it.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct HistoryLine {
    /// The newest, if it stands for a run.
    pub item: HistoryItem,
    pub run: Option<ReadRun>,
}

/// Reads that one AI app made in a row, on one day. To see each, ask for `count` lines from the line's own.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ReadRun {
    pub count: u32,
    #[ts(as = "String")]
    pub since: Timestamp,
    /// "Claude Desktop read from Shop 12 times."
    pub sentence: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct HistoryItem {
    /// Rises with time. Pass the last one seen to get the page after it.
    pub id: i64,
    #[ts(as = "String")]
    pub at: Timestamp,
    pub sentence: String,
    pub outcome: Outcome,
    /// The owner did this, not an AI app.
    pub by_owner: bool,
    pub token_id: Option<String>,
    pub tool: Option<String>,
    pub arguments: Option<String>,
    /// What the AI app was told, when the call did not succeed.
    pub detail: Option<String>,
    /// Absent where there is nothing that can be undone.
    pub undo: Option<crate::UndoStanding>,
    /// For a call that was refused for want of access: what "Allow this for an hour" would let the AI app do.
    pub offer: Option<String>,
    /// That has been allowed, and still is.
    #[ts(as = "Option<String>")]
    pub allowed_until: Option<Timestamp>,
}
