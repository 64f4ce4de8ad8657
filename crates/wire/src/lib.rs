//! MCP messages as raw JSON. A typed message drops unknown fields, rounds numbers and is slow on large results,
//! so Keylend reads only the members that it acts on, and passes the rest on as they were written.

mod lines;
mod members;
pub mod mirroring;
mod requester;
pub mod rpc;
mod strict;
mod values;

pub use lines::{Line, LineReader, Outbox, write_lines};
pub use members::{Members, array, quoted};
pub use requester::{BoxFuture, Requester};
pub use strict::check_strictly;
pub use values::{canonical, each_value};
