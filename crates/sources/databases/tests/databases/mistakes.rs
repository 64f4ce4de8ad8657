use keylend_policy::Preset;
use serde_json::json;

use crate::rig::{Rig, SHOP, assert_fails};

#[tokio::test]
async fn a_mistake_is_named_and_never_asks_or_changes_anything() {
    let rig = Rig::approving(SHOP);
    let before = rig.bytes();
    let delete = |condition| json!({"delete": {"from": "orders", "where": condition}});
    for (query, expected) in [
        (json!("DELETE FROM orders"), "There is no raw SQL"),
        (json!({}), "exactly one verb"),
        (json!({"select": {"from": "orders"}, "delete": {"from": "orders"}}), "exactly one verb"),
        (json!({"drop": {"table": "orders"}}), r#"unknown key "drop""#),
        (json!({"delete": {"from": "orders"}, "where": {"id": 1}}), r#"unknown key "where""#),
        (json!({"delete": {"from": "orders", "wehre": {"id": 1}}}), r#"Did you mean "where"?"#),
        (json!({"delete": {"from": "orders", "where": {"id": 1}, "limit": 1}}), r#"unknown key "limit""#),
        (json!({"delete": {"from": "order"}}), r#"Did you mean "orders"?"#),
        (json!({"delete": {}}), r#""from" is missing"#),
        (delete(json!(null)), "a condition must be an object"),
        (delete(json!("id = 1")), "a condition must be an object"),
        (delete(json!({"staus": "void"})), r#"Did you mean "status"?"#),
        (delete(json!({"id": {}})), "has no operator"),
        (delete(json!({"id": {"$gt": 1}})), r#"unknown operator "$gt""#),
        (delete(json!({"id": [1, 2]})), r#"use {"in""#),
        (delete(json!({"id": {"gt": null}})), "use isNull"),
        (delete(json!({"id": {"between": [1]}})), "[low, high]"),
        (delete(json!({"id": u64::MAX})), "too large"),
        (delete(json!({"and": []})), "one or more conditions"),
        (delete(json!({"or": [{}]})), "at least one entry"),
        (delete(json!({"id": {"in": vec![1; 25_001]}})), "25,000 values at most"),
        (json!({"update": {"table": "orders", "set": {}}}), r#""set" in update must be"#),
        (
            json!({"update": {"table": "customers", "set": {"name": null}}}),
            "NOT NULL constraint failed: customers.name",
        ),
        (json!({"delete": {"from": "customers", "where": {"id": 1}}}), "orders.customer_id refers to customers"),
        (json!({"insert": {"into": "orders", "rows": []}}), "one or more"),
        (json!({"insert": {"into": "orders", "rows": [{"id": 8, "ID": 9}]}}), "given twice"),
        (json!({"upsert": {"into": "orders", "rows": [{"total": 1}]}}), r#"needs a value for its key, "id""#),
        (json!({"upsert": {"into": "orders", "rows": [{"status": "paid"}], "key": ["status"]}}), "more than one row"),
        (json!({"select": {"from": "orders", "limit": 10_001}}), "0 to 10,000"),
        (json!({"select": {"from": "orders", "order": [["id", "down"]]}}), r#"like [["id", "desc"]]"#),
        (
            json!({"select": {"from": "orders", "columns": ["total"], "groupBy": ["status"]}}),
            r#""total" must be in "groupBy""#,
        ),
        (
            json!({"select": {"from": "orders", "joins": [{"table": "customers"}], "columns": ["id"]}}),
            r#"Write "orders.id" or"#,
        ),
        (json!({"select": {"from": "items", "joins": [{"table": "customers"}]}}), "pairs of equal columns"),
        (json!({"select": {"from": "orders", "aggregates": [{"fn": "load_extension"}]}}), "one of: count,"),
    ] {
        assert_fails(rig.query(query).await, expected);
    }
    assert!(rig.prompts().is_empty());
    assert_eq!(rig.bytes(), before);
}

#[tokio::test]
async fn a_condition_may_nest_thirty_two_levels() {
    let rig = Rig::new(SHOP);
    let nested = |levels| {
        let condition = (1..levels).fold(json!({"id": {"in": [2]}}), |inner, _| json!({"and": [inner]}));
        json!({"select": {"from": "orders", "columns": ["id"], "where": condition}})
    };
    assert_eq!(rig.query(nested(32)).await.unwrap()["rows"], json!([[2]]));
    for levels in [33, 60] {
        assert_fails(rig.query(nested(levels)).await, "32 levels at most");
    }
}

#[tokio::test]
async fn the_verb_is_authorised_before_any_name_is_looked_up() {
    let rig = Rig::new(SHOP);
    rig.edit_token(|token| token.capabilities = Preset::Read.capabilities());
    for table in ["orders", "absent"] {
        assert_fails(rig.query(json!({"delete": {"from": table}})).await, "capability_missing: this needs data:write");
    }
    rig.edit_token(|token| token.capabilities = "data:write".parse().unwrap());
    assert_fails(rig.query(json!({"select": {"from": "absent"}})).await, "capability_missing: this needs data:read");
}

#[tokio::test]
async fn hidden_is_absent_for_a_database_too() {
    let rig = Rig::new(SHOP);
    let ask = async |id| rig.call("db_get_database", json!({"id": id})).await;
    let absent = ask("shop-2").await;
    keylend_databases::library::add_sample(&rig.state).unwrap();
    assert_eq!(ask("shop-2").await, absent);
    assert_fails(absent, "not_found");
}
