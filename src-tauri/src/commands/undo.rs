//! Taking back a change from History.

use super::{Backend, Reply};

#[tauri::command]
pub async fn undo_change(backend: Backend<'_>, id: i64) -> Reply<()> {
    backend.call(move |owner| owner.undo_change(id)).await
}

#[tauri::command]
pub async fn settle_changes(backend: Backend<'_>) -> Reply<()> {
    backend.call(|owner| owner.settle_changes()).await
}
