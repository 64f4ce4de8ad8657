use std::path::PathBuf;
use std::sync::Arc;

use keylend_databases::{Databases, library};
use keylend_gate::{Call, Decision, Gate, Prompt, Routes};
use keylend_policy::Token;
use keylend_store::{Home, State};
use rusqlite::Connection;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::claude;
use crate::person::Person;

pub const SHOP: &str = "
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id REFERENCES customers, status TEXT DEFAULT 'new', total REAL);
    CREATE TABLE items (id INTEGER PRIMARY KEY, order_id REFERENCES orders (id) ON DELETE CASCADE);
    INSERT INTO customers VALUES (1, 'Ana', 'Porto'), (2, 'Bo', NULL), (3, 'Cy', 'Porto');
    INSERT INTO orders VALUES (1, 1, 'paid', 10), (2, 1, 'void', 20.5), (3, 2, 'paid', 30), (4, 2, NULL, 40);
    INSERT INTO items VALUES (1, 1), (2, 2), (3, 2);";

pub struct Rig {
    pub state: Arc<State>,
    pub file: PathBuf,
    gate: Gate,
    person: Person,
    pub folder: tempfile::TempDir,
}

impl Rig {
    /// A database named "shop", and a token that can do everything to it.
    pub fn new(sql: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("shop.db");
        Connection::open(&file).unwrap().execute_batch(sql).unwrap();
        let home = Home::locate(Some(folder.path().join("home"))).unwrap();
        let state = Arc::new(State::open(&home).unwrap());
        let shop = library::add_file(&state, &file, None).unwrap().source;
        let person = Person::who_answers(Decision::Decline);
        let routes = Routes::default().with(Databases::new(state.clone()));
        let gate = claude::admit(&state, &shop, routes, &person);
        Self { state, file, gate, person, folder }
    }

    pub fn approving(sql: &str) -> Self {
        let rig = Self::new(sql);
        rig.answer_with(|| Decision::Approve);
        rig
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

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let arguments = Some(arguments.to_string());
        let call = Call::new(tool.into(), arguments, CancellationToken::new());
        let reply = claude::send(&self.gate, call).await?;
        let reply: Value = serde_json::from_str(&reply.into_json()).unwrap();
        let text = reply["content"][0]["text"].as_str().unwrap();
        if reply["isError"] == true { Err(text.into()) } else { Ok(serde_json::from_str(text).unwrap()) }
    }

    pub async fn query(&self, query: Value) -> Result<Value, String> {
        self.call("db_run_query", json!({"id": "shop", "query": query})).await
    }

    pub async fn rows(&self, select: Value) -> Value {
        self.query(json!({"select": select})).await.unwrap()["rows"].take()
    }

    pub fn sql(&self, sql: &str) {
        Connection::open(&self.file).unwrap().execute_batch(sql).unwrap();
    }

    /// One column, read from the file itself and joined with commas.
    pub fn stored(&self, column: &str, table: &str) -> String {
        let sql = format!("SELECT coalesce(group_concat(coalesce({column}, 'null')), '') FROM {table}");
        Connection::open(&self.file).unwrap().query_row(&sql, [], |row| row.get(0)).unwrap()
    }

    pub fn bytes(&self) -> Vec<u8> {
        std::fs::read(&self.file).unwrap()
    }
}

#[track_caller]
pub fn assert_fails(result: Result<Value, String>, expected: &str) {
    let error = result.expect_err(expected);
    assert!(error.contains(expected), "{error}\ndoes not hold: {expected}");
}
