//! A call that did not succeed. The model reads the text, which starts with a code and says what to do next.

use keylend_policy::Refusal;
use keylend_store::{Outcome, StoreError};
use keylend_wire::rpc::RpcError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{code}: {message}")]
    Failed { code: &'static str, message: String },
    /// With a database's own words, which may name anything that is in it.
    #[error("{code}: {message} ({quote}). Nothing was changed.")]
    Quoting { code: &'static str, message: String, quote: String },
    /// A server's own protocol error, which the AI app gets as it is.
    #[error(transparent)]
    Relayed(RpcError),
    /// The effect is no longer the one that was cleared, and nothing was done. The gate previews it afresh.
    #[error("effect_changed: the data kept changing while this call was being checked. Nothing was done. Try again.")]
    EffectChanged,
    /// The source wants a person's approval that the gate did not expect, and nothing was done. The gate asks.
    #[error("approval_unavailable: the service went on asking for confirmation. Nothing was done.")]
    ApprovalRequired,
    #[error(
        "outcome_unknown: {0} It may or may not have been done, and it was not sent again. \
         Check how things stand before you repeat it."
    )]
    OutcomeUnknown(String),
    #[error(
        "declined: the owner did not allow this. Nothing was done. \
         Don't try again, or try another way, unless they ask you to."
    )]
    Declined,
    #[error(
        "approval_unavailable: this needs the owner's approval, and no approval window could be shown: {0}. \
         Nothing was done. Ask the owner to open Keylend, then try again."
    )]
    NoWindow(String),
    #[error(
        "approval_expired: the request, or the owner's approval of it, ran out of time. Nothing was done. \
         To ask again, repeat the call without confirm."
    )]
    Lapsed,
    #[error(
        "confirmation_invalid: that confirm value is not waiting for this exact call: it was already used, belongs \
         to other arguments, or was never issued. Nothing was done by this call. Leave confirm out to ask the owner."
    )]
    BadTicket,
    /// It is to be repeated with the ticket.
    #[error("{message}")]
    Unconfirmed { ticket: String, message: String },
    #[error("cancelled: the call was cancelled. Nothing was done.")]
    Cancelled,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self::Failed { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new("invalid_arguments", message)
    }

    pub fn has_code(&self, sought: &str) -> bool {
        matches!(self, Self::Failed { code, .. } | Self::Quoting { code, .. } if *code == sought)
    }

    /// For a token from which part of the database is hidden.
    #[must_use]
    pub fn unquoted(self) -> Self {
        match self {
            Self::Quoting { code, message, .. } => Self::new(code, format!("{message}. Nothing was changed.")),
            other => other,
        }
    }

    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Refused(_) | Self::BadTicket => Outcome::Refused,
            Self::Failed { .. }
            | Self::Quoting { .. }
            | Self::Relayed(_)
            | Self::EffectChanged
            | Self::ApprovalRequired => Outcome::Failed,
            Self::OutcomeUnknown(_) => Outcome::Unknown,
            Self::Declined => Outcome::Declined,
            Self::NoWindow(_) | Self::Lapsed | Self::Unconfirmed { .. } => Outcome::Unanswered,
            Self::Cancelled => Outcome::Withdrawn,
        }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::new("state_unreadable", format!("Nothing was done. Ask the owner to open Keylend. {error}"))
    }
}

impl From<tokio::task::JoinError> for Failure {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::new("internal_error", error.to_string())
    }
}
