//! Hearing that any process has changed the state or History, without asking over and over.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::backend::Backend;

const FILES: [&str; 4] = ["state.db", "state.db-wal", "activity.db", "activity.db-wal"];
/// A write is heard before it is committed, and the commit is silent. So there are several looks, this far apart.
const LOOKS_MS: [u64; 6] = [150, 250, 500, 1000, 3000, 10_000];
/// Where the system has no watch to give.
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(1);

pub struct Changes(watch::Sender<()>);

impl Changes {
    pub fn watch(backend: Backend) -> Self {
        let changed = watch::Sender::new(());
        tauri::async_runtime::spawn(keep_looking(backend, changed.clone()));
        Self(changed)
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

async fn keep_looking(backend: Backend, changed: watch::Sender<()>) {
    let written = Arc::new(Notify::new());
    let watcher = listen(backend.home(), written.clone())
        .inspect_err(|error| tracing::warn!(%error, "the state folder can't be watched, so it is polled"));
    let (mut seen, mut waits) = (None, LOOKS_MS.iter());
    loop {
        let revision = backend.call(|owner| owner.revision()).await.ok();
        if std::mem::replace(&mut seen, revision) != revision {
            changed.send_replace(());
        }
        let wait = match (&watcher, waits.next()) {
            (Err(_), _) => UNWATCHED_INTERVAL,
            (Ok(_), Some(&wait)) => Duration::from_millis(wait),
            (Ok(_), None) => Duration::MAX,
        };
        if timeout(wait, written.notified()).await.is_ok() {
            waits = LOOKS_MS.iter();
            // A burst of writes is looked at once.
            sleep(Duration::from_millis(waits.next().copied().unwrap_or_default())).await;
        }
    }
}

fn listen(home: &Path, written: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let is_ours = |path: &Path| FILES.iter().any(|file| path.ends_with(file));
    let hear = move |event: notify::Result<Event>| {
        // Merely opening a database makes and removes its log, and may set the log's owner.
        let is_news = |event: Event| {
            let is_write = matches!(event.kind, notify::EventKind::Modify(kind)
                if !matches!(kind, notify::event::ModifyKind::Metadata(_)));
            let is_database = |path: &Path| path.extension().is_some_and(|extension| extension == "db");
            event.need_rescan() || event.paths.iter().any(|path| is_ours(path) && (is_write || is_database(path)))
        };
        if event.map_or(true, is_news) {
            written.notify_one();
        }
    };
    let mut watcher = RecommendedWatcher::new(hear, Config::default().with_event_kinds(EventKindMask::CORE))?;
    watcher.watch(home, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}
