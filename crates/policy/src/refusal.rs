//! Why a call is turned away, in words for the model that made it.

use crate::Capability;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Covers the forbidden and the unknown alike, so that neither can be told from the other.
    #[error("No such tool")]
    NoSuchTool,
    #[error(transparent)]
    Ended(#[from] Ended),
    #[error(
        "capability_missing: this needs {}, which this access doesn't have. Nothing was done. \
         The owner can change what it can do in the Keylend app.", .0.id()
    )]
    CapabilityMissing(Capability),
    #[error(
        "step_up_required: this needs a step-up. Nothing was done. \
         The person whose device this is can confirm it in the Keylend app; then retry."
    )]
    StepUpRequired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ended {
    #[error(
        "token_revoked: this access was removed. Nothing was done. The owner can connect again in the Keylend app."
    )]
    Revoked,
    #[error(
        "token_expired: this access has ended. Nothing was done. \
         The owner can renew it in the Keylend app; no restart is needed."
    )]
    Expired,
    #[error(
        "token_expired: this access ended after 7 days without use. Nothing was done. \
         The owner can renew it in the Keylend app; no restart is needed."
    )]
    Idle,
    #[error("token_expired: this narrowed session has ended. Nothing was done. The owner can restart the AI app.")]
    SessionOver,
    #[error(
        "session_frozen: this access is paused. Nothing was done. \
         The owner can resume it in the Keylend app; no restart is needed."
    )]
    Paused,
}
