//! Why a caller can't be served.

use std::path::PathBuf;

use keylend_prorm::Fault;
use keylend_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("invalid_token: no access has the id {id:?} in {}. Connect the AI app again in the Keylend app.", home.display())]
    UnknownClient { id: String, home: PathBuf },
    #[error("invalid_token: KEYLEND_TOKEN is not a token that was issued in {}. Copy it again, or make a new one.", .0.display())]
    UnknownSecret(PathBuf),
    #[error("The system has no source of randomness: {0}")]
    Random(String),
    #[error("PRORM_TOKEN can't be used. {0}")]
    Rejected(Fault),
    #[error("--caps runs only on a token that prorm enforces, and none could be made. {0}")]
    NoChild(Fault),
}
