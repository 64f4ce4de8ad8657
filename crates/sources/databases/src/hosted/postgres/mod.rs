//! Talking to PostgreSQL.

mod errors;
mod inspect;
mod tls;
mod values;

use std::collections::HashMap;
use std::pin::pin;

use errors::failure;
use futures_util::TryStreamExt;
use futures_util::future::try_join3;
use keylend_gate::{BoxFuture, Failure};
use keylend_store::{Hosted, Tls};
use secrecy::{ExposeSecret, SecretString};
use tokio::task::AbortHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;
use values::{Parameter, Received, is_understood};

use super::connection::{Connection, leaves_it_sound};
use crate::cell::{Cell, Row};
use crate::schema::Schema;
use crate::statement::{Ran, Sink, Statement};

const MOST_PREPARED: usize = 100;
/// Set for each transaction: behind a pooler, a session's settings would pass on to the owner's other programs.
const LIMITS: &str = "SET LOCAL statement_timeout = '30s'; SET LOCAL lock_timeout = '5s'";
/// Under these, every value's text reads back as the same value. A server rarely needs telling.
const EXACT_TEXT: [(&str, &str); 5] = [
    ("DateStyle", "ISO"),
    ("IntervalStyle", "postgres"),
    ("extra_float_digits", "1"),
    ("bytea_output", "hex"),
    ("standard_conforming_strings", "on"),
];

struct Postgres {
    client: Client,
    task: AbortHandle,
    tls: MakeRustlsConnect,
    prepared: HashMap<String, tokio_postgres::Statement>,
    generation: u64,
    begin_reading: String,
    begin_writing: String,
}

pub(super) async fn connect(hosted: &Hosted, password: Option<&SecretString>) -> Result<Box<dyn Connection>, Failure> {
    let mut config = Config::new();
    config.host(&hosted.host).port(hosted.port).user(&hosted.user).dbname(&hosted.database).application_name("Keylend");
    config.ssl_mode(if hosted.tls == Tls::Off { SslMode::Disable } else { SslMode::Require });
    if let Some(password) = password {
        config.password(password.expose_secret());
    }
    let tls = tls::connector(&hosted.tls)?;
    let (client, traffic) = config.connect(tls.clone()).await.map_err(failure)?;
    errors::require_recent(traffic.parameter("server_version").unwrap_or_default())?;
    // Such a database may hold any bytes, and one that is not UTF-8 would fail a whole read.
    let mut settings = match traffic.parameter("server_encoding") {
        Some("SQL_ASCII") => format!("{LIMITS}; SET LOCAL client_encoding = 'SQL_ASCII'"),
        _ => LIMITS.to_owned(),
    };
    let task = tokio::spawn(traffic).abort_handle();
    let shown = EXACT_TEXT.map(|(name, _)| format!("current_setting('{name}')")).join(", ");
    let now = client.query_typed_one(&format!("SELECT {shown}"), &[]).await.map_err(failure)?;
    for (place, (name, value)) in EXACT_TEXT.into_iter().enumerate() {
        if !now.try_get(place).is_ok_and(|now: &str| now.split(',').next() == Some(value)) {
            settings += &format!("; SET LOCAL {name} = '{value}'");
        }
    }
    Ok(Box::new(Postgres {
        client,
        task,
        tls,
        prepared: HashMap::new(),
        generation: 0,
        begin_reading: format!("BEGIN READ ONLY; {settings}"),
        // Writing to a row that has changed since it was read then fails, so no lock is needed to read it.
        begin_writing: format!("BEGIN ISOLATION LEVEL REPEATABLE READ; {settings}"),
    }))
}

impl Postgres {
    /// The driver asks for every result in binary, so a type that isn't understood here is turned to text there.
    async fn prepare(&mut self, sql: &str) -> Result<tokio_postgres::Statement, Failure> {
        if let Some(prepared) = self.prepared.get(sql) {
            return Ok(prepared.clone());
        }
        let mut prepared = self.client.prepare(sql).await.map_err(failure)?;
        if !prepared.columns().iter().all(|column| is_understood(column.type_())) {
            let columns = prepared.columns().iter().enumerate();
            let cast = |(place, column): (usize, &tokio_postgres::Column)| {
                (format!("c{place}"), format!("c{place}{}", if is_understood(column.type_()) { "" } else { "::text" }))
            };
            let (names, casts): (Vec<_>, Vec<_>) = columns.map(cast).unzip();
            let wrapped =
                format!("WITH answer ({}) AS ({sql}) SELECT {} FROM answer", names.join(", "), casts.join(", "));
            prepared = self.client.prepare(&wrapped).await.map_err(failure)?;
        }
        if self.prepared.len() == MOST_PREPARED {
            self.prepared.clear();
        }
        self.prepared.insert(sql.to_owned(), prepared.clone());
        Ok(prepared)
    }

    /// Preparing waits for a table's lock, as reading does.
    async fn prepare_within_limits(&mut self, sql: &str) -> Result<tokio_postgres::Statement, Failure> {
        if let Some(prepared) = self.prepared.get(sql) {
            return Ok(prepared.clone());
        }
        self.client.batch_execute(&self.begin_reading).await.map_err(errors::broken)?;
        let prepared = self.prepare(sql).await;
        self.client.batch_execute("ROLLBACK").await.map_err(errors::broken)?;
        prepared
    }
}

async fn query(
    client: &Client,
    prepared: &tokio_postgres::Statement,
    statement: &Statement,
    each: Sink<'_>,
) -> Result<Ran, Failure> {
    let parameters = statement.values.iter().map(|value| Parameter(Cell::of(value)));
    let mut rows = pin!(client.query_raw(prepared, parameters).await.map_err(failure)?);
    while let Some(row) = rows.try_next().await.map_err(failure)? {
        let cells = (0..row.len()).map(|place| row.try_get(place).map(|Received(cell)| cell));
        each(&cells.collect::<Result<Vec<_>, _>>().map_err(failure)?)?;
    }
    Ok(Ran { changed: rows.rows_affected().unwrap_or_default(), new_id: None })
}

impl Connection for Postgres {
    fn script<'a>(&'a mut self, sql: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async { self.client.batch_execute(sql).await.map_err(failure) })
    }

    fn begin(&mut self) -> BoxFuture<'_, Result<(), Failure>> {
        Box::pin(async { self.client.batch_execute(&self.begin_writing).await.map_err(failure) })
    }

    fn run<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>> {
        Box::pin(async move {
            let prepared = self.prepare(&statement.sql).await?;
            query(&self.client, &prepared, statement, each).await
        })
    }

    fn read<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>> {
        Box::pin(async move {
            let prepared = self.prepare_within_limits(&statement.sql).await?;
            let client = &self.client;
            // Sent together, in this order, so that the three take one round trip.
            let ((), ran, ()) = try_join3(
                async { client.batch_execute(&self.begin_reading).await.map_err(errors::broken) },
                async {
                    let ran = query(client, &prepared, statement, each).await;
                    if leaves_it_sound(&ran) { Ok(ran) } else { ran.map(Ok) }
                },
                async { client.batch_execute("ROLLBACK").await.map_err(errors::broken) },
            )
            .await?;
            ran
        })
    }

    fn fingerprint(&mut self) -> BoxFuture<'_, Result<Vec<Row>, Failure>> {
        Box::pin((self as &mut dyn Connection).all(inspect::FINGERPRINT))
    }

    fn inspect(&mut self) -> BoxFuture<'_, Result<Schema, Failure>> {
        Box::pin(inspect::schema(&self.client))
    }

    fn keep_to(&mut self, generation: u64) {
        if std::mem::replace(&mut self.generation, generation) != generation {
            self.prepared.clear();
            self.client.clear_type_cache();
        }
    }

    fn abandon(self: Box<Self>) -> BoxFuture<'static, ()> {
        self.task.abort();
        let (token, tls) = (self.client.cancel_token(), self.tls);
        Box::pin(async move { drop(token.cancel_query(tls).await) })
    }
}
