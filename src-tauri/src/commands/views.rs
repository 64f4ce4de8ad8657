//! What the main window shows.

use keylend_owner::{Choices, Overview};
use tauri::State;
use tauri::ipc::Channel;

use super::{Backend, Reply};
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
pub fn watch_changes(backend: Backend<'_>, watcher: State<'_, Watcher>, on_change: Channel<()>) {
    watcher.start(backend.inner().clone(), on_change);
}
