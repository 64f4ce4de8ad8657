//! Giving, changing and ending an AI app's access.

use keylend_owner::{AccessView, Granted, Issued, Removed, Summary, Terms};

use super::{Backend, Reply};

#[tauri::command]
pub async fn summarise(backend: Backend<'_>, app_id: Option<String>, name: String, terms: Terms) -> Reply<Summary> {
    backend.call(move |owner| owner.summarise(app_id.as_deref(), &name, &terms)).await
}

#[tauri::command]
pub async fn connect(backend: Backend<'_>, app_id: String, terms: Terms) -> Reply<Granted> {
    backend.call(move |owner| owner.connect(&app_id, &terms, None)).await
}

#[tauri::command]
pub async fn repair(backend: Backend<'_>, id: String) -> Reply<Granted> {
    backend.call(move |owner| owner.repair(&id)).await
}

#[tauri::command]
pub async fn create_token(backend: Backend<'_>, name: String, terms: Terms) -> Reply<Issued> {
    backend.call(move |owner| owner.create_token(&name, &terms)).await
}

#[tauri::command]
pub async fn edit(backend: Backend<'_>, id: String, name: Option<String>, terms: Terms) -> Reply<Granted> {
    backend.call(move |owner| owner.edit(&id, name.as_deref(), &terms)).await
}

#[tauri::command]
pub async fn renew(backend: Backend<'_>, id: String) -> Reply<AccessView> {
    backend.call(move |owner| owner.renew(&id, None)).await
}

#[tauri::command]
pub async fn set_paused(backend: Backend<'_>, id: String, paused: bool) -> Reply<()> {
    backend.call(move |owner| owner.set_paused(&id, paused)).await
}

#[tauri::command]
pub async fn set_all_paused(backend: Backend<'_>, paused: bool) -> Reply<()> {
    backend.call(move |owner| owner.set_all_paused(paused)).await
}

#[tauri::command]
pub async fn revoke(backend: Backend<'_>, id: String) -> Reply<Removed> {
    backend.call(move |owner| owner.revoke(&id)).await
}
