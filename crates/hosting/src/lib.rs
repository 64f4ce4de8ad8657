//! Keylend over HTTP: the MCP endpoints, the token API, devices and the relay, through the same gate as stdio.

mod answers;
mod approving;
mod board;
mod bodies;
mod callers;
mod calling;
mod clients;
mod describing;
mod desks;
mod devices;
mod forwarding;
mod guarding;
mod listening;
mod mcp;
mod notary;
mod origins;
mod relay;
mod server;
mod signed;
mod strikes;

pub use listening::{Listener, Listening};
pub use origins::Origin;
pub use relay::Relay;
pub use server::Server;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CannotStart(String);

impl CannotStart {
    fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
