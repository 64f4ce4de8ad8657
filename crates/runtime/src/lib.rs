//! Builds a gate from the stored sources, for one caller. This is the one place that names every kind of source.

mod borrowing;
mod child;
mod error;
mod identity;
mod process;
mod routes;
mod shared;

pub use child::ChildTerms;
pub use error::StartError;
pub use identity::Identity;
pub use process::{Purpose, Runtime};
pub use routes::stored_routes;
pub use shared::{Opened, Shared};
