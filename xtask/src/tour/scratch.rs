//! A throw-away home, so that the tour cannot touch the person's own Keylend, AI apps or desktop.

use std::path::Path;
use std::process::Command;
use std::{env, io};

use tempfile::TempDir;

const HOME_VARIABLES: [&str; 6] =
    ["HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "APPDATA", "LOCALAPPDATA"];
const CLEARED_PREFIXES: [&str; 6] = ["KEYLEND_", "PRORM_", "DISPLAY", "WAYLAND_", "XAUTHORITY", "DBUS_"];

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        TempDir::with_prefix("keylend-tour-").map(Self)
    }

    pub fn home(&self) -> &Path {
        self.0.path()
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.home()).envs(HOME_VARIABLES.map(|name| (name, self.home())));
        for (name, _) in env::vars_os() {
            if CLEARED_PREFIXES.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes())) {
                command.env_remove(name);
            }
        }
        command
    }
}
