//! Any MCP server as a source. It is listed from the definitions that its owner accepted, started when first needed,
//! and held to those definitions from then on.

mod catalog;
mod changes;
mod definition;
mod error;
pub mod library;
mod names;
mod offers;
mod pinning;
mod reach;
mod relay;
mod renewal;
mod resources;
mod schema;
mod source;
mod survey;
mod updates;
mod upstream;
mod uris;

pub use changes::{Change, Difference};
pub use error::ServerError;
pub use source::Servers;
