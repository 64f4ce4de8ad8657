//! What the owner can do, one function each. The command line and the window both call these, and add nothing.
//!
//! Approving a call is not here: only the approval window can do that.

mod access;
mod check;
mod choices;
mod connection;
mod history;
mod overview;
mod problem;
mod sources;
mod summary;
mod views;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use check::TEST_VARIABLE;
pub use choices::choices;
use keylend_databases::Databases;
use keylend_store::{Activity, Home, State};
pub use problem::Problem;
pub use views::*;

pub struct Owner {
    state: Arc<State>,
    /// Opened on first use: access can be removed even when History is damaged.
    activity: OnceLock<Activity>,
    databases: Databases,
    /// The `keylend` program that AI apps are told to start.
    program: PathBuf,
}

impl Owner {
    pub fn open(home: Home, program: PathBuf) -> Result<Self, Problem> {
        let state = Arc::new(State::open(&home)?);
        Ok(Self { databases: Databases::new(state.clone()), state, activity: OnceLock::new(), program })
    }

    /// Changes whenever any process has changed the state or History.
    pub fn revision(&self) -> Result<u64, Problem> {
        let history = self.activity().and_then(Activity::revision).unwrap_or_default();
        Ok(self.state.revision()?.wrapping_add(history))
    }
}
