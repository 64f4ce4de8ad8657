//! Everything that touches a SQLite file.

mod connection;
mod errors;
mod inspect;
mod pool;
mod raw;
mod writer;

pub(crate) use connection::Session;
pub(crate) use errors::failure;
pub(crate) use pool::Pool;
pub(crate) use writer::Writer;
