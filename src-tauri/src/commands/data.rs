//! Sources and files. The pages hold no dialog or opener permission of their own.

use std::path::PathBuf;

use keylend_owner::{Problem, SourceView};
use tauri::WebviewWindow;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::DialogExt;

use super::{Backend, Reply};

pub const SQLITE_EXTENSIONS: [&str; 4] = ["db", "db3", "sqlite", "sqlite3"];

#[tauri::command]
pub async fn add_sample(backend: Backend<'_>) -> Reply<SourceView> {
    backend.call(|owner| owner.add_sample()).await
}

/// `None` if the person cancelled. The path comes from the dialog, never from the page.
#[tauri::command]
pub async fn choose_sqlite_file(backend: Backend<'_>, window: WebviewWindow) -> Reply<Option<SourceView>> {
    let dialog = window
        .dialog()
        .file()
        .set_parent(&window)
        .set_title("Choose a SQLite file")
        .add_filter("SQLite databases", &SQLITE_EXTENSIONS)
        .add_filter("All files", &["*"]);
    let Some(file) = spawn_blocking(|| dialog.blocking_pick_file()).await.map_err(Problem::failed)? else {
        return Ok(None);
    };
    let path = file.into_path().map_err(Problem::failed)?;
    backend.call(move |owner| owner.add_sqlite(&path, None).map(Some)).await
}

/// A file or a folder, for a server's settings. `None` if the person cancelled.
#[tauri::command]
pub async fn choose_path(window: WebviewWindow, is_file: bool) -> Reply<Option<PathBuf>> {
    let dialog = window.dialog().file().set_parent(&window);
    let choose = move || match is_file {
        true => dialog.set_title("Choose a file").blocking_pick_file(),
        false => dialog.set_title("Choose a folder").blocking_pick_folder(),
    };
    let chosen = spawn_blocking(choose).await.map_err(Problem::failed)?;
    chosen.map(|path| path.into_path().map_err(Problem::failed)).transpose()
}

#[tauri::command]
pub async fn remove_source(backend: Backend<'_>, name: String) -> Reply<Option<PathBuf>> {
    backend.call(move |owner| owner.remove_source(&name)).await
}

/// Shows a file in its folder, or failing that the nearest folder that exists. It never opens the file itself.
#[tauri::command]
pub async fn show_file(path: PathBuf) -> Reply<()> {
    let show = move || {
        let nearest = path.ancestors().find(|place| place.exists()).unwrap_or(&path);
        tauri_plugin_opener::reveal_item_in_dir(nearest).map_err(|error| {
            tracing::warn!(%error, "no file manager answered");
            Problem::failed(format!("No file manager could be opened. The file is {}", path.display()))
        })
    };
    spawn_blocking(show).await.map_err(Problem::failed)?
}
