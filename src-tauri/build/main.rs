//! Builds the window when it is missing, and gives Tauri the list of commands.
#![allow(clippy::print_stdout, reason = "that is how a build script speaks to Cargo")]

mod commands;
mod window;

use std::process::ExitCode;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result {
    window::build_if_missing()?;
    let manifest = tauri_build::AppManifest::new().commands(commands::COMMANDS);
    Ok(tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))?)
}
