//! Moving an AI app's servers behind Keylend, and back. The page names the app, and never a file to read or write.

use keylend_owner::{AppServers, ImportRequest, Imported, ServerOutcome};

use super::{Backend, Reply};

#[tauri::command]
pub async fn app_servers(backend: Backend<'_>, app_id: String) -> Reply<AppServers> {
    backend.call(move |owner| owner.app_servers(&app_id, None)).await
}

/// One at a time, so that the page can show which is moving, and stop between them.
#[tauri::command]
pub async fn import_server(backend: Backend<'_>, app_id: String, name: String, sign_in: bool) -> Reply<Imported> {
    let request = ImportRequest { app: app_id, config: None, servers: vec![name], terms: None, sign_in };
    backend.call(move |owner| owner.import(&request)).await
}

#[tauri::command]
pub async fn put_back(backend: Backend<'_>, app_id: String, names: Vec<String>) -> Reply<Vec<ServerOutcome>> {
    backend.call(move |owner| owner.put_back(&app_id, None, &names)).await
}

#[tauri::command]
pub async fn forget_moved(backend: Backend<'_>, app_id: String, names: Vec<String>) -> Reply<()> {
    backend.call(move |owner| owner.forget_moved(&app_id, None, &names)).await
}

#[tauri::command]
pub async fn moved_from(backend: Backend<'_>, source: String) -> Reply<Vec<String>> {
    backend.call(move |owner| owner.moved_from(&source)).await
}
