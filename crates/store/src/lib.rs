//! Everything that Keylend keeps: its folder, its state, its history and its secrets.

mod activity;
mod database;
mod enrolments;
mod entities;
mod error;
mod guard;
mod home;
mod hosted;
mod imports;
pub mod keychain;
pub mod leftovers;
mod loans;
pub mod logging;
mod names;
mod nonces;
mod operations;
mod pins;
mod presence;
mod recorder;
mod records;
mod removals;
mod revocations;
mod source;
mod spreadsheet;
mod stamp;
mod state;
mod turn;

pub use activity::{Activity, Asker, Entry, EntryId, Outcome, OutcomeGroup, Receipt, Sought};
pub use database::{APPLICATION_ID, Database, Log, Survives, json_at, to_json, use_write_ahead_log};
pub use enrolments::Enrolment;
pub use entities::{DefinitionFile, EntitiesRecord, Filled};
pub use error::{Fault, StoreError};
pub use guard::{AccessRule, Admission, Guard, RuleMode, RuleOrder};
pub use home::Home;
pub use hosted::{Engine, Hosted, Password, Tls};
pub use imports::Import;
pub use names::Namer;
pub use nonces::Nonces;
pub use operations::{Operation, OperationKind, Stage};
pub use pins::{Pin, PinHead, Pinned};
pub use presence::Presence;
pub use recorder::{Recorder, Sighting};
pub use records::Records;
pub use removals::Removal;
pub use revocations::Revocation;
pub use source::{AccountRecord, Loan, Origin, Pauser, ServerRecord, SourceKind, SourceRecord, Upkeep};
pub use spreadsheet::{ColumnCorrection, Correction, Reading, SpreadsheetRecord};
pub use stamp::FileStamp;
pub use state::{State, View};
pub use turn::Turn;

/// A random id for a token, a source or a process.
pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
