use std::time::Duration;

use keylend_store::Engine;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::rig::{Rig, SHOP, assert_fails, pick};

on_each_engine!(
    top_customers_by_revenue_last_quarter_is_one_call,
    dates_are_grouped_by_period,
    any_legal_name_works,
    a_new_column_or_table_is_seen_by_the_next_call,
    an_answer_over_the_limit_is_cut_at_a_row,
    a_cancelled_read_stops,
    like_ignores_case_and_takes_escapes,
);

async fn top_customers_by_revenue_last_quarter_is_one_call(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    let top = json!({
        "from": "customers", "joins": [{"table": "orders"}, {"table": "items"}],
        "where": {"placed": {"gte": "2026-10-01", "lt": "2027-01-01"}}, "groupBy": ["name"],
        "aggregates": [{"fn": "sum", "column": "quantity", "times": "price", "as": "revenue"}, {"fn": "count"}],
        "having": {"revenue": {"gt": 1.5}}, "order": [["revenue", "desc"]], "limit": 10,
    });
    assert_eq!(rig.rows(top).await, json!([["Bo", 30.75, 1], ["Ana", 20.75, 2]]));
    let with_none = json!({
        "from": "customers", "joins": [{"table": "orders", "type": "left"}], "groupBy": ["name"],
        "aggregates": [{"fn": "avg", "column": "total", "as": "mean"}], "order": [["mean", "desc"]],
    });
    assert_eq!(rig.rows(with_none).await, json!([["Bo", 35.25], ["Ana", 15.5], ["Cy", null]]));
}

async fn dates_are_grouped_by_period(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    for (period, expected) in [
        ("year", json!([["2026", 4]])),
        ("quarter", json!([["2026-Q3", 1], ["2026-Q4", 3]])),
        ("month", json!([["2026-09", 1], ["2026-10", 1]])),
        ("day", json!([["2026-09-30", 1], ["2026-10-01", 1]])),
    ] {
        let select = json!({
            "from": "orders", "groupBy": [{"column": "placed", "by": period}], "aggregates": [{"fn": "count"}],
            "having": {period: {"gt": "2000"}}, "order": [[period, "asc"]], "limit": 2,
        });
        assert_eq!(rig.rows(select).await, expected);
    }
    let before_noon = json!({"from": "orders", "columns": ["id"], "where": {"placed": {"lt": "2026-09-30T12:00:00Z"}}});
    assert_eq!(rig.rows(before_noon).await, json!([[1]]));
}

#[tokio::test]
async fn sqlite_dates_are_compared_as_moments_however_they_are_stored() {
    for (declared, stored) in [
        ("datetime(6)", "'2026-03-01 10:00:00.000400'"),
        ("TEXT", "'2026-03-01T12:00:00+02:00'"),
        ("DATETIME", "1772359200000"),
        ("INTEGER", "1772359200"),
        ("REAL", "julianday('2026-03-01 10:00')"),
    ] {
        let rig =
            Rig::new(Engine::Sqlite, &format!("CREATE TABLE t (at {declared}); INSERT INTO t VALUES ({stored})")).await;
        for (test, count) in [
            (json!({"lt": "2026-03-01T00:00:00Z"}), 0),
            (json!({"between": ["2026-03-01", "2026-03-02"]}), 1),
            (json!({"in": ["2026-03-01T11:00:00+01:00"]}), 1),
            (json!({"lt": "2020-01-01"}), 0),
        ] {
            let select = json!({"from": "t", "where": {"at": test}, "aggregates": [{"fn": "count"}]});
            assert_eq!(rig.rows(select).await, json!([[count]]), "{stored} {test}");
        }
        assert_eq!(
            rig.rows(json!({"from": "t", "groupBy": [{"column": "at", "by": "month"}]})).await,
            json!([["2026-03"]])
        );
    }
}

async fn any_legal_name_works(engine: Engine) {
    const TABLE: &str = "my \"odd\". `täble` :x ? $1";
    const COLUMNS: [&str; 6] = ["select", "a.b", "it's \"so\" `x`", "名前", "or", "50% :y \\ ? $2"];
    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    let (table, columns) = (quoted(TABLE), COLUMNS.map(|name| quoted(name) + " INTEGER").join(", "));
    let rig =
        Rig::new(engine, &format!("CREATE TABLE {table} ({columns}); CREATE VIEW \"a view\" AS SELECT * FROM {table}"))
            .await;
    let row: serde_json::Map<_, _> =
        COLUMNS.iter().zip(1..).map(|(name, value)| (name.to_string(), json!(value))).collect();
    rig.query(json!({"insert": {"into": TABLE, "rows": [row, row]}})).await.unwrap();
    let before = rig.dump(&[TABLE]);
    let update = json!({"update": {"table": TABLE, "set": {COLUMNS[2]: 9}, "where": {"a.b": 2, COLUMNS[5]: 6}}});
    assert_eq!(rig.query(update).await, Ok(json!({"updated": 2})));
    let receipt = rig.receipt();
    let select =
        json!({"from": "a view", "columns": COLUMNS, "where": {"a view.or": 5}, "order": ["名前"], "distinct": true});
    assert_eq!(rig.rows(select).await, json!([[1, 2, 9, 4, 5, 6]]));
    rig.undo(receipt).await.unwrap();
    assert_eq!(rig.dump(&[TABLE]), before);
}

#[tokio::test]
async fn postgres_schemas_and_names_that_differ_only_in_case() {
    let rig = Rig::new(
        Engine::Postgres,
        r#"CREATE SCHEMA sales; CREATE TABLE sales.t (id int PRIMARY KEY); CREATE TABLE "sales.t" (id int);
           CREATE TABLE t ("Name" text, name text, of int REFERENCES sales.t); CREATE TABLE "T" (id int);
           INSERT INTO sales.t VALUES (1); INSERT INTO "sales.t" VALUES (2); INSERT INTO t VALUES ('A', 'b', 1)"#,
    )
    .await;
    for (table, rows) in [("sales.t", json!([[1]])), ("public.sales.t", json!([[2]])), ("T", json!([]))] {
        assert_eq!(rig.rows(json!({"from": table})).await, rows);
    }
    let joined =
        json!({"from": "public.t", "joins": [{"table": "sales.t"}], "columns": ["name", "Name", "sales.t.id"]});
    assert_eq!(rig.rows(joined).await, json!([["b", "A", 1]]));
    assert_fails(rig.query(json!({"select": {"from": "t", "columns": ["NAME"]}})).await, "unknown_column");
}

async fn a_new_column_or_table_is_seen_by_the_next_call(engine: Engine) {
    let rig = Rig::new(engine, "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1)").await;
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
    rig.direct.sql("ALTER TABLE t ADD COLUMN b INTEGER DEFAULT 2; CREATE TABLE u (c INTEGER)");
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1, 2]]));
    rig.direct.sql("DROP TABLE t; CREATE TABLE t (a VARCHAR(9), b INTEGER); INSERT INTO t VALUES ('x', 3)");
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([["x", 3]]));
    assert_eq!(rig.rows(json!({"from": "u"})).await, json!([]));
}

async fn an_answer_over_the_limit_is_cut_at_a_row(engine: Engine) {
    let filled = |length| {
        pick(
            engine,
            [
                format!("printf('%.*c', {length}, 'x')"),
                format!("repeat('x', {length})"),
                format!("repeat('x', {length})"),
            ],
        )
    };
    let (text, large, huge) = (pick(engine, ["TEXT", "TEXT", "LONGTEXT"]), filled(1_500_000), filled(5_000_000));
    let rows = format!("(1, {large}), (2, {large}), (3, {large}), (4, {huge}), (5, 'small')");
    let rig =
        Rig::new(engine, &format!("CREATE TABLE t (id INTEGER PRIMARY KEY, body {text}); INSERT INTO t VALUES {rows}"))
            .await;
    let cut = rig.query(json!({"select": {"from": "t", "order": ["id"]}})).await.unwrap();
    assert_eq!((cut["rows"].as_array().unwrap().len(), &cut["more"]), (2, &json!(true)));
    assert!(cut["note"].as_str().unwrap().contains("cut at a whole row"));
    let rest = rig.rows(json!({"from": "t", "order": ["id"], "offset": 3})).await;
    assert_eq!(rest, json!([[4, {"tooLarge": 5_000_000}], [5, "small"]]));
}

async fn a_cancelled_read_stops(engine: Engine) {
    let endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) AS x FROM n";
    let slow = pick(engine, [endless, "SELECT pg_sleep(600)::text AS x", "SELECT sleep(600) AS x"]);
    let rig = Rig::new(engine, &format!("CREATE TABLE t (a INTEGER); CREATE VIEW slow AS {slow}")).await;
    let running = pick(
        engine,
        [
            "SELECT 1 WHERE FALSE",
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'",
            "SELECT 1 FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'",
        ],
    );
    let until = async |is_running: bool| {
        // Well within the server's own limit, which would end it too.
        for _ in 0..400 {
            tokio::time::sleep(Duration::from_millis(25)).await;
            if engine == Engine::Sqlite || rig.direct.sql(running).is_empty() != is_running {
                return;
            }
        }
        panic!("the query should be running: {is_running}");
    };
    let cancel = CancellationToken::new();
    let call = rig.call("db_run_query", r#"{"id": "shop", "query": {"select": {"from": "slow"}}}"#, cancel.clone());
    let (answer, ()) = tokio::join!(call, async {
        until(true).await;
        cancel.cancel();
    });
    assert_fails(answer, "cancelled:");
    until(false).await;
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([]));
}

#[tokio::test]
async fn a_read_cannot_write_through_a_view() {
    for (engine, function) in [
        (Engine::Postgres, "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'"),
        (Engine::Mysql, "CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END"),
    ] {
        let sql = format!(
            "CREATE TABLE t (a int); INSERT INTO t VALUES (1); {function}; CREATE VIEW v AS SELECT wipe() AS a"
        );
        let rig = Rig::new(engine, &sql).await;
        assert_fails(
            rig.query(json!({"select": {"from": "v"}})).await,
            pick(engine, ["", "read-only", "does more than read"]),
        );
        assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
    }
}

async fn like_ignores_case_and_takes_escapes(engine: Engine) {
    let rig = Rig::new(engine, "CREATE TABLE t (id INTEGER, a VARCHAR(20))").await;
    let rows = json!([{"id": 1, "a": "50% Off"}, {"id": 2, "a": "500 off"}, {"id": 3, "a": "C:\\dir"}]);
    rig.query(json!({"insert": {"into": "t", "rows": rows}})).await.unwrap();
    for (pattern, ids) in [("50% OFF", json!([[1], [2]])), ("50\\%%", json!([[1]])), ("c:\\d_r", json!([[3]]))] {
        assert_eq!(rig.rows(json!({"from": "t", "columns": ["id"], "where": {"a": {"like": pattern}}})).await, ids);
    }
}
