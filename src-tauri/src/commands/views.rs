//! What the main window shows.

use keylend_owner::{Choices, Overview};
use tauri::ipc::Channel;
use tauri::{AppHandle, State};

use super::{Backend, Reply};
use crate::approval_window;
use crate::main_window::Watcher;

#[tauri::command]
pub async fn overview(backend: Backend<'_>) -> Reply<Overview> {
    backend.call(|owner| owner.overview()).await
}

#[tauri::command]
pub fn choices() -> Choices {
    keylend_owner::choices()
}

#[tauri::command]
pub fn watch_changes(app: AppHandle, watcher: State<'_, Watcher>, on_change: Channel<()>) {
    watcher.start(&app, on_change);
    // The page asks once it has been drawn, so this doesn't slow that.
    approval_window::load_soon(&app);
}

/// The access whose page a notification has asked for, once.
#[tauri::command]
pub fn requested_access(watcher: State<'_, Watcher>) -> Option<String> {
    watcher.take_request()
}
