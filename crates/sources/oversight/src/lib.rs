//! Looking after a server, as tools: its sessions and devices, lockdown, and access rules.

mod source;
mod tools;
mod views;

pub use source::Oversight;
pub use views::{DeviceView, SessionView, devices, sessions};
