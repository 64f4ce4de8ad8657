//! A gate's way of writing history. Reads are noted in the background so that they never wait for the disk; a
//! change is written before it runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};

use crate::{Activity, Entry, EntryId, Fault, Home, Presence, State, StoreError};

/// This many notes a second are each written at once. Beyond that they are gathered for `GATHERING`.
const UNHURRIED_WRITES: u32 = 50;
const GATHERING: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sighting {
    /// An AI app reached Keylend.
    Contact,
    /// It called a tool, which also restarts the idle clock.
    Use,
}

pub struct Recorder {
    shared: Arc<Shared>,
    presence: Presence,
    writer: Mutex<Option<JoinHandle<()>>>,
}

struct Shared {
    home: Home,
    activity: Activity,
    queue: Mutex<Queue>,
    work: Condvar,
    /// Held from taking notes off the queue until they are written, which keeps history in order.
    turn: Mutex<()>,
}

#[derive(Default)]
struct Queue {
    entries: Vec<Entry>,
    sightings: HashMap<(String, Sighting), Timestamp>,
    failure: Option<StoreError>,
    closing: bool,
}

impl Recorder {
    pub fn start(home: &Home) -> Result<Self, StoreError> {
        let shared = Arc::new(Shared {
            home: home.clone(),
            activity: Activity::open(home)?,
            queue: Mutex::default(),
            work: Condvar::new(),
            turn: Mutex::default(),
        });
        let presence = Presence::announce(home)?;
        let background = shared.clone();
        let writer = thread::Builder::new().name("history".into()).spawn(move || background.keep_writing());
        let writer = writer.map_err(|error| Fault::from(error).at(&home.activity_file()))?;
        Ok(Self { shared, presence, writer: Mutex::new(Some(writer)) })
    }

    /// Stands for this process for as long as the recorder lives.
    pub fn presence(&self) -> &Presence {
        &self.presence
    }

    /// Fails while history can't be written, so that a gate can refuse what it could not record.
    pub fn health(&self) -> Result<(), StoreError> {
        self.shared.queue.lock().failure.clone().map_or(Ok(()), Err)
    }

    pub fn note(&self, entry: Entry) {
        self.shared.queue.lock().entries.push(entry);
        self.shared.work.notify_one();
    }

    pub fn sight(&self, token_id: &str, sighting: Sighting, at: Timestamp) {
        self.shared.queue.lock().sightings.insert((token_id.to_owned(), sighting), at);
        self.shared.work.notify_one();
    }

    /// Blocks until the entry is on disk. With `id`, it replaces that entry.
    pub fn save(&self, id: Option<EntryId>, entry: &Entry) -> Result<EntryId, StoreError> {
        self.shared.write_entries()?;
        self.shared.activity.save(id, entry, &self.presence)
    }

    /// Writes what is still queued, and stops.
    pub fn close(&self) {
        self.shared.queue.lock().closing = true;
        self.shared.work.notify_one();
        if let Some(writer) = self.writer.lock().take() {
            let _ = writer.join();
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.close();
    }
}

impl Shared {
    fn keep_writing(&self) {
        // A connection of its own, so that a call never waits behind one of these writes.
        let mut state = None;
        let (mut second, mut writes) = (Instant::now(), 0);
        loop {
            let mut queue = self.queue.lock();
            self.work.wait_while(&mut queue, |queue| {
                queue.entries.is_empty() && queue.sightings.is_empty() && !queue.closing
            });
            let (sightings, closing) = (std::mem::take(&mut queue.sightings), queue.closing);
            drop(queue);

            if let Err(error) = self.write_sightings(&mut state, sightings) {
                tracing::warn!("the time of last use was not saved: {error}");
            }
            let written = self.write_entries();
            if second.elapsed() > Duration::from_secs(1) {
                (second, writes) = (Instant::now(), 0);
            }
            writes += 1;
            match written {
                _ if closing => return,
                Err(_) => thread::sleep(RETRY),
                Ok(()) if writes > UNHURRIED_WRITES => thread::sleep(GATHERING),
                Ok(()) => {}
            }
        }
    }

    fn write_entries(&self) -> Result<(), StoreError> {
        let _turn = self.turn.lock();
        let entries = std::mem::take(&mut self.queue.lock().entries);
        if entries.is_empty() {
            return Ok(());
        }
        let written = self.activity.append(&entries);
        let mut queue = self.queue.lock();
        if let Err(error) = &written {
            if queue.failure.is_none() {
                tracing::error!("history can't be written, so calls are refused: {error}");
            }
            queue.entries.splice(..0, entries);
            self.work.notify_one();
        }
        queue.failure = written.clone().err();
        written
    }

    fn write_sightings(
        &self,
        state: &mut Option<State>,
        sightings: HashMap<(String, Sighting), Timestamp>,
    ) -> Result<(), StoreError> {
        for ((token_id, sighting), at) in sightings {
            let state = match state {
                Some(state) => state,
                None => state.insert(State::open(&self.home)?),
            };
            state.note(&token_id, sighting, at)?;
        }
        Ok(())
    }
}
