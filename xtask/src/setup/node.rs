//! A Node.js that can build the window, and the npm packages that it needs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, iter};

use crate::workspace::Workspace;
use crate::{Result, shell};

/// Debian 12 and Ubuntu 24.04 ship Node.js 18, which is too old for Vite. There, these go under `target/`.
const PRIVATE_NODE: &str = "22.22.0";
const PRIVATE_NPM: &str = "11.19.1";

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

pub struct Node {
    root: PathBuf,
    /// A `PATH` that starts with the private copy, if that is the one in use.
    path: Option<OsString>,
}

impl Node {
    /// The system's if it will do, or else a private one from an earlier run.
    pub fn find(workspace: &Workspace) -> Option<Node> {
        let root = workspace.root.clone();
        if system_node_will_do() {
            return Some(Node { root, path: None });
        }
        let programs = private_folder(workspace).join("node_modules/.bin");
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(iter::once(programs.clone()).chain(env::split_paths(&inherited))).ok()?;
        let is_complete = programs.join(NPM).exists() && is_recent(&mut Command::new(programs.join("node")));
        is_complete.then_some(Node { root, path: Some(path) })
    }

    pub fn install_private(workspace: &Workspace) -> Result<Node> {
        let folder = private_folder(workspace);
        let architecture = if env::consts::ARCH == "aarch64" { "arm64" } else { "x64" };
        println!("This system's Node.js is too old. Version {PRIVATE_NODE} will be put in {}.", folder.display());
        fs::create_dir_all(&folder)?;
        shell::run(
            Command::new(NPM)
                .args(["install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"])
                .args([format!("node-linux-{architecture}@{PRIVATE_NODE}"), format!("npm@{PRIVATE_NPM}")])
                .current_dir(&folder),
        )?;
        Node::find(workspace).ok_or_else(|| format!("the Node.js in {} does not start", folder.display()).into())
    }

    pub fn npm(&self, arguments: &str) -> Command {
        let mut command = self.command(NPM);
        command.args(arguments.split(' '));
        command
    }

    /// In the workspace, with this Node.js first on its `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        self.put_on_path(&mut command).current_dir(&self.root);
        command
    }

    pub fn put_on_path<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs(self.path.iter().map(|path| ("PATH", path)))
    }

    /// Does nothing if the lockfile is as it was last time.
    pub fn install_packages(&self) -> Result {
        let lockfile = self.root.join("package-lock.json");
        let wanted = fs::read(&lockfile).map_err(|error| format!("could not read {}: {error}", lockfile.display()))?;
        // Inside `node_modules`, so that it goes when they do.
        let installed = self.root.join("node_modules/.installed-package-lock.json");
        if fs::read(&installed).is_ok_and(|installed| installed == wanted) {
            return Ok(());
        }
        // Every package here is a development one, which npm skips under NODE_ENV=production.
        shell::run(&mut self.npm("ci --include=dev --no-audit --no-fund"))?;
        Ok(fs::write(installed, wanted)?)
    }
}

pub fn system_node_will_do() -> bool {
    shell::is_on_path(NPM) && is_recent(&mut Command::new("node"))
}

fn private_folder(workspace: &Workspace) -> PathBuf {
    workspace.target.join(format!("node-{PRIVATE_NODE}"))
}

fn is_recent(node: &mut Command) -> bool {
    shell::ask(node.arg("--version")).is_some_and(|version| is_supported(&version))
}

/// The versions that both Vite and ESLint accept.
fn is_supported(version: &str) -> bool {
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse::<u32>().ok());
    matches!(
        (numbers.next().flatten(), numbers.next().flatten()),
        (Some(20), Some(19..)) | (Some(22), Some(13..)) | (Some(24..), _)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_versions_that_the_tools_accept_are_supported() {
        for version in ["v20.19.0", "v22.13.1", "v24.0.0", PRIVATE_NODE] {
            assert!(is_supported(version), "{version}");
        }
        for version in ["v18.20.4", "v20.18.3", "v21.7.0", "v22.12.0", "v23.1.0", "", "node"] {
            assert!(!is_supported(version), "{version}");
        }
    }
}
