//! Undoing on tables with the triggers that real programs have.

use keylend_store::Engine;
use serde_json::json;

use crate::rig::{Rig, assert_fails, pick};

const SERVERS: [Engine; 2] = [Engine::Postgres, Engine::Mysql];
const TABLES: [&str; 3] = ["users", "profiles", "notes"];

/// `triggers` are events, each with one statement in which `{set}` starts an assignment to the new row.
async fn users(engine: Engine, triggers: &[(&str, &str)]) -> Rig {
    let mut sql = format!(
        "CREATE TABLE users (id int PRIMARY KEY, pw VARCHAR(40), n int DEFAULT 0, at {});
         CREATE TABLE profiles (id SERIAL_KEY, of_user int UNIQUE, bio TEXT, FOREIGN KEY (of_user) REFERENCES users (id) ON DELETE CASCADE);
         CREATE TABLE notes (of_user int);
         INSERT INTO users VALUES (1, 'hashed', 1, '2020-01-01'); INSERT INTO profiles (of_user, bio) VALUES (1, 'hello');",
        pick(engine, ["", "timestamp", "DATETIME(6)"])
    );
    for (number, (event, body)) in triggers.iter().enumerate() {
        let body = body
            .replace("{set}", pick(engine, ["", "", "SET"]))
            .replace("{now}", pick(engine, ["", "clock_timestamp()", "sysdate(6)"]));
        sql += &pick(
            engine,
            [
                String::new(),
                format!(
                    "CREATE FUNCTION f{number}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {body}; RETURN new; END';
                 CREATE TRIGGER t{number} {event} FOR EACH ROW EXECUTE FUNCTION f{number}();"
                ),
                format!("CREATE TRIGGER t{number} {event} FOR EACH ROW {body};"),
            ],
        );
    }
    Rig::new(engine, &sql).await
}

#[tokio::test]
async fn what_triggers_make_of_rows_that_come_back_is_put_right() {
    for engine in SERVERS {
        for trigger in [
            ("BEFORE INSERT ON users", "{set} new.pw = concat(new.pw, 1)"),
            ("BEFORE INSERT ON users", "{set} new.at = {now}"),
            ("AFTER INSERT ON users", "INSERT INTO profiles (of_user) VALUES (new.id)"),
            ("AFTER INSERT ON profiles", "UPDATE users SET n = n + 1 WHERE id = new.of_user"),
        ] {
            let rig = users(engine, &[trigger]).await;
            let before = rig.dump(&TABLES);
            for write in
                [json!({"delete": {"from": "users"}}), json!({"insert": {"into": "users", "rows": [{"id": 2}]}})]
            {
                rig.query(write).await.unwrap();
                assert_eq!(rig.undo(rig.receipt()).await, Ok(()), "{engine:?} {trigger:?}");
                assert_eq!(rig.dump(&TABLES), before, "{engine:?} {trigger:?}");
            }
            assert!(rig.person.prompts()[0].notes.last().unwrap().contains("if the automatic rules (triggers) allow"));
        }
    }
}

#[tokio::test]
async fn an_undo_that_triggers_would_spoil_is_not_made() {
    let (add, set) = (
        json!({"insert": {"into": "users", "rows": [{"id": 2}]}}),
        json!({"update": {"table": "users", "set": {"pw": "x"}}}),
    );
    for engine in SERVERS {
        for (trigger, write, why) in [
            (("AFTER DELETE ON users", "DELETE FROM notes WHERE of_user = old.id"), &add, "would delete other rows"),
            (("BEFORE UPDATE ON users", "{set} new.pw = concat(new.pw, 1)"), &set, "with id 1 would not be as it was"),
        ] {
            let rig = users(engine, &[trigger]).await;
            rig.query(write.clone()).await.unwrap();
            rig.direct.sql("INSERT INTO notes VALUES (2)");
            let now = rig.dump(&TABLES);
            assert_fails(rig.undo(rig.receipt()).await, why);
            assert_eq!(rig.dump(&TABLES), now);
        }
    }
}

#[tokio::test]
async fn stamps_do_not_stop_one_undo_after_another_nor_two_edits_of_a_row() {
    for engine in SERVERS {
        let stamps =
            [("BEFORE UPDATE ON users", "{set} new.at = {now}"), ("BEFORE UPDATE ON users", "{set} new.n = old.n + 1")];
        let rig = users(engine, &stamps).await;
        let set = |pw| json!({"update": {"table": "users", "set": {"pw": pw}, "where": {"id": 1}}});
        rig.query(set("a")).await.unwrap();
        let first = rig.receipt();
        rig.apply(json!([set("b"), set("c")])).await.unwrap();
        assert_eq!((rig.undo(rig.receipt()).await, rig.undo(first).await), (Ok(()), Ok(())));
        assert_eq!(rig.rows(json!({"from": "users", "columns": ["pw"]})).await, json!([["hashed"]]));
    }
}
