//! Backups, pauses, names and the bin, on real files and through a real gate. Only the person is scripted.
#![cfg(test)]

mod backing_up;
mod bin;
#[path = "../support/claude.rs"]
mod claude;
mod details;
mod listing;
#[path = "../support/person.rs"]
mod person;
mod restoring;
mod rig;
