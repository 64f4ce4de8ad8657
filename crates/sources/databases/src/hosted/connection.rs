//! One connection, to either kind of server.

use std::time::Duration;

use keylend_gate::{BoxFuture, Failure};
use keylend_store::{Engine, Hosted};
use secrecy::SecretString;

use super::{mysql, postgres};
use crate::cell::{Cell, Row, owned};
use crate::fault::Fault;
use crate::schema::Schema;
use crate::statement::{Ran, Sink, Statement};

const LONGEST_CONNECTING: Duration = Duration::from_secs(10);

pub(super) trait Connection: Send {
    /// Keylend's own SQL, with no values.
    fn script<'a>(&'a mut self, sql: &'a str) -> BoxFuture<'a, Result<(), Failure>>;

    /// Starts a transaction that sees one moment, and may write.
    fn begin(&mut self) -> BoxFuture<'_, Result<(), Failure>>;

    /// In the transaction that is open, if one is.
    fn run<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>>;

    /// In a read-only transaction of its own.
    fn read<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>>;

    /// Quick to get, and changes whenever a table's columns do. On Postgres, also whenever any other part of the schema does.
    fn fingerprint(&mut self) -> BoxFuture<'_, Result<Vec<Row>, Failure>>;

    fn inspect(&mut self) -> BoxFuture<'_, Result<Schema, Failure>>;

    /// Statements that were prepared under another generation of the schema may no longer fit it.
    fn keep_to(&mut self, _generation: u64) {}

    /// Has the server stop whatever it is doing for this connection, which closing alone would not.
    fn abandon(self: Box<Self>) -> BoxFuture<'static, ()>;
}

impl dyn Connection + '_ {
    /// For Keylend's own looks at the catalog.
    pub async fn all(&mut self, sql: &'static str) -> Result<Vec<Row>, Failure> {
        let mut rows = Vec::new();
        let each = &mut |row: &[Cell<'_>]| {
            rows.push(owned(row));
            Ok(())
        };
        self.run(&Statement::fixed(sql), each).await?;
        Ok(rows)
    }
}

pub(super) async fn connect(hosted: &Hosted, password: Option<&SecretString>) -> Result<Box<dyn Connection>, Failure> {
    let connecting = async {
        match hosted.engine {
            Engine::Mysql => mysql::connect(hosted, password).await,
            Engine::Postgres | Engine::Sqlite => postgres::connect(hosted, password).await,
        }
    };
    let outcome = tokio::time::timeout(LONGEST_CONNECTING, connecting).await;
    outcome.unwrap_or_else(|_| Err(Fault::Unreachable.quoting("it did not answer in 10 seconds")))
}

/// The server has answered in full, so the connection can be used again.
pub(super) fn leaves_it_sound<T>(outcome: &Result<T, Failure>) -> bool {
    match outcome {
        Ok(_) | Err(Failure::EffectChanged) => true,
        Err(failure) => matches!(failure, Failure::Quoting { .. }) && !Fault::Unreachable.caused(failure),
    }
}
