//! SQL for whichever engine, and the transaction in which it runs.

use std::sync::Arc;

use keylend_gate::Failure;
use keylend_store::Engine;
use sea_query::{MysqlQueryBuilder, PostgresQueryBuilder, QueryStatementWriter, SqliteQueryBuilder, Value};

use crate::cell::{Cell, Row, owned};
use crate::schema::Schema;
use crate::spreadsheets::replacing::Patch;

pub(crate) struct Statement {
    pub sql: String,
    pub values: Vec<Value>,
}

impl Statement {
    pub fn of(engine: Engine, statement: &impl QueryStatementWriter) -> Self {
        let (sql, values) = match engine {
            Engine::Sqlite => statement.build(SqliteQueryBuilder),
            Engine::Postgres => statement.build(PostgresQueryBuilder),
            Engine::Mysql => statement.build(MysqlQueryBuilder),
        };
        Self { sql, values: values.0 }
    }

    pub fn fixed(sql: &'static str) -> Self {
        Self { sql: sql.into(), values: Vec::new() }
    }
}

/// Takes each row of a result. An error stops the statement.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(&[Cell<'_>]) -> Result<(), Failure> + Send);

#[derive(Clone, Copy, Default)]
pub(crate) struct Ran {
    /// The rows that the statement itself matched or added.
    pub changed: u64,
    /// The number that MySQL gave to an added row.
    pub new_id: Option<u64>,
}

/// A row that SQLite is about to delete, change or add, for whatever reason.
pub(crate) struct Observed<'a> {
    pub table: &'a str,
    pub before: Option<Row>,
    pub after: Option<Row>,
    /// Before and after. Zero in a table that has none.
    pub rowids: (i64, i64),
    /// Made by the statement itself, not by a trigger or a foreign key.
    pub is_direct: bool,
}

/// A file's new contents, which are ready to take its place.
pub(crate) struct Staged {
    pub patch: Patch,
    pub witness: i64,
}

/// Asked after every wait that comes before a commit, which it can still stop.
pub(crate) type LastWord<'a> = &'a dyn Fn() -> Result<(), Failure>;

/// Open for writing. Dropping it leaves the database as it was.
pub(crate) trait Transaction {
    fn schema(&self) -> Arc<Schema>;

    fn run(&mut self, statement: &Statement, each: Sink<'_>) -> Result<Ran, Failure>;

    /// Only SQLite tells of every row that a statement changes.
    fn run_observed(
        &mut self,
        statement: &Statement,
        each: Sink<'_>,
        _observer: &mut dyn FnMut(Observed<'_>),
    ) -> Result<Ran, Failure> {
        self.run(statement, each)
    }

    /// Only SQLite can. Foreign keys still act.
    fn silence_triggers(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// Fails as the commit would, which a preview never reaches.
    fn check_deferred(&mut self) -> Result<(), Failure>;

    /// Only for a spreadsheet, whose reverse is of its file and not of its rows.
    fn stage(&mut self) -> Result<Option<Staged>, Failure> {
        Ok(None)
    }

    fn commit(&mut self, last_word: LastWord<'_>) -> Result<(), Failure>;
}

impl dyn Transaction + '_ {
    pub fn execute(&mut self, statement: &Statement) -> Result<Ran, Failure> {
        self.run(statement, &mut |_| Ok(()))
    }

    pub fn rows(&mut self, statement: &Statement) -> Result<Vec<Row>, Failure> {
        let mut rows = Vec::new();
        self.run(statement, &mut |row| {
            rows.push(owned(row));
            Ok(())
        })?;
        Ok(rows)
    }

    /// The first cell of the last row.
    pub fn value(&mut self, statement: &Statement) -> Result<Option<Cell<'static>>, Failure> {
        Ok(self.rows(statement)?.pop().and_then(|row| row.into_iter().next()))
    }
}
