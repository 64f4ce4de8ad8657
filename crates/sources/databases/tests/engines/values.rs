use keylend_store::Engine;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::rig::{Rig, assert_fails, pick};

on_each_engine!(values_survive_both_ways, a_value_that_would_be_bent_is_refused, one_odd_value_never_fails_a_read);

/// A type, a value as it is sent, and the JSON that is read back.
fn cases(engine: Engine) -> Vec<(&'static str, Value, &'static str)> {
    let mut cases = vec![
        ("BIGINT", json!("9223372036854775807"), "9223372036854775807"),
        ("BIGINT", json!(-9_007_199_254_740_993_i64), "-9007199254740993"),
        ("DOUBLE PRECISION", json!(0.1 + 0.2), "0.30000000000000004"),
        ("VARCHAR(40)", json!("é 😀 '\"\\\n"), r#""é 😀 '\"\\\n""#),
        ("VARCHAR(40)", json!(""), r#""""#),
        ("INTEGER", Value::Null, "null"),
        ("DATE", json!("2026-02-28"), r#""2026-02-28""#),
        (pick(engine, ["BLOB", "BYTEA", "BLOB"]), json!({"base64": "AP9cJw=="}), r#"{"base64":"AP9cJw=="}"#),
        (pick(engine, ["BLOB", "BYTEA", "VARBINARY(9)"]), json!({"base64": ""}), r#"{"base64":""}"#),
        ("BOOLEAN", json!(true), pick(engine, ["1", "true", "1"])),
        (
            "JSON",
            json!({"a": [1, null]}),
            pick(engine, [r#""{\"a\":[1,null]}""#, r#"{"a":[1,null]}"#, r#"{"a":[1,null]}"#]),
        ),
        (
            pick(engine, ["UUID", "UUID", "/*M! UUID */ /*!80000 CHAR(36) */"]),
            json!("0d3f6c1e-5b1a-4c7e-9a55-2f1f3d4e5a6b"),
            r#""0d3f6c1e-5b1a-4c7e-9a55-2f1f3d4e5a6b""#,
        ),
    ];
    if engine != Engine::Sqlite {
        cases.extend([
            (
                "DECIMAL(40, 10)",
                json!("123456789012345678901234567890.0123456789"),
                r#""123456789012345678901234567890.0123456789""#,
            ),
            ("DECIMAL(9, 2)", json!(19.9), "19.90"),
            ("JSON", json!("plain"), r#""plain""#),
            ("TIME(6)", json!("23:59:58.25"), r#""23:59:58.25""#),
            ("CHAR(5)", json!("ab"), r#""ab""#),
            ("VARCHAR(9)", json!(7), r#""7""#),
        ]);
    }
    cases.extend(pick(
        engine,
        [
            vec![],
            vec![
                ("timestamptz", json!("2026-03-01T12:00:00.5+02:00"), r#""2026-03-01 11:00:00.5+01""#),
                ("timestamp", json!("2026-03-01T12:00:00Z"), r#""2026-03-01 12:00:00""#),
                ("interval", json!("1 mon 02:00:00"), r#""1 mon 02:00:00""#),
                ("real", json!(1.1), "1.1"),
                ("numeric", json!("NaN"), r#""NaN""#),
                ("jsonb", json!([1, {"b": "c"}]), r#"[1, {"b": "c"}]"#),
                ("int8[]", json!([[1, null], [3, "9223372036854775807"]]), "[[1, null], [3, 9223372036854775807]]"),
                ("text[]", json!(["a,b", "\"\\", "NULL", null, ""]), r#"["a,b", "\"\\", "NULL", null, ""]"#),
                ("jsonb[]", json!([[1], "x"]), r#"[[1], "x"]"#),
                ("mood", json!("so so"), r#""so so""#),
                ("mood[]", json!(["glad"]), r#"["glad"]"#),
                ("positive", json!(5), "5"),
                ("inet", json!("10.0.0.0/8"), r#""10.0.0.0/8""#),
                ("int4range", json!("[1,5)"), r#""[1,5)""#),
            ],
            vec![
                ("TIMESTAMP(3) NULL", json!("2026-03-01T12:00:00.5+02:00"), r#""2026-03-01 10:00:00.500Z""#),
                ("DATETIME", json!("2026-03-01T12:00:00Z"), r#""2026-03-01 12:00:00""#),
                ("DATE", json!("0000-00-00"), r#""0000-00-00""#),
                ("BIGINT UNSIGNED", json!("18446744073709551615"), "18446744073709551615"),
                ("FLOAT", json!(1.1), "1.1"),
                ("BIT(64)", json!("18446744073709551614"), "18446744073709551614"),
                ("BIT(3)", json!(5), "5"),
                ("YEAR", json!(2026), "2026"),
                ("TIME", json!("-100:00:01"), r#""-100:00:01""#),
                ("ENUM('1', '0', 'so so')", json!("0"), r#""0""#),
                ("SET('a', 'b')", json!("a,b"), r#""a,b""#),
                ("VARCHAR(9) CHARACTER SET latin1", json!("é"), r#""é""#),
            ],
        ],
    ));
    cases
}

/// In a table with no key, where undo has only the values themselves to go by.
async fn values_survive_both_ways(engine: Engine) {
    let types = pick(
        engine,
        ["", "CREATE TYPE mood AS ENUM ('glad', 'so so'); CREATE DOMAIN positive AS int CHECK (VALUE > 0);", ""],
    );
    let cases = cases(engine);
    let columns: Vec<_> =
        cases.iter().enumerate().map(|(place, (declared, ..))| format!("c{place} {declared}")).collect();
    let rig = Rig::new(engine, &format!("{types} CREATE TABLE t (n INTEGER, {})", columns.join(", "))).await;
    let row: serde_json::Map<_, _> =
        cases.iter().enumerate().map(|(place, (_, sent, _))| (format!("c{place}"), sent.clone())).collect();
    rig.query(json!({"insert": {"into": "t", "rows": [row]}})).await.unwrap();
    let (inserted, before) = (rig.receipt(), rig.dump(&["t"]));

    for (place, (declared, sent, read)) in cases.iter().enumerate() {
        let column = format!("c{place}");
        let select = json!({"id": "shop", "query": {"select": {"from": "t", "columns": [column], "where": {&column: {"eq": sent}}}}});
        let answer = rig.call("db_run_query", &select.to_string(), CancellationToken::new()).await;
        let expected = format!(r#"{{"columns":["{column}"],"rows":[[{read}]],"more":false}}"#);
        // Each engine spaces JSON in its own way.
        let unspaced = |text: String| text.replace(", ", ",").replace(": ", ":");
        assert_eq!(answer.map(unspaced), Ok(unspaced(expected)), "{declared}");
    }
    for write in [json!({"update": {"table": "t", "set": {"n": 1, "c3": "other"}}}), json!({"delete": {"from": "t"}})] {
        rig.query(write).await.unwrap();
        let receipt = rig.receipt();
        assert_ne!(rig.dump(&["t"]), before);
        rig.undo(receipt).await.unwrap();
        assert_eq!(rig.dump(&["t"]), before);
    }
    rig.undo(inserted).await.unwrap();
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([]));
}

async fn a_value_that_would_be_bent_is_refused(engine: Engine) {
    let stamp = pick(engine, ["TEXT", "TIMESTAMP", "DATETIME"]);
    let sql = format!(
        "CREATE TABLE t (n INTEGER, word VARCHAR(3), d DECIMAL(30, 10), at {stamp}); INSERT INTO t VALUES (0, 'abc', 1, '2026-01-01')"
    );
    let rig = Rig::new(engine, &sql).await;
    let before = rig.dump(&["t"]);
    let long = r#"{"id": "shop", "query": {"update": {"table": "t", "set": {"d": 1234567890.0123456789}}}}"#;
    for matching_nothing in [json!({"word": 0}), json!({"n": 0.5}), json!({"n": 5_000_000_000_i64})] {
        assert_eq!(
            rig.query(json!({"delete": {"from": "t", "where": matching_nothing}})).await,
            Ok(json!({"deleted": 0}))
        );
    }
    if engine != Engine::Sqlite {
        assert_fails(rig.call("db_run_query", long, CancellationToken::new()).await, "Send it as a string");
        for (set, why) in [
            (json!({"n": 2.5}), "whole number"),
            (json!({"n": "seven"}), "must be a number"),
            (json!({"word": "abcd"}), "invalid_value"),
            (json!({"at": "2026-01-01T10:00:00+02:00"}), "time zone"),
        ] {
            assert_fails(rig.query(json!({"update": {"table": "t", "set": set}})).await, why);
        }
        assert_fails(
            rig.query(json!({"delete": {"from": "t", "where": {"at": {"gt": "last week"}}}})).await,
            "invalid_",
        );
    }
    assert_eq!((rig.dump(&["t"]), rig.person.prompts().len()), (before, 0));
}

async fn one_odd_value_never_fails_a_read(engine: Engine) {
    let (table, expected) = pick(
        engine,
        [
            ("(a, b); INSERT INTO t VALUES (CAST(x'e9' AS TEXT), 9e999)", json!([["\u{FFFD}", "Infinity"]])),
            (
                "(a date, b float8, c point, d xml); INSERT INTO t VALUES ('infinity', 'NaN', '(1,2)', '<a/>')",
                json!([["infinity", "NaN", "(1,2)", "<a/>"]]),
            ),
            (
                "(a DATETIME, b POINT); INSERT INTO t VALUES ('0000-00-00', point(0, 0))",
                json!([["0000-00-00 00:00:00", {"base64": "AAAAAAEBAAAAAAAAAAAAAAAAAAAAAAAAAA=="}]]),
            ),
        ],
    );
    let rig = Rig::new(engine, &format!("CREATE TABLE t {table}")).await;
    assert_eq!(rig.rows(json!({"from": "t"})).await, expected);
    let before = rig.dump(&["t"]);
    rig.query(json!({"delete": {"from": "t"}})).await.unwrap();
    rig.undo(rig.receipt()).await.unwrap();
    assert_eq!(rig.dump(&["t"]), before);
}
