//! Why the kernel turns a call away. A refusal changes nothing.

use std::fmt;

use keylend_policy::text::{counted, shorten};

use crate::Mistake;

const MOST_MISTAKES_TOLD: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("version {version} of {entity} is not among the definitions.")]
    EntityNotRegistered { entity: String, version: u32 },
    #[error("that is not a record of this entity and version.")]
    EntityMismatch,
    #[error("the record is in the state {0:?}, which its definition no longer has.")]
    UnknownState(String),
    #[error("version {version}, which this record keeps, has no operation {operation:?}.")]
    OperationNotFound { operation: String, version: u32 },
    #[error("{}", told(.0))]
    Validation(Vec<Mistake>),
    #[error("{operation} is not possible in the state {state:?}, only in {}.", from.join(", "))]
    InvalidTransition { operation: String, state: String, from: Vec<String> },
    #[error("the precondition {0}")]
    Precondition(BrokenRule),
    #[error("the invariant {0}")]
    Invariant(BrokenRule),
    #[error("{0}")]
    Template(String),
    #[error("the sum is too large for fields.{0}.")]
    IncrementOverflow(String),
    #[error("the record has had as many revisions as can be counted.")]
    RevisionExhausted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenRule {
    /// Its own, or else its number.
    pub name: String,
    pub message: Option<String>,
    /// Present when the rule is neither true nor false.
    pub unresolved: Option<Vec<String>>,
}

impl Refusal {
    pub const KINDS: [&str; 13] = [
        "entity_not_registered",
        "entity_mismatch",
        "unknown_state",
        "operation_not_found",
        "validation",
        "invalid_transition",
        "precondition_failed",
        "precondition_unobservable",
        "invariant_violation",
        "invariant_unobservable",
        "template",
        "increment_overflow",
        "revision_exhausted",
    ];

    pub const fn kind(&self) -> &'static str {
        match self {
            Self::EntityNotRegistered { .. } => "entity_not_registered",
            Self::EntityMismatch => "entity_mismatch",
            Self::UnknownState(_) => "unknown_state",
            Self::OperationNotFound { .. } => "operation_not_found",
            Self::Validation(_) => "validation",
            Self::InvalidTransition { .. } => "invalid_transition",
            Self::Precondition(BrokenRule { unresolved: None, .. }) => "precondition_failed",
            Self::Precondition(_) => "precondition_unobservable",
            Self::Invariant(BrokenRule { unresolved: None, .. }) => "invariant_violation",
            Self::Invariant(_) => "invariant_unobservable",
            Self::Template(_) => "template",
            Self::IncrementOverflow(_) => "increment_overflow",
            Self::RevisionExhausted => "revision_exhausted",
        }
    }
}

impl fmt::Display for BrokenRule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.unresolved {
            None => write!(out, "{} is not met", self.name)?,
            Some(unresolved) => write!(out, "{} can't be checked without {}", self.name, unresolved.join(", "))?,
        }
        self.message.as_ref().map_or(Ok(()), |message| write!(out, ": {message}"))
    }
}

fn told(mistakes: &[Mistake]) -> String {
    let each = mistakes.iter().map(|Mistake { path, message }| format!("{}: {message}", shorten(path, 200)));
    let rest = mistakes.len().saturating_sub(MOST_MISTAKES_TOLD) as u64;
    let rest = (rest > 0).then(|| format!("and {}", counted(rest, "more mistake")));
    each.take(MOST_MISTAKES_TOLD).chain(rest).collect::<Vec<_>>().join("; ")
}
