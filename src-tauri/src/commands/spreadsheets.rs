//! Spreadsheets. Paths come from a dialog, never from the page.

use keylend_owner::{SPREADSHEET_EXTENSIONS, SheetView};
use keylend_store::Correction;
use tauri::ipc::Channel;
use tauri::{State, WebviewWindow};

use super::arrivals::{Arrival, Kind, add};
use super::{Backend, Reply};
use crate::jobs::{Headway, Jobs};
use crate::pickers;

/// Empty if the person cancelled the dialog.
#[tauri::command]
pub async fn choose_spreadsheets(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    window: WebviewWindow,
    is_folder: bool,
    on_progress: Channel<Headway>,
) -> Reply<Vec<Arrival>> {
    let paths = match is_folder {
        true => pickers::folder(&window, "Choose a folder of spreadsheets").await?,
        false => pickers::files(&window, "Choose spreadsheets", "Spreadsheets", &SPREADSHEET_EXTENSIONS).await?,
    };
    let job = jobs.start(on_progress);
    backend.call(move |owner| Ok(paths.iter().map(|path| add(owner, &job, path, Kind::Spreadsheet)).collect())).await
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
