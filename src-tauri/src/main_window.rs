//! The main window. Closing it frees its webview, and the app carries on in the tray.

use std::sync::{Mutex, PoisonError};

use tauri::async_runtime::{self, JoinHandle};
use tauri::ipc::Channel;
use tauri::webview::{PageLoadEvent, PageLoadPayload};
use tauri::{AppHandle, Manager, WebviewWindow, WindowEvent};

use crate::backend::Backend;
use crate::changes::Changes;
use crate::drops::Drops;
use crate::edits::NextEdit;
use crate::{approval_window, notifications, webview};

const LABEL: &str = "main";

pub fn show(app: &AppHandle) -> tauri::Result<()> {
    if let Some(window) = app.get_webview_window(LABEL) {
        window.show()?;
        window.unminimize()?;
        return window.set_focus();
    }
    let window = webview::confined(app, LABEL, "index.html")
        .title("Keylend")
        .inner_size(820.0, 560.0)
        .min_inner_size(680.0, 460.0)
        .visible(false)
        .on_page_load(show_when_loaded)
        .build()?;
    let app = app.clone();
    window.on_window_event(move |event| match event {
        WindowEvent::DragDrop(event) => app.state::<Drops>().note(event),
        WindowEvent::CloseRequested { .. } => notifications::say_still_running(&app),
        WindowEvent::Destroyed => {
            approval_window::unload_later(&app);
            app.state::<Watcher>().replace(None);
            app.state::<Drops>().tell(None);
        }
        _ => {}
    });
    Ok(())
}

/// Any sooner, it would be blank, and WebKitGTK can spend half a second waiting for something to draw in it.
#[expect(clippy::needless_pass_by_value, reason = "the signature is Tauri's")]
fn show_when_loaded(window: WebviewWindow, load: PageLoadPayload<'_>) {
    if load.event() != PageLoadEvent::Finished {
        return;
    }
    if let Err(error) = window.show() {
        tracing::error!(%error, "the main window could not be shown");
    }
    // A request that came meanwhile stays on top, so it has to keep the keyboard.
    approval_window::bring_forward(window.app_handle());
}

pub fn is_open(app: &AppHandle) -> bool {
    app.get_webview_window(LABEL).is_some()
}

pub fn show_access(app: &AppHandle, id: String) {
    let watcher = app.state::<Watcher>();
    *watcher.requested.lock().unwrap_or_else(PoisonError::into_inner) = Some(id);
    watcher.announce();
    show_soon(app);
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

/// While the window is open, tells its page when any process has changed state, History or a connected app's settings.
#[derive(Default)]
pub struct Watcher {
    watch: Mutex<Option<Watch>>,
    /// The access whose page is to be shown next.
    requested: Mutex<Option<String>>,
}

struct Watch {
    task: JoinHandle<()>,
    page: Channel<()>,
}

impl Watcher {
    pub fn start(&self, app: &AppHandle, on_change: Channel<()>) {
        let task = async_runtime::spawn(keep_telling(app.clone(), on_change.clone()));
        self.replace(Some(Watch { task, page: on_change }));
    }

    pub fn take_request(&self) -> Option<String> {
        self.requested.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// For a change that leaves no mark on the state or History, such as to what can be undone.
    pub fn announce(&self) {
        let page = self.watch.lock().unwrap_or_else(PoisonError::into_inner).as_ref().map(|watch| watch.page.clone());
        // The window may be closing.
        let _ = page.map(|page| page.send(()));
    }

    fn replace(&self, watch: Option<Watch>) {
        let previous = std::mem::replace(&mut *self.watch.lock().unwrap_or_else(PoisonError::into_inner), watch);
        if let Some(previous) = previous {
            previous.task.abort();
        }
    }
}

async fn keep_telling(app: AppHandle, page: Channel<()>) {
    let mut changes = app.state::<Changes>().subscribe();
    loop {
        // Watched before the page reads them, so that no edit falls between the two.
        let edit = app.state::<Backend>().call(|owner| Ok(NextEdit::of(&owner.connected_configs()?))).await;
        if page.send(()).is_err() {
            return;
        }
        tokio::select! {
            _ = changes.changed() => {}
            () = edit.unwrap_or_default().saved() => {}
        }
    }
}
