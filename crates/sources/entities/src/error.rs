//! Why a set of definitions can't be loaded.

use std::path::PathBuf;

use keylend_kernel::Defects;
use keylend_policy::text::reveal;
use keylend_store::StoreError;

use crate::Refusal;
use crate::files::MOST_FILES;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Defects(#[from] Defects),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Ledger(#[from] Refusal),
    #[error("{} can't be read: {cause}", reveal(&path.to_string_lossy()))]
    Unreadable { path: PathBuf, cause: String },
    #[error("Give from 1 to {MOST_FILES} definition files.")]
    FileCount,
    #[error("“{entity}” is already defined by “{other}”. Load the new files there, or rename the entity.")]
    Taken { entity: String, other: String },
    #[error(
        "Version {version} of “{entity}” no longer has the state “{state}”, and {records} would be stuck in it. \
         Keep that state, or give the changed definition a new version."
    )]
    Stranded { entity: String, version: u32, state: String, records: String },
    #[error(
        "{} holds Entity Runtime's own store, which Keylend does not open. It was left as it is. \
         Give --store a new folder, or keep these records by adding that program as a server: \
         keylend source add server --name entities -- entity mcp --definition FILE --store DIR",
        .0.display()
    )]
    ForeignStore(PathBuf),
    #[error("No operation has an argument “{0}” for Keylend to fill in. Check its spelling.")]
    UnknownArgument(String),
    #[error("Keylend can fill in “{0}” with the actor or with the role, but not with both.")]
    FilledTwice(String),
    #[error("--store must be a folder, and {} is not one.", .0.display())]
    NotAFolder(PathBuf),
}
