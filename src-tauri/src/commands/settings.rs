//! Settings, and "Something's wrong?".

use keylend_owner::{Departure, Diagnosis};
use tauri::{AppHandle, State};

use super::{Backend, Reply};
use crate::checkup::Checkup;
use crate::login;
use crate::remembered::Remembered;
use crate::sharing::{Sharing, SharingView};

#[tauri::command(async)]
pub fn starts_at_login(backend: Backend<'_>) -> Reply<bool> {
    login::is_on(&backend)
}

#[tauri::command(async)]
pub fn set_start_at_login(backend: Backend<'_>, remembered: State<'_, Remembered>, on: bool) -> Reply<()> {
    login::set(&backend, on)?;
    remembered.with(|told| told.login_offer = true);
    Ok(())
}

/// True once at most.
#[tauri::command(async)]
pub fn take_login_offer(backend: Backend<'_>, remembered: State<'_, Remembered>) -> Reply<bool> {
    Ok(!remembered.with(|told| std::mem::replace(&mut told.login_offer, true)) && !login::is_on(&backend)?)
}

#[tauri::command]
pub async fn sharing(sharing: State<'_, Sharing>, token: String) -> Reply<SharingView> {
    Ok(sharing.view(&token).await)
}

#[tauri::command]
pub async fn set_sharing(app: AppHandle, sharing: State<'_, Sharing>, on: bool) -> Reply<()> {
    sharing.set(&app, on).await.map(drop)
}

#[tauri::command]
pub async fn disconnect_everything(
    app: AppHandle,
    backend: Backend<'_>,
    sharing: State<'_, Sharing>,
) -> Reply<Departure> {
    let mut departure = backend.call(|owner| owner.disconnect_everything()).await?;
    departure.done.extend(sharing.set(&app, false).await?.then(|| "Sharing with other apps is off.".to_owned()));
    match login::set(&backend, false) {
        Ok(was_on) => departure.done.extend(was_on.then(|| "Keylend no longer starts at login.".to_owned())),
        Err(problem) => departure.left.push(problem.to_string()),
    }
    Ok(departure)
}

#[tauri::command]
pub const fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}

#[tauri::command]
pub fn quit(app: AppHandle) {
    app.exit(0);
}

#[tauri::command]
pub async fn diagnose(app: AppHandle, backend: Backend<'_>, checkup: State<'_, Checkup>) -> Reply<Option<Diagnosis>> {
    checkup.run(&app, &backend).await
}

#[tauri::command]
pub fn stop_diagnosing(checkup: State<'_, Checkup>) {
    checkup.stop();
}
