//! Entity definitions as stored MCP tools, with Keylend as the host that says who is acting.

mod asking;
mod books;
mod browsing;
mod call;
mod commit;
mod error;
pub mod files;
mod host;
mod ledger;
pub mod library;
mod mount;
mod outline;
mod planning;
mod reading;
mod refusal;
mod source;
mod tools;

pub use books::Books;
pub use browsing::*;
pub use call::Call;
pub use commit::Commit;
pub use error::LoadError;
pub use keylend_kernel::{Defect, Defects};
pub use ledger::Ledger;
pub use mount::Mount;
pub use outline::*;
pub use refusal::Refusal;
pub use source::Entities;
