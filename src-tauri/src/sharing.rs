//! "Share with other apps": running `keylend serve`, for this computer alone, for as long as the app runs.

use keylend_owner::{Hosted, Problem, USUAL_ADDRESS};
use serde::Serialize;
use tauri::async_runtime::Receiver;
use tauri::{AppHandle, Manager};
use tauri_plugin_shell::ShellExt;
use tauri_plugin_shell::process::{CommandChild, CommandEvent};
use tokio::sync::Mutex;
use ts_rs::TS;

use crate::backend::Backend;
use crate::main_window::Watcher;
use crate::remembered::Remembered;

const ANY_PORT: &str = "127.0.0.1:0";

#[derive(Default)]
pub struct Sharing(Mutex<Stage>);

#[derive(Default)]
enum Stage {
    #[default]
    Off,
    /// Dropping the child closes its input, at which it finishes its calls and stops.
    On {
        child: CommandChild,
        origin: String,
    },
    Failed(Problem),
}

#[derive(Default, Serialize, TS)]
#[ts(export)]
pub struct SharingView {
    /// Absent while it is off.
    url: Option<String>,
    settings: Option<Hosted>,
    /// Why it is off although it was switched on.
    problem: Option<Problem>,
}

impl Sharing {
    /// Starts it if it was on when the app last ran. Only the same address is of any use to what was set up for it.
    pub fn resume(app: AppHandle) {
        let (is_on, address) = app.state::<Remembered>().with(|told| (told.sharing, told.shared_at.clone()));
        if let Some(address) = address.filter(|_| is_on) {
            tauri::async_runtime::spawn(async move {
                let sharing = app.state::<Self>();
                let mut stage = sharing.0.lock().await;
                *stage = start(&app, &address).await.unwrap_or_else(Stage::Failed);
            });
        }
    }

    /// Returns whether it was on before.
    pub async fn set(&self, app: &AppHandle, on: bool) -> Result<bool, Problem> {
        let (mut stage, remembered) = (self.0.lock().await, app.state::<Remembered>());
        let was_on = matches!(*stage, Stage::On { .. });
        if on && !was_on {
            let usual = remembered.with(|told| told.shared_at.clone()).unwrap_or_else(|| USUAL_ADDRESS.into());
            *stage = match start(app, &usual).await {
                Ok(started) => started,
                Err(_) => start(app, ANY_PORT).await?,
            };
        }
        remembered.with(|told| {
            told.sharing = on;
            if let Stage::On { origin, .. } = &*stage {
                told.shared_at = origin.strip_prefix("http://").map(Into::into);
            }
        });
        // Last, so that a server which was seen to stop can't come back after a crash.
        if !on {
            *stage = Stage::Off;
        }
        Ok(was_on)
    }

    /// The settings hold `token`.
    pub async fn view(&self, token: &str) -> SharingView {
        match &*self.0.lock().await {
            Stage::Off => SharingView::default(),
            Stage::Failed(problem) => SharingView { problem: Some(problem.clone()), ..SharingView::default() },
            Stage::On { origin, .. } => SharingView {
                url: Some(format!("{origin}/mcp")),
                settings: Some(Hosted::at(origin, "keylend", token)),
                problem: None,
            },
        }
    }
}

async fn start(app: &AppHandle, address: &str) -> Result<Stage, Problem> {
    let backend = app.state::<Backend>();
    let command = app.shell().command(backend.keylend_program());
    let command = command.args(["serve", "--until-input-ends", "--listen", address, "--home"]).arg(backend.home());
    let (mut events, child) = command
        .spawn()
        .map_err(|error| Problem::failed(format!("Sharing couldn't start: {error}. Try installing Keylend again.")))?;
    let mut complaint = String::new();
    while let Some(event) = events.recv().await {
        match event {
            CommandEvent::Stdout(line) => {
                tauri::async_runtime::spawn(notice_end(app.clone(), events, child.pid()));
                return Ok(Stage::On { child, origin: String::from_utf8_lossy(&line).trim().into() });
            }
            CommandEvent::Stderr(line) => complaint.push_str(&String::from_utf8_lossy(&line)),
            _ => {}
        }
    }
    Err(Problem::failed(match complaint.contains(&std::io::ErrorKind::AddrInUse.to_string()) {
        true => format!("Another program is using {address}. Switch sharing on again to get a new address."),
        false => format!("Sharing couldn't start. {}", complaint.replace(" Choose another with --listen.", "").trim()),
    }))
}

async fn notice_end(app: AppHandle, mut events: Receiver<CommandEvent>, pid: u32) {
    while events.recv().await.is_some() {}
    let sharing = app.state::<Sharing>();
    let mut stage = sharing.0.lock().await;
    if matches!(&*stage, Stage::On { child, .. } if child.pid() == pid) {
        *stage = Stage::Failed(Problem::failed("Sharing stopped unexpectedly. Switch it on again."));
        app.state::<Watcher>().announce();
    }
}
