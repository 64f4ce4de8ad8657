//! The approval window's commands. No other window holds these permissions.

use keylend_approvals::{Decision, Desk, Request};
use keylend_owner::{Problem, Sample};
use tauri::ipc::Channel;
use tauri::{AppHandle, State, WebviewWindow};

use super::{Backend, Reply};
use crate::afar::Afar;
use crate::approval_window::{self, Agenda};

#[tauri::command]
pub fn watch_queue(app: AppHandle, on_change: Channel<Agenda>) {
    approval_window::subscribe(&app, on_change);
}

/// Not `async`, so that it runs on the main thread.
#[tauri::command]
pub fn present(window: WebviewWindow, height: f64, wide: bool) -> Reply<()> {
    approval_window::present(&window, height, wide).map_err(Problem::failed)
}

/// The page names a request and never a file, so it can read only the rows that it is being asked about.
#[tauri::command]
pub async fn listed_rows(
    backend: Backend<'_>,
    desk: State<'_, Desk>,
    afar: State<'_, Afar>,
    id: u64,
    sample: usize,
    offset: usize,
) -> Reply<Sample> {
    let prompt = waiting(&desk, id)?.prompt;
    if let Some(url) = &prompt.server {
        return Ok(afar.server(url).await?.listed_rows(&prompt.digest, sample, offset).await?);
    }
    let listing = prompt.listing.ok_or_else(|| Problem::invalid("That request lists no rows."))?;
    backend.call(move |owner| owner.listed_rows(&listing, sample, offset)).await
}

#[tauri::command]
pub async fn answer(
    desk: State<'_, Desk>,
    id: u64,
    digest: String,
    decision: Decision,
    typed_name: Option<String>,
) -> Reply<()> {
    desk.answer(id, &digest, decision, typed_name.as_deref()).map_err(Problem::invalid)
}

/// Pauses whoever made this request, and refuses all that they are waiting for.
#[tauri::command]
pub async fn pause_asker(backend: Backend<'_>, desk: State<'_, Desk>, id: u64) -> Reply<()> {
    let token_id = waiting(&desk, id)?.prompt.token_id;

    let asker = token_id.clone();
    backend.call(move |owner| owner.set_paused(&asker, true)).await?;
    for request in desk.queue().iter().filter(|request| request.prompt.token_id == token_id) {
        // The pause may have withdrawn it already, which is as good.
        let _ = desk.answer(request.id, &request.prompt.digest, Decision::Decline, None);
    }
    Ok(())
}

#[tauri::command]
pub fn end_practice(app: AppHandle) {
    approval_window::set_practice(&app, false);
}

fn waiting(desk: &Desk, id: u64) -> Reply<Request> {
    let request = desk.queue().into_iter().find(|request| request.id == id);
    request.ok_or_else(|| Problem::invalid("That request is no longer waiting."))
}
