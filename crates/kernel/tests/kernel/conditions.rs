use keylend_kernel::{BrokenRule, Refusal, read_time};

use crate::{json, load, with_go};

const FIELDS: &str = r#"{"x": {"n": 100, "big": 9007199254740993, "null": null, "word": "parcel", "list": [1, "a", {"k": 2.0}],
    "day": "2026-08-25", "odd": "soon"}}"#;

/// `Err` is unknown, with what was unresolved.
fn truth(condition: &str) -> Result<bool, Vec<String>> {
    let condition = condition.replace('@', "$fields.x.");
    let definition = load(&with_go("x: {type: json}", &format!("preconditions: [{{assert: {condition}}}]")));
    let subject = definition.create("one", json(FIELDS)).unwrap().result;
    match definition.execute(&subject, "go", json("{}")) {
        Ok(_) => Ok(true),
        Err(Refusal::Precondition(BrokenRule { unresolved, .. })) => unresolved.map_or(Ok(false), Err),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn operators_are_true_or_false_when_their_operands_are_present() {
    let truths = [
        "true",
        "{eq: [@n, 100.0]}",
        "{eq: [@n, 1e2]}",
        "{eq: [@list, [1.0, a, {k: 2}]]}",
        "{ne: [@n, '100']}",
        "{ne: [@big, 9007199254740992]}",
        "{gt: [@big, 9007199254740992.5]}",
        "{gt: [0.30000000000000000001, 0.3]}",
        "{gte: [@n, 100]}",
        "{lt: [-1, 0]}",
        "{lte: [@n, 100]}",
        "{in: [1.0, @list]}",
        "{contains: [@word, arc]}",
        "{contains: [@list, {k: 2}]}",
        "{contains: [$fields.x, word]}",
        "{starts_with: [@word, par]}",
        "{ends_with: [@word, cel]}",
        "{before: [@day, '2026-08-25T00:00:00.000000001Z']}",
        "{after: ['2026-08-25 23:59:60', '2026-08-25t23:59:59.9z']}",
        "{eq: [null, null]}",
        "{eq: [$$id, '$$id']}",
        "{eq: [[$id, $entity, $version, $from_state, $to_state], [one, it, 1, a, b]]}",
        "{exists: @n}",
        "{not: {exists: @null}}",
        "{not: {exists: [@gone]}}",
        "{any: [{eq: [@gone, 1]}, true]}",
    ];
    truths.iter().for_each(|condition| assert_eq!(truth(condition), Ok(true), "{condition}"));
    let falsehoods = [
        "false",
        "{gt: [b, a]}",
        "{lte: ['1', 2]}",
        "{in: [p, @word]}",
        "{contains: [@n, 1]}",
        "{starts_with: [@word, Par]}",
        "{starts_with: [@n, '1']}",
        "{before: [@day, '2026-08-25T00:00:00']}",
        "{after: [@day, '2026-08-25']}",
        "{all: [{eq: [@gone, 1]}, false]}",
    ];
    falsehoods.iter().for_each(|condition| assert_eq!(truth(condition), Ok(false), "{condition}"));
}

#[test]
fn a_missing_operand_makes_a_rule_unknown_and_is_named() {
    for (condition, unresolved) in [
        ("{ne: [@gone, 1]}", vec!["gone"]),
        ("{eq: [@null, null]}", vec!["null"]),
        ("{not: {eq: [@gone, 1]}}", vec!["gone"]),
        ("{in: [1, [1, @z, {k: @gone}]]}", vec!["gone", "z"]),
        ("{before: [@odd, @n]}", vec!["n", "odd"]),
        ("{eq: [@word.deeper, 1]}", vec!["word.deeper"]),
        ("{all: [true, {gt: [@z, @gone]}, {eq: [@z, 1]}, {not: {exists: @other}}]}", vec!["gone", "z"]),
        ("{any: [false, {eq: [@gone, 1]}]}", vec!["gone"]),
    ] {
        let unresolved = unresolved.iter().map(|name| format!("$fields.x.{name}")).collect();
        assert_eq!(truth(condition), Err(unresolved), "{condition}");
    }
}

#[test]
fn timestamps_have_fixed_widths_and_no_offset() {
    let readable = [
        "2026-08-25",
        "2026-08-25T12:00:00",
        "2026-08-25 12:00:00",
        "2026-08-25T12:00:00.500Z",
        "2024-02-29",
        " 2026-08-25\n",
    ];
    readable.iter().for_each(|text| assert!(read_time(text).is_some(), "{text}"));
    assert_eq!(read_time("2026-08-25T12:00:00.5"), read_time("2026-08-25T12:00:00.500"));
    let dates = ["2026-02-29", "2026-04-31", "2026-8-25", "1756108800", "", "2026-08-25Z", "+026-08-25", "2026-08-2é"];
    let times =
        ["12:00", "24:00:00", "12:00:00.", "12:00:00+02:00", "12:00:00+00:00", "12:00:61", "12:00:00.1234567890"];
    for text in dates.map(String::from).into_iter().chain(times.map(|time| format!("2026-08-25T{time}"))) {
        assert_eq!(read_time(&text), None, "{text}");
    }
}
