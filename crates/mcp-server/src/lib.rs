//! The MCP front of a gate, in both protocol eras.
//!
//! rmcp runs the handshakes and subscriptions. Whatever passes the gate goes beside it as raw JSON, because its
//! typed messages drop unknown fields, rewrite numbers and are slow on large results.

mod exchange;
mod front;
pub mod http;
mod incoming;
mod lines;
mod methods;
mod outgoing;
mod session;
mod stdio;

use std::sync::Arc;

use keylend_gate::{Gate, Principal};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

#[derive(Debug, thiserror::Error)]
#[error("the MCP handshake failed: {0}")]
pub struct ServeError(String);

/// Serves until the AI app closes either stream.
pub async fn serve_stdio(gate: Arc<Gate>, principal: Principal) -> Result<(), ServeError> {
    let caller_gone = CancellationToken::new();
    let (input, output) = stdio::open();
    let (outbox, queued) = tokio::sync::mpsc::unbounded_channel();
    let (gone, (pile, backlog)) = (caller_gone.clone(), tokio::sync::watch::channel(0));
    let written = tokio::spawn(async move {
        let _ = keylend_wire::write_lines(queued, output, move |bytes| _ = pile.send_replace(bytes)).await;
        gone.cancel();
    });
    let session = Arc::new(session::Session::new(gate.clone(), principal, outbox, caller_gone.clone()));
    let (front, transport) = (
        front::Front { session: session.clone(), can_notify: true },
        lines::Lines::new(input, session.clone(), backlog),
    );

    let serve = async {
        let served = match front.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| ServeError(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError(error.to_string())),
        };
        caller_gone.cancel();
        served
    };
    // Calls in flight may finish, but nobody is left to collect one that is waiting on a person.
    let wind_down = async {
        caller_gone.cancelled().await;
        gate.withdraw_requests().await;
        session.finish().await;
    };
    let (served, ()) = tokio::join!(serve, wind_down);
    drop(session);
    let _ = tokio::time::timeout(session::LONGEST_FINISH, written).await;
    served
}
