//! Databases as a source: the `db_*` tools, which take described queries and never SQL.

mod change;
mod layout;
pub mod library;
mod query;
mod sample;
mod schema;
mod source;
mod sqlite;
mod tools;

pub use library::AddError;
pub use source::Databases;
