//! A new database, and a way into it that shares no code with Keylend's.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use keylend_store::Engine;
use mysql_async::prelude::Queryable;
use rusqlite::types::ValueRef;
use serde_json::Value;
use tokio_postgres::{NoTls, SimpleQueryMessage};

pub type Rows = Vec<Vec<Option<String>>>;

/// Each runs until this process ends, which closes its input.
pub fn server(engine: Engine) -> &'static Value {
    static SERVERS: [OnceLock<(Child, Value)>; 2] = [OnceLock::new(), OnceLock::new()];
    let (place, name) = if engine == Engine::Postgres { (0, "postgres") } else { (1, "mariadb") };
    let start = || {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/support/engines/serve.mjs");
        let mut command = Command::new("node");
        command
            .arg(script)
            .args([name, r#"{"timeZone": "Europe/Berlin"}"#])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        (child, serde_json::from_str(&line).unwrap())
    };
    &SERVERS[place].get_or_init(start).1
}

#[derive(Clone)]
pub struct Direct {
    pub engine: Engine,
    pub name: String,
    pub file: PathBuf,
}

impl Direct {
    pub fn create(engine: Engine, folder: &Path) -> Self {
        static MADE: AtomicU32 = AtomicU32::new(0);
        let name = format!("test_rust_{}", MADE.fetch_add(1, Ordering::Relaxed));
        let direct = Self { engine, name, file: folder.join("shop.db") };
        if engine != Engine::Sqlite {
            let outside =
                Self { name: if engine == Engine::Postgres { "postgres" } else { "" }.into(), ..direct.clone() };
            outside.sql(&format!("CREATE DATABASE {}", direct.name));
        }
        direct
    }

    /// Gives the last statement's rows, as text. Names go in double quotes on every engine.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> Rows {
        self.try_sql(sql).unwrap_or_else(|error| panic!("{error}\nin {sql}"))
    }

    /// On a thread of its own, so that it can be called from a script while a question is up.
    pub fn try_sql(&self, sql: &str) -> Result<Rows, String> {
        let run = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            match self.engine {
                Engine::Sqlite => self.on_sqlite(sql).map_err(|error| error.to_string()),
                Engine::Postgres => runtime.block_on(self.on_postgres(sql)).map_err(|error| format!("{error:?}")),
                Engine::Mysql => runtime.block_on(self.on_mysql(sql)).map_err(|error| error.to_string()),
            }
        };
        std::thread::scope(|scope| scope.spawn(run).join().unwrap())
    }

    fn on_sqlite(&self, sql: &str) -> rusqlite::Result<Rows> {
        let connection = rusqlite::Connection::open(&self.file)?;
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = OFF")?;
        if !sql.starts_with("SELECT") {
            return connection.execute_batch(sql).map(|()| Vec::new());
        }
        let text = |value: ValueRef<'_>| match value {
            ValueRef::Null => None,
            ValueRef::Integer(whole) => Some(whole.to_string()),
            ValueRef::Real(real) => Some(format!("{real:?}")),
            ValueRef::Text(text) => Some(String::from_utf8(text.into()).unwrap_or_else(|_| format!("text {text:?}"))),
            ValueRef::Blob(bytes) => Some(format!("{bytes:?}")),
        };
        let mut statement = connection.prepare(sql)?;
        let width = statement.column_count();
        statement.query_map([], |row| (0..width).map(|place| row.get_ref(place).map(text)).collect())?.collect()
    }

    fn url(&self, scheme: &str) -> String {
        let field = |name: &str| server(self.engine)[name].to_string().replace('"', "");
        format!("{scheme}://{}:{}@127.0.0.1:{}/{}", field("user"), field("password"), field("port"), self.name)
    }

    async fn on_postgres(&self, sql: &str) -> Result<Rows, tokio_postgres::Error> {
        let (client, traffic) = tokio_postgres::connect(&self.url("postgres"), NoTls).await?;
        tokio::spawn(traffic);
        let rows = client.simple_query(sql).await?.into_iter().filter_map(|message| match message {
            SimpleQueryMessage::Row(row) => Some((0..row.len()).map(|place| row.get(place).map(Into::into)).collect()),
            _ => None,
        });
        Ok(rows.collect())
    }

    async fn on_mysql(&self, sql: &str) -> mysql_async::Result<Rows> {
        let mut conn = mysql_async::Conn::from_url(self.url("mysql") + "?prefer_socket=false").await?;
        conn.query_drop("SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES', div_precision_increment = 12").await?;
        let (mut result, mut rows) = (conn.query_iter(sql).await?, Vec::new());
        while !result.is_empty() {
            rows = result.collect::<mysql_async::Row>().await?;
        }
        result.drop_result().await?;
        conn.disconnect().await?;
        let text = |value| match value {
            mysql_async::Value::Bytes(bytes) => {
                Some(String::from_utf8(bytes).unwrap_or_else(|bytes| format!("{bytes:?}")))
            }
            _ => None,
        };
        Ok(rows.into_iter().map(|row| row.unwrap().into_iter().map(text).collect()).collect())
    }
}
