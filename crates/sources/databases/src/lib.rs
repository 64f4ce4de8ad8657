//! Databases as a source: the `db_*` tools, which take described queries and never SQL.

mod backends;
pub mod backups;
mod budget;
mod cell;
mod change;
mod deletion;
mod fault;
mod files;
mod form;
pub mod hosted;
mod keeper;
mod layout;
mod lens;
pub mod library;
mod page;
mod progress;
mod query;
mod reading;
mod sample;
mod schema;
mod source;
pub mod spreadsheets;
mod sqlite;
mod statement;
mod tools;
pub mod undo;
mod upkeep;

pub use change::listing::page as listed_rows;
pub use keeper::{ColumnOutline, Keeper, TableOutline};
pub use library::AddError;
pub use source::Databases;
pub use upkeep::DatabaseUpkeep;
