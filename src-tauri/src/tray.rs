//! The tray icon. Without one, opening Keylend again brings its window back.

use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuEvent};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, include_image};

use crate::{main_window, panics};

const OPEN: &str = "open";
const QUIT: &str = "quit";

#[cfg(target_os = "macos")]
const ICON: Image<'_> = include_image!("../icons/tray-template.png");
#[cfg(not(target_os = "macos"))]
const ICON: Image<'_> = include_image!("../icons/tray.png");

pub fn add(app: &AppHandle) {
    match panics::contain(|| build(app)) {
        Some(Ok(())) => {}
        Some(Err(error)) => tracing::warn!(%error, "running without a tray icon"),
        None => tracing::warn!("running without a tray icon"),
    }
}

fn build(app: &AppHandle) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app).text(OPEN, "Open Keylend").separator().text(QUIT, "Quit Keylend").build()?;
    TrayIconBuilder::new().icon_templated(ICON).tooltip("Keylend").menu(&menu).on_menu_event(on_choice).build(app)?;
    Ok(())
}

fn on_choice(app: &AppHandle, choice: MenuEvent) {
    match choice.id().as_ref() {
        OPEN => main_window::show_soon(app),
        QUIT => app.exit(0),
        _ => {}
    }
}
