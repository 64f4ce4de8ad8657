//! Adding what the person chose in a dialog or dropped on the window. No path comes from the page.

use std::path::{Path, PathBuf};

use keylend_owner::{
    DEFINITION_EXTENSIONS, DOCUMENT_EXTENSIONS, DocumentsView, EntitiesView, Owner, Problem, SourceView,
    holds_spreadsheets,
};
use keylend_policy::text::reveal;
use serde::Serialize;
use tauri::State;
use tauri::ipc::Channel;
use ts_rs::TS;

use super::data::SQLITE_EXTENSIONS;
use super::{Backend, Reply};
use crate::definitions::{Attempt, LastAttempt};
use crate::drops::{Drag, Drops};
use crate::jobs::{Headway, Job, Jobs};

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Arrival {
    Database {
        source: SourceView,
    },
    Entities {
        source: EntitiesView,
    },
    Documents {
        source: DocumentsView,
    },
    /// Definitions that can be tried again once they are mended.
    Unloaded {
        problem: Problem,
    },
    Refused {
        file: String,
        message: String,
    },
    Stopped {
        file: String,
    },
}

#[derive(Clone, Copy)]
pub enum Kind {
    Sqlite,
    Spreadsheet,
    Documents,
}

#[tauri::command]
pub fn watch_drops(drops: State<'_, Drops>, on_drag: Channel<Drag>) {
    drops.tell(Some(on_drag));
}

/// Definitions may refer to each other, so those that are dropped together become one source.
#[tauri::command]
pub async fn add_dropped(
    backend: Backend<'_>,
    jobs: State<'_, Jobs>,
    drops: State<'_, Drops>,
    last: State<'_, LastAttempt>,
    on_progress: Channel<Headway>,
) -> Reply<Vec<Arrival>> {
    let (job, dropped, last) = (jobs.start(on_progress), drops.take(), last.inner().clone());
    let add_all = move |owner: &Owner| {
        let (paths, others): (Vec<PathBuf>, _) =
            dropped.into_iter().partition(|path| is_file_of(path, &DEFINITION_EXTENSIONS));
        let entities = (!paths.is_empty()).then(|| last.make(owner, Attempt { paths, replacing: None }).into());
        Ok(entities.into_iter().chain(others.iter().map(|path| add(owner, &job, path, Kind::of(path)))).collect())
    };
    backend.call(add_all).await
}

/// `id` is that of the reading's channel.
#[tauri::command]
pub fn stop_reading(jobs: State<'_, Jobs>, id: u32) {
    jobs.stop(id);
}

pub fn add(owner: &Owner, job: &Job, path: &Path, kind: Kind) -> Arrival {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let added = job.run(&name, |watch| {
        Ok(match kind {
            Kind::Sqlite => Arrival::Database { source: owner.add_sqlite(path, None)? },
            Kind::Spreadsheet => Arrival::Database { source: owner.add_spreadsheet(path, None, watch)? },
            Kind::Documents => Arrival::Documents { source: owner.add_documents(path, None, watch)? },
        })
    });
    let file = reveal(&name);
    match added {
        Ok(arrival) => arrival.unwrap_or(Arrival::Stopped { file }),
        // The person has just pointed at it, so its name is enough.
        Err(problem) => {
            Arrival::Refused { message: reveal(&problem.to_string().replace(&*path.to_string_lossy(), &name)), file }
        }
    }
}

impl Kind {
    /// A single document is refused as one, with the advice to choose its folder.
    fn of(path: &Path) -> Self {
        if is_file_of(path, &SQLITE_EXTENSIONS) {
            Self::Sqlite
        } else if is_file_of(path, &DOCUMENT_EXTENSIONS) || (path.is_dir() && !holds_spreadsheets(path)) {
            Self::Documents
        } else {
            Self::Spreadsheet
        }
    }
}

impl From<Reply<EntitiesView>> for Arrival {
    fn from(loaded: Reply<EntitiesView>) -> Self {
        loaded.map_or_else(|problem| Self::Unloaded { problem }, |source| Self::Entities { source })
    }
}

fn is_file_of(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    !path.is_dir() && extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
