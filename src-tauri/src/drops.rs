//! Files that are dragged onto the main window. Their paths stay here: the page learns only that some have come.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use tauri::DragDropEvent;
use tauri::ipc::Channel;
use ts_rs::TS;

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Drag {
    Entered,
    Left,
    Dropped,
}

#[derive(Default)]
pub struct Drops(Mutex<Option<Listener>>);

struct Listener {
    page: Channel<Drag>,
    dropped: Vec<PathBuf>,
}

impl Drops {
    /// With no page, what is dropped is ignored, so that it can't be added later by surprise.
    pub fn tell(&self, page: Option<Channel<Drag>>) {
        *self.listener() = page.map(|page| Listener { page, dropped: Vec::new() });
    }

    pub fn note(&self, event: &DragDropEvent) {
        let (drag, paths) = match event {
            // Dragged text has no paths.
            DragDropEvent::Enter { paths, .. } if !paths.is_empty() => (Drag::Entered, [].as_slice()),
            DragDropEvent::Drop { paths, .. } => (Drag::Dropped, paths.as_slice()),
            DragDropEvent::Leave => (Drag::Left, [].as_slice()),
            _ => return,
        };
        let page = self.listener().as_mut().map(|listener| {
            listener.dropped.extend_from_slice(paths);
            listener.page.clone()
        });
        // The window may be closing.
        let _ = page.map(|page| page.send(drag));
    }

    pub fn take(&self) -> Vec<PathBuf> {
        self.listener().as_mut().map(|listener| std::mem::take(&mut listener.dropped)).unwrap_or_default()
    }

    fn listener(&self) -> MutexGuard<'_, Option<Listener>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
