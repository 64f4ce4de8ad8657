//! What the owner can do, one function each. The command line and the window both call these, and add nothing.
//!
//! Approving a call is not here: only the approval window can do that.

mod access;
mod account;
mod account_tokens;
mod account_views;
mod check;
mod choices;
mod connection;
mod devices;
mod doctor;
mod documents;
mod enrolments;
mod entities;
mod export;
mod extras;
mod guarding;
mod history;
mod history_views;
mod hosted;
mod import;
mod import_views;
mod leaving;
mod lending;
mod location;
mod minting;
mod overview;
mod problem;
mod put_back;
mod removed;
mod repair;
mod server_views;
mod servers;
mod sessions;
mod sources;
mod spreadsheets;
mod summary;
mod ticks;
mod undo;
mod unmask;
mod upkeep;
mod upkeep_views;
mod views;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use account_tokens::AccountDesk;
pub use account_views::*;
pub use check::TEST_VARIABLE;
pub use choices::{app_ids, choices};
pub use devices::Invitation;
pub use doctor::{Diagnosis, Finding, Fix};
pub use documents::DocumentsView;
pub use entities::EntitiesView;
pub use export::ExportFormat;
pub use extras::ExtraView;
pub use guarding::RuleChange;
pub use history_views::*;
pub use hosted::{has_keychain, read_database_url};
pub use import_views::*;
pub use keylend_databases::backups::BackupReason;
pub use keylend_databases::hosted::{Address, PasswordChoice};
pub use keylend_databases::spreadsheets::{
    EXTENSIONS as SPREADSHEET_EXTENSIONS, Progress, SheetColumn, SheetView, Watch,
};
pub use keylend_databases::undo::UndoStanding;
pub use keylend_databases::{ColumnOutline, TableOutline};
pub use keylend_documents::{DocumentHit, DocumentPage, DocumentText, EXTENSIONS as DOCUMENT_EXTENSIONS};
pub use keylend_entities::files::EXTENSIONS as DEFINITION_EXTENSIONS;
pub use keylend_entities::{Defect, EntityView, RecordFilter, RecordHistory, RecordPage};
use keylend_gate::Routes;
pub use keylend_gate::Sample;
pub use keylend_oversight::{DeviceView, SessionView};
use keylend_prorm::Prorm;
pub use keylend_prorm::{Resource, ResourceKind};
pub use keylend_servers::{Change, Difference};
use keylend_store::{Activity, Home, State};
pub use leaving::Departure;
pub use minting::{ClientOrder, MintError, MintedClient};
pub use problem::Problem;
pub use server_views::*;
pub use servers::read_pasted;
pub use sessions::USUAL_ADDRESS;
pub use spreadsheets::holds_spreadsheets;
pub use ticks::{CheckedTicks, find_named};
pub use upkeep_views::*;
pub use views::*;

pub struct Owner {
    state: Arc<State>,
    /// Opened on first use: access can be removed even when History is damaged.
    activity: OnceLock<Activity>,
    /// The `keylend` program that AI apps are told to start.
    program: PathBuf,
    attempt: parking_lot::Mutex<servers::Attempt>,
}

impl Owner {
    pub fn open(home: Home, program: PathBuf) -> Result<Self, Problem> {
        let state = Arc::new(State::open(&home)?);
        Ok(Self { state, activity: OnceLock::new(), program, attempt: parking_lot::Mutex::default() })
    }

    /// Made afresh, so that it lists what is known without asking any service.
    fn routes(&self) -> Routes {
        keylend_runtime::stored_routes(&self.state, Arc::new(Prorm::stored(self.state.home()))).0
    }

    /// Changes whenever any process has changed the state or History.
    pub fn revision(&self) -> Result<u64, Problem> {
        let history = self.activity().and_then(Activity::revision).unwrap_or_default();
        Ok(self.state.revision()?.wrapping_add(history))
    }
}

/// Owner functions block, so one that needs a service runs a runtime of its own for as long as that takes.
fn online<T, E: Into<Problem>>(work: impl Future<Output = Result<T, E>>) -> Result<T, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::failed)?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome.map_err(Into::into)
}
