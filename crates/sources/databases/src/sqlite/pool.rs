//! Read-only sessions, kept open for a little while between calls.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use keylend_gate::Failure;
use keylend_store::FileStamp;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::{Session, failure};
use crate::budget::Budget;
use crate::fault::Fault;
use crate::schema::Schema;

/// Most reads take less time than handing them to another thread would.
const INLINE: Duration = Duration::from_millis(3);
/// An open file can't be moved or deleted on Windows, nor taken for itself by the program that it belongs to.
const KEPT_OPEN: Duration = Duration::from_secs(10);
const MOST_AT_ONCE: usize = 8;
/// Sorting spills to disk beyond the cache's size, but an idle server should hold little.
const ROOMY_CACHE: &str = "PRAGMA cache_size = -16384";
const RESTING_CACHE: &str = "PRAGMA cache_size = -400";

pub(crate) struct Pool {
    /// `None` while no task is waiting to close them.
    idle: Arc<Mutex<Option<HashMap<PathBuf, Session>>>>,
    threads: Semaphore,
}

impl Pool {
    pub fn new() -> Self {
        Self { idle: Arc::default(), threads: Semaphore::new(MOST_AT_ONCE) }
    }

    /// Tries `look` here and now. `None` means that it needs [`Self::read`].
    pub fn read_at_once<T>(
        &self,
        path: &Path,
        asked_at: Instant,
        cancel: &CancellationToken,
        look: impl FnOnce(&Session, &Arc<Schema>) -> Result<Option<T>, Failure>,
    ) -> Result<Option<T>, Failure> {
        let kept = self.take(path, asked_at);
        let is_new = kept.is_none();
        let (path, mut session) = match kept {
            Some(kept) => kept,
            None => (path.to_owned(), Session::read_only(path)?),
        };
        // Calls that arrive together share one transaction, whose locks cost more than most reads do.
        let is_first = !session.is_open_after(asked_at);
        let seen = session.read_and_stay(asked_at, &Budget::brief(INLINE, cancel), |session, schema| {
            // Only now, since this reads the schema, which takes a lock and may take time.
            if is_new {
                session.connection.execute_batch(RESTING_CACHE).map_err(failure)?;
            }
            look(session, schema)
        });
        self.put_back(path, session);
        if is_first {
            let idle = self.idle.clone();
            tokio::spawn(async move {
                // The calls that are already waiting go first, and so do their replies.
                tokio::task::yield_now().await;
                idle.lock().iter_mut().flat_map(HashMap::values_mut).for_each(Session::roll_back);
            });
        }
        seen.or_else(|failure| {
            if Fault::Timeout.caused(&failure) || Fault::Busy.caused(&failure) { Ok(None) } else { Err(failure) }
        })
    }

    pub async fn read<T: Send + 'static>(
        &self,
        path: PathBuf,
        cancel: CancellationToken,
        look: impl FnOnce(&Session, &Arc<Schema>) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let _turn = self.threads.acquire().await;
        let kept = self.take(&path, Instant::now());
        let read = tokio::task::spawn_blocking(move || {
            let mut session = kept.map_or_else(|| Session::read_only(&path), |(_, session)| Ok(session))?;
            let seen = session.read(&Budget::full(&cancel), |session, schema| {
                session.connection.execute_batch(ROOMY_CACHE).map_err(failure)?;
                let seen = look(session, schema);
                let _ = session.connection.execute_batch(RESTING_CACHE);
                seen
            });
            Ok::<_, Failure>((seen, path, session))
        });
        let (seen, path, session) = read.await??;
        self.put_back(path, session);
        seen
    }

    pub fn close(&self, path: &Path) {
        drop(self.idle.lock().as_mut().and_then(|idle| idle.remove(path)));
    }

    fn take(&self, path: &Path, asked_at: Instant) -> Option<(PathBuf, Session)> {
        let kept = self.idle.lock().as_mut()?.remove_entry(path)?;
        // A file that was replaced would otherwise go on being read through its old descriptor.
        (kept.1.is_open_after(asked_at) || FileStamp::of(path).ok() == Some(kept.1.stamp)).then_some(kept)
    }

    fn put_back(&self, path: PathBuf, session: Session) {
        if session.is_stuck() {
            return;
        }
        let close_later = || {
            let idle = self.idle.clone();
            tokio::spawn(async move {
                tokio::time::sleep(KEPT_OPEN).await;
                idle.lock().take();
            });
            HashMap::new()
        };
        self.idle.lock().get_or_insert_with(close_later).insert(path, session);
    }
}
