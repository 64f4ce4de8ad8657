//! Builds a gate from the stored sources, for one caller. This is the one place that names every kind of source.

mod child;

use std::path::PathBuf;
use std::sync::Arc;

pub use child::ChildTerms;
use jiff::Timestamp;
use keylend_approvals::Window;
use keylend_databases::Databases;
use keylend_gate::{Gate, Routes};
use keylend_policy::text::shorten;
use keylend_policy::{Token, TokenKind, TokenSecret, mask_secrets};
use keylend_store::{Home, Recorder, State, StoreError};

/// What a process runs as.
pub enum Identity {
    /// A token's id, as written in an AI app's config.
    Client(String),
    Secret(TokenSecret),
    /// No token was given, so the process makes one for itself.
    Child(ChildTerms),
}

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
}

pub struct Runtime {
    pub gate: Arc<Gate>,
    pub token: Token,
    state: Arc<State>,
    recorder: Arc<Recorder>,
    renews_itself: bool,
}

/// Every kind of source, in the order in which their tools are listed.
fn routes(state: &Arc<State>) -> Routes {
    Routes::default().with(Databases::new(state.clone()))
}

impl Runtime {
    /// `desktop_program` is started when a call needs approval and no window is open.
    pub fn start(home: &Home, identity: Identity, desktop_program: PathBuf) -> Result<Self, StartError> {
        let state = Arc::new(State::open(home)?);
        let recorder = Arc::new(Recorder::start(home)?);
        let renews_itself = matches!(identity, Identity::Child(terms) if terms.renews());
        let token = match identity {
            // A child's id is no secret, so it must not work for any process but its own.
            Identity::Client(id) => state
                .read(|records| records.token(&id))?
                .filter(|token| !matches!(token.kind, TokenKind::Child { .. }))
                .ok_or_else(|| StartError::UnknownClient {
                    id: shorten(&mask_secrets(&id), 80),
                    home: home.path().into(),
                })?,
            Identity::Secret(secret) => state
                .read(|records| records.token_with_secret(secret.hash()))?
                .ok_or_else(|| StartError::UnknownSecret(home.path().into()))?,
            Identity::Child(terms) => child::issue(&state, recorder.presence(), terms, Timestamp::now())?,
        };
        let window = Window::new(home.clone(), desktop_program);
        let gate = Gate::new(state.clone(), recorder.clone(), routes(&state), window, Arc::new(Timestamp::now));
        let gate = Arc::new(gate.map_err(|error| StartError::Random(error.to_string()))?);
        Ok(Self { gate, token, state, recorder, renews_itself })
    }

    /// Never finishes: run it beside the server.
    pub async fn keep_token_alive(&self) {
        if self.renews_itself {
            child::keep_alive(&self.state, &self.token.id).await;
        }
        std::future::pending().await
    }

    pub async fn stop(self) {
        self.gate.withdraw_requests().await;
        if matches!(self.token.kind, TokenKind::Child { .. }) {
            child::end(&self.state, &self.token.id);
        }
        self.recorder.close();
    }
}
