use keylend_entities::Ledger;
use keylend_kernel::Catalog;
use serde_json::{Value, json};

use crate::{Office, input, with};

const LOAN: &str = "
entity: loan
schema: {fields: {item: {type: string, default: ladder}}}
lifecycle: {initial: out, states: [out, back]}
create: {emit: {type: Lent}}
operations:
  renew:
    arguments: {fields: {days: {type: number, default: 7}}}
    transitions: [{from: out, to: out}]
    emits: [{type: Renewed}, {type: Told}]
  close: {transitions: [{from: out, to: back}]}
";

fn renewal(record_id: &str, revision: u32) -> Value {
    input("a", record_id, json!({"expected_revision": revision}))
}

fn lent() -> Office {
    let office = Office::of(&[LOAN]);
    office.done("loan.create", &input("a", "made", json!({})));
    office
}

#[test]
fn an_exact_retry_returns_the_original_however_far_the_record_has_moved() {
    let mut office = lent();
    let (call, created) =
        (renewal("first", 1), office.done("loan.create", &input("a", "made", json!({"fields": {"item": "ladder"}}))));
    let original = office.done("loan.renew", &call);
    office.done("loan.close", &renewal("closed", 2));
    assert_eq!(office.done("loan.create", &input("a", "made", json!({}))), created);
    office.catalog = Catalog::load([("it", &*LOAN.replace("default: 7", "default: 14"))]).unwrap();
    for same in [json!({}), json!({"arguments": {"days": 7}}), json!({"correlation": null, "unknown": 1})] {
        assert_eq!(office.done("loan.renew", &with(&call, same)), original);
    }
    let others = json!([{"arguments": {"days": 7.0}}, {"arguments": {"days": 14}}, {"arguments": 1}, {"expected_revision": 3},
        {"actor": "x"}, {"correlation": "x"}, {"recorded_at": "2026-08-31T10:00:00"}]);
    for other in others.as_array().unwrap() {
        assert_eq!(office.refused("loan.renew", &with(&call, other.clone())), "store record_conflict", "{other}");
    }
    assert_eq!(office.refused("loan.close", &call), "store record_conflict");
    assert_eq!(office.done("loan.get", &call)["revision"], 3);
}

#[test]
fn refusals_come_in_order_and_use_up_nothing() {
    let office = lent();
    office.done("loan.create", &input("b", "other", json!({})));
    let mut call = input("z", "other", json!({"expected_revision": 0, "arguments": 1, "recorded_at": "today"}));
    for (expected, mending) in [
        ("input invalid_recording", json!({"expected_revision": 2})),
        ("store not_found", json!({"id": "a"})),
        ("store revision_conflict", json!({"expected_revision": 1})),
        ("kernel validation", json!({"arguments": {}})),
        ("input invalid_recording", json!({"recorded_at": "2026-01-02"})),
        ("store record_conflict", json!({"record_id": "new"})),
    ] {
        assert_eq!(office.refused("loan.renew", &call), expected);
        call = with(&call, mending);
    }
    assert_eq!(office.done("loan.renew", &call)["instance"]["revision"], 2);
    assert_eq!(office.refused("loan.create", &input("a", "again", json!({}))), "store revision_conflict");
}

#[test]
fn of_racing_writers_one_wins_each_revision() {
    let first = lent();
    let race = |writer: u32| {
        let office = Office { ledger: Ledger::at(first.ledger.path().into()), ..Office::of(&[LOAN]) };
        let outcomes =
            (1..=10).map(|revision| office.call("loan.renew", &renewal(&format!("{writer}-{revision}"), revision)));
        outcomes
            .filter(|outcome| outcome.as_ref().inspect_err(|lost| assert_eq!(lost.kind(), "revision_conflict")).is_ok())
            .count()
    };
    let wins: usize = std::thread::scope(|scope| {
        [1, 2, 3, 4].map(|writer| scope.spawn(move || race(writer))).map(|run| run.join().unwrap()).iter().sum()
    });
    assert_eq!(wins, 10);
    assert_eq!(first.done("loan.events", &json!({"id": "a"}))["items"].as_array().unwrap().len(), 21);
}

#[test]
fn state_record_and_events_are_saved_together_or_not_at_all() {
    let office = lent();
    let outside = rusqlite::Connection::open(office.folder.path().join("store/entities.db")).unwrap();
    outside
        .execute_batch("CREATE TRIGGER fail BEFORE INSERT ON commits BEGIN SELECT raise(FAIL, 'full'); END")
        .unwrap();
    assert_eq!(office.refused("loan.renew", &renewal("first", 1)), "store store_backend");
    assert_eq!(office.done("loan.get", &json!({"id": "a"}))["revision"], 1);
    assert_eq!(office.done("loan.events", &json!({"id": "a"}))["items"].as_array().unwrap().len(), 1);
}

#[test]
fn a_record_keeps_its_version() {
    let mut office = Office::of(&[LOAN, &format!("{}version: 2", LOAN.replace("close:", "finish:"))]);
    assert_eq!(office.refused("loan.create", &input("a", "made", json!({}))), "input invalid_recording");
    office.done("loan.create", &input("a", "made", json!({"version": 1})));
    assert_eq!(office.refused("loan.finish", &renewal("x", 1)), "kernel operation_not_found");
    office.catalog = Catalog::load([("it", &*format!("{LOAN}version: 2"))]).unwrap();
    assert_eq!(office.refused("loan.close", &renewal("x", 1)), "kernel entity_not_registered");
}

#[test]
fn a_list_comes_in_pages_by_state_and_prefix() {
    let office = lent();
    ["b", "b😀", "bb", "c"].iter().for_each(|id| drop(office.done("loan.create", &input(id, id, json!({})))));
    office.done("loan.close", &renewal("closed", 1));
    for (asked, expected) in [
        (json!({}), json!({"items": ["a", "b", "bb", "b😀", "c"]})),
        (json!({"limit": 2}), json!({"items": ["a", "b"], "next": "b", "total": 5})),
        (json!({"limit": 3, "after": "b"}), json!({"items": ["bb", "b😀", "c"]})),
        (json!({"prefix": "b", "after": ""}), json!({"items": ["b", "bb", "b😀"]})),
        (json!({"prefix": "b", "after": "b"}), json!({"items": ["bb", "b😀"]})),
        (json!({"state": "back"}), json!({"items": ["a"]})),
    ] {
        assert_eq!(office.done("loan.list", &asked), expected, "{asked}");
    }
    assert_eq!(office.refused("loan.list", &json!({"state": "lost"})), "input invalid_recording");
}
