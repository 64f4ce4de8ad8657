//! Spreadsheets as databases. Each is read into a private SQLite copy, in which every query runs.

mod adding;
mod copying;
mod corrections;
mod describing;
mod filling;
mod listing;
mod loading;
mod manifest;
pub(crate) mod replacing;
mod review;
mod saving;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

pub use adding::add;
pub use corrections::correct;
pub(crate) use describing::{CHANGED, COPY_ID, Origin, describe, outdated, require_corrected};
use keylend_gate::Failure;
pub use keylend_sheets::{EXTENSIONS, is_spreadsheet};
use keylend_store::{Home, SourceKind, SourceRecord, SpreadsheetRecord};
use keylend_wire::Requester;
pub(crate) use loading::Loader;
pub use loading::{Progress, Watch};
pub use review::{SheetColumn, SheetView, TopRow, review};
pub(crate) use saving::Saving;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::files;
use crate::progress::{REPORTED_EVERY, Reporter};
use crate::source::misrouted;

/// Clients give up on a call after 60 s, and the query is still to come.
const PATIENCE: Duration = Duration::from_secs(40);

/// A spreadsheet source, and where its copy is.
#[derive(Clone)]
pub(crate) struct Sheets {
    pub id: String,
    pub record: Arc<SpreadsheetRecord>,
    pub copy: PathBuf,
}

pub(crate) fn copy_of(home: &Home, database: &SourceRecord) -> PathBuf {
    files::suffixed(&home.spreadsheet_copies().join(&database.id), ".db")
}

impl Sheets {
    pub fn of(home: &Home, database: &SourceRecord) -> Result<Self, Failure> {
        let SourceKind::Spreadsheet(record) = &database.kind else { return Err(misrouted()) };
        Ok(Self { id: database.id.clone(), record: record.clone(), copy: copy_of(home, database) })
    }

    /// Brings the copy up to date. That goes on even if the call ends, since the next would only start it again.
    pub async fn refresh(
        self,
        cancel: &CancellationToken,
        requester: Option<Arc<dyn Requester>>,
    ) -> Result<(), Failure> {
        let (percent, deadline) = (Arc::new(AtomicU64::new(0)), Instant::now() + PATIENCE);
        let (told, mut reporter) = (percent.clone(), Reporter::new(requester));
        let mut loading = tokio::task::spawn_blocking(move || {
            let watch = |progress: Progress<'_>| {
                told.store(progress.percent.into(), Ordering::Relaxed);
                true
            };
            Loader::new(&self, &watch).refresh().map(drop)
        });
        loop {
            tokio::select! {
                biased;
                loaded = &mut loading => return loaded?,
                () = cancel.cancelled() => return Err(Failure::Cancelled),
                () = sleep_until(deadline) => {
                    let percent = percent.load(Ordering::Relaxed);
                    let message = format!("the spreadsheet is still being read ({percent}%). Nothing was done. Try again soon.");
                    return Err(Failure::new("database_busy", message));
                }
                () = sleep(REPORTED_EVERY) => reporter.tell(percent.load(Ordering::Relaxed)),
            }
        }
    }
}
