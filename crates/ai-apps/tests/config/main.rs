//! Editing AI apps' settings files, always in a scratch folder.
#![cfg(test)]

mod apps;
mod cases;
mod files;
mod layout;
mod moving;
mod reading;
mod refusals;
mod snippets;

use std::fs;
use std::path::PathBuf;

use keylend_ai_apps::{ConfigError, ConfigFile, DirectServer, Edit, Entry, Machine};
use tempfile::TempDir;

fn entry(client: &str) -> Entry {
    Entry { command: "/bin/keylend".into(), args: vec!["mcp".into(), "--client".into(), client.into()] }
}

struct Scratch {
    app: &'static str,
    folder: TempDir,
    path: PathBuf,
    backups: PathBuf,
}

impl Scratch {
    /// Neither the file nor its folder exists.
    fn empty() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("Claude/claude_desktop_config.json");
        Self { app: "claude-desktop", backups: folder.path().join("backups"), folder, path }
    }

    fn holding(bytes: impl AsRef<[u8]>) -> Self {
        let scratch = Self::empty();
        fs::create_dir(scratch.path.parent().unwrap()).unwrap();
        fs::write(&scratch.path, bytes).unwrap();
        scratch
    }

    fn of(app: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self { app: keylend_ai_apps::find(app).unwrap().id, ..Self::holding(bytes) }
    }

    fn servers(&self) -> Vec<DirectServer> {
        let machine = Machine::with_home(self.folder.path())
            .with_variable("TEAM", "blue")
            .with_variable("WORD", "swordfish")
            .with_variable("PLACE", self.folder.path().join("new"));
        self.config().servers(&machine).unwrap()
    }

    fn config(&self) -> ConfigFile {
        ConfigFile::new(keylend_ai_apps::find(self.app).unwrap(), self.path.clone())
    }

    fn set(&self, entry: &Entry) -> Edit {
        self.config().set_entry(entry, &self.backups).unwrap()
    }

    fn remove(&self) -> Edit {
        self.config().remove_entry(&self.backups).unwrap()
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    /// Checks that an edit and its dry run are refused alike, and that nothing is written.
    fn refusal(&self) -> ConfigError {
        let before = fs::read(&self.path).ok();
        let error = self.config().set_entry(&entry("a"), &self.backups).unwrap_err();
        let message = error.to_string();
        assert_eq!(self.config().entry().unwrap_err().to_string(), message);
        let subject = format!("{}'s ", keylend_ai_apps::find(self.app).unwrap().name);
        assert!(message.starts_with(&subject) && message.ends_with("Nothing was changed."), "{message}");
        assert_eq!(error.path(), self.path);
        assert!(fs::read(&self.path).ok() == before && !self.backups.exists(), "something was written: {message}");
        error
    }
}
