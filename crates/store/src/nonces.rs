//! The nonces of signed requests. They are on disk, so that each works once across restarts and processes.

use jiff::{SignedDuration, Timestamp};
use rusqlite::params;

use crate::database::{Database, Log, Survives};
use crate::{Fault, Home, StoreError};

const MIGRATIONS: &[&str] = &["CREATE TABLE nonces (id BLOB PRIMARY KEY, at INTEGER NOT NULL) STRICT, WITHOUT ROWID;"];
/// Well beyond the two minutes in which a signature is accepted.
const KEPT: SignedDuration = SignedDuration::from_mins(5);

pub struct Nonces {
    database: Database,
    swept_at: Timestamp,
}

impl Nonces {
    pub fn new(home: &Home) -> Self {
        let database = Database::at(home.path().join("nonces.db"), MIGRATIONS, Log::Gathers);
        Self { database, swept_at: Timestamp::UNIX_EPOCH }
    }

    /// Says of each whether this is its first use.
    pub fn claim(&mut self, nonces: &[[u8; 16]], now: Timestamp) -> Result<Vec<bool>, StoreError> {
        let (path, is_due) = (self.database.path().to_owned(), now.duration_since(self.swept_at).abs() > KEPT);
        if is_due {
            self.swept_at = now;
        }
        self.database.write(Survives::Crash, |connection| {
            let claim = || {
                if is_due {
                    connection.execute("DELETE FROM nonces WHERE at < ?", [now.as_second() - KEPT.as_secs()])?;
                }
                let mut insert = connection.prepare_cached("INSERT OR IGNORE INTO nonces VALUES (?, ?)")?;
                nonces
                    .iter()
                    .map(|id| Ok(insert.execute(params![id, now.as_second()])? == 1))
                    .collect::<rusqlite::Result<_>>()
            };
            claim().map_err(|error| Fault::from(error).at(&path))
        })
    }
}
