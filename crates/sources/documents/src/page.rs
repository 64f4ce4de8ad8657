//! What an AI app or the owner is given.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct DocumentPage {
    /// Its source's name, then its path in the folder: "handbook/staff/leave.md".
    pub slug: String,
    pub title: String,
    /// Why it could not be read, in whole or in part.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct DocumentHit {
    pub slug: String,
    pub title: String,
    /// The headings above the passage: "Leave › Carrying over".
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub heading: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct DocumentText {
    pub page: DocumentPage,
    pub text: String,
}
