//! The main window. Closing it frees its webview, and the app carries on in the tray.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tauri::async_runtime::{self, JoinHandle};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, WindowEvent};

use crate::backend::Backend;
use crate::drops::Drops;
use crate::webview;

const LABEL: &str = "main";
const WATCH_INTERVAL: Duration = Duration::from_millis(400);

pub fn show(app: &AppHandle) -> tauri::Result<()> {
    if let Some(window) = app.get_webview_window(LABEL) {
        window.unminimize()?;
        return window.set_focus();
    }
    let window = webview::confined(app, LABEL, "index.html")
        .title("Keylend")
        .inner_size(820.0, 560.0)
        .min_inner_size(680.0, 460.0)
        .build()?;
    let app = app.clone();
    window.on_window_event(move |event| match event {
        WindowEvent::DragDrop(event) => app.state::<Drops>().note(event),
        WindowEvent::Destroyed => {
            app.state::<Watcher>().replace(None);
            app.state::<Drops>().tell(None);
        }
        _ => {}
    });
    Ok(())
}

/// For event handlers: on Windows, building a window inside one deadlocks.
pub fn show_soon(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn_blocking(move || {
        if let Err(error) = show(&app) {
            tracing::error!(%error, "the main window could not be shown");
        }
    });
}

/// Tells the page when any process has changed state or history. It runs only while the window is open.
#[derive(Default)]
pub struct Watcher(Mutex<Option<Watch>>);

struct Watch {
    task: JoinHandle<()>,
    page: Channel<()>,
}

impl Watcher {
    pub fn start(&self, backend: Backend, on_change: Channel<()>) {
        let page = on_change.clone();
        let task = async_runtime::spawn(async move {
            let mut seen = None;
            loop {
                let revision = backend.call(|owner| owner.revision()).await.ok();
                if std::mem::replace(&mut seen, revision) != revision && on_change.send(()).is_err() {
                    return;
                }
                // State that can't be read is tried again when the person asks, not in a loop.
                if revision.is_none() {
                    return;
                }
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
        });
        self.replace(Some(Watch { task, page }));
    }

    /// For a change that leaves no mark on the state or History, such as to what can be undone.
    pub fn announce(&self) {
        let page = self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(|watch| watch.page.clone());
        // The window may be closing.
        let _ = page.map(|page| page.send(()));
    }

    fn replace(&self, watch: Option<Watch>) {
        let previous = std::mem::replace(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), watch);
        if let Some(previous) = previous {
            previous.task.abort();
        }
    }
}
