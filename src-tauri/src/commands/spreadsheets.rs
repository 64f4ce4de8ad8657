//! Spreadsheets. Paths come from a dialog or a drop, never from the page.

use std::path::{Path, PathBuf};

use keylend_owner::{Owner, Problem, SPREADSHEET_EXTENSIONS, SheetView, SourceView};
use keylend_policy::text::reveal;
use keylend_store::Correction;
use serde::Serialize;
use tauri::async_runtime::spawn_blocking;
use tauri::ipc::Channel;
use tauri::{State, WebviewWindow};
use tauri_plugin_dialog::DialogExt;
use ts_rs::TS;

use super::data::SQLITE_EXTENSIONS;
use super::{Backend, Reply};
use crate::drops::{Drag, Drops};
use crate::jobs::{Headway, Job, Jobs};

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Arrival {
    Added { source: SourceView },
    Refused { file: String, message: String },
    Stopped { file: String },
}

/// Empty if the person cancelled the dialog.
#[tauri::command]
pub async fn choose_spreadsheets(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    window: WebviewWindow,
    is_folder: bool,
    on_progress: Channel<Headway>,
) -> Reply<Vec<Arrival>> {
    let mut dialog = window.dialog().file().set_parent(&window);
    // GTK would open at "Recent", where it accepts no typed folder.
    if let Some(home) = std::env::home_dir().filter(|_| is_folder && cfg!(target_os = "linux")) {
        dialog = dialog.set_directory(home);
    }
    // GTK's filters mind the case, and tills write "SALES.CSV".
    let capitals = SPREADSHEET_EXTENSIONS.map(str::to_uppercase);
    let choose = move || match is_folder {
        true => dialog.set_title("Choose a folder of spreadsheets").blocking_pick_folder().map(|folder| vec![folder]),
        false => {
            let both: Vec<&str> =
                SPREADSHEET_EXTENSIONS.into_iter().chain(capitals.iter().map(String::as_str)).collect();
            dialog.set_title("Choose spreadsheets").add_filter("Spreadsheets", &both).blocking_pick_files()
        }
    };
    let chosen = spawn_blocking(choose).await.map_err(Problem::failed)?.unwrap_or_default();
    let paths = chosen.into_iter().map(|file| file.into_path().map_err(Problem::failed)).collect::<Reply<_>>()?;
    add_all(backend, jobs.start(on_progress), paths).await
}

#[tauri::command]
pub fn watch_drops(drops: State<'_, Drops>, on_drag: Channel<Drag>) {
    drops.tell(Some(on_drag));
}

#[tauri::command]
pub async fn add_dropped(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    drops: State<'_, Drops>,
    on_progress: Channel<Headway>,
) -> Reply<Vec<Arrival>> {
    add_all(backend, jobs.start(on_progress), drops.take()).await
}

/// `None` if it was stopped.
#[tauri::command]
pub async fn sheets(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    name: String,
    on_progress: Channel<Headway>,
) -> Reply<Option<Vec<SheetView>>> {
    let job = jobs.start(on_progress);
    backend.call(move |owner| job.run(&name, |watch| owner.sheets(&name, watch))).await
}

/// `None` if it was stopped, with nothing changed.
#[tauri::command]
pub async fn correct_sheet(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    name: String,
    correction: Correction,
    on_progress: Channel<Headway>,
) -> Reply<Option<Vec<SheetView>>> {
    let job = jobs.start(on_progress);
    backend.call(move |owner| job.run(&correction.file, |watch| owner.correct_sheet(&name, &correction, watch))).await
}

/// `id` is that of the reading's channel.
#[tauri::command]
pub fn stop_reading(jobs: State<'_, Jobs>, id: u32) {
    jobs.stop(id);
}

async fn add_all(backend: Backend<'_>, job: Job, paths: Vec<PathBuf>) -> Reply<Vec<Arrival>> {
    backend.call(move |owner| Ok(paths.iter().map(|path| add(owner, &job, path)).collect())).await
}

fn add(owner: &Owner, job: &Job, path: &Path) -> Arrival {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let extension = path.extension().unwrap_or_default();
    let is_sqlite = !path.is_dir() && SQLITE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    let added = job.run(&name, |watch| match is_sqlite {
        true => owner.add_sqlite(path, None),
        false => owner.add_spreadsheet(path, None, watch),
    });
    let file = reveal(&name);
    match added {
        Ok(Some(source)) => Arrival::Added { source },
        Ok(None) => Arrival::Stopped { file },
        // The person has just pointed at it, so its name is enough.
        Err(problem) => {
            Arrival::Refused { message: reveal(&problem.to_string().replace(&*path.to_string_lossy(), &name)), file }
        }
    }
}
