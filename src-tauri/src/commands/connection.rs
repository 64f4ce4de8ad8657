//! Trying things out: "Test connection", which is `keylend check`, and the practice request.

use keylend_owner::{CheckReport, Holder, Problem};
use tauri::AppHandle;
use tauri_plugin_shell::ShellExt;

use super::{Backend, Reply};
use crate::approval_window;

/// The page names only the access: `keylend check` runs the command in a config file, so it must not choose the file.
#[tauri::command]
pub async fn test_connection(app: AppHandle, backend: Backend<'_>, id: String) -> Reply<CheckReport> {
    let accesses = backend.call(|owner| owner.overview()).await?.accesses;
    let holder = accesses.into_iter().find(|access| access.id == id).map(|access| access.holder);
    let Some(Holder::App { app: app_id, config_path, .. }) = holder else {
        return Err(Problem::invalid("Only an AI app that Keylend connected can be tested."));
    };

    let program = backend.keylend_program();
    let check = app.shell().command(program).args(["check", &app_id, "--json"]);
    let output = check.arg("--home").arg(backend.home()).arg("--config").arg(config_path).output().await;
    let output = output.map_err(|error| {
        Problem::failed(format!("{} couldn't be started: {error}. Try installing Keylend again.", program.display()))
    })?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        Problem::failed(format!("The test stopped early. {}", String::from_utf8_lossy(&output.stderr).trim()))
    })
}

#[tauri::command]
pub fn start_practice(app: AppHandle) {
    approval_window::set_practice(&app, true);
}
