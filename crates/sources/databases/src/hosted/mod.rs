//! Databases on a server: PostgreSQL and MySQL.

mod adding;
mod address;
mod connection;
mod mysql;
mod password;
mod postgres;
mod server;
mod writer;

pub use adding::{Hindrance, add, test};
pub use address::{Address, AddressError, PasswordChoice, read_url};
pub(crate) use server::{Freshness, Server};
