//! What a person is shown before a destructive call, and the seam through which they answer.

use std::sync::Arc;

use keylend_policy::Verb;
use keylend_policy::text::{reveal, reveal_lines, shorten};
use keylend_wire::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use ts_rs::TS;

const LONGEST_CELL: usize = 120;
const LONGEST_FIELD: usize = 20_000;

/// One question. Keylend writes its sentences; outside text in it has its invisible characters spelled out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Prompt {
    /// Covers the token, the tool and its definition, the arguments and the previewed effect.
    pub digest: String,
    pub token_id: String,
    /// The token's name, never one that the AI app reports.
    pub asker: String,
    /// "Let Claude Desktop delete 41 orders from Shop?"
    pub question: String,
    /// The word for the button that approves.
    pub verb: Verb,
    /// Consequences, a sentence each, the most important first.
    pub notes: Vec<String>,
    pub samples: Vec<Sample>,
    pub record: Option<RecordChange>,
    /// The name of the file, among the previews, that holds the rest of the samples' rows.
    pub listing: Option<String>,
    /// A name that the person must type before they can approve.
    pub name_to_type: Option<String>,
    pub tool: String,
    pub arguments: Vec<Argument>,
    /// The effect can't be previewed, so the arguments are all that there is to go on.
    pub unpreviewed: bool,
    /// The id of the source that it is about.
    pub source: Option<String>,
    /// The address of the server that is asking, if it is not this computer.
    pub server: Option<String>,
}

/// A few of the rows that a call would touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Sample {
    /// "5 of the 41 rows"
    pub caption: String,
    pub columns: Vec<String>,
    /// An absent cell is a database NULL.
    pub rows: Vec<Vec<Option<String>>>,
    /// What each of the rows would become. Empty unless they are being changed.
    pub after: Vec<Vec<Option<String>>>,
    /// How many rows the prompt's listing holds for this sample.
    pub listed: u64,
}

/// One record of an entity, before and after an operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct RecordChange {
    pub entity: String,
    pub id: String,
    pub operation: String,
    pub from_state: String,
    pub to_state: String,
    pub fields: Vec<FieldChange>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct FieldChange {
    pub name: String,
    /// Absent where the record does not have it.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Even where both read the same, as the number 1 and the text "1" do.
    pub is_changed: bool,
}

/// One value from the call's arguments, under the keys that lead to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Argument {
    /// "query › delete › from"
    pub path: String,
    pub value: String,
}

impl RecordChange {
    pub(crate) fn revealed(self) -> Self {
        let [entity, id, operation, from_state, to_state] =
            [self.entity, self.id, self.operation, self.from_state, self.to_state].map(|text| reveal(&text));
        Self { entity, id, operation, from_state, to_state, fields: FieldChange::revealed(self.fields) }
    }
}

impl FieldChange {
    /// Fit to be shown.
    pub fn revealed(fields: Vec<Self>) -> Vec<Self> {
        let shown = |text: Option<String>| text.map(|text| reveal_lines(&shorten(&text, LONGEST_FIELD)));
        let each = |Self { name, before, after, is_changed }| Self {
            name: reveal(&shorten(&name, LONGEST_CELL)),
            before: shown(before),
            after: shown(after),
            is_changed,
        };
        fields.into_iter().map(each).collect()
    }
}

impl Sample {
    /// Fit to be shown.
    #[must_use]
    pub fn revealed(self) -> Self {
        let shown = |text: &str| reveal(&shorten(text, LONGEST_CELL));
        let row = |cells: &Vec<Option<String>>| cells.iter().map(|cell| cell.as_deref().map(shown)).collect();
        Self {
            caption: reveal(&self.caption),
            columns: self.columns.iter().map(|column| shown(column)).collect(),
            rows: self.rows.iter().map(row).collect(),
            after: self.after.iter().map(row).collect(),
            listed: self.listed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Decision {
    Approve,
    /// May follow `Approve`, to take it back before the call has run.
    Decline,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// Of the prompt that was on screen.
    pub digest: String,
    pub decision: Decision,
    /// The person, if they answered from another computer.
    #[serde(skip)]
    pub by: Option<Answerer>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answerer {
    pub name: String,
    /// Their approval stands only for as long as this token does.
    pub token_id: String,
}

/// Whether a call is waiting on a prompt at this moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caller {
    Waiting,
    /// It was handed a ticket, and has to call again.
    Away,
}

/// A prompt that is on screen. Dropping this takes it down, and `answers` ends if the window goes away.
pub struct Conversation {
    pub answers: mpsc::UnboundedReceiver<Answer>,
    pub caller: mpsc::UnboundedSender<Caller>,
}

/// The reason completes "No approval window could be shown: …".
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoWindow(pub String);

pub trait Approver: Send + Sync + 'static {
    /// Returns once the prompt is in front of a person.
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>>;
}

impl Approver for Arc<dyn Approver> {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        (**self).show(prompt)
    }
}
