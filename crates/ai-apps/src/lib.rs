//! Finding AI apps on this computer, editing Keylend's entry in their settings, and reading their other servers.
//!
//! An app is a row of data in [`APPS`]. Its settings file belongs to the person, so an edit touches
//! only one entry, and a file that we or the app cannot read is refused and left as it is.

mod app;
mod catalog;
mod config;
mod machine;
mod processes;
mod servers;
mod snippet;
mod syntax;

pub use app::AiApp;
pub use catalog::{APPS, find};
pub use config::{ConfigError, ConfigFile, Cutting, Edit, Entry, Found};
pub use machine::Machine;
pub use processes::Running;
pub use servers::{DirectServer, Obstacle, ToolFilter};
pub use snippet::{SnippetError, read_snippet};

/// What Keylend's own entry is called in every app.
const ENTRY_NAME: &str = "keylend";
