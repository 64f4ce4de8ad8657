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
use crate::board::{Approvers, Board};
use crate::desks::Desks;
use crate::guarding::Reports;
use crate::notary::Notary;
use crate::origins::Origins;
use crate::strikes::Strikes;
use crate::{CannotStart, Listener, approving, calling, clients, describing, devices, forwarding, mcp};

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
    pub origins: Arc<Origins>,
    pub notary: Notary,
    pub board: Arc<Board>,
    pub reports: Reports,
    pub stopping: CancellationToken,
    /// The id that goes with each secret that has been accepted. How its token stands is read for every request.
    pub holders: Mutex<HashMap<SecretHash, String>>,
}

impl Hall {
    /// The owner's functions block.
    pub async fn as_owner<T: Send + 'static, E: Into<Refused> + Send + 'static>(
        &self,
        work: impl FnOnce(&Owner) -> Result<T, E> + Send + 'static,
    ) -> Result<T, Refused> {
        let owner = self.owner.clone();
        tokio::task::spawn_blocking(move || work(&owner)).await.map_err(Refused::unavailable)?.map_err(Into::into)
    }
}

pub struct Server {
    state: Arc<keylend_store::State>,
    owner: Owner,
    window: Window,
}

impl Server {
    /// `desktop_program` is started when a call needs approval and no window is open.
    pub fn new(home: &Home, owner: Owner, desktop_program: PathBuf) -> Result<Self, CannotStart> {
        let state = Arc::new(keylend_store::State::open(home).map_err(CannotStart::because)?);
        Ok(Self { state, owner, window: Window::new(home.clone(), desktop_program) })
    }

    /// Returns once `stop` has come, and what was running has finished.
    pub async fn run(self, listener: Listener, stop: impl Future<Output = ()>) {
        let (Self { state, owner, window }, stopping) = (self, CancellationToken::new());
        let board = Arc::new(Board::new(state.clone()));
        let hall = Arc::new(Hall {
            notary: Notary::new(state.home()),
            runtime: Shared::new(state, Arc::new(Approvers { window: Arc::new(window), board: board.clone() })),
            owner: Arc::new(owner),
            desks: Desks::new(),
            strikes: Strikes::default(),
            origins: listener.origins(),
            board,
            reports: Reports::default(),
            stopping: stopping.clone(),
            holders: Mutex::default(),
        });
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
        .route("/klock/keyset", get(devices::keyset))
        .route("/klock/revocations/{since}", get(devices::revocations))
        .route("/klock/enrol", post(devices::enrol))
        .route("/klock/check-in", post(devices::check_in))
        .route("/klock/step-up", post(devices::step_up))
        .route("/klock/rules", post(devices::change_rule))
        .route("/klock/leave", post(devices::leave))
        .route("/klock/approvals", post(approving::waiting))
        .route("/klock/approvals/rows", post(approving::rows))
        .route("/klock/approvals/answer", post(approving::answer))
        .route(forwarding::PATH, post(forwarding::forward))
        .method_not_allowed_fallback(wrong_method)
        .fallback(nothing_here)
}

pub(crate) async fn nothing_here() -> Refused {
    Refused::new(StatusCode::NOT_FOUND, "not_found", "There is nothing here. MCP is at /mcp.")
}

pub(crate) async fn wrong_method() -> Refused {
    Refused::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "This address does not take that method.")
}
