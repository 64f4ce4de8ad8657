//! Finding AI apps on this computer and editing Keylend's entry in their settings.
//!
//! An app is a row of data in [`APPS`]. Its settings file belongs to the person, so an edit touches
//! only our entry, and a file that we or the app cannot read is refused and left as it is.

mod app;
mod catalog;
mod config;
mod machine;
mod processes;

pub use app::AiApp;
pub use catalog::{APPS, find};
pub use config::{ConfigError, ConfigFile, Edit, Entry};
pub use machine::Machine;
