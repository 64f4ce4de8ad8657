//! Random writes to random schemas. The oracle is the database's own contents, read before and after.

use fastrand::Rng;
use jiff::Timestamp;
use keylend_databases::undo;
use keylend_store::Engine;
use serde_json::{Value, json};

use crate::random_queries::seeds;
use crate::rig::{Dump, Rig, pick};

on_each_engine!(any_write_is_previewed_exactly_and_undone_exactly);

/// Each with its columns, which all hold small numbers.
const TABLES: [(&str, &[&str]); 5] = [
    ("a", &["id", "up", "v"]),
    ("b", &["id", "a", "v"]),
    ("pair", &["a", "b", "v"]),
    ("leaf", &["id", "a", "b", "v"]),
    ("keyless", &["b", "v"]),
];

fn schema(rng: &mut Rng, engine: Engine) -> String {
    let mut key = |columns: &str, parent: &str, may_be_null: bool| {
        let actions = ["CASCADE", "CASCADE", "CASCADE", if may_be_null { "SET NULL" } else { "CASCADE" }, "NO ACTION"];
        let (on_delete, on_update) = (rng.choice(actions).unwrap(), rng.choice(actions).unwrap());
        format!("FOREIGN KEY ({columns}) REFERENCES {parent} ON DELETE {on_delete} ON UPDATE {on_update}")
    };
    let mut sql = format!(
        "CREATE TABLE a (id INTEGER PRIMARY KEY, up INTEGER, v INTEGER, {});
         CREATE TABLE b (id VARCHAR(9) NOT NULL PRIMARY KEY, a INTEGER, v REAL DEFAULT 2, {});
         CREATE TABLE pair (a INTEGER NOT NULL, b VARCHAR(9) NOT NULL, v INTEGER, PRIMARY KEY (a, b), {}, {}) {};
         CREATE TABLE leaf (id INTEGER NOT NULL UNIQUE, a INTEGER, b VARCHAR(9), v INTEGER, {});
         CREATE TABLE keyless (b VARCHAR(9), v INTEGER, {});",
        key("up", "a (id)", true),
        key("a", "a (id)", true),
        key("a", "a (id)", false),
        key("b", "b (id)", false),
        pick(engine, ["WITHOUT ROWID", "", ""]),
        key("a, b", "pair (a, b)", true),
        key("b", "b (id)", true),
    );
    for id in 0..8 {
        let up = if rng.bool() { rng.u32(0..=id).to_string() } else { "NULL".into() };
        sql += &format!(
            "INSERT INTO a VALUES ({id}, {up}, {}); INSERT INTO b VALUES ('{id}', {}, 1);",
            rng.u32(0..3),
            rng.u32(0..=id)
        );
    }
    for id in 0..8 {
        let (b, v) = (rng.u32(0..8), rng.u32(0..2));
        sql += &format!("INSERT INTO pair VALUES ({id}, '{b}', 0); INSERT INTO leaf VALUES ({id}, {id}, '{b}', {v});");
        sql += &format!("INSERT INTO keyless VALUES ('{b}', {v}), ('{b}', 0);");
    }
    if engine == Engine::Sqlite && rng.bool() {
        sql += "CREATE TRIGGER bump AFTER UPDATE OF v ON leaf BEGIN INSERT INTO keyless VALUES (NULL, new.v); END;
                CREATE TRIGGER tidy AFTER DELETE ON pair BEGIN UPDATE a SET v = v + 1 WHERE id = 0; END;";
    }
    sql
}

fn write(rng: &mut Rng) -> Value {
    let (table, columns) = rng.choice(TABLES).unwrap();
    let cells = |rng: &mut Rng, count: usize| -> Value {
        let chosen = rng.choose_multiple(columns, count).into_iter();
        chosen
            .map(|&column| {
                (column, if column == "v" && rng.bool() { Value::Null } else { json!(rng.u32(0..12).to_string()) })
            })
            .collect()
    };
    let filter = json!({*rng.choice(columns).unwrap(): {rng.choice(["eq", "eq", "lt", "gte"]).unwrap(): rng.u32(0..8).to_string()}});
    let (rows, set) = (json!([cells(rng, 4), cells(rng, 4)]), rng.usize(1..3));
    match rng.u8(0..7) {
        0 => json!({"insert": {"into": table, "rows": rows}}),
        1 => json!({"upsert": {"into": table, "rows": rows, "key": columns[..1 + usize::from(table == "pair")]}}),
        2..=4 => json!({"update": {"table": table, "set": cells(rng, set), "where": filter}}),
        _ => json!({"delete": {"from": table, "where": filter}}),
    }
}

/// The rows of `ours` that `theirs` lacks.
fn beyond(ours: &Dump, theirs: &Dump) -> u64 {
    let count = |(table, rows): (&String, &Vec<_>)| {
        let mut unmatched = theirs[table].clone();
        rows.iter()
            .filter(|row| unmatched.iter().position(|other| other == *row).map(|at| unmatched.remove(at)).is_none())
            .count()
    };
    ours.iter().map(count).sum::<usize>() as u64
}

async fn any_write_is_previewed_exactly_and_undone_exactly(engine: Engine) {
    let (names, mut undone) = (TABLES.map(|(name, _)| name), 0);
    for seed in seeds(6) {
        let mut rng = Rng::with_seed(seed);
        let sql = schema(&mut rng, engine);
        let rig = Rig::new(engine, &sql).await;
        let before = rig.dump(&names);
        for _ in 0..40 {
            let changes: Vec<Value> = (0..rng.choice([1, 1, 1, 2, 4]).unwrap()).map(|_| write(&mut rng)).collect();
            let (asked, case) = (rig.person.prompts().len(), format!("seed {seed}: {}\n{sql}", json!(changes)));
            let outcome = rig.apply(json!(changes)).await;
            let (after, prompts) = (rig.dump(&names), rig.person.prompts().split_off(asked));
            if let Err(error) = outcome {
                assert!(
                    error.starts_with("constraint_failed") || error.starts_with("invalid_arguments"),
                    "{error}\n{case}"
                );
                assert!(after == before && prompts.is_empty(), "{error}\n{case}");
                continue;
            }
            assert!(prompts.len() <= 1, "{case}");
            let listed = |fate: &str| -> u64 {
                let samples = prompts.iter().flat_map(|prompt| &prompt.samples);
                samples.filter(|sample| sample.caption.ends_with(fate)).map(|sample| sample.listed).sum()
            };
            let total = |dump: &Dump| dump.values().map(Vec::len).sum::<usize>() as u64;
            assert!(beyond(&before, &after) <= listed("delete") + listed("change"), "{case}");
            assert!(prompts.is_empty() || total(&before) + listed("add") == total(&after) + listed("delete"), "{case}");

            // A write that changed nothing is recorded in the background, so the newest line may still be the last round's.
            let receipt = rig.receipt();
            if undo::standing(rig.state.home(), receipt, Timestamp::now()) == Some(undo::UndoStanding::Available) {
                assert_eq!(rig.undo(receipt).await, Ok(()), "{case}");
                undone += 1;
            }
            assert_eq!(rig.dump(&names), before, "{:?}\n{case}", prompts.first().map(|prompt| &prompt.notes));
        }
    }
    assert!(undone > seeds(6).end * 10, "only {undone} writes were made");
}
