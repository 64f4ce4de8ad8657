//! What can go wrong for the owner.

use std::path::PathBuf;

use keylend_ai_apps::ConfigError;
use keylend_databases::AddError;
use keylend_databases::backups::BackupError;
use keylend_databases::hosted::Hindrance;
use keylend_entities::{Defect, Defects, LoadError, Refusal};
use keylend_gate::Failure;
use keylend_policy::text::{capitalised, reveal};
use keylend_policy::{CapabilityError, InvalidTerms};
use keylend_prorm::{BadInput, Fault};
use keylend_servers::ServerError;
use keylend_store::StoreError;
use serde::Serialize;
use ts_rs::TS;

/// Tagged, so that the window never has to parse a message. Each message is ready to show.
#[derive(Clone, Debug, Serialize, TS, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Problem {
    /// The request itself can't be met as it stands.
    #[error("{message}")]
    Invalid { message: String },
    /// An AI app's settings could not be read or written.
    #[error("{message}")]
    Config { message: String, path: PathBuf, line: Option<usize> },
    /// Keylend's own files are damaged, newer or out of reach.
    #[error("{message}")]
    State { message: String, path: PathBuf },
    /// A server wants a sign-in in the browser. Asking again, with that allowed, opens it.
    #[error("{message}")]
    SignIn { message: String },
    /// An undo would overwrite later work. The message holds the sentences of `rows` too.
    #[error("{message}")]
    ChangedSince { message: String, rows: Vec<String> },
    /// An entity definition has mistakes. The message holds them too.
    #[error("{message}")]
    Defects { message: String, defects: Vec<Defect> },
    #[error("{message}")]
    Failed {
        message: String,
        /// For the command line, which adds the option that gets past it.
        #[serde(skip)]
        hindrance: Option<Hindrance>,
    },
}

impl Problem {
    pub fn invalid(message: impl ToString) -> Self {
        Self::Invalid { message: message.to_string() }
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::Failed { message: message.to_string(), hindrance: None }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        Self::State { message: error.to_string(), path: error.path }
    }
}

impl From<ConfigError> for Problem {
    fn from(error: ConfigError) -> Self {
        Self::Config { message: error.to_string(), path: error.path().to_owned(), line: error.line() }
    }
}

impl From<AddError> for Problem {
    fn from(error: AddError) -> Self {
        let hindrance = Hindrance::of(&error);
        let message = match error {
            AddError::Store(error) => return error.into(),
            AddError::Description | AddError::NotInBin | AddError::Address(_) => return Self::invalid(error),
            AddError::Refused(failure) => Self::from(failure).to_string(),
            error => error.to_string(),
        };
        Self::Failed { message, hindrance }
    }
}

impl From<Defects> for Problem {
    fn from(defects: Defects) -> Self {
        Self::Defects { message: defects.to_string(), defects: defects.0 }
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Backend(error) => error.into(),
            refusal => Self::invalid(reveal(&capitalised(&refusal.to_string()))),
        }
    }
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        match error {
            LoadError::Defects(defects) => defects.into(),
            LoadError::Store(error) => error.into(),
            LoadError::Ledger(refusal) => refusal.into(),
            error => Self::invalid(error),
        }
    }
}

impl From<BackupError> for Problem {
    fn from(error: BackupError) -> Self {
        match error {
            BackupError::Store(error) => error.into(),
            BackupError::Hosted(_) | BackupError::Spreadsheet | BackupError::NoSuchBackup => Self::invalid(error),
            error => Self::failed(error),
        }
    }
}

/// The same words go to a model, which is given a code and told who can act.
impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let words = match failure {
            Failure::EffectChanged => {
                "another program was changing the same rows. Nothing was changed. Try again.".into()
            }
            failure => failure.to_string().splitn(2, ": ").last().unwrap_or_default().to_owned(),
        };
        let words = words.replace(" The owner can give them again in the Keylend app", " Check both");
        Self::failed(reveal(&capitalised(&words.replace("The owner can", "You can").replace("ask the owner to ", ""))))
    }
}

impl From<ServerError> for Problem {
    fn from(error: ServerError) -> Self {
        match error {
            ServerError::Store(error) => error.into(),
            ServerError::Invalid(message) => Self::Invalid { message },
            ServerError::WantsSignIn => Self::SignIn { message: error.to_string() },
            ServerError::Keychain(error) => Self::failed(error),
            ServerError::Client(error) => {
                Self::failed(format!("The server didn't work. {}", reveal(&error.to_string())))
            }
        }
    }
}

impl From<InvalidTerms> for Problem {
    fn from(error: InvalidTerms) -> Self {
        Self::invalid(error)
    }
}

impl From<CapabilityError> for Problem {
    fn from(error: CapabilityError) -> Self {
        Self::invalid(error)
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Store(error) => error.into(),
            // The same words go to a model, which has to be told who can act.
            fault => Self::failed(
                fault.to_string().replace("The owner can", "You can").replace("their account", "your account"),
            ),
        }
    }
}

impl From<BadInput> for Problem {
    fn from(error: BadInput) -> Self {
        Self::invalid(error)
    }
}

impl From<keylend_klock::Trouble> for Problem {
    fn from(trouble: keylend_klock::Trouble) -> Self {
        Self::failed(trouble)
    }
}
