//! Everything that touches a SQLite file.

mod applied;
mod apply;
mod connection;
mod errors;
mod inspect;
mod pool;
mod raw;
mod read;
mod statement;

pub(crate) use applied::{Applied, Knock};
pub(crate) use apply::Writer;
pub(crate) use connection::{Budget, Session};
pub(crate) use errors::failure;
pub(crate) use pool::Pool;
