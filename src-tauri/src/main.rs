//! Keylend's desktop app: a tray icon, the main window and the approval window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod afar;
mod app;
mod approval_window;
mod arguments;
mod automation;
mod backend;
mod changes;
mod checkup;
mod commands;
mod definitions;
mod drops;
mod edits;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod ending;
mod jobs;
mod login;
mod main_window;
mod notifications;
mod panics;
mod pickers;
mod remembered;
mod reminders;
mod revocations;
mod sharing;
mod tray;
mod tray_menu;
mod undo_records;
#[cfg(target_os = "linux")]
mod webkit;
mod webview;

use std::process::ExitCode;

use arguments::{Invocation, USAGE};

fn main() -> ExitCode {
    automation::disable_in_release();
    #[cfg(target_os = "linux")]
    webkit::configure();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    ending::skip_destructors();

    match Invocation::parse(std::env::args_os().skip(1)) {
        Ok(Invocation::Run(launch)) => app::run(launch),
        Ok(Invocation::Help) => print(USAGE),
        Ok(Invocation::Version) => print(concat!("keylend-desktop ", env!("CARGO_PKG_VERSION"))),
        Err(mistake) => {
            eprintln!("{mistake}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn print(text: &str) -> ExitCode {
    use std::io::Write;
    writeln!(std::io::stdout(), "{text}").map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
