//! Keylend's own manual, which every token that may read documents has.

pub const NAME: &str = "keylend";

macro_rules! pages {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../../docs/", $name)))),*] };
}

pub(crate) const PAGES: &[(&str, &str)] = pages![
    "ai-apps.md",
    "changes.md",
    "command-line.md",
    "compatibility.md",
    "databases.md",
    "device-protocol.md",
    "devices.md",
    "documents.md",
    "entities.md",
    "entity-language.md",
    "history.md",
    "install.md",
    "prorm.md",
    "security.md",
    "servers.md",
    "serving.md",
    "settings.md",
    "spreadsheets.md",
    "using.md"
];
