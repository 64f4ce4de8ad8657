//! The system's notifications. None of them can answer a request for approval.

use notify_rust::{Notification, NotificationResponse};
use tauri::async_runtime::spawn_blocking;
use tauri::{AppHandle, Manager};

use crate::remembered::Remembered;

pub enum Answer {
    Button,
    /// On the notification itself.
    Click,
}

/// Returns whether the system took it. It blocks until then, but not for the answer.
pub fn ask(title: &str, body: &str, button: &str, answered: impl FnOnce(Answer) + Send + 'static) -> bool {
    let mut notification = plain(title, body);
    // macOS answers with the label, so that is also its id.
    notification.action(button, button);
    // Elsewhere a click needs no action, and this one would be drawn as a button.
    if cfg!(target_os = "linux") {
        notification.action("default", "Open Keylend");
    }
    let Ok(shown) = notification.show().inspect_err(|error| tracing::debug!(%error, "no notification was shown"))
    else {
        return false;
    };
    let wait = move || {
        let _ = shown.wait_for_response(|response: &NotificationResponse| match response {
            NotificationResponse::Action(_) => answered(Answer::Button),
            NotificationResponse::Default => answered(Answer::Click),
            _ => {}
        });
    };
    std::thread::Builder::new().spawn(wait).is_ok()
}

pub fn tell(title: &str, body: &str) -> bool {
    plain(title, body).show().is_ok()
}

/// Once ever. With no tray, nothing else shows that closing the window was not quitting.
pub fn say_still_running(app: &AppHandle) {
    let app = app.clone();
    spawn_blocking(move || {
        let remembered = app.state::<Remembered>();
        let body = "It will ask you before an AI app deletes or overwrites anything. \
            To get its window back, open Keylend again.";
        if !remembered.with(|told| told.still_running) && tell("Keylend is still running", body) {
            remembered.with(|told| told.still_running = true);
        }
    });
}

/// Names go in the `title`, since some systems read the `body` as markup.
fn plain(title: &str, body: &str) -> Notification {
    // The identifier in `tauri.conf.json`, by which these systems know the installed app.
    #[cfg(any(windows, target_os = "macos"))]
    const IDENTIFIER: &str = "app.keylend.desktop";
    // It refuses to be set twice.
    #[cfg(target_os = "macos")]
    let _ = notify_rust::set_application(IDENTIFIER);
    let mut notification = Notification::new();
    notification.appname("Keylend").icon("keylend-desktop").summary(title).body(body);
    #[cfg(windows)]
    notification.app_id(IDENTIFIER);
    notification
}
