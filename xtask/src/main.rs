//! `cargo xtask`: each command installs what it lacks, builds, and then does its job.
#![allow(clippy::print_stdout)]

mod bindings;
mod cross;
mod interop;
mod package;
mod setup;
mod shell;
mod tasks;
mod tour;
mod workspace;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use workspace::Workspace;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  run            Build Keylend and open it. With no display, show it at work in the terminal.
  test           Run every check and test.
  soak           Run the fault and fuzz tests at length.
  package [--no-build] [ARG]...
                 Build this system's installer: a .deb, a .dmg or a Windows setup program. ARGs go to `tauri bundle`.
  cross          Type-check the macOS and Windows code, on Linux.
  interop        Install AI apps, MCP clients and the conformance suite under target/, and run them against Keylend.
  demo [ARG]...  Play the whole journey in the real window and save screenshots to docs/screenshots.
  bench [ARG]... Time the release build.
  bench compare relay|db|postgres|http [--seconds S] [--sockets]
                 Time it beside other programs, which are installed under target/.

Each installs what it needs on Debian and Ubuntu, and names it elsewhere.";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let (command, rest) = arguments.split_first().map_or((None, [].as_slice()), |(first, rest)| (first.to_str(), rest));
    let outcome = match (command, rest) {
        (Some("run"), []) => Workspace::find().and_then(|workspace| tasks::run(&workspace)),
        (Some("test"), []) => Workspace::find().and_then(|workspace| tasks::test(&workspace)),
        (Some("soak"), []) => Workspace::find().and_then(|workspace| tasks::soak(&workspace)),
        (Some("package"), _) => Workspace::find().and_then(|workspace| package::run(&workspace, rest)),
        (Some("cross"), []) => Workspace::find().and_then(|workspace| cross::run(&workspace)),
        (Some("interop"), []) => Workspace::find().and_then(|workspace| interop::run(&workspace)),
        (Some("demo"), _) => Workspace::find().and_then(|workspace| tasks::demo(&workspace, rest)),
        (Some("bench"), [first, rest @ ..]) if first == "compare" => {
            Workspace::find().and_then(|workspace| tasks::compare(&workspace, rest))
        }
        (Some("bench"), _) => Workspace::find().and_then(|workspace| tasks::bench(&workspace, rest)),
        (Some("help" | "--help" | "-h"), _) => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("\nerror: {error}");
            ExitCode::FAILURE
        }
    }
}
