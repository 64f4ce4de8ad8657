use keylend_kernel::Catalog;

use crate::{LIFECYCLE, defects, load, with_go};

const FIELDS: &str = "n: {type: integer, required: true}, o: {type: integer}, t: {type: string}, j: {type: json},
    box: {type: object, properties: {k: {type: string}}}, open: {type: object, additional_properties: true}";

fn kinds(text: &str) -> Vec<&'static str> {
    defects(text).iter().map(|defect| defect.kind).collect()
}

#[test]
fn each_defect_has_its_kind_and_brings_no_other() {
    let clean = with_go("", "");
    let changed = |old: &str, new: &str| clean.replace(old, new);
    let (field, go) = (|field: &str| with_go(&format!("x: {{{field}}}"), ""), |go: &str| with_go(FIELDS, go));
    let rule = |condition: &str| go(&format!("preconditions: [{{assert: {condition}}}]"));
    for (kind, texts) in [
        ("empty_entity_name", vec![changed("entity: it", "entity: ' '")]),
        (
            "invalid_name",
            vec![
                changed("entity: it", "entity: a.b"),
                changed("go:", "gö:"),
                changed("go:", &format!("{}:", "g".repeat(126))),
            ],
        ),
        ("reserved_name", ["create:", "get:", "list:", "events:"].map(|name| changed("go:", name)).into()),
        ("zero_version", vec![format!("{clean}version: 0")]),
        ("empty_lifecycle", vec![changed("[a, b]", "[]")]),
        ("empty_lifecycle_state", vec![changed("[a, b]", "[a, b, ' ']")]),
        ("duplicate_lifecycle_state", vec![changed("[a, b]", "[a, b, a]")]),
        ("unknown_initial_state", vec![changed("initial: a", "initial: c")]),
        ("empty_operation_name", vec![changed("go:", "'':")]),
        ("no_transitions", vec![changed("{from: a, to: b}", "")]),
        ("empty_from_states", vec![changed("from: a", "from: []")]),
        ("unknown_from_state", vec![changed("from: a", "from: [a, c]")]),
        ("unknown_to_state", vec![changed("to: b", "to: c")]),
        ("ambiguous_transition", vec![changed("to: b}", "to: b}, {from: [b, a], to: a}")]),
        ("unknown_set_field", vec![go("set: {z: 1}"), go("set: {z: {increment: 1}}")]),
        ("empty_event_type", vec![go("emits: [{type: ' '}]")]),
        (
            "invalid_field",
            [
                "type: integer, min: 2, max: 1, default: 1",
                "type: string, min_length: 2, max_length: 1",
                "type: enum",
                "type: enum, values: []",
                "type: array",
                "type: ref",
                "type: ref, entity: it, inverse: ''",
                "type: string, default: 1",
            ]
            .map(field)
            .into(),
        ),
        ("constraint_not_applicable", vec![field("type: string, min: 1"), field("type: json, items: {type: json}")]),
        ("unknown_relation_target", vec![field("type: array, items: {type: ref, entity: other}")]),
        (
            "invalid_rule",
            [
                "{all: []}",
                "{exists: $state}",
                "{exists: $fields.z}",
                "{exists: $fields.t.k}",
                "{exists: $fields.box.z}",
                "{exists: $args.z}",
                "{exists: $id.z}",
                "{exists: $now}",
                "{before: [$fields.t, soon]}",
                "{ends_with: [$fields.t, 1]}",
                "true, name: ''",
            ]
            .map(rule)
            .into(),
        ),
        (
            "invalid_rule",
            vec![
                format!("{clean}invariants: [{{assert: {{exists: $args}}}}]"),
                format!("{clean}projections: {{p: {{key: $id, in_state: c}}}}"),
            ],
        ),
        (
            "invalid_template",
            vec![
                go("set: {j: [$revision]}"),
                format!("{clean}create: {{emit: {{type: T, payload: $from_state}}}}"),
                format!("{clean}projections: {{p: {{key: $args}}}}"),
            ],
        ),
        ("increment_target_invalid", vec![go("set: {o: {increment: 1}}"), go("set: {t: {increment: 1}}")]),
        (
            "increment_amount_invalid",
            ["0.5", "one", "$fields.o", "$fields.j.k", "$id"]
                .map(|n| go(&format!("set: {{n: {{increment: {n}}}}}")))
                .into(),
        ),
        ("clear_target_invalid", vec![go("set: {n: {cleared: true}}")]),
        ("clear_flag_invalid", vec![go("set: {o: {cleared: false}}")]),
        ("set_assignment_conflict", vec![go("set: {n: {increment: 1, cleared: true}}")]),
        (
            "semantics_key_not_available",
            vec![format!("{clean}relations: {{}}"), field("type: union"), rule("{for_all: []}")],
        ),
        ("unsupported_dialect", vec![format!("{clean}semantics: service/2\nidentity: {{}}")]),
        (
            "malformed",
            vec![
                format!("{clean}colour: red"),
                changed(LIFECYCLE, ""),
                field("type: text"),
                field("type: json, description: x"),
                rule("{eq: [1]}"),
                rule("{eq: [1, 1], ne: [1, 2]}"),
                rule("yes"),
                go("emit: {type: T}"),
                "[]".into(),
            ],
        ),
    ] {
        texts.iter().for_each(|text| assert_eq!(kinds(text), [kind], "{text}"));
    }
    load(&go(
        "set: {j: {increment: 1, other: [$fields.j.any.thing, $fields.open.any.thing]}, n: {increment: $fields.n}}",
    ));
}

#[test]
fn defects_come_together_each_with_its_place() {
    let text = "entity: it\nschema:\n  fields:\n    n: {type: whole}\nlifecycle:\n  initial: a\n  states: [a]\noperations:\n  go:
    transitions:\n      - from: a\n        to: z\n    set: {n: $fields.n.deeper, m: 1}\n";
    let found: Vec<_> = defects(text).into_iter().map(|defect| (defect.line, defect.path)).collect();
    let expected = [(4, "schema.fields.n.type"), (12, "operations.go.transitions[0].to"), (13, "operations.go.set.m")];
    assert_eq!(found, expected.map(|(line, path)| (line, path.to_owned())));
}

#[test]
fn files_are_checked_as_a_set() {
    let pointing = |name: &str, target: &str| {
        with_go(&format!("x: {{type: ref, entity: {target}}}"), "").replace("entity: it", &format!("entity: {name}"))
    };
    let (hen, egg) = (pointing("hen", "egg"), pointing("egg", "hen"));
    let second = format!("{hen}version: 2");
    assert_eq!(Catalog::load([("1", &*hen), ("2", &*egg), ("3", &*second)]).unwrap().versions("hen").count(), 2);
    let found = |files: &[(&str, &str)]| {
        Vec::from_iter(
            Catalog::load(files.to_vec()).unwrap_err().0.into_iter().map(|defect| (defect.file, defect.kind)),
        )
    };
    assert_eq!(found(&[("1", &hen), ("2", &egg), ("3", &hen)]), [("3".to_owned(), "duplicate_definition")]);
    assert_eq!(found(&[("1", &hen), ("2", "entity: [")]), [("2".to_owned(), "unreadable")]);
}
