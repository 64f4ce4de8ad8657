//! A write transaction on a server, driven from a thread that may block.

use std::sync::Arc;
use std::time::Duration;

use keylend_gate::Failure;
use keylend_store::Engine;
use tokio_util::sync::CancellationToken;

use super::connection::leaves_it_sound;
use super::server::Lease;
use crate::budget::Budget;
use crate::schema::Schema;
use crate::statement::{LastWord, Ran, Sink, Statement, Transaction};

const LONGEST_ENDING: Duration = Duration::from_secs(30);

pub(super) struct Writer {
    lease: Lease,
    schema: Arc<Schema>,
    budget: Budget,
    is_committed: bool,
}

impl Writer {
    /// `lease` has begun a transaction.
    pub fn new(lease: Lease, schema: Arc<Schema>, budget: Budget) -> Self {
        Self { lease, schema, budget, is_committed: false }
    }

    /// Out of reach of the budget: a transaction must end, and a commit must not be reported as cancelled.
    fn end(&mut self, how: &'static str) -> Result<(), Failure> {
        let (runtime, patience) = (self.lease.runtime.clone(), Budget::of(LONGEST_ENDING, &CancellationToken::new()));
        runtime.block_on(patience.allow(self.lease.with(|connection| connection.script(how))))
    }
}

impl Transaction for Writer {
    fn schema(&self) -> Arc<Schema> {
        self.schema.clone()
    }

    fn run(&mut self, statement: &Statement, each: Sink<'_>) -> Result<Ran, Failure> {
        self.budget.check()?;
        let runtime = self.lease.runtime.clone();
        runtime.block_on(self.budget.allow(self.lease.with(|connection| connection.run(statement, each))))
    }

    fn check_deferred(&mut self) -> Result<(), Failure> {
        if self.schema.engine == Engine::Postgres {
            self.run(&Statement::fixed("SET CONSTRAINTS ALL IMMEDIATE"), &mut |_| Ok(()))?;
        }
        Ok(())
    }

    fn commit(&mut self, last_word: LastWord<'_>) -> Result<(), Failure> {
        self.budget.check()?;
        last_word()?;
        let committed = self.end("COMMIT");
        self.is_committed = committed.is_ok();
        if leaves_it_sound(&committed) {
            return committed;
        }
        Err(Failure::OutcomeUnknown("The connection to the database was lost as the change was being saved.".into()))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if !self.is_committed && self.end("ROLLBACK").is_err() {
            // Closing it rolls back.
            self.lease.is_sound = false;
        }
    }
}
