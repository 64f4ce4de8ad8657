//! Running `keylend doctor`, which starts servers and waits on the network, so that it can be stopped.

use std::sync::{Mutex, MutexGuard, PoisonError};

use keylend_owner::{Diagnosis, Problem};
use tauri::AppHandle;
use tauri_plugin_shell::ShellExt;
use tauri_plugin_shell::process::{CommandChild, CommandEvent};

use crate::backend::Backend;

#[derive(Default)]
pub struct Checkup(Mutex<Option<CommandChild>>);

impl Checkup {
    /// `None` if it was stopped, or another took its place.
    pub async fn run(&self, app: &AppHandle, backend: &Backend) -> Result<Option<Diagnosis>, Problem> {
        let program = backend.keylend_program();
        let doctor = app.shell().command(program).args(["doctor", "--json", "--home"]).arg(backend.home());
        let (mut events, child) = doctor.set_raw_out(true).spawn().map_err(|error| {
            Problem::failed(format!(
                "{} couldn't be started: {error}. Try installing Keylend again.",
                program.display()
            ))
        })?;
        let pid = child.pid();
        self.replace(Some(child));

        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        while let Some(event) = events.recv().await {
            match event {
                CommandEvent::Stdout(bytes) => stdout.extend(bytes),
                CommandEvent::Stderr(bytes) => stderr.extend(bytes),
                _ => {}
            }
        }
        if self.running().take_if(|child| child.pid() == pid).is_none() {
            return Ok(None);
        }
        serde_json::from_slice(&stdout).map(Some).map_err(|_| {
            Problem::failed(format!("The check stopped early. {}", String::from_utf8_lossy(&stderr).trim()))
        })
    }

    pub fn stop(&self) {
        self.replace(None);
    }

    fn replace(&self, child: Option<CommandChild>) {
        let earlier = std::mem::replace(&mut *self.running(), child);
        // It may have just finished.
        let _ = earlier.map(CommandChild::kill);
    }

    fn running(&self) -> MutexGuard<'_, Option<CommandChild>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
