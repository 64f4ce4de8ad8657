//! A gate's way of writing history. Reads are noted in the background so that they never wait for the disk; a
//! change is written before it runs.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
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

/// Its file, its mark and its thread are each made at first need, which keeps them out of a server's start.
pub struct Recorder {
    shared: Arc<Shared>,
    opened: OnceLock<()>,
    presence: OnceLock<Presence>,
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
    /// Dropped one by one as others are noted. Freeing them on the writer's thread would contend for the allocator.
    written: Vec<Entry>,
    sightings: HashMap<(String, Sighting), Timestamp>,
    failure: Option<StoreError>,
    closing: bool,
}

impl Recorder {
    pub fn new(home: &Home) -> Self {
        let shared = Arc::new(Shared {
            home: home.clone(),
            activity: Activity::unopened(home),
            queue: Mutex::default(),
            work: Condvar::new(),
            turn: Mutex::default(),
        });
        Self { shared, opened: OnceLock::new(), presence: OnceLock::new(), writer: Mutex::default() }
    }

    /// Stands for this process for as long as the recorder lives.
    pub fn presence(&self) -> Result<&Presence, StoreError> {
        match self.presence.get() {
            Some(presence) => Ok(presence),
            None => Presence::announce(&self.shared.home).map(|presence| self.presence.get_or_init(|| presence)),
        }
    }

    /// Fails while history can't be written, so that a gate can refuse what it could not record.
    pub fn health(&self) -> Result<(), StoreError> {
        if self.opened.get().is_none() {
            self.shared.activity.revision()?;
            self.start_writer()?;
            let _ = self.opened.set(());
        }
        self.shared.queue.lock().failure.clone().map_or(Ok(()), Err)
    }

    pub fn note(&self, entry: Entry) {
        let mut queue = self.shared.queue.lock();
        queue.entries.push(entry);
        queue.written.pop();
        drop(queue);
        self.wake_writer();
    }

    pub fn sight(&self, token_id: &str, sighting: Sighting, at: Timestamp) {
        self.shared.queue.lock().sightings.insert((token_id.to_owned(), sighting), at);
        self.wake_writer();
    }

    fn wake_writer(&self) {
        // Without a writer, `health` lets no call run.
        let _ = self.start_writer();
        self.shared.work.notify_one();
    }

    fn start_writer(&self) -> Result<(), StoreError> {
        let mut writer = self.writer.lock();
        if writer.is_none() {
            let shared = self.shared.clone();
            let started = thread::Builder::new().name("history".into()).spawn(move || shared.keep_writing());
            *writer = Some(started.map_err(|error| Fault::from(error).at(&self.shared.home.activity_file()))?);
        }
        Ok(())
    }

    /// Blocks until the entry is on disk. With `id`, it replaces that entry.
    pub fn save(&self, id: Option<EntryId>, entry: &Entry) -> Result<EntryId, StoreError> {
        self.shared.write_entries()?;
        self.shared.activity.save(id, entry, self.presence()?)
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
            if queue.entries.is_empty() {
                queue.written = Vec::new();
            }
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
        } else {
            queue.written = entries;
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
