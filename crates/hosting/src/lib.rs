//! Keylend over HTTP: the MCP endpoints and the token API, through the same gate as stdio.

mod answers;
mod bodies;
mod callers;
mod calling;
mod clients;
mod describing;
mod desks;
mod listening;
mod mcp;
mod origins;
mod server;
mod strikes;

pub use listening::{Listener, Listening};
pub use origins::Origin;
pub use server::Server;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CannotStart(String);

impl CannotStart {
    fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}
