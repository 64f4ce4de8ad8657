//! Hearing that an AI app's settings have been edited.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// A save can take several steps, between which the file is empty or gone. And some apps save very often.
const SAVING: Duration = Duration::from_secs(2);

/// Good for one edit, because a save may put another file in the watched one's place.
#[derive(Default)]
pub struct NextEdit {
    heard: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl NextEdit {
    /// A file that can't be watched is still looked at whenever the window is used.
    pub fn of(files: &[PathBuf]) -> Self {
        let heard = Arc::new(Notify::new());
        let (hearer, kinds) = (heard.clone(), Config::default().with_event_kinds(EventKindMask::CORE));
        let names: Vec<OsString> = files.iter().filter_map(|file| file.file_name()).map(Into::into).collect();
        let hear = move |event: notify::Result<Event>| {
            let is_watched = |path: &PathBuf| names.iter().any(|name| path.ends_with(name));
            if event.map_or(true, |event| event.paths.iter().any(is_watched)) {
                hearer.notify_one();
            }
        };
        let mut watcher = RecommendedWatcher::new(hear, kinds).ok();
        if let Some(watcher) = &mut watcher {
            for file in files {
                // Its folder, which may be a busy one, is watched only to hear a missing file come back.
                let _ = file.ancestors().take(2).find(|path| watcher.watch(path, RecursiveMode::NonRecursive).is_ok());
            }
        }
        Self { heard, _watcher: watcher }
    }

    pub async fn saved(self) {
        self.heard.notified().await;
        tokio::time::sleep(SAVING).await;
    }
}
