//! Backups, pauses, names and the bin, on real files and through a real gate. Only the person is scripted.
#![cfg(test)]

mod backing_up;
mod bin;
mod details;
mod listing;
mod restoring;
mod rig;
