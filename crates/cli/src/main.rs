//! `keylend`: the MCP server that AI apps start, and the command line. It links no GUI library.

mod account;
mod activity;
mod apps;
mod arguments;
mod clients;
mod devices;
mod doctor;
mod documents;
mod entities;
mod guarding;
mod help;
mod hosted;
mod import;
mod launch;
mod output;
mod serve;
mod servers;
mod sessions;
mod signals;
mod sources;
mod spreadsheets;
mod stdio;
mod terms;
mod ticks;
mod upkeep;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use arguments::{App, Arguments, ClientsCommand, Command, McpCommand};
use keylend_owner::Owner;
use keylend_store::Home;
use output::Output;

type Result<T = ExitCode> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let arguments = Arguments::read();
    let output = Output { json: arguments.json };
    run(arguments, output).unwrap_or_else(|error| output.failure(&*error))
}

fn run(arguments: Arguments, output: Output) -> Result {
    // It has no state folder, and must not make one.
    if let Command::Relay(options) = arguments.command {
        return serve::relay(options, output);
    }
    let home = Home::locate(arguments.home)?;
    if let Some((name, address)) = keylend_store::keychain::forgotten_bus(&home) {
        #[expect(unsafe_code, reason = "the keychain library takes its address from the environment alone")]
        // SAFETY: no other thread has been started yet, so nothing reads the environment meanwhile.
        unsafe {
            std::env::set_var(name, address);
        }
    }
    keylend_store::logging::start(&home, "keylend");
    let owner = || -> Result<Owner> { Ok(Owner::open(home.clone(), this_program()?)?) };
    match arguments.command {
        Command::Mcp { command: None, server } => stdio::run(&home, server, output),
        Command::Mcp { command: Some(McpCommand::Clients { all, command }), .. } => {
            clients::run(&owner()?, command.unwrap_or(ClientsCommand::List { all, account: false }), output)
        }
        Command::Source { command } => sources::run(&owner()?, command, output),
        Command::Connect { app, terms } => apps::connect(&owner()?, app, terms, output),
        Command::Disconnect { id: Some(id), config, .. } => apps::disconnect(&owner()?, App { id, config }, output),
        Command::Disconnect { id: None, yes, .. } => apps::disconnect_everything(&owner()?, yes, output),
        Command::Serve(options) => serve::run(&home, owner()?, options, output),
        Command::Sessions { command } => sessions::run(&owner()?, command, output),
        Command::Devices { command } => devices::run(&owner()?, command, output),
        Command::Rules { command } => guarding::rules(&owner()?, command, output),
        Command::Lockdown { lift } => guarding::lockdown(&owner()?, lift, output),
        Command::Relay(options) => serve::relay(options, output),
        Command::Doctor => doctor::run(&home, output),
        Command::Completions { shell } => help::completions(shell),
        Command::Allow { id, end, yes } => activity::allow(&owner()?, id, end, yes, output),
        Command::Check { app } => apps::check(&owner()?, app, output),
        Command::Import(options) => import::run(&owner()?, options, output),
        Command::Repair { app } => apps::repair(&owner()?, app, output),
        Command::Activity(options) => activity::run(&owner()?, options, output),
        Command::Undo { id, yes } => activity::undo(&owner()?, id, yes, output),
        Command::Pause { client } => clients::set_paused(&owner()?, client.as_deref(), true, output),
        Command::Resume { client } => clients::set_paused(&owner()?, client.as_deref(), false, output),
    }
}

fn this_program() -> Result<PathBuf> {
    // On macOS this may be a link, and the desktop app is beside what it leads to.
    let followed = |path: PathBuf| if cfg!(target_os = "macos") { path.canonicalize().unwrap_or(path) } else { path };
    Ok(std::env::current_exe()
        .map(followed)
        .map_err(|error| format!("Keylend can't tell where it is installed: {error}"))?)
}

fn desktop_program() -> Result<PathBuf> {
    Ok(this_program()?.with_file_name(format!("keylend-desktop{}", std::env::consts::EXE_SUFFIX)))
}

/// One thread: most calls take less time than waking another would.
fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let value = runtime.block_on(work);
    // A thread that is blocked on standard input can't be joined.
    runtime.shutdown_background();
    Ok(value)
}
