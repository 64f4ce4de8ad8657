//! Making a change inside a transaction.
//!
//! A preview and the real thing are this same work. They differ only in whether the transaction is committed.

use std::path::Path;
use std::sync::Arc;

use keylend_gate::Failure;
use rusqlite::ffi;
use sea_query::{DeleteStatement, Expr, InsertStatement, SelectStatement, SqliteQueryBuilder, UpdateStatement, Values};

use super::applied::{Applied, Trace};
use super::errors::has_code;
use super::raw;
use super::statement::Cell;
use super::{Budget, Session, failure};
use crate::query::{Cells, QueryVerb, Step, Writing};
use crate::schema::{Schema, Table, TableKind};

const MOST_IDS: usize = 100;

/// An open write transaction. Dropping it leaves the database as it was.
pub(crate) struct Writer {
    session: Session,
    budget: Budget,
    pub schema: Arc<Schema>,
}

impl Writer {
    pub fn begin(path: &Path, budget: Budget) -> Result<Self, Failure> {
        let mut session = Session::open(path)?;
        // Nothing reaches the file before a commit, however large the change. This can't be set inside a transaction.
        session.execute("PRAGMA cache_spill = OFF")?;
        let schema = session.begin("BEGIN IMMEDIATE", &budget)?;
        Ok(Self { session, budget, schema })
    }

    pub fn commit(mut self) -> Result<(), Failure> {
        self.still_wanted()?;
        self.session.end("COMMIT")
    }

    pub fn apply(&mut self, writing: &Writing<'_>) -> Result<Applied, Failure> {
        let (mut applied, mut trace) = (Applied::new(&self.schema), Trace::default());
        let connection = &self.session.connection;
        let steps = || writing.steps.iter().try_for_each(|step| self.step(writing.table, step, &mut applied));
        let broken = |what: &str| Err(Failure::new("constraint_failed", format!("{what}. Nothing was changed.")));
        let outcome = match raw::observing(connection, &mut |change| trace.note(change), steps) {
            Ok(()) if raw::has_broken_deferred_keys(connection) => broken("FOREIGN KEY constraint failed"),
            Ok(()) if trace.replaced_a_row(writing) => broken("UNIQUE constraint failed: another row has that value"),
            outcome => outcome,
        };
        outcome.map_err(|failure| self.budget.explain(self.with_key_advice(failure, writing)))?;
        applied.count_knock_on(writing, &self.schema, trace);
        Ok(applied)
    }

    fn still_wanted(&self) -> Result<(), Failure> {
        let interrupted = || failure(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_INTERRUPT), None));
        if self.budget.is_spent() { Err(self.budget.explain(interrupted())) } else { Ok(()) }
    }

    fn step(&self, table: &Table, step: &Step<'_>, applied: &mut Applied) -> Result<(), Failure> {
        match step {
            Step::Insert(row) => self.insert(table, row.clone(), applied),
            Step::Update { filter, set } => {
                let matched = self.look(table, filter, applied)?;
                applied.is_every_row = self.has_at_most(table, matched)?;
                applied.note_written(set)?;
                self.touch(table, update(table, filter, set), matched, applied)
            }
            Step::Delete { filter } => {
                let matched = self.look(table, filter, applied)?;
                applied.is_every_row = self.has_at_most(table, matched)?;
                let delete = DeleteStatement::new()
                    .from_table(table.name.clone())
                    .and_where(filter.clone())
                    .build(SqliteQueryBuilder);
                self.touch(table, delete, matched, applied)
            }
            Step::Upsert { filter, key, set } => match self.look(table, filter, applied)? {
                0 => self.insert(table, key.iter().chain(set).cloned().collect(), applied),
                1 if set.is_empty() => Ok(()),
                1 => {
                    applied.note_written(key.iter().chain(set))?;
                    self.touch(table, update(table, filter, set), 1, applied)
                }
                _ => Err(Failure::invalid(
                    "the upsert's \"key\" matches more than one row. Choose columns that identify one.",
                )),
            },
        }
    }

    fn insert(&self, table: &Table, row: Cells<'_>, applied: &mut Applied) -> Result<(), Failure> {
        applied.note_written(&row)?;
        let mut insert = InsertStatement::new();
        insert.into_table(table.name.clone()).or_default_values();
        if !row.is_empty() {
            insert.columns(row.iter().map(|(column, _)| column.name.clone()));
            insert
                .values(row.into_iter().map(|(_, value)| value.into()))
                .map_err(|error| Failure::invalid(error.to_string()))?;
        }
        if let ([key], TableKind::Table) = (table.primary_key.as_slice(), table.kind) {
            insert.returning_col(key.clone());
        }
        let mut statement = self.session.prepare(or_abort(table, insert.build(SqliteQueryBuilder)))?;
        let mut returned = statement.raw_query();
        while let Some(row) = returned.next().map_err(failure)? {
            if applied.ids.len() < MOST_IDS {
                applied.ids.extend(serde_json::to_value(Cell(row.get_ref(0).map_err(failure)?)));
            }
        }
        applied.added += self.really_changed(table, 1);
        Ok(())
    }

    fn touch(
        &self,
        table: &Table,
        statement: (String, Values),
        matched: u64,
        applied: &mut Applied,
    ) -> Result<(), Failure> {
        self.session.prepare(statement)?.raw_execute().map_err(failure)?;
        applied.touched += self.really_changed(table, matched);
        Ok(())
    }

    /// A table's trigger can skip rows. SQLite's own count leaves out a view's rows, and those that a cascade got to first.
    fn really_changed(&self, table: &Table, expected: u64) -> u64 {
        if table.kind == TableKind::Table && table.has_triggers { self.session.connection.changes() } else { expected }
    }

    /// Counts the rows that match, and takes every cell of them into the digest.
    fn look(&self, table: &Table, filter: &Expr, applied: &mut Applied) -> Result<u64, Failure> {
        let mut select = SelectStatement::new();
        select.columns(table.columns.iter().map(|column| (table.name.clone(), column.name.clone())));
        let mut statement = self
            .session
            .prepare(select.from(table.name.clone()).and_where(filter.clone()).build(SqliteQueryBuilder))?;
        let (mut rows, mut matched) = (statement.raw_query(), 0);
        while let Some(row) = rows.next().map_err(failure)? {
            applied.note_before((0..table.columns.len()).filter_map(|index| row.get_ref(index).ok()));
            matched += 1;
        }
        Ok(matched)
    }

    fn has_at_most(&self, table: &Table, rows: u64) -> Result<bool, Failure> {
        let beyond = SelectStatement::new()
            .expr(Expr::cust("1"))
            .from(table.name.clone())
            .limit(1)
            .offset(rows)
            .build(SqliteQueryBuilder);
        Ok(self.session.prepare(beyond)?.raw_query().next().map_err(failure)?.is_none())
    }

    /// SQLite does not say which foreign key failed.
    fn with_key_advice(&self, failure: Failure, writing: &Writing<'_>) -> Failure {
        if !has_code(&failure, "constraint_failed") || !failure.to_string().contains("FOREIGN KEY") {
            return failure;
        }
        let keys = self.schema.tables.iter().flat_map(|child| child.foreign_keys.iter().map(move |key| (child, key)));
        let involved = keys.filter(|(child, key)| match writing.verb {
            QueryVerb::Delete => writing.table.is_named(&key.table),
            QueryVerb::Insert => child.name == writing.table.name,
            _ => writing.table.is_named(&key.table) || child.name == writing.table.name,
        });
        let named: Vec<String> = involved
            .map(|(child, key)| format!("{}.{} refers to {}", child.name, key.columns.join("+"), key.table))
            .collect();
        let message = format!(
            "FOREIGN KEY: this would leave a row referring to one that doesn't exist ({}). Nothing was changed.",
            named.join("; ")
        );
        Failure::new("constraint_failed", message)
    }
}

fn update(table: &Table, filter: &Expr, set: &Cells<'_>) -> (String, Values) {
    let values = set.iter().map(|(column, value)| (column.name.clone(), value.clone().into()));
    or_abort(
        table,
        UpdateStatement::new()
            .table(table.name.clone())
            .values(values)
            .and_where(filter.clone())
            .build(SqliteQueryBuilder),
    )
}

/// A table may declare that a clash replaces the older row. The clause would also override those in a table's
/// triggers, so there a replacement is caught afterwards, from the trace.
fn or_abort(table: &Table, (sql, values): (String, Values)) -> (String, Values) {
    (if table.has_triggers { sql } else { sql.replacen(' ', " OR ABORT ", 1) }, values)
}
