//! Hearing of changes to a folder that is too large to look through for every call.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::folder::{Folder, is_hidden_name};

pub(crate) struct Lookout {
    has_news: Arc<AtomicBool>,
    /// Of the folder that is watched.
    pub identity: Option<String>,
    _watcher: RecommendedWatcher,
}

impl Lookout {
    /// `None` where the system can't watch it, or has no more watches to give.
    pub fn over(folder: &Folder) -> Option<Self> {
        let (root, identity) = (&folder.root, folder.identity());
        let (has_news, folder) = (Arc::new(AtomicBool::new(true)), root.to_owned());
        let is_hidden =
            move |path: &PathBuf| path.strip_prefix(&folder).is_ok_and(|path| path.iter().any(is_hidden_name));
        let heard = has_news.clone();
        let hear = move |event: notify::Result<Event>| {
            if !event.is_ok_and(|event| !event.paths.is_empty() && event.paths.iter().all(&is_hidden)) {
                heard.store(true, Ordering::SeqCst);
            }
        };
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(hear, config).ok()?;
        watcher.watch(root, RecursiveMode::Recursive).ok()?;
        Some(Self { has_news, identity, _watcher: watcher })
    }

    /// Whether anything has changed since this was last asked.
    pub fn take_news(&self) -> bool {
        self.has_news.swap(false, Ordering::SeqCst)
    }
}
