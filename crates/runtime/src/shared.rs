//! Gates for a process that serves many tokens. Each token gets one of its own, as it would on stdio, so that no
//! server's connection, cache or queue of prompts is shared between two of them.

use std::sync::Arc;

use jiff::Timestamp;
use keylend_databases::backups;
use keylend_documents::Documents;
use keylend_gate::{Approver, Gate, Routes};
use keylend_policy::Token;
use keylend_prorm::{Prorm, loans};
use keylend_servers::Servers;
use keylend_store::{Recorder, State};

use crate::StartError;
use crate::routes::Served;

pub struct Shared {
    pub state: Arc<State>,
    pub recorder: Arc<Recorder>,
    approver: Arc<dyn Approver>,
}

pub struct Opened {
    pub gate: Arc<Gate>,
    servers: Option<Arc<Servers>>,
}

impl Shared {
    pub fn new(state: Arc<State>, approver: Arc<dyn Approver>) -> Self {
        Self { recorder: Arc::new(Recorder::new(state.home())), state, approver }
    }

    pub fn open(&self, token_id: &str) -> Result<Opened, StartError> {
        let (routes, servers) = if token_id == Token::GUEST {
            (Routes::only(Documents::new(self.state.home())), None)
        } else {
            Served::Stored.routes(&self.state, Arc::new(Prorm::stored(self.state.home())))
        };
        let (state, recorder) = (self.state.clone(), self.recorder.clone());
        let gate = Gate::new(state, recorder, routes, self.approver.clone(), Arc::new(Timestamp::now));
        Ok(Opened { gate: Arc::new(gate.map_err(|error| StartError::Random(error.to_string()))?), servers })
    }

    /// Whether calls can be checked and recorded.
    pub fn is_ready(&self) -> bool {
        self.state.view(Token::GUEST).is_ok() && self.recorder.health().is_ok()
    }

    /// Sends revocations that are owed, and sweeps up after killed backups. What fails is tried again next time.
    pub async fn upkeep(&self) {
        let _ = backups::settle(&self.state);
        let _ = loans::settle(&self.state).await;
    }

    /// Writes what History is still owed.
    pub fn close(&self) {
        self.recorder.close();
    }
}

impl Opened {
    pub async fn stop(&self) {
        if let Some(servers) = &self.servers {
            servers.stop().await;
        }
    }
}
