//! The servers that this computer looks after, and its own server's lockdown.

use keylend_store::Enrolment;
use tauri::State;

use super::{Backend, Reply};
use crate::afar::{Afar, Errand, Oversight};

#[tauri::command]
pub async fn enrol(backend: Backend<'_>, afar: State<'_, Afar>, ticket: String) -> Reply<Enrolment> {
    let enrolment = backend.call(move |owner| owner.enrol(&ticket)).await?;
    afar.catch_up(&backend).await.map(|()| enrolment)
}

/// False if the server could not be told.
#[tauri::command]
pub async fn leave_server(backend: Backend<'_>, afar: State<'_, Afar>, id: String) -> Reply<bool> {
    let is_known = backend.call(move |owner| owner.leave(&id)).await?;
    afar.catch_up(&backend).await.map(|()| is_known)
}

#[tauri::command]
pub async fn oversee(afar: State<'_, Afar>, url: String) -> Reply<Oversight> {
    Ok(afar.server(&url).await?.oversee().await?)
}

/// False if a person said no.
#[tauri::command]
pub async fn run_errand(afar: State<'_, Afar>, url: String, errand: Errand) -> Reply<bool> {
    Ok(afar.server(&url).await?.run(&errand).await?)
}

#[tauri::command]
pub async fn lift_lockdown(backend: Backend<'_>) -> Reply<()> {
    backend.call(|owner| owner.set_locked_down(false)).await
}
