//! Each query is made twice from one seed, as JSON and as SQL, and the engine's own answer to the SQL is the oracle.

use fastrand::Rng;
use keylend_store::Engine;
use serde_json::{Value, json};

use crate::rig::{Rig, pick};

on_each_engine!(a_described_query_answers_as_its_sql_does);

const WORDS: [&str; 6] = ["", "ant", "Ant", "bee", "it's", "10"];
const DAYS: [&str; 3] = ["2025-12-31", "2026-01-01", "2026-06-15"];

/// `KEYLEND_SEEDS` widens the search.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("KEYLEND_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// A column's name ends in a letter that gives its type.
fn value(rng: &mut Rng, column: &str) -> (Value, String) {
    let text = |text: &str| (json!(text), format!("'{}'", text.replace('\'', "''")));
    let number = |number: Value| (number.clone(), number.to_string());
    match column.chars().last() {
        Some('w') => text(rng.choice(WORDS).unwrap()),
        Some('t') => text(rng.choice(DAYS).unwrap()),
        Some('p') => number(json!(f64::from(rng.i32(-8..8)) / 4.0)),
        _ => number(json!(rng.i32(-2..8))),
    }
}

fn condition(rng: &mut Rng, columns: &[&str], engine: Engine, depth: u32) -> (Value, String) {
    let column = *rng.choice(columns).unwrap();
    let (operator, sign) =
        rng.choice([("eq", "="), ("ne", "<>"), ("gt", ">"), ("gte", ">="), ("lt", "<"), ("lte", "<=")]).unwrap();
    let ((first, first_sql), (second, second_sql)) = (value(rng, column), value(rng, column));
    let (json, sql) = match rng.u32(0..if depth == 0 { 9 } else { 14 }) {
        0 => (json!({column: first}), format!("{column} = {first_sql}")),
        1 | 2 => (json!({column: {operator: first}}), format!("{column} {sign} {first_sql}")),
        3 => (json!({column: {"between": [first, second]}}), format!("{column} BETWEEN {first_sql} AND {second_sql}")),
        4 => (
            json!({column: {"in": [first, second, null]}}),
            format!("{column} IN ({first_sql}, {second_sql}) OR {column} IS NULL"),
        ),
        5 => (json!({column: {"notIn": [first, second]}}), format!("{column} NOT IN ({first_sql}, {second_sql})")),
        6 if rng.bool() => (json!({column: null}), format!("{column} IS NULL")),
        6 => (json!({column: {"isNull": false}}), format!("{column} IS NOT NULL")),
        7 => (json!({"a.n": {operator: {"column": "a.p"}}}), format!("a.n {sign} a.p")),
        8 => {
            let pattern = rng.choice(["a%", "_NT", "%e", "%"]).unwrap();
            (json!({"a.w": {"like": pattern}}), format!("a.w {} '{pattern}'", pick(engine, ["LIKE", "ILIKE", "LIKE"])))
        }
        9 => {
            let (inner, sql) = condition(rng, columns, engine, depth - 1);
            (json!({"not": inner}), format!("NOT {sql}"))
        }
        _ => {
            let word = rng.choice(["and", "or"]).unwrap();
            let (parts, sql): (Vec<_>, Vec<_>) =
                (0..rng.u32(1..4)).map(|_| condition(rng, columns, engine, depth - 1)).unzip();
            (json!({word: parts}), sql.join(&format!(" {word} ")))
        }
    };
    (json, format!("({sql})"))
}

fn select(rng: &mut Rng, engine: Engine) -> (Value, String) {
    let (mut select, mut from, mut columns) =
        (json!({"from": "a"}), "a".to_owned(), vec!["a.id", "a.n", "a.p", "a.w", "a.t"]);
    if let Some(kind) = rng.choice([None, Some("inner"), Some("left")]).unwrap() {
        select["joins"] = json!([{"table": "b", "type": kind}]);
        from += &format!(" {kind} JOIN b ON b.a_id = a.id");
        columns.extend(["b.id", "b.n"]);
    }
    let (filter, filter_sql) = condition(rng, &columns, engine, 2);
    select["where"] = filter;
    // Which of two words that a collation holds equal stands for both is the engine's whim.
    let exact: Vec<&str> =
        columns.iter().copied().filter(|column| engine != Engine::Mysql || *column != "a.w").collect();
    let count = rng.usize(1..3);
    let (mut labels, mut rest, mut distinct) = (rng.choose_multiple(exact, count), String::new(), "");
    let mut outputs: Vec<String> = labels.iter().map(ToString::to_string).collect();
    if rng.bool() {
        let (function, of) = (
            rng.choice(["count", "countDistinct", "sum", "avg", "min", "max"]).unwrap(),
            rng.choice(["a.n", "a.p"]).unwrap(),
        );
        let total =
            if function == "countDistinct" { format!("count(DISTINCT {of})") } else { format!("{function}({of})") };
        select["groupBy"] = json!(labels);
        select["aggregates"] = json!([{"fn": function, "column": of, "as": "total"}]);
        rest = format!("GROUP BY {}", outputs.join(", "));
        if rng.bool() {
            select["having"] = json!({"total": {"gte": 0.5}});
            rest += &format!(" HAVING {total} >= 0.5");
        }
        labels.insert(0, "total");
        outputs.insert(0, total);
    } else {
        select["columns"] = json!(labels);
        if rng.bool() {
            (select["distinct"], distinct) = (true.into(), "DISTINCT");
        }
    }
    let ways: Vec<_> =
        labels.iter().map(|_| rng.choice([("asc", "NULLS FIRST"), ("desc", "NULLS LAST")]).unwrap()).collect();
    select["order"] = labels.iter().zip(&ways).map(|(label, (way, _))| json!([label, way])).collect();
    let order: Vec<_> = outputs
        .iter()
        .zip(&ways)
        .map(|(output, (way, nulls))| format!("{output} {way} {}", pick(engine, ["", nulls, ""])))
        .collect();
    let (limit, offset) = (rng.u32(1..40), rng.u32(0..3));
    (select["limit"], select["offset"]) = (limit.into(), offset.into());
    outputs.rotate_left(usize::from(labels[0] == "total"));
    let (outputs, order) = (outputs.join(", "), order.join(", "));
    (
        select,
        format!(
            "SELECT {distinct} {outputs} FROM {from} WHERE {filter_sql} {rest} ORDER BY {order} LIMIT {limit} OFFSET {offset}"
        ),
    )
}

async fn a_described_query_answers_as_its_sql_does(engine: Engine) {
    let mut rng = Rng::with_seed(1);
    let mut row = |id: u32, columns: &[&str]| {
        let cells =
            columns.iter().map(|column| if rng.u8(0..5) == 0 { "NULL".into() } else { value(&mut rng, column).1 });
        format!("{id}, {}", cells.collect::<Vec<_>>().join(", "))
    };
    let a: Vec<_> = (0..40).map(|id| format!("({})", row(id, &["n", "p", "w", "t"]))).collect();
    let b: Vec<_> = (0..60).map(|id| format!("({}, {})", row(id, &["n"]), id * id % 31)).collect();
    let tables = "CREATE TABLE a (id INTEGER PRIMARY KEY, n INTEGER, p DECIMAL(9, 2), w VARCHAR(9), t DATE);
        CREATE TABLE b (id INTEGER PRIMARY KEY, n INTEGER, a_id INTEGER, FOREIGN KEY (a_id) REFERENCES a (id))";
    let rig = Rig::new(
        engine,
        &format!("{tables}; INSERT INTO a VALUES {}; INSERT INTO b VALUES {}", a.join(","), b.join(",")),
    )
    .await;

    let plain =
        |text: &str| text.parse::<f64>().map_or_else(|_| text.to_owned(), |number| format!("{:.9}", number + 0.0));
    let mut with_rows = 0;
    for seed in seeds(400) {
        let (described, sql) = select(&mut Rng::with_seed(seed), engine);
        let ours: Vec<Vec<Value>> = serde_json::from_value(rig.rows(described.clone()).await).unwrap();
        let cell = |cell: &Value| {
            (!cell.is_null()).then(|| plain(&cell.as_str().map_or_else(|| cell.to_string(), Into::into)))
        };
        let ours: Vec<Vec<_>> = ours.iter().map(|row| row.iter().map(cell).collect()).collect();
        let theirs: Vec<Vec<_>> = rig
            .direct
            .sql(&sql)
            .iter()
            .map(|row| row.iter().map(|cell| cell.as_deref().map(plain)).collect())
            .collect();
        assert_eq!(ours, theirs, "seed {seed}\n{described}\n{sql}");
        with_rows += u64::from(!ours.is_empty());
    }
    assert!(with_rows > seeds(400).end / 2);
}
