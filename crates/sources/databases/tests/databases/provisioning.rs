use rusqlite::Connection;
use serde_json::{Value, json};

use crate::rig::{Rig, SHOP, assert_fails};

fn trips() -> Value {
    let id = json!({"name": "id", "type": "integer", "primaryKey": true});
    json!({"name": "Trips", "engine": "sqlite", "tables": [
        {"name": "places", "columns": [id, {"name": "name \"x\"", "type": "text", "unique": true}]},
        {"name": "visits", "columns": [id, {"name": "place", "type": "integer", "references": "places", "notNull": true}]},
    ]})
}

#[tokio::test]
async fn a_created_database_works_at_once_and_goes_to_the_bin() {
    let rig = Rig::approving(SHOP);
    let insert = async |table, row| {
        rig.call("db_run_query", json!({"id": "trips", "query": {"insert": {"into": table, "rows": [row]}}})).await
    };
    assert_eq!(rig.call("db_create_database", trips()).await, Ok(json!({"id": "Trips", "engine": "sqlite"})));
    assert_eq!(insert("places", json!({"name \"x\"": "Oslo"})).await, Ok(json!({"inserted": 1, "ids": [1]})));
    assert_fails(insert("places", json!({"name \"x\"": "Oslo"})).await, "UNIQUE");
    assert_fails(insert("visits", json!({"place": 2})).await, "visits.place refers to places");
    assert_fails(rig.call("db_create_database", trips()).await, "name_taken");
    assert!(rig.prompts().is_empty());

    rig.call("db_delete_database", json!({"id": "trips"})).await.unwrap();
    let prompt = &rig.prompts()[0];
    assert_eq!(prompt.question, "Let Claude delete the whole database Trips?");
    assert_eq!(prompt.name_to_type.as_deref(), Some("Trips"));
    assert_eq!(json!(prompt.samples[0].rows), json!([["places", "1"], ["visits", "0"]]));
    assert_eq!(
        rig.call("db_list_databases", json!({})).await,
        Ok(json!({"databases": [{"id": "shop", "engine": "sqlite"}]}))
    );
    let binned = std::fs::read_dir(rig.state.home().bin()).unwrap().next().unwrap().unwrap().path();
    assert_eq!(Connection::open(binned).unwrap().query_row("SELECT count(*) FROM places", [], |row| row.get(0)), Ok(1));
}

#[tokio::test]
async fn the_owners_own_file_is_only_disconnected() {
    let rig = Rig::new(SHOP);
    let before = rig.bytes();
    assert_fails(rig.call("db_delete_database", json!({"id": "shop"})).await, "declined:");
    assert_eq!(rig.state.read(|records| records.sources()).unwrap().len(), 1);

    rig.answer_with(|| keylend_gate::Decision::Approve);
    rig.call("db_delete_database", json!({"id": "shop"})).await.unwrap();
    assert_fails(rig.query(json!({"select": {"from": "orders"}})).await, "not_found");
    assert_eq!(rig.bytes(), before);
}

#[tokio::test]
async fn a_bad_layout_leaves_no_database_behind() {
    let rig = Rig::new(SHOP);
    let table = |columns| json!({"name": "new", "tables": [{"name": "t", "columns": columns}]});
    for (arguments, expected) in [
        (json!({"name": "../state"}), "letters, digits"),
        (json!({"name": "new", "engine": "postgres"}), "one of: sqlite"),
        (table(json!([{"name": "a", "type": "text); DROP TABLE x; --"}])), "one of: text,"),
        (table(json!([{"name": "a", "type": "text", "references": "u"}])), "must be a table here"),
        (table(json!([{"name": "a", "type": "text"}, {"name": "A", "type": "text"}])), "duplicate column"),
    ] {
        assert_fails(rig.call("db_create_database", arguments).await, expected);
    }
    assert_eq!(rig.state.read(|records| records.sources()).unwrap().len(), 1);
    assert_eq!(std::fs::read_dir(rig.state.home().path().join("databases")).unwrap().count(), 0);
}
