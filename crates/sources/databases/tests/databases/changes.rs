use keylend_gate::Decision;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::rig::{Rig, SHOP, assert_fails};

const UNDOABLE: &str = "You can undo this from History for 30 days.";

fn delete_void() -> Value {
    json!({"delete": {"from": "orders", "where": {"status": "void"}}})
}

#[tokio::test]
async fn a_declined_change_leaves_every_byte() {
    let rig = Rig::new(SHOP);
    let before = rig.bytes();
    for query in [
        delete_void(),
        json!({"update": {"table": "orders", "set": {"total": 0}}}),
        json!({"upsert": {"into": "orders", "rows": [{"id": 9}]}}),
    ] {
        assert_fails(rig.query(query).await, "declined:");
    }
    assert_eq!((rig.prompts().len(), rig.bytes()), (3, before));
}

#[tokio::test]
async fn a_delete_shows_its_rows_and_what_goes_with_them() {
    let rig = Rig::approving(SHOP);
    assert_eq!(
        rig.query(delete_void()).await,
        Ok(json!({"deleted": 1, "knockOn": [{"table": "items", "deleted": 2}]}))
    );
    let prompt = &rig.prompts()[0];
    assert_eq!(prompt.question, "Let Claude delete 1 order and its 2 items from Shop?");
    assert_eq!(prompt.notes, [UNDOABLE]);
    assert_eq!(json!(prompt.samples[0].rows), json!([["2", "1", "void", "20.5"]]));
    assert_eq!(prompt.name_to_type, None);
    assert_eq!((rig.stored("id", "orders"), rig.stored("id", "items")), ("1,3,4".into(), "1".into()));
}

#[tokio::test]
async fn emptying_a_table_takes_its_name() {
    let rig = Rig::approving(SHOP);
    assert_eq!(rig.query(json!({"delete": {"from": "items"}})).await, Ok(json!({"deleted": 3})));
    let prompt = &rig.prompts()[0];
    assert_eq!(
        (prompt.name_to_type.as_deref(), prompt.notes[0].as_str()),
        (Some("items"), "That is every row in the table.")
    );
}

#[tokio::test]
async fn an_update_shows_old_and_new_values() {
    let rig = Rig::approving(SHOP);
    let update = json!({"update": {"table": "orders", "set": {"status": "sent"}, "where": {"status": "paid"}}});
    assert_eq!(rig.query(update).await, Ok(json!({"updated": 2})));
    let prompt = &rig.prompts()[0];
    assert_eq!(prompt.question, "Let Claude change 2 orders in Shop?");
    assert_eq!(prompt.samples[0].columns[..2], ["id", "status"]);
    assert_eq!(json!(prompt.samples[0].after), json!([["1", "sent", "1", "10.0"], ["3", "sent", "2", "30.0"]]));
    assert_eq!(rig.stored("status", "orders"), "sent,void,sent,null");
}

#[tokio::test]
async fn an_upsert_keeps_the_columns_that_it_does_not_name() {
    let rig = Rig::approving(SHOP);
    let upsert = json!({"upsert": {"into": "customers", "rows": [{"id": 2, "city": "Oslo"}, {"id": 7, "name": "Di"}], "key": ["id"]}});
    assert_eq!(rig.query(upsert).await, Ok(json!({"inserted": 1, "updated": 1, "ids": [7]})));
    assert_eq!(rig.prompts()[0].notes[0], "It overwrites 1 row and adds 1.");
    assert_eq!(rig.stored("name || coalesce(city, '')", "customers"), "AnaPorto,BoOslo,CyPorto,Di");
}

#[tokio::test]
async fn plain_adding_and_a_change_to_nothing_never_ask() {
    let rig = Rig::new(SHOP);
    let insert = json!({"insert": {"into": "orders", "rows": [{}, {"status": "paid", "total": true}]}});
    assert_eq!(rig.query(insert).await, Ok(json!({"inserted": 2, "ids": [5, 6]})));
    assert_eq!(rig.query(json!({"delete": {"from": "orders", "where": {"id": 99}}})).await, Ok(json!({"deleted": 0})));
    assert_eq!((rig.stored("status", "orders").as_str(), rig.prompts().len()), ("paid,void,paid,null,new,paid", 0));
}

#[tokio::test]
async fn no_write_replaces_a_row_and_a_failed_one_saves_nothing() {
    let rig =
        Rig::approving("CREATE TABLE t (k UNIQUE ON CONFLICT REPLACE, v); INSERT INTO t VALUES (1, 'a'), (2, 'b')");
    let insert = json!({"insert": {"into": "t", "rows": [{"k": 3, "v": "c"}, {"k": 1, "v": "x"}]}});
    assert_fails(rig.query(insert).await, "UNIQUE constraint failed");
    assert_fails(rig.query(json!({"update": {"table": "t", "set": {"k": 1}, "where": {"k": 2}}})).await, "UNIQUE");
    assert_eq!((rig.stored("v", "t").as_str(), rig.prompts().len()), ("a,b", 0));
}

#[tokio::test]
async fn fail_closed_an_insert_that_may_do_more_asks() {
    let rig = Rig::new(&format!(
        "{SHOP} CREATE TRIGGER sweep AFTER INSERT ON Customers BEGIN DELETE FROM items; END;
         CREATE VIEW totals AS SELECT total FROM orders;
         CREATE TRIGGER zero INSTEAD OF INSERT ON totals BEGIN UPDATE orders SET total = 0; END;
         CREATE VIRTUAL TABLE search USING fts5(body);"
    ));
    let before = rig.bytes();
    for (table, row) in
        [("customers", json!({"name": "Di"})), ("totals", json!({"total": 1})), ("search", json!({"body": "x"}))]
    {
        assert_fails(rig.query(json!({"insert": {"into": table, "rows": [row]}})).await, "declined:");
    }
    let notes: Vec<String> = rig.prompts().iter().map(|prompt| prompt.notes[0].clone()).collect();
    assert_eq!(notes[..2], ["It also deletes 3 items, emptying that table.", "It also changes 4 orders."]);
    assert!(notes[2].contains("automatic rules"));
    assert_eq!(rig.bytes(), before);
}

#[tokio::test]
async fn cascades_are_counted_in_the_same_table_and_in_one_without_rowids() {
    let rig = Rig::approving(
        "CREATE TABLE tasks (id INTEGER PRIMARY KEY, parent REFERENCES tasks ON DELETE CASCADE);
         CREATE TABLE tags (task REFERENCES tasks ON DELETE CASCADE, tag, PRIMARY KEY (task, tag)) WITHOUT ROWID;
         INSERT INTO tasks VALUES (1, NULL), (2, 1), (3, 2), (4, NULL); INSERT INTO tags VALUES (1, 'a'), (3, 'b'), (4, 'c')",
    );
    rig.query(json!({"delete": {"from": "tasks", "where": {"id": {"in": [1, 2]}}}})).await.unwrap();
    rig.query(json!({"delete": {"from": "tags", "where": {"tag": "c"}}})).await.unwrap();
    let prompts = rig.prompts();
    assert_eq!(prompts[0].question, "Let Claude delete 2 tasks and their 3 related rows from Shop?");
    assert_eq!(prompts[0].notes[..2], ["It also deletes 1 task.", "It also deletes 2 tags."]);
    assert_eq!(prompts[1].notes, ["That is every row in the table.", UNDOABLE]);
}

#[tokio::test]
async fn all_that_a_trigger_destroys_is_named() {
    let rig = Rig::new(
        "CREATE TABLE jobs (id INTEGER PRIMARY KEY); INSERT INTO jobs VALUES (1), (2);
         CREATE TABLE logs AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i FROM n;
         CREATE TABLE archive (id INTEGER PRIMARY KEY, note); INSERT INTO archive VALUES (1, 'precious');
         CREATE VIRTUAL TABLE mail USING fts5(body); INSERT INTO mail SELECT i FROM logs LIMIT 50;
         CREATE TRIGGER tidy AFTER DELETE ON jobs BEGIN
            DELETE FROM logs; DELETE FROM mail; INSERT OR REPLACE INTO archive VALUES (old.id, NULL);
         END",
    );
    assert_fails(rig.query(json!({"delete": {"from": "jobs", "where": {"id": 1}}})).await, "declined:");
    let prompt = &rig.prompts()[0];
    let emptied = ["5,000 logs", "1 row of “archive”", "50 rows of “mail”"];
    assert_eq!(prompt.notes[..3], emptied.map(|rows| format!("It also deletes {rows}, emptying that table.")));
    assert_eq!(prompt.notes[3], "It also adds 1 row of “archive”.");
    assert_eq!(prompt.name_to_type.as_deref(), Some("jobs"));
}

#[tokio::test]
async fn triggers_keep_their_own_rules_but_the_write_itself_never_replaces() {
    let rig = Rig::approving(
        "CREATE TABLE tags (name PRIMARY KEY); INSERT INTO tags VALUES ('a');
         CREATE TABLE posts (slug UNIQUE ON CONFLICT REPLACE, tag, salt DEFAULT (random()), stamp);
         CREATE TRIGGER tag AFTER INSERT ON posts BEGIN
            INSERT OR IGNORE INTO tags VALUES (new.tag); UPDATE posts SET stamp = random() WHERE rowid = new.rowid;
         END",
    );
    let insert = |tag| json!({"insert": {"into": "posts", "rows": [{"slug": "hello", "tag": tag}]}});
    assert_eq!(rig.query(insert("a")).await.unwrap()["inserted"], 1);
    assert_fails(rig.query(insert("b")).await, "UNIQUE constraint failed");
    assert_eq!((rig.stored("tag", "posts").as_str(), rig.prompts().len()), ("a", 1));
}

#[tokio::test]
async fn a_number_that_a_client_may_have_rounded_names_no_row() {
    let rig = Rig::approving(
        "CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1234567890123456789), (1234567890123456800)",
    );
    let delete = |id| json!({"delete": {"from": "t", "where": {"id": id}}});
    assert_fails(rig.query(delete(json!(1_234_567_890_123_456_800_i64))).await, "Send it as a string");
    for id in [json!(1_234_567_890_123_456_789_i64), json!("1234567890123456800")] {
        assert_eq!(rig.query(delete(id)).await, Ok(json!({"deleted": 1})));
    }
}

#[tokio::test]
async fn a_deferred_key_that_would_fail_never_asks() {
    let rig = Rig::approving(
        "CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (a REFERENCES a DEFERRABLE INITIALLY DEFERRED);
         INSERT INTO a VALUES (1); INSERT INTO b VALUES (1)",
    );
    assert_fails(rig.query(json!({"delete": {"from": "a"}})).await, "b.a refers to a");
    assert!(rig.prompts().is_empty());
}

#[tokio::test]
async fn an_approval_is_for_the_previewed_effect_alone() {
    for (meanwhile, asks_again) in [
        ("UPDATE orders SET status = 'void' WHERE id = 3", true),
        ("UPDATE orders SET total = 999 WHERE id = 2", true),
        ("INSERT INTO items (order_id) VALUES (2)", true),
        ("UPDATE items SET note = 'keep this' WHERE id = 3", true),
        ("UPDATE items SET order_id = 3 - order_id WHERE id < 3", true),
        ("INSERT INTO orders (status) VALUES ('paid')", false),
    ] {
        let rig = Rig::new(&format!("{SHOP} ALTER TABLE items ADD COLUMN note"));
        let mut other_program = Some(Connection::open(&rig.file).unwrap());
        rig.answer_with(move || match other_program.take() {
            Some(connection) => connection.execute_batch(meanwhile).map(|()| Decision::Approve).unwrap(),
            None => Decision::Decline,
        });
        assert_eq!(rig.query(delete_void()).await.is_err(), asks_again, "{meanwhile}");
        assert_eq!(rig.prompts().len(), 1 + usize::from(asks_again), "{meanwhile}");
        assert_eq!(rig.stored("id", "orders").contains('2'), asks_again, "{meanwhile}");
    }
}

#[tokio::test]
async fn a_change_shows_even_at_the_end_of_a_long_value_or_in_bytes() {
    let start = "x".repeat(500);
    let rig = Rig::new(&format!("CREATE TABLE t (a, b); INSERT INTO t VALUES ('{start} yes', x'00')"));
    let update = json!({"update": {"table": "t", "set": {"a": format!("{start} no"), "b": {"base64": "AQ=="}}}});
    assert_fails(rig.query(update).await, "declined:");
    let (sample, near) = (&rig.prompts()[0].samples[0], "x".repeat(29));
    let expected =
        json!([[[format!("…{near} yes"), "(1 byte)"]], [[format!("…{near} no"), "(1 byte) (not the same)"]]]);
    assert_eq!(json!([sample.rows, sample.after]), expected);
}
