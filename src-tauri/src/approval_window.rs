//! The approval window. It is kept loaded and hidden beside the main window and for a while after a request, because
//! making a webview is slow. Otherwise it is let go, because a webview takes more memory than all the rest.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use keylend_approvals::{Desk, DeskError, Request};
use keylend_store::Home;
use serde::Serialize;
use tauri::async_runtime::{self, JoinHandle};
use tauri::ipc::Channel;
use tauri::utils::config::BackgroundThrottlingPolicy;
use tauri::{AppHandle, LogicalSize, Manager, PhysicalPosition, WebviewWindow, WindowEvent};
use ts_rs::TS;

use crate::{main_window, tray, webview};

const LABEL: &str = "approval";
const KEPT_FOR: Duration = Duration::from_secs(60);
const WIDTH: f64 = 420.0;
/// While it lists every affected row.
const WIDE: f64 = 780.0;
const LEAST_HEIGHT: f64 = 160.0;
const MOST_HEIGHT: f64 = 640.0;
/// Leaves room for the title bar, so that the buttons are on screen however small it is.
const MOST_OF_SCREEN: f64 = 0.85;

/// What the approval window has to show.
#[derive(Serialize, TS)]
#[ts(export)]
pub struct Agenda {
    requests: Vec<Request>,
    /// The person asked for a practice question. It never reaches the desk.
    practice: bool,
}

impl Agenda {
    fn read(app: &AppHandle) -> Self {
        let requests = app.try_state::<Desk>().map(|desk| desk.queue()).unwrap_or_default();
        let practice = &app.state::<Page>().inner().practice;
        // A real request ends the practice, so that the two are never mistaken for each other.
        if !requests.is_empty() {
            practice.store(false, Ordering::Relaxed);
        }
        Self { requests, practice: practice.load(Ordering::Relaxed) }
    }

    const fn is_empty(&self) -> bool {
        self.requests.is_empty() && !self.practice
    }
}

#[derive(Default)]
struct Page {
    /// Absent until the page has loaded.
    channel: Mutex<Option<Channel<Agenda>>>,
    loading: Mutex<()>,
    unloading: Mutex<Option<JoinHandle<()>>>,
    practice: AtomicBool,
    wide: AtomicBool,
    /// From before it was last placed. The system goes on reporting this for a moment.
    former_width: AtomicU32,
}

pub fn open_desk(app: &AppHandle, home: &Home) -> Result<(), DeskError> {
    let runtime = tauri::async_runtime::handle();
    let _inside_runtime = runtime.inner().enter();
    app.manage(Page::default());
    let notified = app.clone();
    app.manage(Desk::open(home, move || {
        publish_soon(&notified);
        tray::refresh(&notified);
    })?);
    Ok(())
}

/// On another thread: on Windows, building a window inside an event handler deadlocks.
pub fn load_soon(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn_blocking(move || {
        let _alone = app.state::<Page>().inner().loading.lock().unwrap_or_else(PoisonError::into_inner);
        if app.get_webview_window(LABEL).is_none()
            && let Err(error) = create_hidden(&app)
        {
            tracing::error!(%error, "the approval window could not be made");
        }
    });
}

pub fn unload_later(app: &AppHandle) {
    let handle = app.clone();
    let timer = async_runtime::spawn(async move {
        tokio::time::sleep(KEPT_FOR).await;
        let app = handle.clone();
        // This fails only while the app is closing.
        let _ = handle.run_on_main_thread(move || {
            let is_unwanted = Agenda::read(&app).is_empty() && !main_window::is_open(&app);
            if let Some(Err(error)) = app.get_webview_window(LABEL).filter(|_| is_unwanted).map(|it| it.destroy()) {
                tracing::warn!(%error, "the approval window stays loaded");
            }
        });
    });
    let earlier = app.state::<Page>().unloading.lock().unwrap_or_else(PoisonError::into_inner).replace(timer);
    if let Some(earlier) = earlier {
        earlier.abort();
    }
}

pub fn bring_forward(app: &AppHandle) {
    let window = app.get_webview_window(LABEL).filter(|_| !Agenda::read(app).is_empty());
    if let Some(Err(error)) = window.map(|window| window.unminimize().and_then(|()| window.set_focus())) {
        tracing::warn!(%error, "the approval window could not be brought forward");
    }
}

fn create_hidden(app: &AppHandle) -> tauri::Result<()> {
    let window = webview::confined(app, LABEL, "approval.html")
        .title("Keylend approval")
        .inner_size(WIDTH, 400.0)
        .min_inner_size(WIDTH, LEAST_HEIGHT)
        .visible(false)
        .always_on_top(true)
        .visible_on_all_workspaces(true)
        .minimizable(false)
        .maximizable(false)
        .background_throttling(BackgroundThrottlingPolicy::Disabled)
        .build()?;
    let app = app.clone();
    window.on_window_event(move |event| match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            app.state::<Desk>().decline_all();
            set_practice(&app, false);
        }
        WindowEvent::Destroyed => {
            app.state::<Page>().channel.lock().unwrap_or_else(PoisonError::into_inner).take();
            // A request may have come while it was going. From another thread, this runs after it has gone.
            let app = app.clone();
            async_runtime::spawn_blocking(move || publish_soon(&app));
        }
        _ => {}
    });
    Ok(())
}

pub fn subscribe(app: &AppHandle, on_change: Channel<Agenda>) {
    *app.state::<Page>().channel.lock().unwrap_or_else(PoisonError::into_inner) = Some(on_change);
    publish_soon(app);
}

pub fn set_practice(app: &AppHandle, practice: bool) {
    app.state::<Page>().practice.store(practice, Ordering::Relaxed);
    publish_soon(app);
}

/// The queue is read on the main thread, as in [`present`], so that showing and hiding can't overtake each other.
fn publish_soon(app: &AppHandle) {
    let handle = app.clone();
    let scheduled = app.run_on_main_thread(move || {
        if let Err(error) = publish(&handle) {
            tracing::error!(%error, "the approval window could not be updated");
        }
    });
    if let Err(error) = scheduled {
        tracing::warn!(%error, "the queue changed while the app was closing");
    }
}

fn publish(app: &AppHandle) -> tauri::Result<()> {
    let agenda = Agenda::read(app);
    let Some(window) = app.get_webview_window(LABEL) else {
        if !agenda.is_empty() {
            load_soon(app);
        }
        return Ok(());
    };
    if agenda.is_empty() {
        unload_later(app);
        window.hide()?;
    }
    let page = app.state::<Page>().channel.lock().unwrap_or_else(PoisonError::into_inner).clone();
    page.map_or(Ok(()), |page| page.send(agenda))
}

/// The page calls this once it has laid a request out, so the window never appears empty or at the wrong size.
pub fn present(window: &WebviewWindow, content_height: f64, wide: bool) -> tauri::Result<()> {
    if Agenda::read(window.app_handle()).is_empty() {
        return Ok(());
    }
    let screen = window.current_monitor()?.or(window.primary_monitor()?);
    let room = screen.as_ref().map_or(MOST_HEIGHT, |screen| {
        f64::from(screen.work_area().size.height) / screen.scale_factor() * MOST_OF_SCREEN
    });
    let tallest = room.clamp(LEAST_HEIGHT, MOST_HEIGHT);
    let height = content_height.clamp(LEAST_HEIGHT, tallest);

    let widest = screen
        .as_ref()
        .map_or(WIDE, |screen| f64::from(screen.work_area().size.width) / screen.scale_factor() * MOST_OF_SCREEN);
    let width = if wide { widest.clamp(WIDTH, WIDE) } else { WIDTH };

    let (page, size, is_visible) = (window.state::<Page>(), window.inner_size()?, window.is_visible()?);
    if page.wide.swap(wide, Ordering::Relaxed) == wide && is_visible {
        // A width that the person dragged it to is kept. One that it has yet to shed is not.
        let is_stale = page.former_width.load(Ordering::Relaxed) == size.width;
        let width = if is_stale { width } else { size.to_logical(window.scale_factor()?).width };
        return window.set_size(LogicalSize::new(width, height));
    }
    page.former_width.store(size.width, Ordering::Relaxed);
    window.set_size(LogicalSize::new(width, height))?;
    if let Some(screen) = screen {
        // Placed as if at its tallest, so that opening Details never pushes the buttons off the screen.
        let (area, scale) = (screen.work_area(), screen.scale_factor());
        let x = f64::from(area.position.x) + (f64::from(area.size.width) - width * scale) / 2.0;
        let y = f64::from(area.position.y) + (f64::from(area.size.height) - tallest * scale) / 2.0;
        window.set_position(PhysicalPosition::new(x, y))?;
    }
    if is_visible {
        return Ok(());
    }
    window.show()?;
    window.set_focus()
}
