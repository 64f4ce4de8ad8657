//! History: reading it, saving it as a file, and answering a refusal with an hour's access.

use std::path::PathBuf;

use keylend_owner::{AccessView, ExportFormat, HistoryFilter, HistoryItem, HistoryPage};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{State, WebviewWindow};
use ts_rs::TS;

use super::{Backend, Reply};
use crate::jobs::{Headway, Jobs};
use crate::pickers;

#[derive(Serialize, TS)]
#[ts(export)]
pub struct Exported {
    path: PathBuf,
    lines: u64,
}

#[tauri::command]
pub async fn history(
    backend: Backend<'_>,
    filter: HistoryFilter,
    before: Option<i64>,
    limit: u32,
) -> Reply<Vec<HistoryItem>> {
    backend.call(move |owner| owner.history(&filter, before, limit)).await
}

#[tauri::command]
pub async fn history_page(
    backend: Backend<'_>,
    filter: HistoryFilter,
    before: Option<i64>,
    limit: u32,
) -> Reply<HistoryPage> {
    backend.call(move |owner| owner.history_page(&filter, before, limit)).await
}

#[tauri::command]
pub async fn tend_history(backend: Backend<'_>) -> Reply<()> {
    backend.call(|owner| owner.tend_history()).await
}

/// `None` if the person cancelled the dialog, or stopped the saving.
#[tauri::command]
pub async fn export_history(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    window: WebviewWindow,
    filter: HistoryFilter,
    format: ExportFormat,
    on_progress: Channel<Headway>,
) -> Reply<Option<Exported>> {
    let name = if format == ExportFormat::Csv { "Keylend history.csv" } else { "Keylend history.json" };
    let Some(path) = pickers::new_file(&window, "Save History", name).await?.pop() else { return Ok(None) };
    let job = jobs.start(on_progress);
    let export = move |owner: &keylend_owner::Owner| {
        // The system's dialog has asked already, if the file is there.
        let lines = job.run("History", |watch| owner.export_history(&filter, format, &path, true, watch))?;
        Ok(lines.map(|lines| Exported { path, lines }))
    };
    backend.call(export).await
}

/// `offer` is the sentence that the person agreed to.
#[tauri::command]
pub async fn allow_for_an_hour(backend: Backend<'_>, line: i64, offer: String) -> Reply<AccessView> {
    backend.call(move |owner| owner.allow_for_an_hour(line, Some(&offer))).await
}

#[tauri::command]
pub async fn end_extras(backend: Backend<'_>, id: String) -> Reply<AccessView> {
    backend.call(move |owner| owner.end_extras(&id)).await
}
