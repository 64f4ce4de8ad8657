//! Which sources stand behind a gate.

use std::sync::Arc;

use keylend_databases::{DatabaseUpkeep, Databases};
use keylend_documents::Documents;
use keylend_entities::{Entities, Mount};
use keylend_gate::{Herald, Routes};
use keylend_oversight::Oversight;
use keylend_prorm::Prorm;
use keylend_servers::Servers;
use keylend_store::State;

/// What a process serves.
pub(crate) enum Served {
    Stored,
    /// The account whose credential came from the environment, and nothing else.
    Account,
    /// These, and nothing else.
    Definitions(Box<Mount>),
}

impl Served {
    /// The servers are for stopping, once the gate is done with.
    pub fn routes(self, state: &Arc<State>, prorm: Arc<Prorm>) -> (Routes, Option<Arc<Servers>>) {
        match self {
            Self::Stored => {
                let (routes, servers) = stored_routes(state, prorm);
                (routes, Some(servers))
            }
            Self::Account => (Routes::default().sharing(prorm), None),
            Self::Definitions(mount) => (Routes::only(Entities::alone(*mount)), None),
        }
    }
}

/// Every stored source, in the order in which their tools are listed.
pub fn stored_routes(state: &Arc<State>, prorm: Arc<Prorm>) -> (Routes, Arc<Servers>) {
    let herald = Herald::default();
    let servers = Arc::new(Servers::new(state.clone(), herald.clone()));
    let databases =
        Routes::hearing(herald).with(Databases::new(state.clone())).with(DatabaseUpkeep::new(state.clone()));
    let routes = databases
        .with(Oversight::new(state.clone()))
        .with(Entities::stored(state.home()))
        .sharing(prorm)
        .sharing(servers.clone());
    // Last, so that a server's tool which was pinned as `docs_search` keeps that name.
    (routes.with(Documents::new(state.home())), servers)
}
