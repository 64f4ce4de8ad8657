//! Where the sources and the build are, and Cargo pointed at them.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::{Result, shell};

#[derive(Clone, Copy)]
pub enum Profile {
    Debug,
    Quick,
    Release,
}

pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
}

impl Workspace {
    /// Asks Cargo, which knows about `CARGO_TARGET_DIR` and every other way to move the build.
    pub fn find() -> Result<Self> {
        let answer = shell::ask(cargo().args(["metadata", "--no-deps", "--format-version=1"]).stderr(Stdio::inherit()));
        let metadata: Value = serde_json::from_str(&answer.ok_or("`cargo metadata` failed")?)?;
        let path = |key| metadata.get(key).and_then(Value::as_str).map(PathBuf::from).ok_or(format!("no {key}"));
        Ok(Self { root: path("workspace_root")?, target: path("target_directory")? })
    }

    pub fn cargo(&self, arguments: &str) -> Command {
        let mut command = cargo();
        command.args(arguments.split(' ')).current_dir(&self.root).env("CARGO_TARGET_DIR", &self.target);
        command
    }

    pub fn bin_dir(&self, profile: Profile) -> PathBuf {
        self.target.join(match profile {
            Profile::Debug => "debug",
            Profile::Quick => "quick",
            Profile::Release => "release",
        })
    }

    pub fn binary(&self, profile: Profile, name: &str) -> PathBuf {
        self.bin_dir(profile).join(name).with_extension(env::consts::EXE_EXTENSION)
    }
}

fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // These describe xtask. Build scripts that watch them would rerun after every plain `cargo build`, and back.
    for (name, _) in env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}
