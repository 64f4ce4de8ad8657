//! The app embeds `ui/dist`, which is not committed, so `cargo install --git` has to make it.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use crate::Result;

/// Build scripts run in their package's folder.
const ROOT: &str = "..";
const PAGE: &str = "../ui/dist/index.html";
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const NEEDS_NODE: &str = "Keylend's window is built with Node.js and npm (20.19 or later 20, or 22.13 and up)";

pub fn build_if_missing() -> Result {
    println!("cargo::rerun-if-changed={PAGE}");
    if Path::new(PAGE).exists() {
        return Ok(());
    }
    // `npm ci` empties `node_modules`, which in a developer's checkout holds the tests' packages too.
    if !Path::new(ROOT).join("node_modules/vite").exists() {
        npm("ci --workspace ui --include=dev --ignore-scripts --no-audit --no-fund")?;
    }
    npm("run build --workspace ui")
}

fn npm(arguments: &str) -> Result {
    // Cargo takes what a build script prints for instructions.
    match Command::new(NPM).args(arguments.split(' ')).current_dir(ROOT).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`npm {arguments}` failed ({status}). {NEEDS_NODE}.").into()),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(format!("{NEEDS_NODE}, and npm was not found. Install Node.js and try again.").into())
        }
        Err(error) => Err(format!("could not start npm: {error}").into()),
    }
}
