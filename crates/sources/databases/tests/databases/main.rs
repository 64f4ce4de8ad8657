//! The `db_*` tools on real files, through a real gate. Only the person is scripted.
#![cfg(test)]

mod changes;
#[path = "../support/claude.rs"]
mod claude;
mod files;
mod mistakes;
#[path = "../support/person.rs"]
mod person;
mod provisioning;
mod reading;
mod rig;
