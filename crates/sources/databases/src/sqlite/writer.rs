//! A write transaction on a SQLite file.

use std::path::Path;
use std::sync::Arc;

use keylend_gate::Failure;
use rusqlite::config::DbConfig;

use super::{Session, failure, raw};
use crate::budget::Budget;
use crate::fault::Fault;
use crate::schema::Schema;
use crate::statement::{Observed, Ran, Sink, Statement, Transaction};

/// In KiB. Nothing reaches the file before a commit unless a change is larger than this, and then the journal has it.
const CHANGES_KEPT_IN_MEMORY: &str = "PRAGMA cache_spill = -65536";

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

    fn commit(&mut self) -> Result<(), Failure> {
        self.budget.check()?;
        self.session.end("COMMIT")
    }
}
