//! Entity Runtime's public examples, from the folder that `KEYLEND_ENTITY_CASES` names. Without it these check nothing.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Office, input, with};

fn office(files: &[&str]) -> Option<Office> {
    let folder = PathBuf::from(std::env::var_os("KEYLEND_ENTITY_CASES")?);
    let texts: Vec<String> = files.iter().map(|file| std::fs::read_to_string(folder.join(file)).unwrap()).collect();
    Some(Office::of(&Vec::from_iter(texts.iter().map(String::as_str))))
}

fn event(commit: &Value) -> &Value {
    &commit["envelope"]["record"]["events"][0]
}

fn standing(instance: &Value) -> Value {
    json!([instance["lifecycle_state"], instance["revision"]])
}

fn step(id: &str, revision: u32, arguments: Value) -> Value {
    input(id, &format!("{id}-{revision}"), json!({"expected_revision": revision, "arguments": arguments}))
}

#[test]
fn refund() {
    let Some(office) = office(&["refund.yaml"]) else { return };
    let create =
        input("r", "created", json!({"fields": {"order_id": "o", "amount_cents": 12500, "evidence_count": 2}}));
    let submit = input("r", "submitted", json!({"expected_revision": 1}));
    let approve =
        with(&step("r", 2, json!({"actor_role": "human", "reason": "checked"})), json!({"actor": "supervisor"}));
    let (created, submitted) = (office.done("refund.create", &create), office.done("refund.submit", &submit));
    assert_eq!(
        [standing(&created["instance"]), standing(&submitted["instance"])],
        [json!(["draft", 1]), json!(["submitted", 2])]
    );

    let refusal =
        office.call("refund.approve", &step("r", 2, json!({"actor_role": "agent", "reason": "sure"}))).unwrap_err();
    assert_eq!((refusal.by(), refusal.kind()), ("kernel", "precondition_failed"));
    assert!(refusal.to_string().contains("large_refunds_need_a_human"));
    assert_eq!(office.done("refund.get", &create)["revision"], 2);
    let approved = office.done("refund.approve", &approve);
    assert_eq!(
        (standing(&approved["instance"]), &approved["envelope"]["record_id"]),
        (json!(["approved", 3]), &json!("r-2"))
    );
    for (tool, call, original) in [
        ("refund.approve", &approve, approved),
        ("refund.create", &create, created),
        ("refund.submit", &submit, submitted),
    ] {
        assert_eq!(office.done(tool, call), original);
    }

    let late = with(&step("r", 2, json!({"reason": "late"})), json!({"record_id": "rejected"}));
    assert!(office.call("refund.reject", &late).unwrap_err().to_string().contains("expected revision 2, but found 3"));
    for (tool, call, changes, expected) in [
        ("refund.reject", &late, json!({}), "store revision_conflict"),
        ("refund.approve", &approve, json!({"expected_revision": 3}), "store record_conflict"),
        ("refund.create", &create, json!({"record_id": "new"}), "store revision_conflict"),
        ("refund.create", &create, json!({"id": "other"}), "store record_conflict"),
        (
            "refund.approve",
            &approve,
            json!({"arguments": {"actor_role": "human", "reason": "other"}}),
            "store record_conflict",
        ),
        ("refund.approve", &approve, json!({"actor": "other"}), "store record_conflict"),
        ("refund.approve", &approve, json!({"recorded_at": "2026-09-01"}), "store record_conflict"),
        ("refund.reject", &late, json!({"expected_revision": 3}), "kernel invalid_transition"),
        ("refund.reject", &late, json!({"expected_revision": 3, "arguments": {}}), "kernel validation"),
        ("refund.get", &create, json!({"id": "unknown"}), "store not_found"),
        ("refund.events", &create, json!({"id": "unknown"}), "store not_found"),
        (
            "refund.reject",
            &late,
            json!({"recording": {"record_id": "x", "recorded_at": "2026-09-01"}}),
            "input invalid_recording",
        ),
    ] {
        assert_eq!(office.refused(tool, &with(call, changes.clone())), expected, "{tool} {changes}");
    }
    assert_eq!(office.done("refund.list", &json!({})), json!({"items": ["r"]}));
    let events = office.done("refund.events", &create);
    let events: Value =
        events["items"].as_array().unwrap().iter().map(|event| json!([event["type"], event["revision"]])).collect();
    assert_eq!(events, json!([["RefundDrafted", 1], ["RefundSubmitted", 2], ["RefundApproved", 3]]));
}

#[test]
fn order() {
    let Some(office) = office(&["order.yaml"]) else { return };
    let create = |id: &str, total: u32| {
        office.done("order.create", &input(id, id, json!({"fields": {"customer_id": "c", "total_cents": total}})))
    };
    let created = create("a", 1200);
    assert_eq!(standing(&created["instance"]), json!(["draft", 1]));
    assert_eq!([&created["instance"]["fields"]["priority"], &event(&created)["type"]], ["normal", "OrderCreated"]);
    assert_eq!(office.refused("order.submit", &step("a", 1, json!({}))), "kernel validation");
    assert_eq!(
        office.refused("order.fulfill", &step("a", 1, json!({"tracking_number": "1"}))),
        "kernel invalid_transition"
    );
    let submitted = office.done("order.submit", &step("a", 1, json!({"actor": "clerk"})));
    assert_eq!(
        [&event(&submitted)["to_state"], &event(&submitted)["type"], &event(&submitted)["payload"]["actor"]],
        ["submitted", "OrderSubmitted", "clerk"]
    );

    create("free", 0);
    office.done("order.submit", &step("free", 1, json!({"actor": "clerk"})));
    let refusal = office.call("order.approve", &step("free", 2, json!({"actor": "clerk"}))).unwrap_err();
    assert!(refusal.kind() == "precondition_failed" && refusal.to_string().contains("positive_total"));
    assert_eq!(standing(&office.done("order.get", &json!({"id": "free"}))), json!(["submitted", 2]));
}

#[test]
fn counter() {
    let Some(office) = office(&["counter.yaml"]) else { return };
    office.done("counter.create", &input("c", "c", json!({"fields": {"name": "home"}})));
    let refusal = office.call("counter.unview", &step("c", 1, json!({}))).unwrap_err();
    assert_eq!((refusal.kind(), &*refusal.to_string()), ("validation", "fields.views: must be at least 0, not -1"));
    assert_eq!(
        event(&office.done("counter.view", &step("c", 1, json!({}))))["payload"],
        json!({"after": 1, "before": 0})
    );
    office.done("counter.charge", &step("c", 2, json!({"amount": 2.5})));
    office.done("counter.charge", &step("c", 3, json!({"amount": 0.25})));
    assert_eq!(
        office.ledger.get("counter", "c").unwrap().fields.to_string(),
        r#"{"name":"home","spent":2.75,"views":1}"#
    );
}

#[test]
fn reminder() {
    let Some(office) = office(&["reminder.yaml"]) else { return };
    let (fields, until) = (json!({"title": "call", "note": "ask"}), "2026-10-08T09:00:00Z");
    office.done("reminder.create", &input("r", "r", json!({"fields": fields})));
    office.done("reminder.snooze", &step("r", 1, json!({"until": until})));
    let woken = office.done("reminder.wake", &step("r", 2, json!({})));
    assert_eq!(woken["instance"]["fields"], fields);
    assert_eq!(
        [&event(&woken)["removed"], &event(&woken)["payload"]],
        [&json!(["snoozed_until"]), &json!({"was": until, "now": fields})]
    );
    assert_eq!(
        office.done("reminder.forget_note", &step("r", 3, json!({})))["instance"]["fields"],
        json!({"title": "call"})
    );
    assert_eq!(office.refused("reminder.wake", &step("r", 4, json!({}))), "kernel invalid_transition");
}

#[test]
fn types_that_point_at_each_other() {
    let Some(office) = office(&["references/epic.yaml", "references/story.yaml"]) else { return };
    office.done("epic.create", &input("e", "e", json!({"fields": {"title": "t"}})));
    assert_eq!(
        event(&office.done("epic.adopt", &step("e", 1, json!({"story": "unmade"}))))["payload"]["story"],
        "unmade"
    );
}
