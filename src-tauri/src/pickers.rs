//! The system's dialogs for choosing files. Each gives no paths if the person cancels.

use std::path::PathBuf;

use keylend_owner::Problem;
use tauri::WebviewWindow;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::{DialogExt, FilePath};

/// To be called before GTK starts. GLib settles on its folders of file types only when a dialog first describes one,
/// and then unloads the tables that it had read, which crashes any thread that is listing files with them.
#[cfg(target_os = "linux")]
pub fn settle_file_types() {
    gio::content_type_get_mime_dirs();
}

/// `kind` names the filter.
pub async fn files(
    window: &WebviewWindow,
    title: &str,
    kind: &str,
    extensions: &[&str],
) -> Result<Vec<PathBuf>, Problem> {
    // GTK's filters mind the case, and tills write "SALES.CSV".
    let capitals: Vec<String> = extensions.iter().map(|extension| extension.to_uppercase()).collect();
    let both: Vec<&str> = extensions.iter().copied().chain(capitals.iter().map(String::as_str)).collect();
    let dialog = window.dialog().file().set_parent(window).set_title(title).add_filter(kind, &both);
    paths(spawn_blocking(|| dialog.blocking_pick_files()).await.map_err(Problem::failed)?.unwrap_or_default())
}

pub async fn folder(window: &WebviewWindow, title: &str) -> Result<Vec<PathBuf>, Problem> {
    let mut dialog = window.dialog().file().set_parent(window).set_title(title);
    // GTK would open at "Recent", where it accepts no typed folder.
    if let Some(home) = std::env::home_dir().filter(|_| cfg!(target_os = "linux")) {
        dialog = dialog.set_directory(home);
    }
    paths(spawn_blocking(|| dialog.blocking_pick_folder()).await.map_err(Problem::failed)?)
}

pub async fn new_file(window: &WebviewWindow, title: &str, name: &str) -> Result<Vec<PathBuf>, Problem> {
    let mut dialog = window.dialog().file().set_parent(window).set_title(title).set_file_name(name);
    if let Some(home) = std::env::home_dir() {
        dialog = dialog.set_directory(home);
    }
    paths(spawn_blocking(|| dialog.blocking_save_file()).await.map_err(Problem::failed)?)
}

fn paths(chosen: impl IntoIterator<Item = FilePath>) -> Result<Vec<PathBuf>, Problem> {
    chosen.into_iter().map(|file| file.into_path().map_err(Problem::failed)).collect()
}
