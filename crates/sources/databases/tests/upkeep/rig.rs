use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use keylend_databases::backups::{self, Backup};
use keylend_databases::{DatabaseUpkeep, Databases, library};
use keylend_gate::{Call, Decision, Gate, Principal, Prompt, Routes};
use keylend_policy::Token;
use keylend_store::{Engine, Home, Hosted, Password, SourceKind, SourceRecord, State, Tls, new_id};
use rusqlite::Connection;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::claude;
use crate::person::Person;

/// With gaps in its rowids, which a copy made row by row would close.
pub const NOTES: &str = "CREATE TABLE notes (body TEXT); INSERT INTO notes (rowid, body) VALUES (3, 'a'), (70, 'b');";
/// Enough that a backup is still running when the test looks.
pub const BALLAST: &str = "CREATE TABLE ballast AS SELECT zeroblob(80000000);";

pub struct Rig {
    pub state: Arc<State>,
    pub shop: SourceRecord,
    pub file: PathBuf,
    gate: Gate,
    person: Person,
    pub folder: tempfile::TempDir,
}

impl Rig {
    /// The owner's file "shop", and a token that can do everything to it.
    pub fn new(sql: &str) -> Self {
        Self::with_patience(sql, Duration::from_secs(40))
    }

    pub fn with_patience(sql: &str, patience: Duration) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("shop.db");
        Connection::open(&file).unwrap().execute_batch(sql).unwrap();
        let home = Home::locate(Some(folder.path().join("home"))).unwrap();
        let state = Arc::new(State::open(&home).unwrap());
        let shop = library::add_file(&state, &file, None).unwrap().source;
        let person = Person::who_answers(Decision::Approve);
        let upkeep = DatabaseUpkeep::new(state.clone()).with_patience(patience);
        let routes = Routes::default().with(Databases::new(state.clone())).with(upkeep);
        let gate = claude::admit(&state, &shop, routes, &person);
        Self { state, shop, file, gate, person, folder }
    }

    /// The token reaches it. Nothing in these tests connects to it.
    pub fn add_hosted(&self, name: &str, password: Password) -> SourceRecord {
        let (host, user) = (self.folder.path().join("no-server").display().to_string(), "ana".into());
        let hosted =
            Hosted { engine: Engine::Postgres, host, port: 5432, user, database: name.into(), tls: Tls::Off, password };
        let source = SourceRecord::new(new_id(), name.into(), SourceKind::Hosted(Box::new(hosted)));
        self.state.write(|records| records.add_source(&source)).unwrap();
        self.edit_token(|token| token.sources.push(source.id.clone()));
        source
    }

    pub fn answer_with(&self, mut script: impl FnMut() -> Decision + Send + 'static) {
        self.person.answer_with(move |_| script());
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.person.prompts()
    }

    pub fn edit_token(&self, change: impl FnOnce(&mut Token)) {
        self.state.write(|records| records.update_token("t", change)).unwrap();
    }

    pub fn tools(&self) -> Vec<String> {
        self.gate.tools(&Principal::new("t")).unwrap().iter().map(|tool| tool.name.clone()).collect()
    }

    /// What the token reaches now.
    pub fn reached(&self) -> Vec<SourceRecord> {
        self.state.view("t").unwrap().unwrap().sources.clone()
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        self.send(Call::new(tool.into(), Some(arguments.to_string()), CancellationToken::new())).await
    }

    pub async fn send(&self, call: Call) -> Result<Value, String> {
        let reply = claude::send(&self.gate, call).await?;
        assert!(!reply.words().contains(self.folder.path().to_str().unwrap()), "a path got out: {}", reply.words());
        reply.complaint().map_or_else(|| Ok(serde_json::from_str(&reply.words()).unwrap()), Err)
    }

    /// The operation that a tool returns for the shop.
    pub async fn operate(&self, tool: &str) -> Result<Value, String> {
        self.call(tool, json!({"id": "shop"})).await.map(|mut answer| answer["operation"].take())
    }

    pub fn backups(&self) -> Vec<Backup> {
        backups::list(self.state.home(), &self.shop.id).unwrap()
    }

    /// Finished or not.
    pub fn backup_files(&self) -> usize {
        std::fs::read_dir(self.state.home().database_backups().join(&self.shop.id)).map_or(0, Iterator::count)
    }

    pub fn connect(&self) -> Connection {
        Connection::open(&self.file).unwrap()
    }
}

pub fn text_from(file: &Path, sql: &str) -> String {
    Connection::open(file).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

/// "3a,70b", for [`NOTES`].
pub fn notes_in(file: &Path) -> String {
    text_from(file, "SELECT coalesce(group_concat(rowid || body), '') FROM notes")
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, impl ToString>, expected: &str) {
    let error = result.map_err(|error| error.to_string()).expect_err(expected);
    assert!(error.contains(expected), "{error}\ndoes not hold: {expected}");
}
