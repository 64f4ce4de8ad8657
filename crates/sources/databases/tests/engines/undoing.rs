use jiff::{SignedDuration, Timestamp};
use keylend_databases::Keeper;
use keylend_databases::undo::{self, UndoStanding};
use keylend_store::Engine;
use serde_json::json;

use crate::changes::delete_ana;
use crate::rig::{Rig, SHOP, assert_fails, pick};

on_each_engine!(
    rows_that_have_changed_since_are_named_and_left,
    changes_are_undone_from_the_latest_back,
    rows_that_refer_to_each_other_come_back,
    columns_that_fill_themselves_come_back,
    a_record_is_kept_for_thirty_days,
    a_record_left_pending_counts_only_if_its_change_was_made,
    a_change_that_cannot_be_undone_says_so_beforehand,
);

async fn rows_that_have_changed_since_are_named_and_left(engine: Engine) {
    let update = json!({"update": {"table": "orders", "set": {"status": "sent"}}});
    let insert = json!({"insert": {"into": "customers", "rows": [{"id": 7, "name": "Di"}]}});
    for (write, since, named) in [
        (&update, "UPDATE orders SET total = 1 WHERE id = 3", "“orders” with id 3 has been changed."),
        (&update, "DELETE FROM orders WHERE id = 4", "“orders” with id 4 has been deleted."),
        (&insert, "UPDATE customers SET city = 'Rome' WHERE id = 7", "“customers” with id 7 has been changed."),
        (&insert, "INSERT INTO orders (id, customer_id) VALUES (50, 7)", "“orders” with id 50 now depends on"),
        (
            &insert,
            "ALTER TABLE customers ADD note TEXT; UPDATE customers SET note = 'x'",
            "with id 7 has been changed.",
        ),
        (&delete_ana(), "INSERT INTO items (id) VALUES (2)", "“items” with id 2 exists again."),
        (&delete_ana(), "UPDATE customers SET name = 'Ana' WHERE id = 3", "another row already has that value"),
        (&delete_ana(), "ALTER TABLE items DROP COLUMN price", "“items” has been removed or has lost a column"),
    ] {
        let rig = Rig::new(engine, SHOP).await;
        rig.query(write.clone()).await.unwrap();
        rig.direct.sql(since);
        let now = rig.shop();
        assert_fails(rig.undo(rig.receipt()).await, named);
        assert_eq!(rig.shop(), now, "{since}");
    }
}

async fn changes_are_undone_from_the_latest_back(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    let before = rig.shop();
    rig.query(json!({"update": {"table": "orders", "set": {"status": "sent"}}})).await.unwrap();
    let first = rig.receipt();
    rig.query(delete_ana()).await.unwrap();
    let second = rig.receipt();
    assert_fails(rig.undo(first).await, "has been deleted");
    rig.direct.sql("ALTER TABLE items ADD COLUMN note INTEGER");
    assert_eq!((rig.undo(second).await, rig.undo(first).await), (Ok(()), Ok(())));
    rig.direct.sql("ALTER TABLE items DROP COLUMN note");
    assert_eq!(rig.shop(), before);
    assert_fails(rig.undo(first).await, "it has been already");
}

async fn rows_that_refer_to_each_other_come_back(engine: Engine) {
    let head = "FOREIGN KEY (head) REFERENCES staff (id) ON DELETE SET NULL";
    let (inline, later) = if engine == Engine::Sqlite {
        (format!(", {head}"), String::new())
    } else {
        (String::new(), format!("ALTER TABLE teams ADD {head};"))
    };
    let sql = format!(
        "CREATE TABLE teams (id INTEGER PRIMARY KEY, head INTEGER{inline});
         CREATE TABLE staff (id INTEGER PRIMARY KEY, team INTEGER NOT NULL, boss INTEGER,
            FOREIGN KEY (team) REFERENCES teams (id) ON DELETE CASCADE, FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE SET NULL);
         {later} INSERT INTO teams VALUES (1, NULL), (2, NULL); INSERT INTO staff VALUES (1, 1, NULL), (2, 1, NULL), (3, 1, 3), (4, 2, 1);
         UPDATE teams SET head = 2; UPDATE staff SET boss = 3 - id WHERE id < 3"
    );
    let rig = Rig::new(engine, &sql).await;
    let before = rig.dump(&["teams", "staff"]);
    rig.query(json!({"delete": {"from": "teams", "where": {"id": 1}}})).await.unwrap();
    assert_eq!(rig.prompt().question, "Let Claude delete 1 team and its 3 rows of “staff” from Shop?");
    rig.undo(rig.receipt()).await.unwrap();
    assert_eq!(rig.dump(&["teams", "staff"]), before);
}

async fn columns_that_fill_themselves_come_back(engine: Engine) {
    let own = pick(
        engine,
        [
            "id INTEGER PRIMARY KEY, salt DEFAULT (random()), plain GENERATED ALWAYS AS (n + 1), r REAL DEFAULT 2",
            "id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, salt timestamptz DEFAULT clock_timestamp()",
            "id int PRIMARY KEY AUTO_INCREMENT, salt TIMESTAMP(6) DEFAULT now(6) ON UPDATE now(6)",
        ],
    );
    let trigger = pick(
        engine,
        ["CREATE TRIGGER z AFTER UPDATE OF n ON t BEGIN UPDATE t SET salt = random() WHERE id = new.id; END;", "", ""],
    );
    let sql = format!(
        "CREATE TABLE t ({own}, n INTEGER, twice INTEGER GENERATED ALWAYS AS (n * 2) STORED); {trigger} INSERT INTO t (n) VALUES (1), (2)"
    );
    let rig = Rig::new(engine, &sql).await;
    let before = rig.dump(&["t"]);
    let (add, set) =
        (json!({"insert": {"into": "t", "rows": [{"n": 3}]}}), json!({"update": {"table": "t", "set": {"n": 5}}}));
    for changes in [json!([add]), json!([set]), json!([{"delete": {"from": "t"}}]), json!([add, set, set])] {
        rig.apply(changes).await.unwrap();
        rig.undo(rig.receipt()).await.unwrap();
        assert_eq!(rig.dump(&["t"]), before);
    }
}

async fn a_record_is_kept_for_thirty_days(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    rig.query(delete_ana()).await.unwrap();
    let (home, receipt) = (rig.state.home(), rig.receipt());
    for (days, standing) in [(29, Some(UndoStanding::Available)), (31, None)] {
        undo::sweep(home, Timestamp::now() + SignedDuration::from_hours(days * 24));
        assert_eq!(undo::standing(home, receipt, Timestamp::now()), standing);
    }
}

/// As a process leaves it that dies just before, or just after, its commit.
async fn a_record_left_pending_counts_only_if_its_change_was_made(engine: Engine) {
    for was_made in [true, false] {
        // Postgres is asked about the transaction itself, and one that was killed is left to the outside tests.
        if engine == Engine::Postgres && !was_made {
            continue;
        }
        let rig = Rig::new(engine, SHOP).await;
        rig.query(delete_ana()).await.unwrap();
        let (home, receipt) = (rig.state.home(), rig.receipt());
        let name = format!("{}-{}", receipt.at, receipt.id);
        let record = std::fs::read(home.undo().join("kept").join(&name)).unwrap();
        if !was_made {
            rig.undo(receipt).await.unwrap();
        }
        std::fs::remove_file(home.undo().join(if was_made { "kept" } else { "undone" }).join(&name)).unwrap();
        std::fs::write(home.undo().join("pending").join(format!("{name}.{}", rig.source.id)), record).unwrap();
        Keeper::new(home).settle(std::slice::from_ref(&rig.source)).await;
        assert_eq!(undo::standing(home, receipt, Timestamp::now()), was_made.then_some(UndoStanding::Available));
        assert_eq!(std::fs::read_dir(home.undo().join("pending")).unwrap().count(), 0);
    }
}

async fn a_change_that_cannot_be_undone_says_so_beforehand(engine: Engine) {
    let view = "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1), (2); CREATE VIEW v AS SELECT a FROM t";
    let search = "CREATE VIRTUAL TABLE v USING fts5(a); INSERT INTO v VALUES (1), (2)";
    let rig = Rig::new(engine, pick(engine, [search, view, view])).await;
    assert_eq!(rig.query(json!({"delete": {"from": "v", "where": {"a": 1}}})).await, Ok(json!({"deleted": 1})));
    assert!(rig.prompt().notes.pop().unwrap().starts_with("Keylend can't undo this: "));
    assert_eq!(undo::standing(rig.state.home(), rig.receipt(), Timestamp::now()), None);
}

/// The server is in Berlin, where 02:30 came twice on that night.
#[tokio::test]
async fn both_hours_of_the_night_that_the_clocks_go_back_come_back() {
    let rows =
        "SET time_zone = '+00:00'; INSERT INTO t VALUES (1, '2026-10-25 00:30'), (2, '2026-10-25 01:30'), (3, 0)";
    let rig = Rig::new(Engine::Mysql, &format!("CREATE TABLE t (id int PRIMARY KEY, at TIMESTAMP NULL); {rows}")).await;
    let before = json!([[1, "2026-10-25 00:30:00Z"], [2, "2026-10-25 01:30:00Z"], [3, "0000-00-00 00:00:00"]]);
    assert_eq!(rig.rows(json!({"from": "t"})).await, before);
    for write in [json!({"delete": {"from": "t"}}), json!({"update": {"table": "t", "set": {"at": null}}})] {
        rig.query(write).await.unwrap();
        rig.undo(rig.receipt()).await.unwrap();
        assert_eq!(rig.rows(json!({"from": "t"})).await, before);
    }
}

#[tokio::test]
async fn rows_that_a_trigger_spared_are_not_in_the_way() {
    let spare = "CREATE FUNCTION spare() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
        CREATE TRIGGER spare BEFORE DELETE ON customers FOR EACH ROW WHEN (old.id = 1) EXECUTE FUNCTION spare()";
    let rig = Rig::new(Engine::Postgres, &format!("{SHOP} {spare}")).await;
    let before = rig.shop();
    let delete = json!({"delete": {"from": "customers", "where": {"id": {"lte": 2}}}});
    assert_eq!(rig.query(delete).await, Ok(json!({"deleted": 1})));
    rig.undo(rig.receipt()).await.unwrap();
    assert_eq!(rig.shop(), before);
}

#[tokio::test]
async fn an_old_row_that_could_not_be_put_back_is_owned_up_to() {
    let orphan = "INSERT INTO items (id, order_id) VALUES (9, 99)";
    for (engine, old_row) in [
        (Engine::Sqlite, format!("PRAGMA foreign_keys = OFF; {orphan}")),
        (Engine::Mysql, format!("SET foreign_key_checks = 0; {orphan}")),
        (Engine::Postgres, "INSERT INTO items (id) VALUES (9); ALTER TABLE items ADD CHECK (id < 9) NOT VALID".into()),
    ] {
        let rig = Rig::new(engine, &format!("{SHOP} {old_row}")).await;
        rig.query(json!({"delete": {"from": "items", "where": {"id": 9}}})).await.unwrap();
        assert!(rig.prompt().notes[0].starts_with("Keylend can't undo this: the database's own rules"));
    }
}

#[tokio::test]
async fn a_sqlite_row_is_known_by_its_own_key_and_not_its_rowid() {
    let rig =
        Rig::new(Engine::Sqlite, "CREATE TABLE t (id TEXT PRIMARY KEY, n); INSERT INTO t VALUES ('a', 1), ('b', 1)")
            .await;
    rig.query(json!({"update": {"table": "t", "set": {"n": 2}, "where": {"id": "b"}}})).await.unwrap();
    let first = rig.receipt();
    rig.query(json!({"delete": {"from": "t", "where": {"id": "b"}}})).await.unwrap();
    rig.direct.sql("INSERT INTO t VALUES ('c', 1)");
    assert_eq!((rig.undo(rig.receipt()).await, rig.undo(first).await), (Ok(()), Ok(())));
    assert_eq!(rig.rows(json!({"from": "t", "order": ["id"]})).await, json!([["a", 1], ["b", 1], ["c", 1]]));
}

#[tokio::test]
async fn keys_that_differ_only_in_case_still_come_back_parents_first() {
    let table = "t (id VARCHAR(9) PRIMARY KEY, up VARCHAR(9), FOREIGN KEY (up) REFERENCES t (id) ON DELETE CASCADE)";
    let rig = Rig::new(
        Engine::Mysql,
        &format!("CREATE TABLE {table}; INSERT INTO t VALUES ('Z', NULL), ('B', 'z'), ('A', 'b')"),
    )
    .await;
    let before = rig.dump(&["t"]);
    rig.query(json!({"delete": {"from": "t"}})).await.unwrap();
    rig.undo(rig.receipt()).await.unwrap();
    assert_eq!(rig.dump(&["t"]), before);
}
