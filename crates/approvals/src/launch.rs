//! Starting the desktop app from a gate. AI apps strip the environment, so the app saves where its display is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::{env, fs, io, thread};

use keylend_store::Home;
use process_wrap::std::CommandWrap;
use tokio::sync::oneshot;

const SCREENS: [&str; 2] = ["DISPLAY", "WAYLAND_DISPLAY"];
const SESSION: [&str; 8] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "GDK_BACKEND",
    "LANG",
    "XAUTHORITY",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
    "XDG_SESSION_TYPE",
];
const SECRETS: [&str; 2] = ["KEYLEND_TOKEN", "PRORM_TOKEN"];

type Display = BTreeMap<String, String>;

fn names() -> impl Iterator<Item = &'static str> {
    SCREENS.into_iter().chain(SESSION)
}

fn own_display() -> Display {
    names().filter_map(|name| Some((name.to_owned(), env::var(name).ok().filter(|value| !value.is_empty())?))).collect()
}

fn saved_at(home: &Home) -> PathBuf {
    home.path().join("display.json")
}

pub(crate) fn save_display(home: &Home) -> io::Result<()> {
    let file = tempfile::NamedTempFile::new_in(home.path())?;
    serde_json::to_writer(&file, &own_display())?;
    file.persist(saved_at(home)).map(drop).map_err(|failure| failure.error)
}

/// Whether the desktop app could be started on any display, were it closed.
pub fn has_display(home: &Home) -> bool {
    !displays(home).is_empty()
}

/// Those worth trying, the likeliest first. The saved one may date from before the person last signed in.
pub(crate) fn displays(home: &Home) -> Vec<Display> {
    let saved = fs::read(saved_at(home)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let mut displays: Vec<Display> = saved.into_iter().chain([own_display()]).collect();
    displays.dedup();
    if cfg!(target_os = "linux") {
        displays.retain(|display| SCREENS.iter().any(|&name| display.contains_key(name)));
    }
    displays
}

/// Detached, so that the app outlives the AI app that led to it.
pub(crate) fn start(program: &Path, home: &Home, display: &Display) -> io::Result<oneshot::Receiver<ExitStatus>> {
    let mut command = CommandWrap::with_new(program, |command| {
        command.args(["--background", "--home"]).arg(home.path()).current_dir(home.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        for name in names().chain(SECRETS) {
            command.env_remove(name);
        }
        command.envs(names().filter_map(|name| display.get_key_value(name)));
    });
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    {
        const DETACHED_PROCESS: u32 = 0x8;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.wrap(process_wrap::std::CreationFlags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP));
    }
    let mut child = command.spawn()?;
    let (exited, exit) = oneshot::channel();
    thread::Builder::new().name("desktop".into()).spawn(move || child.wait().map(|status| exited.send(status)))?;
    Ok(exit)
}
