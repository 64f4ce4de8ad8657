//! Adding MCP servers, and looking after them.

use keylend_owner::{NewServer, PastedServer, ServerDetail, ServerView, Via};
use keylend_policy::{Launch, ToolKind};

use super::{Backend, Reply};

#[tauri::command]
pub async fn read_pasted(text: String) -> Reply<Vec<PastedServer>> {
    keylend_owner::read_pasted(&text)
}

#[tauri::command]
pub async fn add_server(backend: Backend<'_>, server: NewServer) -> Reply<ServerView> {
    backend.call(move |owner| owner.add_server(&server)).await
}

#[tauri::command]
pub async fn server(backend: Backend<'_>, name: String) -> Reply<ServerDetail> {
    backend.call(move |owner| owner.server(&name)).await
}

#[tauri::command]
pub async fn check_server(backend: Backend<'_>, name: String) -> Reply<ServerDetail> {
    backend.call(move |owner| owner.check_server(&name)).await
}

#[tauri::command]
pub async fn relaunch_server(
    backend: Backend<'_>,
    name: String,
    launch: Option<Launch>,
    sign_in: bool,
) -> Reply<ServerDetail> {
    backend.call(move |owner| owner.relaunch_server(&name, launch.as_ref(), sign_in)).await
}

#[tauri::command]
pub async fn accept_changes(backend: Backend<'_>, name: String, ids: Vec<String>) -> Reply<ServerDetail> {
    backend.call(move |owner| owner.accept_changes(&name, &ids)).await
}

#[tauri::command]
pub async fn set_tool_kind(backend: Backend<'_>, name: String, tool: String, kind: ToolKind) -> Reply<ServerDetail> {
    backend.call(move |owner| owner.set_tool_kind(&name, &tool, kind, Via::Window)).await
}

#[tauri::command]
pub async fn sign_in_page(backend: Backend<'_>) -> Reply<Option<String>> {
    backend.call(|owner| Ok(owner.sign_in_page())).await
}

#[tauri::command]
pub async fn stop_waiting(backend: Backend<'_>) -> Reply<()> {
    backend
        .call(|owner| {
            owner.stop_waiting();
            Ok(())
        })
        .await
}
