//! Folders of documents. With no `name`, a command looks at the manual. One that was stopped gives `None`.

use keylend_owner::{DocumentHit, DocumentPage, DocumentText};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{State, WebviewWindow};
use ts_rs::TS;

use super::arrivals::{Arrival, Kind, add};
use super::{Backend, Reply};
use crate::jobs::{Headway, Jobs};
use crate::pickers;

/// A folder may have 100,000 pages, which nobody scrolls through.
const MOST_LISTED: usize = 200;

#[derive(Serialize, TS)]
#[ts(export)]
pub struct PageList {
    /// The first of those that were asked for.
    pages: Vec<DocumentPage>,
    total: usize,
    /// How many of those that fit the filter have a problem.
    troubled: usize,
}

/// Empty if the person cancelled the dialog.
#[tauri::command]
pub async fn choose_documents(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    window: WebviewWindow,
    on_progress: Channel<Headway>,
) -> Reply<Vec<Arrival>> {
    let paths = pickers::folder(&window, "Choose a folder of documents").await?;
    let job = jobs.start(on_progress);
    backend.call(move |owner| Ok(paths.iter().map(|path| add(owner, &job, path, Kind::Documents)).collect())).await
}

#[tauri::command]
pub async fn document_pages(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    name: Option<String>,
    filter: String,
    only_troubled: bool,
    on_progress: Channel<Headway>,
) -> Reply<Option<PageList>> {
    let job = jobs.start(on_progress);
    let list = move |mut pages: Vec<DocumentPage>| {
        pages.retain(|page| !only_troubled || page.problem.is_some());
        let (total, troubled) = (pages.len(), pages.iter().filter(|page| page.problem.is_some()).count());
        pages.truncate(MOST_LISTED);
        PageList { pages, total, troubled }
    };
    backend
        .call(move |owner| {
            job.run(subject(name.as_deref()), |watch| owner.document_pages(name.as_deref(), &filter, watch).map(list))
        })
        .await
}

#[tauri::command]
pub async fn search_documents(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    name: Option<String>,
    query: String,
    on_progress: Channel<Headway>,
) -> Reply<Option<Vec<DocumentHit>>> {
    let job = jobs.start(on_progress);
    backend
        .call(move |owner| {
            job.run(subject(name.as_deref()), |watch| owner.search_documents(name.as_deref(), &query, watch))
        })
        .await
}

#[tauri::command]
pub async fn document_text(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    name: Option<String>,
    slug: String,
    on_progress: Channel<Headway>,
) -> Reply<Option<DocumentText>> {
    let job = jobs.start(on_progress);
    backend.call(move |owner| job.run(&slug, |watch| owner.document_text(name.as_deref(), &slug, watch))).await
}

fn subject(name: Option<&str>) -> &str {
    name.unwrap_or("the manual")
}

#[tauri::command]
pub async fn set_documents_public(backend: Backend<'_>, name: String, public: bool) -> Reply<()> {
    backend.call(move |owner| owner.set_documents_public(&name, public)).await
}
