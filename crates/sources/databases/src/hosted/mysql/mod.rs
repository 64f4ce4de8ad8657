//! Talking to MySQL and MariaDB.

mod errors;
mod inspect;
mod values;

use errors::failure;
use keylend_gate::{BoxFuture, Failure};
use keylend_store::{Hosted, Tls, new_id};
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, OptsBuilder, Params, SslOpts};
use secrecy::{ExposeSecret, SecretString};

use super::connection::Connection;
use crate::cell::{Cell, Row};
use crate::schema::Schema;
use crate::statement::{Ran, Sink, Statement};

/// Whatever the server's own modes, a value that doesn't fit is refused and not cut down, and 0 is stored as 0.
const SESSION: &str = "SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', autocommit = 1, \
    foreign_key_checks = 1, unique_checks = 1, sql_safe_updates = 0, sql_auto_is_null = 0, completion_type = 0, \
    sql_select_limit = 18446744073709551615, div_precision_increment = 12, \
    innodb_lock_wait_timeout = 5, lock_wait_timeout = 5";
/// A statement outside a transaction is then a read-only transaction of its own.
const READ_ONLY: &str = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY";

struct Mysql {
    conn: Conn,
    is_mariadb: bool,
    /// Of a lock that it holds, by which another connection can find it.
    name: String,
}

pub(super) async fn connect(hosted: &Hosted, password: Option<&SecretString>) -> Result<Box<dyn Connection>, Failure> {
    let tls = match &hosted.tls {
        Tls::Off => None,
        Tls::Verified { authority: None } => Some(SslOpts::default()),
        Tls::Verified { authority: Some(pem) } => Some(
            SslOpts::default().with_root_certs(vec![pem.clone().into_bytes().into()]).with_disable_built_in_roots(true),
        ),
    };
    let options = OptsBuilder::default()
        .ip_or_hostname(&hosted.host)
        .tcp_port(hosted.port)
        .socket(Some(&hosted.host).filter(|host| host.starts_with('/')))
        // It would otherwise move to whichever socket the server names.
        .prefer_socket(false)
        .user(Some(&hosted.user))
        .pass(password.map(ExposeSecret::expose_secret))
        .db_name(Some(&hosted.database))
        .client_found_rows(true)
        .ssl_opts(tls);
    let mut conn = Conn::new(options).await.map_err(failure)?;
    let name = format!("keylend-{}", new_id());
    let version = conn.exec_first("SELECT VERSION(), GET_LOCK(?, 0)", (&name,)).await.map_err(failure)?;
    let is_mariadb = version.is_some_and(|row: mysql_async::Row| {
        row.get_opt(0).and_then(Result::ok).is_some_and(|version: String| version.contains("MariaDB"))
    });
    let time_limit = if is_mariadb { "max_statement_time = 30" } else { "max_execution_time = 30000" };
    conn.query_drop(format!("SET NAMES utf8mb4; {SESSION}, {time_limit}; {READ_ONLY}")).await.map_err(failure)?;
    Ok(Box::new(Mysql { conn, is_mariadb, name }))
}

impl Connection for Mysql {
    fn script<'a>(&'a mut self, sql: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move { self.conn.query_drop(sql).await.map_err(failure) })
    }

    fn begin(&mut self) -> BoxFuture<'_, Result<(), Failure>> {
        self.script("START TRANSACTION READ WRITE")
    }

    fn run<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>> {
        Box::pin(async move {
            let parameters: Vec<_> = statement.values.iter().map(|value| values::parameter(Cell::of(value))).collect();
            let mut result =
                self.conn.exec_iter(statement.sql.as_str(), Params::from(parameters)).await.map_err(failure)?;
            while let Some(row) = result.next().await.map_err(failure)? {
                each(&values::cells(&row))?;
            }
            Ok(Ran { changed: result.affected_rows(), new_id: result.last_insert_id() })
        })
    }

    fn read<'a>(&'a mut self, statement: &'a Statement, each: Sink<'a>) -> BoxFuture<'a, Result<Ran, Failure>> {
        self.run(statement, each)
    }

    fn fingerprint(&mut self) -> BoxFuture<'_, Result<Vec<Row>, Failure>> {
        Box::pin((self as &mut dyn Connection).all(inspect::FINGERPRINT))
    }

    fn inspect(&mut self) -> BoxFuture<'_, Result<Schema, Failure>> {
        Box::pin(inspect::schema(self))
    }

    fn abandon(self: Box<Self>) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            if let Ok(mut other) = Conn::new(self.conn.opts().clone()).await {
                // After a restart the number may be another program's, which would not be holding this lock.
                let holder = other.exec_first::<mysql_async::Row, _, _>("SELECT IS_USED_LOCK(?)", (&self.name,)).await;
                if let Ok(Some(Ok(id))) = holder.map(|row| row?.get_opt::<u64, _>(0)) {
                    let _ = other.query_drop(format!("KILL CONNECTION {id}")).await;
                }
            }
        })
    }
}
