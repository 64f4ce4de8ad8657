//! A prorm account as a source: its tools behind the gate, and the delegated tokens that are minted from it.

mod account;
mod addresses;
mod cache;
mod call;
mod clients;
mod credential;
mod definitions;
mod documented;
mod fault;
mod http;
mod line;
pub mod loans;
mod matches;
mod minting;
mod preview;
mod published;
mod relay;
mod request;
mod source;
mod worker;

pub use account::Account;
pub use addresses::{Addresses, BadInput};
pub use clients::{Client, Minted, Order, Resource, ResourceKind, displaced};
pub use credential::Credential;
pub use fault::Fault;
pub use line::Grant;
pub use minting::{AtLimit, mint};
pub use source::Prorm;
