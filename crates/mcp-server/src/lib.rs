//! The MCP front of a gate, in both protocol eras.
//!
//! rmcp runs the protocol. Tool arguments, definitions and results pass beside its typed messages as raw JSON,
//! because those drop unknown fields, rewrite numbers and are slow on large results.

mod front;
mod incoming;
mod lines;
mod outgoing;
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
    let (transport, written) = lines::Lines::new(input, output, caller_gone.clone());
    let front = front::Front { gate: gate.clone(), principal, caller_gone: caller_gone.clone() };

    let serve = async {
        let served = match front.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| ServeError(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError(error.to_string())),
        };
        caller_gone.cancel();
        served
    };
    // rmcp lets calls in flight finish, but nobody is left to collect one that is waiting on a person.
    let withdraw = async {
        caller_gone.cancelled().await;
        gate.withdraw_requests().await;
    };
    let (served, ()) = tokio::join!(serve, withdraw);
    let _ = written.await;
    served
}
