//! What a call does, as a phrase that fits both "Let Claude …?" and "Claude ….".

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Verb {
    Use,
    Check,
    List,
    Read,
    Add,
    Change,
    Save,
    Create,
    Delete,
    Remove,
    Connect,
    Give,
    Renew,
    Pause,
    Resume,
    Revoke,
    End,
    Run,
    Invite,
    Start,
    Issue,
    Accept,
    Move,
    Make,
    Undo,
    Restore,
    Mark,
    Search,
    Confirm,
}

impl Verb {
    const fn forms(self) -> (&'static str, &'static str) {
        match self {
            Self::Use => ("use", "used"),
            Self::Check => ("check", "checked"),
            Self::List => ("list", "listed"),
            Self::Read => ("read", "read"),
            Self::Add => ("add", "added"),
            Self::Change => ("change", "changed"),
            Self::Save => ("save", "saved"),
            Self::Create => ("create", "created"),
            Self::Delete => ("delete", "deleted"),
            Self::Remove => ("remove", "removed"),
            Self::Connect => ("connect", "connected"),
            Self::Give => ("give", "gave"),
            Self::Renew => ("renew", "renewed"),
            Self::Pause => ("pause", "paused"),
            Self::Resume => ("resume", "resumed"),
            Self::Revoke => ("revoke", "revoked"),
            Self::End => ("end", "ended"),
            Self::Run => ("run", "ran"),
            Self::Invite => ("invite", "invited"),
            Self::Start => ("start", "started"),
            Self::Issue => ("issue", "issued"),
            Self::Accept => ("accept", "accepted"),
            Self::Move => ("move", "moved"),
            Self::Make => ("make", "made"),
            Self::Undo => ("undo", "undid"),
            Self::Restore => ("restore", "restored"),
            Self::Mark => ("mark", "marked"),
            Self::Confirm => ("confirm", "confirmed"),
            Self::Search => ("search", "searched"),
        }
    }

    pub const fn present(self) -> &'static str {
        self.forms().0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deed {
    pub verb: Verb,
    /// "41 orders from Shop"
    pub object: String,
}

impl Deed {
    pub fn new(verb: Verb, object: impl Into<String>) -> Self {
        Self { verb, object: object.into() }
    }

    /// "delete 41 orders from Shop"
    pub fn present(&self) -> String {
        format!("{} {}", self.verb.present(), self.object)
    }

    /// "deleted 41 orders from Shop"
    pub fn past(&self) -> String {
        format!("{} {}", self.verb.forms().1, self.object)
    }
}
