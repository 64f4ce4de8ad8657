use serde_json::json;

use crate::rig::{Rig, SHOP, assert_fails};

#[tokio::test]
async fn a_select_answers_with_columns_rows_and_more() {
    let rig = Rig::new(SHOP);
    let page = |offset| json!({"select": {"from": "ORDERS", "columns": ["id", "total"], "order": [["id", "desc"]], "limit": 2, "offset": offset}});
    assert_eq!(
        rig.query(page(0)).await,
        Ok(json!({"columns": ["id", "total"], "rows": [[4, 40.0], [3, 30.0]], "more": true}))
    );
    assert_eq!(
        rig.query(page(2)).await,
        Ok(json!({"columns": ["id", "total"], "rows": [[2, 20.5], [1, 10.0]], "more": false}))
    );
    assert!(rig.prompts().is_empty());
}

#[tokio::test]
async fn every_operator_picks_the_right_rows() {
    let rig = Rig::new(SHOP);
    for (condition, ids) in [
        (json!({}), vec![1, 2, 3, 4]),
        (json!({"status": "paid", "total": {"gte": 30}}), vec![3]),
        (json!({"status": null}), vec![4]),
        (json!({"status": {"ne": null}}), vec![1, 2, 3]),
        (json!({"status": {"ne": "paid"}}), vec![2]),
        (json!({"status": {"isNull": false}, "id": {"eq": 2}}), vec![2]),
        (json!({"total": {"gt": 10, "lt": 40}}), vec![2, 3]),
        (json!({"total": {"lte": 20.5}}), vec![1, 2]),
        (json!({"total": {"between": [20.5, 30]}}), vec![2, 3]),
        (json!({"id": {"in": [1, 4, 9]}}), vec![1, 4]),
        (json!({"id": {"in": []}}), vec![]),
        (json!({"id": {"notIn": []}}), vec![1, 2, 3, 4]),
        (json!({"status": {"in": ["void", null]}}), vec![2, 4]),
        (json!({"status": {"notIn": ["void", null]}}), vec![1, 3]),
        (json!({"status": {"like": "P_i%"}}), vec![1, 3]),
        (json!({"id": {"gt": {"column": "customer_id"}}}), vec![2, 3, 4]),
        (json!({"or": [{"id": 1}, {"id": 2}], "status": "void"}), vec![2]),
        (json!({"not": {"id": 1, "status": "paid"}}), vec![2, 3, 4]),
        (json!({"not": {"or": [{"id": 1}, {"and": [{"id": {"gt": 2}}, {"total": {"lt": 35}}]}]}}), vec![2, 4]),
        (json!({"or": (5..1900).chain([3]).map(|id| json!({"id": id})).collect::<Vec<_>>()}), vec![3]),
        (json!({"id": {"in": (4..20_000).collect::<Vec<_>>()}}), vec![4]),
    ] {
        let rows = rig.rows(json!({"from": "orders", "columns": ["id"], "where": condition, "order": ["id"]})).await;
        assert_eq!(rows, json!(ids.iter().map(|id| [id]).collect::<Vec<_>>()), "{condition}");
    }
}

#[tokio::test]
async fn joins_groups_and_aggregates() {
    let rig = Rig::new(SHOP);
    let sales = json!({"select": {
        "from": "customers", "joins": [{"table": "orders", "type": "left"}], "groupBy": ["name"],
        "aggregates": [{"fn": "sum", "column": "total", "as": "sales"}, {"fn": "count", "column": "orders.id"}],
        "order": [["sales", "desc"]],
    }});
    let expected = json!({
        "columns": ["name", "sales", "count_orders.id"],
        "rows": [["Bo", 70.0, 2], ["Ana", 30.5, 2], ["Cy", null, 0]], "more": false,
    });
    assert_eq!(rig.query(sales).await, Ok(expected));

    let busy = json!({"from": "orders", "groupBy": ["status"], "aggregates": [{"fn": "count"}], "having": {"count": {"gt": 1}}});
    assert_eq!(rig.rows(busy).await, json!([["paid", 2]]));
    let all: Vec<_> =
        ["countDistinct", "avg", "min", "max"].iter().map(|f| json!({"fn": f, "column": "customer_id"})).collect();
    assert_eq!(rig.rows(json!({"from": "orders", "aggregates": all})).await, json!([[2, 1.5, 1, 2]]));
    let neighbours = json!({
        "from": "customers", "joins": [{"table": "customers", "as": "other", "on": {"customers.city": "other.city"}}],
        "columns": ["customers.name", "other.*"], "where": {"customers.id": {"lt": {"column": "other.id"}}},
    });
    assert_eq!(rig.rows(neighbours).await, json!([["Ana", 3, "Cy", "Porto"]]));
    let cities = json!({"from": "customers", "columns": ["city"], "distinct": true, "order": ["city"]});
    assert_eq!(rig.rows(cities).await, json!([[null], ["Porto"]]));
}

#[tokio::test]
async fn names_and_values_stay_text() {
    let rig = Rig::new(r#"CREATE TABLE "a ""b""; --?" ("x.y" TEXT, "or" TEXT); CREATE TABLE kept (n)"#);
    let (table, value) = (r#"a "b"; --?"#, "'); DROP TABLE kept; -- \0 ? $1 😀");
    let rows = json!([{"x.y": value, "or": "100%"}, {"x.y": r"C:\Users\me", "or": "1000"}]);
    rig.query(json!({"insert": {"into": table, "rows": rows}})).await.unwrap();

    assert_eq!(rig.rows(json!({"from": table, "where": {"x.y": value}})).await, json!([[value, "100%"]]));
    let like = |column: &str, pattern| json!({"from": table, "columns": ["or"], "where": {column: {"like": pattern}}});
    assert_eq!(rig.rows(like(&format!("{table}.or"), r"100\%")).await, json!([["100%"]]));
    assert_eq!(rig.rows(like("x.y", r"C:\Users\m%")).await, json!([["1000"]]));
    assert_eq!(rig.stored("n", "kept"), "");
}

#[tokio::test]
async fn every_kind_of_cell_comes_back_exactly() {
    let rig = Rig::new(
        "CREATE TABLE t (v); INSERT INTO t VALUES (9223372036854775807), (0.1), (9e999), (x'00ff'), (NULL), ('')",
    );
    let cells = json!([[i64::MAX], [0.1], ["Infinity"], [{"base64": "AP8="}], [null], [""]]);
    assert_eq!(rig.rows(json!({"from": "t"})).await, cells);
    assert_eq!(rig.rows(json!({"from": "t", "where": {"v": {"base64": "AP8="}}})).await, json!([[{"base64": "AP8="}]]));
}

#[tokio::test]
async fn an_answer_is_bounded_in_rows_and_in_bytes() {
    let rig = Rig::new(
        "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10001) SELECT i FROM n;
         CREATE TABLE wide AS SELECT i, hex(zeroblob(iif(i = 5, 3000000, 700000))) AS body FROM t LIMIT 5",
    );
    for (select, count) in
        [(json!({"from": "t"}), 100), (json!({"from": "t", "limit": 10_000}), 10_000), (json!({"from": "wide"}), 2)]
    {
        let page = rig.query(json!({"select": select})).await.unwrap();
        assert_eq!((page["rows"].as_array().unwrap().len(), &page["more"]), (count, &json!(true)));
    }
    assert_eq!(rig.rows(json!({"from": "wide", "offset": 4})).await, json!([[5, {"tooLarge": 6_000_000}]]));
}

#[tokio::test]
async fn a_description_gives_keys_and_checks_and_survives_a_broken_view() {
    let rig = Rig::new(&format!(
        "{SHOP} CREATE TABLE sizes (size TEXT CHECK (size IN ('S', 'L')), id INTEGER PRIMARY KEY AUTOINCREMENT);
         CREATE VIRTUAL TABLE search USING fts5(body); CREATE VIEW stale AS SELECT * FROM gone"
    ));
    let tables = rig.call("db_get_database", json!({"id": "Shop"})).await.unwrap()["tables"].take();
    let names: Vec<_> = tables.as_array().unwrap().iter().map(|table| table["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["customers", "orders", "items", "sizes", "search", "stale"]);
    assert_eq!(tables[0]["columns"][1], json!({"name": "name", "type": "TEXT", "notNull": true}));
    let key =
        json!([{"columns": ["customer_id"], "table": "customers", "references": ["id"], "onDelete": "no action"}]);
    assert_eq!(tables[1]["foreignKeys"], key);
    assert!(tables[3]["definition"].as_str().unwrap().contains("('S', 'L')"));
    assert_fails(rig.query(json!({"select": {"from": "stale"}})).await, "no such table: main.gone");
    for hidden in ["sqlite_schema", "sqlite_sequence", "search_data", "pragma_database_list"] {
        assert_fails(rig.query(json!({"select": {"from": hidden}})).await, "unknown_table");
    }
}

#[tokio::test]
async fn reads_that_share_a_moment_leave_no_lock_and_no_later_read_is_stale() {
    let rig = Rig::new("CREATE TABLE t (n); INSERT INTO t VALUES (0)");
    let read = || rig.rows(json!({"from": "t"}));
    for n in 0..5 {
        assert_eq!(tokio::join!(read(), read(), read()), (json!([[n]]), json!([[n]]), json!([[n]])));
        rig.sql("PRAGMA busy_timeout = 0; UPDATE t SET n = n + 1");
    }
}
