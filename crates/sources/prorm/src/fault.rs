//! What can go wrong between here and the service. Each message says what happened and what the owner can do.
//!
//! The account may be at prorm or at a Keylend server, so the messages hold for both.

use keylend_gate::Failure;
use keylend_policy::Refusal;
use keylend_store::StoreError;
use keylend_store::keychain::KeychainError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("{}", refusal(*status, code, message, *delegated))]
    Refused { status: u16, code: String, message: String, delegated: bool },
    /// The token is the gate's alone, so it is in no message.
    #[error("The account's server asked for a confirmation that it then would not accept.")]
    Confirm(Confirmation),
    #[error("The account's server has had too many requests. Try again {}.", .0.as_deref().unwrap_or("in a minute"))]
    RateLimited(Option<String>),
    #[error("The account's server is having trouble (HTTP {0}). Try again in a few minutes.")]
    Unavailable(u16),
    #[error(
        "The answer was not from the account's server: a proxy or a network's sign-in page may be in the way. Check the connection."
    )]
    Garbled,
    #[error("The answer was over 16 MiB. Ask for less at once.")]
    TooLarge,
    #[error(
        "The server sent the request elsewhere, and a token never follows a redirect. Check the account's server address."
    )]
    Redirected,
    #[error("The account's server couldn't be reached ({0}). Check the connection, then try again.")]
    Unreachable(String),
    #[error("The connection to the account's server was lost. Check the connection.")]
    Dropped,
    #[error("The account's server didn't answer within {0} seconds. Try again later.")]
    Timeout(u64),
    #[error("This access has no live token for the account. Renew it in the Keylend app; no restart is needed.")]
    NoLoan,
    #[error("A delegated token can't make, list or revoke tokens. That takes a console or CLI token.")]
    NeedsSession,
    #[error("The account has five live tokens, and a sixth would end “{0}”.")]
    Full(String),
    #[error("Another copy of Keylend is making a token for the account, and has not finished. Try again.")]
    Busy,
    #[error(
        "{0} The account's server may have made a token named “{1}” all the same. If the account lists one, revoke it."
    )]
    MintUnconfirmed(Box<Self>, String),
    #[error("{0} Its earlier token had been revoked to make room, so it can't reach the account until it is renewed.")]
    Unreplaced(Box<Self>),
    #[error(transparent)]
    Keychain(KeychainError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

#[derive(Clone)]
pub struct Confirmation(pub(crate) String);

impl std::fmt::Debug for Confirmation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Confirmation")
    }
}

impl Fault {
    pub fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }

    /// The service does not accept the credential at all.
    pub fn is_rejected_credential(&self) -> bool {
        matches!(self, Self::Refused { status: 401, code, .. } if code != "step_up_required")
    }

    /// The request may have been carried out although we did not hear so.
    pub(crate) fn is_inconclusive(&self) -> bool {
        matches!(
            self,
            Self::Unavailable(_) | Self::Garbled | Self::TooLarge | Self::Redirected | Self::Dropped | Self::Timeout(_)
        )
    }

    pub(crate) fn after_change(self) -> Failure {
        if !self.is_inconclusive() {
            return self.into();
        }
        // Its advice to try again does not hold for a change.
        let message = self.to_string();
        Failure::OutcomeUnknown(message.split_inclusive(". ").next().unwrap_or_default().trim().to_owned())
    }

    pub(crate) fn code(&self) -> &'static str {
        const PASSED_ON: [&str; 6] = [
            "token_invalid",
            "token_revoked",
            "token_expired",
            "session_frozen",
            "capability_missing",
            "step_up_required",
        ];
        match self {
            Self::Refused { status, code, .. } => {
                PASSED_ON.into_iter().find(|known| known == code).unwrap_or(match status {
                    401 if code.ends_with("_revoked") => "token_revoked",
                    401 => "token_invalid",
                    423 => "session_frozen",
                    _ => "prorm_refused",
                })
            }
            Self::Confirm(_) | Self::NeedsSession | Self::Full(_) | Self::Busy => "prorm_refused",
            Self::MintUnconfirmed(cause, _) | Self::Unreplaced(cause) => cause.code(),
            Self::RateLimited(_) => "rate_limited",
            Self::Unavailable(_) | Self::Garbled | Self::Redirected => "service_unavailable",
            Self::TooLarge => "result_too_large",
            Self::Unreachable(_) | Self::Dropped => "unreachable",
            Self::Timeout(_) => "timeout",
            Self::NoLoan => "token_revoked",
            Self::Keychain(_) => "keychain_unavailable",
            Self::Store(_) => "state_unreadable",
        }
    }
}

/// For a request that changed nothing.
impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match &fault {
            Fault::Refused { code, .. } if code == "tool_not_found" => Refusal::NoSuchTool.into(),
            // The service's own words for a mistake in the call, which it may have made part of.
            Fault::Refused { status: 200, .. } if fault.code() == "prorm_refused" => {
                Self::new(fault.code(), fault.to_string())
            }
            _ => Self::new(fault.code(), format!("{fault} Nothing was done.")),
        }
    }
}

fn refusal(status: u16, code: &str, message: &str, delegated: bool) -> String {
    let replace = "The owner can renew the access in the Keylend app, or give it a new token.";
    match (code, status) {
        ("step_up_required", _) => "This needs a step-up, which Keylend can't give. The owner can run `prorm step-up` and do it with prorm's own command, or in its console.".into(),
        ("session_frozen", _) | (_, 423) => "The account's server has frozen this token. The owner can ask whoever runs it or, for a prorm account, look in the console, under Security.".into(),
        ("capability_missing", _) => format!("The account's server doesn't allow this with this token{}. The owner can change what the access can do, if their account holds it.", aside(message)),
        (_, 401) if !delegated => "The account's server doesn't accept this sign-in: it is mistyped, or has ended. The owner can get a fresh token and sign in again.".into(),
        ("token_revoked", _) => format!("This delegated token was revoked. {replace}"),
        ("token_expired", _) => format!("This delegated token has expired, or went unused for 7 days. {replace}"),
        (_, 401) => format!("The account's server doesn't know this token. {replace}"),
        (_, 200) => message.to_owned(),
        ("", _) => format!("The account's server refused the request with HTTP {status}{}.", aside(message)),
        _ => format!("The account's server refused the request: {code}{}.", aside(message)),
    }
}

fn aside(message: &str) -> String {
    if message.is_empty() { String::new() } else { format!(" ({})", message.trim_end_matches('.')) }
}
