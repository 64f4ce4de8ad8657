//! A write transaction on a SQLite file.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use keylend_gate::Failure;
use rusqlite::config::DbConfig;

use super::{Session, failure, raw};
use crate::budget::Budget;
use crate::fault::Fault;
use crate::schema::Schema;
use crate::statement::{LastWord, Observed, Ran, Sink, Statement, Transaction};

/// In KiB. Nothing reaches the file before a commit unless a change is larger than this, and then the journal has it.
const CHANGES_KEPT_IN_MEMORY: &str = "PRAGMA cache_spill = -65536";
const BETWEEN_TRIES: Duration = Duration::from_millis(5);

pub(crate) struct Writer {
    session: Session,
    budget: Budget,
    schema: Arc<Schema>,
}

impl Writer {
    pub fn begin(path: &Path, budget: Budget) -> Result<Self, Failure> {
        let mut session = Session::open(path)?;
        session.execute(CHANGES_KEPT_IN_MEMORY)?;
        let schema = session.begin("BEGIN IMMEDIATE", &budget).map_err(|failure| budget.explain(failure))?;
        Ok(Self { session, budget, schema })
    }

    fn step(&self, statement: &Statement, each: Sink<'_>) -> Result<Ran, Failure> {
        self.budget.check()?;
        self.session.run(statement, each).map_err(|failure| self.budget.explain(failure))?;
        Ok(Ran { changed: self.session.connection.changes(), new_id: None })
    }
}

impl Transaction for Writer {
    fn schema(&self) -> Arc<Schema> {
        self.schema.clone()
    }

    fn run(&mut self, statement: &Statement, each: Sink<'_>) -> Result<Ran, Failure> {
        self.step(statement, each)
    }

    fn run_observed(
        &mut self,
        statement: &Statement,
        each: Sink<'_>,
        observer: &mut dyn FnMut(Observed<'_>),
    ) -> Result<Ran, Failure> {
        raw::observing(&self.session.connection, observer, || self.step(statement, each))
    }

    fn silence_triggers(&mut self) -> Result<(), Failure> {
        self.session
            .connection
            .set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)
            .map(drop)
            .map_err(failure)
    }

    fn check_deferred(&mut self) -> Result<(), Failure> {
        if raw::has_broken_deferred_keys(&self.session.connection) {
            return Err(Fault::Reference.quoting("FOREIGN KEY constraint failed"));
        }
        Ok(())
    }

    fn commit(&mut self, last_word: LastWord<'_>) -> Result<(), Failure> {
        // A commit waits for other programs' readers, and SQLite's own waiting can't be stopped.
        self.session.connection.busy_timeout(Duration::ZERO).map_err(failure)?;
        let deadline = Instant::now() + self.budget.lock_wait;
        loop {
            self.budget.check()?;
            last_word()?;
            match self.session.end("COMMIT") {
                Err(failure) if Fault::Busy.caused(&failure) && Instant::now() < deadline => {
                    std::thread::sleep(BETWEEN_TRIES);
                }
                outcome => return outcome,
            }
        }
    }
}
