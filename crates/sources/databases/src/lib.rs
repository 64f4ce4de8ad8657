//! Databases as a source: the `db_*` tools, which take described queries and never SQL.

pub mod backups;
mod change;
mod files;
mod layout;
pub mod library;
mod query;
mod sample;
mod schema;
mod source;
mod sqlite;
mod tools;
mod upkeep;

pub use library::AddError;
pub use source::Databases;
pub use upkeep::DatabaseUpkeep;
