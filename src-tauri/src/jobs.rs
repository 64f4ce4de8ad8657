//! Long readings of spreadsheets and documents. Each tells the page how far it has got, and the page can stop it.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use keylend_owner::{Problem, Progress, Watch};
use keylend_policy::text::reveal;
use serde::Serialize;
use tauri::ipc::Channel;
use ts_rs::TS;

const TOLD_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Serialize, TS)]
#[ts(export)]
pub struct Headway {
    file: String,
    percent: u8,
}

/// Those that are still wanted, each known by the id of its channel.
#[derive(Clone, Default)]
pub struct Jobs(Arc<Mutex<HashSet<u32>>>);

pub struct Job {
    jobs: Jobs,
    page: Channel<Headway>,
}

impl Jobs {
    pub fn start(&self, page: Channel<Headway>) -> Job {
        self.wanted().insert(page.id());
        Job { jobs: self.clone(), page }
    }

    pub fn stop(&self, id: u32) {
        self.wanted().remove(&id);
    }

    fn wanted(&self) -> MutexGuard<'_, HashSet<u32>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Job {
    /// `None` if it was stopped in time. `subject` is named until the work names a file.
    pub fn run<T>(
        &self,
        subject: &str,
        work: impl FnOnce(Watch<'_>) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        if !self.is_wanted() {
            return Ok(None);
        }
        let tell = |file: &str, percent| {
            // Reading goes on if the window has closed.
            let _ = self.page.send(Headway { file: reveal(if file.is_empty() { subject } else { file }), percent });
            Instant::now()
        };
        let told = Cell::new(tell(subject, 0));
        let result = work(&|Progress { file, percent }| {
            if told.get().elapsed() >= TOLD_EVERY {
                told.set(tell(file, percent));
            }
            self.is_wanted()
        });
        if result.is_err() && !self.is_wanted() { Ok(None) } else { result.map(Some) }
    }

    fn is_wanted(&self) -> bool {
        self.jobs.wanted().contains(&self.page.id())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.jobs.stop(self.page.id());
    }
}
