//! The tray icon. Without one, opening Keylend again brings its window back.

use std::time::Duration;

use keylend_approvals::Desk;
use tauri::image::Image;
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Manager, include_image};
use tokio::sync::Notify;

use crate::backend::Backend;
use crate::changes::Changes;
use crate::tray_menu::{self, Contents, Pauses};
use crate::{approval_window, panics};

/// Nothing announces that an access has run out of time.
const LOOK_AGAIN: Duration = Duration::from_secs(15 * 60);

#[cfg(target_os = "macos")]
const ICONS: (Image<'_>, Image<'_>) =
    (include_image!("../icons/tray-template.png"), include_image!("../icons/tray-waiting-template.png"));
#[cfg(not(target_os = "macos"))]
const ICONS: (Image<'_>, Image<'_>) =
    (include_image!("../icons/tray.png"), include_image!("../icons/tray-waiting.png"));

#[derive(Default)]
struct Stale(Notify);

pub fn add(app: &AppHandle) {
    match panics::contain(|| build(app)) {
        Some(Ok(tray)) => {
            app.manage(Stale::default());
            tauri::async_runtime::spawn(keep_current(app.clone(), tray));
        }
        Some(Err(error)) => tracing::warn!(%error, "running without a tray icon"),
        None => tracing::warn!("running without a tray icon"),
    }
}

pub fn refresh(app: &AppHandle) {
    if let Some(stale) = app.try_state::<Stale>() {
        stale.0.notify_one();
    }
}

fn build(app: &AppHandle) -> tauri::Result<TrayIcon> {
    TrayIconBuilder::new()
        .icon_templated(ICONS.0)
        .tooltip("Keylend")
        .menu(&Contents::default().menu(app)?)
        .on_menu_event(tray_menu::on_choice)
        .on_tray_icon_event(|tray, event| {
            if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
                approval_window::bring_forward(tray.app_handle());
            }
        })
        .build(app)
}

async fn keep_current(app: AppHandle, tray: TrayIcon) {
    let (mut changes, mut shown) = (app.state::<Changes>().subscribe(), Contents::default());
    let stale = &app.state::<Stale>().inner().0;
    loop {
        let pauses = app.state::<Backend>().call(Pauses::read).await.ok();
        let waiting = app.state::<Desk>().queue().iter().filter(|request| !request.approved).count();
        let contents = Contents { waiting, pauses };
        // Replacing a menu closes it, so that is done only for a difference.
        if contents != shown {
            match show(&tray, &contents) {
                Ok(()) => shown = contents,
                Err(error) => tracing::warn!(%error, "the tray could not be updated"),
            }
        }
        tokio::select! {
            _ = changes.changed() => {}
            () = stale.notified() => {}
            () = tokio::time::sleep(LOOK_AGAIN) => {}
        }
    }
}

fn show(tray: &TrayIcon, contents: &Contents) -> tauri::Result<()> {
    let is_waiting = contents.waiting > 0;
    tray.set_icon_templated(Some(if is_waiting { ICONS.1 } else { ICONS.0 }))?;
    tray.set_tooltip(Some(contents.tooltip()))?;
    // Linux has no tooltips and reports no clicks. There the count is beside the icon, and first in the menu.
    tray.set_title(Some(if is_waiting { contents.waiting.to_string() } else { String::new() }))?;
    tray.set_show_menu_on_left_click(!is_waiting)?;
    tray.set_menu(Some(contents.menu(tray.app_handle())?))
}
