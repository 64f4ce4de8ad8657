//! `keylend serve`: its routes, and its life from start to stop.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use keylend_approvals::Window;
use keylend_owner::Owner;
use keylend_policy::SecretHash;
use keylend_runtime::Shared;
use keylend_store::Home;
use parking_lot::Mutex;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::answers::Refused;
use crate::desks::Desks;
use crate::strikes::Strikes;
use crate::{CannotStart, Listener, calling, clients, describing, mcp};

const SWEEP: Duration = Duration::from_secs(15);
/// A locked keychain would put its own prompt up at each try.
const UPKEEP: Duration = Duration::from_secs(5 * 60);

pub(crate) type Served = State<Arc<Hall>>;

/// What every request shares.
pub(crate) struct Hall {
    pub runtime: Shared,
    pub owner: Arc<Owner>,
    pub desks: Desks,
    pub strikes: Strikes,
    /// The id that goes with each secret that has been accepted. How its token stands is read for every request.
    pub holders: Mutex<HashMap<SecretHash, String>>,
}

pub struct Server(Arc<Hall>);

impl Server {
    /// `desktop_program` is started when a call needs approval and no window is open.
    pub fn new(home: &Home, owner: Owner, desktop_program: PathBuf) -> Result<Self, CannotStart> {
        let state = Arc::new(keylend_store::State::open(home).map_err(CannotStart::because)?);
        let runtime = Shared::new(state, Arc::new(Window::new(home.clone(), desktop_program)));
        let (strikes, holders) = Default::default();
        Ok(Self(Arc::new(Hall { runtime, owner: Arc::new(owner), desks: Desks::new(), strikes, holders })))
    }

    /// Returns once `stop` has come, and what was running has finished.
    pub async fn run(self, listener: Listener, stop: impl Future<Output = ()>) {
        let (hall, stopping) = (self.0, CancellationToken::new());
        let sweep = async {
            loop {
                sleep(SWEEP).await;
                hall.desks.sweep(&hall.runtime).await;
            }
        };
        let upkeep = async {
            loop {
                hall.runtime.upkeep().await;
                sleep(UPKEEP).await;
            }
        };
        let life = async {
            tokio::select! {
                () = stop => {}
                () = sweep => {}
                () = upkeep => {}
            }
            stopping.cancel();
            hall.desks.close().await;
        };
        tokio::join!(listener.serve(routes().with_state(hall.clone()), stopping.clone()), life);
        hall.runtime.close();
    }
}

fn routes() -> Router<Arc<Hall>> {
    Router::new()
        .route("/", get(describing::root))
        .route("/health", get(describing::health))
        .route("/mcp", post(mcp::all))
        .route("/mcp/docs", post(mcp::docs))
        .route("/mcp/account", post(mcp::account))
        .route("/me/capabilities", get(calling::own_capabilities))
        .route("/security/mcp/capabilities", get(calling::capabilities))
        .route("/security/mcp/call", post(calling::call))
        .route("/security/mcp/clients", get(clients::list).post(clients::create))
        .route("/security/mcp/clients/{id}", delete(clients::revoke))
        .fallback(async || Refused::new(StatusCode::NOT_FOUND, "not_found", "There is nothing here. MCP is at /mcp."))
}
