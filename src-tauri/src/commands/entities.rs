//! Entities: their definitions, and a look at their records.

use std::collections::BTreeMap;

use keylend_owner::{DEFINITION_EXTENSIONS, EntitiesView, EntityView, RecordFilter, RecordHistory, RecordPage};
use keylend_store::Filled;
use tauri::{State, WebviewWindow};

use super::arrivals::Arrival;
use super::{Backend, Reply};
use crate::definitions::{Attempt, LastAttempt};
use crate::pickers;

/// For a new source, unless `replacing` names one. Empty if the person cancelled the dialog.
#[tauri::command]
pub async fn choose_definitions(
    backend: Backend<'_>,
    last: State<'_, LastAttempt>,
    window: WebviewWindow,
    replacing: Option<String>,
) -> Reply<Vec<Arrival>> {
    let paths = pickers::files(&window, "Choose definition files", "Definitions", &DEFINITION_EXTENSIONS).await?;
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    load(backend, &last, Attempt { paths, replacing }).await
}

#[tauri::command]
pub async fn reload_entities(backend: Backend<'_>, last: State<'_, LastAttempt>, name: String) -> Reply<Vec<Arrival>> {
    load(backend, &last, Attempt { paths: Vec::new(), replacing: Some(name) }).await
}

#[tauri::command]
pub async fn retry_definitions(backend: Backend<'_>, last: State<'_, LastAttempt>) -> Reply<Vec<Arrival>> {
    load(backend, &last, last.get()).await
}

#[tauri::command]
pub async fn add_sample_entities(backend: Backend<'_>) -> Reply<EntitiesView> {
    backend.call(|owner| owner.add_sample_entities()).await
}

#[tauri::command]
pub async fn set_filled_arguments(backend: Backend<'_>, name: String, filled: Filled) -> Reply<EntitiesView> {
    backend.call(move |owner| owner.set_filled_arguments(&name, filled)).await
}

#[tauri::command]
pub async fn entity_views(backend: Backend<'_>, name: String) -> Reply<Vec<EntityView>> {
    backend.call(move |owner| owner.entity_views(&name)).await
}

#[tauri::command]
pub async fn entity_tools(backend: Backend<'_>, name: String) -> Reply<BTreeMap<String, String>> {
    backend.call(move |owner| owner.entity_tools(&name)).await
}

#[tauri::command]
pub async fn entity_records(backend: Backend<'_>, name: String, filter: RecordFilter) -> Reply<RecordPage> {
    backend.call(move |owner| owner.entity_records(&name, &filter)).await
}

#[tauri::command]
pub async fn record_history(
    backend: Backend<'_>,
    name: String,
    entity: String,
    id: String,
    before: Option<i64>,
) -> Reply<RecordHistory> {
    backend.call(move |owner| owner.record_history(&name, &entity, &id, before)).await
}

#[tauri::command]
pub async fn erase_records(backend: Backend<'_>, entity: String) -> Reply<usize> {
    backend.call(move |owner| owner.erase_records(&entity)).await
}

async fn load(backend: Backend<'_>, last: &LastAttempt, attempt: Attempt) -> Reply<Vec<Arrival>> {
    let last = last.clone();
    backend.call(move |owner| Ok(vec![last.make(owner, attempt).into()])).await
}
