//! Hearing that an AI app's settings have been edited.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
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
    /// A file that can't be watched, such as a missing one, is still looked at whenever the window is used.
    pub fn of(files: &[PathBuf]) -> Self {
        let heard = Arc::new(Notify::new());
        let (hearer, kinds) = (heard.clone(), Config::default().with_event_kinds(EventKindMask::CORE));
        let mut watcher = RecommendedWatcher::new(move |_| hearer.notify_one(), kinds).ok();
        if let Some(watcher) = &mut watcher {
            for file in files {
                let _ = watcher.watch(file, RecursiveMode::NonRecursive);
            }
        }
        Self { heard, _watcher: watcher }
    }

    pub async fn saved(self) {
        self.heard.notified().await;
        tokio::time::sleep(SAVING).await;
    }
}
