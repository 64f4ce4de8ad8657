//! Databases: reaching one on a server, looking after one, and the bin.

use keylend_owner::{Address, BackupView, BinItem, Problem, RestoredBackup, SourceView, TableOutline};
use tauri::async_runtime::spawn_blocking;

use super::{Backend, Reply};

#[tauri::command]
pub fn read_database_url(pasted: String) -> Reply<Address> {
    keylend_owner::read_database_url(&pasted)
}

#[tauri::command]
pub async fn has_keychain() -> Reply<bool> {
    spawn_blocking(keylend_owner::has_keychain).await.map_err(Problem::failed)
}

#[tauri::command]
pub async fn test_hosted(backend: Backend<'_>, address: Address) -> Reply<usize> {
    backend.call(move |owner| owner.test_hosted(&address)).await
}

#[tauri::command]
pub async fn add_hosted(backend: Backend<'_>, address: Address, name: Option<String>) -> Reply<SourceView> {
    backend.call(move |owner| owner.add_hosted(&address, name.as_deref())).await
}

#[tauri::command]
pub async fn hosted_address(backend: Backend<'_>, name: String) -> Reply<Address> {
    backend.call(move |owner| owner.hosted_address(&name)).await
}

#[tauri::command]
pub async fn tables(backend: Backend<'_>, name: String) -> Reply<Vec<TableOutline>> {
    backend.call(move |owner| owner.tables(&name)).await
}

#[tauri::command]
pub async fn update_database(
    backend: Backend<'_>,
    name: String,
    new_name: Option<String>,
    description: Option<String>,
) -> Reply<SourceView> {
    backend.call(move |owner| owner.update_database(&name, new_name.as_deref(), description.as_deref())).await
}

#[tauri::command]
pub async fn set_database_paused(backend: Backend<'_>, name: String, paused: bool) -> Reply<SourceView> {
    backend.call(move |owner| owner.set_database_paused(&name, paused)).await
}

#[tauri::command]
pub async fn back_up(backend: Backend<'_>, name: String) -> Reply<BackupView> {
    backend.call(move |owner| owner.back_up(&name)).await
}

#[tauri::command]
pub async fn backups(backend: Backend<'_>, name: String) -> Reply<Vec<BackupView>> {
    backend.call(move |owner| owner.backups(&name)).await
}

#[tauri::command]
pub async fn restore_backup(backend: Backend<'_>, name: String, id: String) -> Reply<RestoredBackup> {
    backend.call(move |owner| owner.restore_backup(&name, &id)).await
}

#[tauri::command]
pub async fn delete_backup(backend: Backend<'_>, name: String, id: String) -> Reply<()> {
    backend.call(move |owner| owner.delete_backup(&name, &id)).await
}

#[tauri::command]
pub async fn bin(backend: Backend<'_>) -> Reply<Vec<BinItem>> {
    backend.call(|owner| owner.bin()).await
}

#[tauri::command]
pub async fn restore_from_bin(backend: Backend<'_>, id: String) -> Reply<SourceView> {
    backend.call(move |owner| owner.restore_from_bin(&id)).await
}

#[tauri::command]
pub async fn delete_from_bin(backend: Backend<'_>, id: String) -> Reply<()> {
    backend.call(move |owner| owner.delete_from_bin(&id)).await
}
