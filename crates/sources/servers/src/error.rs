use keylend_mcp_client::ClientError;
use keylend_policy::InvalidTerms;
use keylend_store::StoreError;
use keylend_store::keychain::KeychainError;

/// In words for the owner.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ServerError {
    #[error("{0}")]
    Invalid(String),
    #[error("This server wants you to sign in, in your browser.")]
    WantsSignIn,
    #[error(transparent)]
    Client(#[from] ClientError),
    #[error(transparent)]
    Keychain(#[from] KeychainError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<InvalidTerms> for ServerError {
    fn from(error: InvalidTerms) -> Self {
        Self::Invalid(error.to_string())
    }
}
