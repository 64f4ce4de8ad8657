use keylend_kernel::{Decision, Instance, Refusal};

use crate::{json, load, with_go};

fn go(fields: &str, go: &str, values: &str, arguments: &str) -> Result<Decision, Refusal> {
    let definition = load(&with_go(fields, go));
    definition.execute(&definition.create("one", json(values)).unwrap().result, "go", json(arguments))
}

fn mistaken_paths(fields: &str, values: &str) -> Vec<String> {
    match load(&with_go(fields, "")).create("one", json(values)) {
        Ok(_) => Vec::new(),
        Err(Refusal::Validation(mistakes)) => mistakes.into_iter().map(|mistake| mistake.path).collect(),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn nothing_is_converted_and_null_is_not_absence() {
    for (field, good, bad) in [
        ("type: string, min_length: 2, max_length: 2", r#"["é😀"]"#, r#"["a", "abc", 12, null]"#),
        ("type: integer", "[-9223372036854775808, 18446744073709551615]", r#"[1.0, 1e2, "1", 18446744073709551616]"#),
        ("type: number, min: 0.1, max: 1", "[0.1, 1.000]", "[0.09999999999999999999, 1.00000000000000000001]"),
        ("type: boolean, default: true", "[false]", r#"[0, "true", null]"#),
        ("type: enum, values: [on, off]", r#"["on"]"#, r#"["On", true]"#),
        ("type: ref, entity: it", r#"["nobody"]"#, r#"[" ", 1]"#),
        ("type: json, required: true", "[null, {}]", "[]"),
    ] {
        for (values, paths) in [(good, vec![]), (bad, vec!["fields.x"])] {
            let keylend_kernel::Value::List(values) = json(values) else { unreachable!() };
            for value in values {
                assert_eq!(
                    mistaken_paths(&format!("x: {{{field}}}"), &format!(r#"{{"x": {value}}}"#)),
                    paths,
                    "{field}: {value}"
                );
            }
        }
    }
}

#[test]
fn every_mistake_is_reported_declared_names_first() {
    let fields = "z: {type: string, required: true}, lines: {type: array, items: {type: object, properties: {sku: {type: string}}}}";
    let paths = mistaken_paths(fields, r#"{"a": 1, "lines": [{}, {"sku": 1, "b": 2}]}"#);
    assert_eq!(paths, ["fields.lines[1].sku", "fields.lines[1].b", "fields.z", "fields.a"]);
    assert_eq!(mistaken_paths(fields, "[]"), ["fields"]);
}

#[test]
fn defaults_descend_but_make_no_parent() {
    let inner = "type: object, properties: {n: {type: integer, required: true, default: 1}}";
    let fields = format!(
        "gone: {{{inner}}}, made: {{{inner}, default: {{}}}}, list: {{type: array, items: {{{inner}}}}}, j: {{type: json, default: null}}"
    );
    let created = load(&with_go(&fields, "")).create("one", json(r#"{"list": [{}, {"n": 2}]}"#)).unwrap();
    assert_eq!(created.result.fields, json(r#"{"j": null, "list": [{"n": 1}, {"n": 2}], "made": {"n": 1}}"#));
}

#[test]
fn assignments_read_the_old_fields_and_events_the_new() {
    let fields = "p: {type: json}, q: {type: json}, same: {type: json}, note: {type: string, default: hi}";
    let operation = "set: {p: $fields.q, q: $fields.p, same: $fields.same, note: {cleared: true}},
        emit: [{type: Swapped, payload: {was: $old_fields.p, $key: [$fields.p, $state, $$5, a $id]}}, {type: Plain}]";
    let decision = go(fields, operation, r#"{"p": 1, "q": 1.0, "same": 5}"#, "{}").unwrap();
    assert_eq!(decision.result.fields, json(r#"{"p": 1.0, "q": 1, "same": 5}"#));
    assert_eq!(
        (Vec::from_iter(decision.changed.keys()), &decision.removed),
        (vec![&"p".to_owned(), &"q".to_owned()], &vec!["note".to_owned()])
    );
    assert_eq!(decision.events[0].payload, json(r#"{"was": 1, "$key": [1.0, "b", "$5", "a $id"]}"#));
    assert_eq!((&decision.events[1].payload, decision.events[1].revision), (&json("{}"), 2));
}

#[test]
fn increments_are_exact_and_bounded() {
    let add = |kind: &str, start: &str, amount: &str| {
        let (field, set) = (format!("n: {{required: true, {kind}}}"), format!("set: {{n: {{increment: {amount}}}}}"));
        go(&field, &set, &format!(r#"{{"n": {start}}}"#), "{}")
            .map(|done| done.changed["n"].to_string())
            .map_err(|refusal| refusal.kind())
    };
    assert_eq!(add("type: number", "0.1", "0.2").as_deref(), Ok("0.3"));
    assert_eq!(add("type: number", "1e21", "0.000000001").as_deref(), Ok("1000000000000000000000.000000001"));
    assert_eq!(add("type: integer", "9223372036854775807", "1").as_deref(), Ok("9223372036854775808"));
    assert_eq!(add("type: integer", "18446744073709551615", "1"), Err("increment_overflow"));
    assert_eq!(add("type: integer, min: 0", "0", "-1"), Err("validation"));
}

#[test]
fn the_first_failure_wins() {
    let text = with_go(
        "n: {type: integer}, m: {type: integer}",
        "arguments: {fields: {ok: {type: boolean}, n: {type: json}, tell: {type: json}}},
         preconditions: [{assert: {eq: [$args.ok, true]}}], set: {n: $args.n}, emits: [{type: T, payload: $args.tell}]",
    ) + "invariants: [{assert: {any: [{eq: [$state, a]}, {eq: [$fields.n, 1]}, {all: [{eq: [$fields.n, 2]}, {gt: [$fields.m, 0]}]}]}}]";
    let definition = load(&text);
    let new = definition.create("one", json("{}")).unwrap().result;
    let kind = |subject: &Instance, name: &str, arguments: &str| {
        definition.execute(subject, name, json(arguments)).unwrap_err().kind()
    };
    let moved = |state: &str| Instance { lifecycle_state: state.into(), ..new.clone() };
    let kinds = [
        kind(&Instance { version: 2, ..moved("c") }, "stop", "1"),
        kind(&moved("c"), "stop", "1"),
        kind(&moved("b"), "stop", "1"),
        kind(&moved("b"), "go", "1"),
        kind(&moved("b"), "go", "{}"),
        kind(&new, "go", r#"{"ok": false}"#),
        kind(&new, "go", "{}"),
        kind(&new, "go", r#"{"ok": true, "n": 3}"#),
        kind(&new, "go", r#"{"ok": true, "n": 2}"#),
        kind(&new, "go", r#"{"ok": true, "n": 1}"#),
        kind(&Instance { revision: i64::MAX, ..new.clone() }, "go", r#"{"ok": true, "n": 3}"#),
    ];
    let mut expected = Refusal::KINDS[1..].to_vec();
    expected.retain(|kind| *kind != "increment_overflow");
    assert_eq!(kinds.to_vec(), expected);
    assert_eq!(
        [kind(&new, "go", r#"{"ok": true}"#), kind(&new, "go", r#"{"ok": true, "n": null}"#)],
        ["template", "validation"]
    );
}

#[test]
fn a_record_cannot_double_without_end() {
    let definition =
        load(&with_go("x: {type: json, default: 1}", "set: {x: [$fields.x, $fields.x]}").replace("to: b", "to: a"));
    let first = definition.create("one", json("{}")).map(|decision| decision.result);
    let last = (0..30).fold(first, |subject, _| Ok(definition.execute(&subject?, "go", json("{}"))?.result));
    assert!(last.unwrap_err().to_string().contains("256 KiB"));
    assert!(keylend_kernel::Value::parse("1e999999999").is_err());
}
