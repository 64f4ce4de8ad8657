//! The SQLite file that holds the records.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use keylend_kernel::{Catalog, Instance};
use keylend_store::{Database, Fault, Log, StoreError, Survives};
use parking_lot::Mutex;

use crate::planning::Plan;
use crate::{Books, Call, Commit, Refusal};

/// A commit's events are in its `decision`, so they can't be saved without it.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE definitions (
        id INTEGER PRIMARY KEY, entity TEXT NOT NULL, version INTEGER NOT NULL, snapshot TEXT NOT NULL UNIQUE
    ) STRICT;
    CREATE TABLE subjects (
        entity TEXT NOT NULL, id TEXT NOT NULL, version INTEGER NOT NULL, state TEXT NOT NULL, instance TEXT NOT NULL,
        UNIQUE (entity, id)
    ) STRICT;
    CREATE INDEX subjects_by_state ON subjects (entity, state, id, version);
    CREATE TABLE commits (
        record_id TEXT NOT NULL, entity TEXT NOT NULL, id TEXT NOT NULL, revision INTEGER NOT NULL,
        definition INTEGER NOT NULL REFERENCES definitions, by_person INTEGER NOT NULL, recording TEXT NOT NULL,
        decision TEXT NOT NULL, UNIQUE (entity, id, revision), UNIQUE (record_id, entity)
    ) STRICT;
"];

/// The file and its folder are made when they are first used.
pub struct Ledger {
    path: PathBuf,
    has_folder: OnceLock<()>,
    working: Mutex<Database>,
    /// So that a `get` never waits behind a write.
    glancing: Mutex<Database>,
}

impl Ledger {
    pub fn at(path: PathBuf) -> Self {
        let database = || Mutex::new(Database::at(path.clone(), MIGRATIONS, Log::Gathers));
        Self { working: database(), glancing: database(), has_folder: OnceLock::new(), path }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn get(&self, entity: &str, id: &str) -> Result<Instance, Refusal> {
        self.make_folder()?;
        self.glancing.lock().read(|connection| Ok(Books { connection, path: &self.path }.existing(entity, id)))?
    }

    /// Looks at one consistent moment.
    pub fn read<T>(&self, look: impl FnOnce(&Books<'_>) -> Result<T, Refusal>) -> Result<T, Refusal> {
        self.make_folder()?;
        self.working.lock().read(|connection| {
            let transaction = connection.unchecked_transaction()?;
            Ok(look(&Books { connection: &transaction, path: &self.path }))
        })?
    }

    /// With the recording taken at its word. Calls from an AI app go through the gate instead.
    pub fn commit(&self, catalog: &Catalog, call: &Call) -> Result<Commit, Refusal> {
        self.write(|books| match books.plan(catalog, call, None)? {
            Plan::Repeat(commit) => Ok(*commit),
            Plan::New(step) => books.save(step.commit),
        })
    }

    /// Returns how many records there were.
    pub fn erase(&self, entity: &str) -> Result<usize, Refusal> {
        let erased = self.write(|books| books.erase(entity))?;
        // Until then the log holds them still.
        self.working.lock().read(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))?;
        Ok(erased)
    }

    /// One writer at a time, in any process. It is on disk before this returns.
    pub(crate) fn write<T, E: From<Refusal>>(&self, change: impl FnOnce(&Books<'_>) -> Result<T, E>) -> Result<T, E> {
        enum Stop<E> {
            Store(StoreError),
            Refused(E),
        }
        impl<E> From<StoreError> for Stop<E> {
            fn from(error: StoreError) -> Self {
                Self::Store(error)
            }
        }
        self.make_folder().map_err(Refusal::from)?;
        let change = |connection: &_| change(&Books { connection, path: &self.path }).map_err(Stop::Refused);
        self.working.lock().write(Survives::PowerLoss, change).map_err(|stop| match stop {
            Stop::Store(error) => Refusal::from(error).into(),
            Stop::Refused(refusal) => refusal,
        })
    }

    fn make_folder(&self) -> Result<(), StoreError> {
        if let Some(folder) = self.path.parent().filter(|_| self.has_folder.get().is_none()) {
            fs::create_dir_all(folder).map_err(|error| Fault::from(error).at(folder))?;
            let _ = self.has_folder.set(());
        }
        Ok(())
    }
}
