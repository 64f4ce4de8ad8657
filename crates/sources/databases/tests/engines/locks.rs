use keylend_store::Engine;
use serde_json::json;

use crate::changes::delete_ana;
use crate::rig::{Rig, SHOP, assert_fails};

on_each_engine!(
    hidden_is_absent_from_the_schema,
    a_hidden_name_is_no_different_from_one_that_never_was,
    an_error_never_quotes_what_is_hidden,
    a_hidden_column_shows_neither_in_the_order_of_rows_nor_in_how_a_list_fails,
    a_cascade_into_a_hidden_table_is_told_to_the_owner_alone,
);

async fn locked(engine: Engine) -> Rig {
    let rig = Rig::new(engine, SHOP).await;
    rig.show_only(json!({"customers": ["id", "name"], "orders": ["status", "total"]}));
    rig
}

async fn hidden_is_absent_from_the_schema(engine: Engine) {
    let rig = locked(engine).await;
    rig.direct.sql("CREATE TABLE later (a INTEGER)");
    let described = rig.tool("db_get_database", json!({})).await.unwrap().to_string();
    for hidden in ["city", "items", "customer_id", "placed", "later", "foreignKeys"] {
        assert!(!described.contains(hidden), "{hidden} in {described}");
    }
    assert_eq!(rig.rows(json!({"from": "customers", "where": {"id": 1}})).await, json!([[1, "Ana"]]));
    assert_eq!(
        rig.query(json!({"insert": {"into": "orders", "rows": [{"total": 1}]}})).await,
        Ok(json!({"inserted": 1}))
    );
}

async fn a_hidden_name_is_no_different_from_one_that_never_was(engine: Engine) {
    let rig = locked(engine).await;
    let before = rig.shop();
    let uses = |table: &str, column: &str| {
        [
            json!({"select": {"from": table}}),
            json!({"select": {"from": "orders", "joins": [{"table": table}]}}),
            json!({"select": {"from": "customers", "columns": [column]}}),
            json!({"select": {"from": "customers", "where": {"not": {"or": [{column: {"like": "P%"}}]}}}}),
            json!({"select": {"from": "customers", "where": {"name": {"gt": {"column": column}}}}}),
            json!({"select": {"from": "customers", "order": [column]}}),
            json!({"select": {"from": "customers", "groupBy": [column]}}),
            json!({"select": {"from": "customers", "groupBy": [{"column": column, "by": "day"}]}}),
            json!({"select": {"from": "customers", "aggregates": [{"fn": "max", "column": column}]}}),
            json!({"select": {"from": "customers", "aggregates": [{"fn": "sum", "column": "id", "times": column}]}}),
            json!({"select": {"from": "customers", "groupBy": ["id"], "having": {column: "Porto"}}}),
            json!({"select": {"from": "customers", "joins": [{"table": "orders", "on": {column: "status"}}]}}),
            json!({"delete": {"from": table}}),
            json!({"delete": {"from": "customers", "where": {column: "Porto"}}}),
            json!({"update": {"table": "customers", "set": {column: "Rome"}}}),
            json!({"insert": {"into": "customers", "rows": [{"name": "Di", column: "Rome"}]}}),
            json!({"upsert": {"into": "customers", "rows": [{"name": "Di"}], "key": [column]}}),
        ]
    };
    for (hidden, unknown) in uses("items", "city").into_iter().zip(uses("itemz", "citz")) {
        let (hidden, unknown) = (rig.query(hidden).await.unwrap_err(), rig.query(unknown).await.unwrap_err());
        assert_eq!(hidden, unknown.replace("itemz", "items").replace("citz", "city"));
    }
    assert_fails(rig.query(json!({"select": {"from": "customers", "joins": [{"table": "orders"}]}})).await, "\"on\"");
    assert_fails(rig.tool("db_get_database", json!({"table": "items"})).await, "there is no table");
    assert!(rig.shop() == before && rig.person.prompts().is_empty());
}

async fn an_error_never_quotes_what_is_hidden(engine: Engine) {
    let rig = Rig::new(
        engine,
        "CREATE TABLE t (id INTEGER PRIMARY KEY, a INTEGER, secret VARCHAR(9) NOT NULL, UNIQUE (a, secret), CHECK (a < 9 OR secret = ''));
         CREATE TABLE secrets (t INTEGER, FOREIGN KEY (t) REFERENCES t (id));
         INSERT INTO t VALUES (1, 1, 'hunter2'), (2, 2, 'hunter2'); INSERT INTO secrets VALUES (1)",
    )
    .await;
    rig.show_only(json!({"t": ["id", "a"]}));
    let set = |a| json!({"update": {"table": "t", "set": {"a": a}, "where": {"id": 2}}});
    for failing in
        [set(1), set(9), json!({"insert": {"into": "t", "rows": [{"id": 3}]}}), json!({"delete": {"from": "t"}})]
    {
        let error = rig.query(failing).await.unwrap_err();
        assert!(
            error.starts_with("constraint_failed") && !error.contains("secret") && !error.contains("hunter2"),
            "{error}"
        );
    }
}

async fn a_hidden_column_shows_neither_in_the_order_of_rows_nor_in_how_a_list_fails(engine: Engine) {
    let sql = "CREATE TABLE t (id INTEGER PRIMARY KEY, bonus INTEGER, extra JSON, salary INTEGER, CHECK (bonus <= salary));
        CREATE INDEX by_salary ON t (salary); INSERT INTO t (id, bonus, salary) VALUES (2, 0, 100), (3, 0, 500), (1, 0, 900)";
    let rig = Rig::new(engine, sql).await;
    for shown in [json!(["id"]), json!(["id", "bonus", "extra"])] {
        rig.show_only(json!({"t": shown}));
        for more in [json!({"columns": ["id"]}), json!({"distinct": true}), json!({"groupBy": ["id"]})] {
            let mut select = more;
            select["from"] = "t".into();
            let rows = rig.rows(select).await;
            assert_eq!(json!([rows[0][0], rows[1][0], rows[2][0]]), json!([1, 2, 3]));
        }
    }
    let probe = |bonus| json!([{"update": {"table": "t", "set": {"bonus": bonus}, "where": {"id": 3}}}, {"insert": {"into": "t", "rows": [{"id": 1}]}}]);
    assert_eq!(rig.apply(probe(500)).await.unwrap_err(), rig.apply(probe(501)).await.unwrap_err());
}

async fn a_cascade_into_a_hidden_table_is_told_to_the_owner_alone(engine: Engine) {
    let rig = locked(engine).await;
    let before = rig.shop();
    assert_eq!(
        rig.query(delete_ana()).await,
        Ok(json!({"deleted": 1, "knockOn": [{"table": "orders", "deleted": 2}]}))
    );
    let prompt = rig.prompt();
    assert!(prompt.question.contains("3 items"));
    assert_eq!(prompt.notes[0], "This reaches “items”, which you have hidden from this AI app. It won't be told.");
    rig.undo(rig.receipt()).await.unwrap();
    assert_eq!(rig.shop(), before);
}
