//! Reaching an MCP server as an AI app does: over stdio or Streamable HTTP, in either era, with raw JSON.

mod client;
mod error;
mod handshake;
mod http;
mod inbox;
pub mod oauth;
mod process;
mod pulse;
mod search_path;
mod secrets;
pub mod web;

pub use client::{Client, Errand, Options, Target};
pub use error::ClientError;
pub use handshake::{Era, Hello};
pub use http::{Address, Bearer};
pub use inbox::Notice;
pub use process::Program;
pub use secrets::Secrets;

/// The most that one message from a server may hold.
const LARGEST_MESSAGE: usize = 64 << 20;
