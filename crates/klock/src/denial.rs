//! Why a signed request is not accepted.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error("The grant is not one that this server signed for this use. Check in for a new one.")]
    GrantInvalid,
    /// To all but a relay, which may not have heard of the key yet, it is the same as an invalid one.
    #[error("The grant was signed with a key that this server no longer has. Check in for a new one.")]
    UnknownKey,
    #[error("The grant has expired. Check in for a new one, or ask for a new ticket.")]
    GrantExpired,
    #[error("The signature is not valid: {0}.")]
    SignatureInvalid(&'static str),
    #[error("The signature was made more than a minute from the server's time. Set this computer's clock.")]
    ClockSkew,
    #[error("That nonce has been used. Sign each request afresh.")]
    NonceReplayed,
    #[error("This session was revoked. Ask the server's owner for another.")]
    SessionRevoked,
    #[error("This device was revoked. Ask the server's owner for a new ticket.")]
    DeviceRevoked,
}

impl Denial {
    pub const fn code(&self) -> &'static str {
        match self {
            Self::GrantInvalid | Self::UnknownKey => "grant_invalid",
            Self::GrantExpired => "grant_expired",
            Self::SignatureInvalid(_) => "signature_invalid",
            Self::ClockSkew => "clock_skew",
            Self::NonceReplayed => "nonce_replayed",
            Self::SessionRevoked => "session_revoked",
            Self::DeviceRevoked => "device_revoked",
        }
    }
}
