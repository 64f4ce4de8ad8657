//! What every one of the owner's functions works with.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use keylend_gate::Routes;
use keylend_prorm::Prorm;
use keylend_store::{Activity, Home, State};

use crate::{Problem, servers};

pub struct Owner {
    pub(crate) state: Arc<State>,
    /// Opened on first use: access can be removed even when History is damaged.
    pub(crate) activity: OnceLock<Activity>,
    /// The `keylend` program that AI apps are told to start.
    pub(crate) program: PathBuf,
    pub(crate) attempt: parking_lot::Mutex<servers::Attempt>,
}

impl Owner {
    pub fn open(home: Home, program: PathBuf) -> Result<Self, Problem> {
        let state = Arc::new(State::open(&home)?);
        Ok(Self { state, activity: OnceLock::new(), program, attempt: parking_lot::Mutex::default() })
    }

    /// Made afresh, so that it lists what is known without asking any service.
    pub(crate) fn routes(&self) -> Routes {
        keylend_runtime::stored_routes(&self.state, Arc::new(Prorm::stored(self.state.home()))).0
    }

    /// Changes whenever any process has changed the state or History.
    pub fn revision(&self) -> Result<u64, Problem> {
        let history = self.activity().and_then(Activity::revision).unwrap_or_default();
        Ok(self.state.revision()?.wrapping_add(history))
    }
}

/// Owner functions block, so one that needs a service runs a runtime of its own for as long as that takes.
pub(crate) fn online<T, E: Into<Problem>>(work: impl Future<Output = Result<T, E>>) -> Result<T, Problem> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::failed)?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    outcome.map_err(Into::into)
}
