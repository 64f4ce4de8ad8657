use std::sync::Arc;

use keylend_databases::listed_rows;
use keylend_gate::Decision;
use keylend_store::Engine;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::rig::{Rig, SHOP, assert_fails, pick};

on_each_engine!(
    a_delete_counts_what_goes_with_it,
    an_update_shows_before_and_after,
    every_affected_row_can_be_listed,
    a_declined_or_failing_change_leaves_every_row,
    rows_that_differ_from_the_preview_are_asked_about_again,
    emptying_a_table_takes_its_name,
    two_hundred_corrections_cost_one_question,
    a_list_is_all_or_nothing,
    triggers_are_owned_up_to,
    a_row_that_a_delete_orphans_is_not_deleted_too,
);

pub fn delete_ana() -> Value {
    json!({"delete": {"from": "customers", "where": {"name": "Ana"}}})
}

/// Adds the orders 5 to `last`, all of them Cy's.
fn many_orders(last: u32) -> String {
    let rows: Vec<_> = (5..=last).map(|id| format!("({id}, 3, {id})")).collect();
    format!("{SHOP} INSERT INTO orders (id, customer_id, total) VALUES {};", rows.join(", "))
}

/// Each deleted order leaves a row in "log".
fn logging_trigger(engine: Engine) -> String {
    let trigger = pick(
        engine,
        [
            "CREATE TRIGGER noted AFTER DELETE ON orders BEGIN INSERT INTO log VALUES (old.id); END",
            "CREATE SEQUENCE fired; CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN PERFORM nextval(''fired''); INSERT INTO log VALUES (old.id); RETURN old; END';
         CREATE TRIGGER noted AFTER DELETE ON orders FOR EACH ROW EXECUTE FUNCTION note()",
            "ALTER TABLE log ENGINE = MyISAM; CREATE TRIGGER noted AFTER DELETE ON orders FOR EACH ROW INSERT INTO log VALUES (old.id)",
        ],
    );
    format!("{SHOP} CREATE TABLE log (id INTEGER); {trigger}")
}

async fn a_delete_counts_what_goes_with_it(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    let answer = rig.query(delete_ana()).await.unwrap();
    assert_eq!((&answer["deleted"], answer["knockOn"].as_array().unwrap().len()), (&json!(1), 2));
    let prompt = rig.prompt();
    let belongings = pick(engine, ["2 orders and 3 items", "2 orders and 3 items", "3 items and 2 orders"]);
    assert_eq!(prompt.question, format!("Let Claude delete 1 customer and its {belongings} from Shop?"));
    assert_eq!(prompt.notes, ["You can undo this from History for 30 days."]);
    let captions: Vec<_> = prompt.samples.iter().map(|sample| sample.caption.as_str()).collect();
    assert_eq!(captions, ["1 customer to delete", "2 orders to delete", "3 items to delete"]);
    assert_eq!(rig.shop().values().map(Vec::len).collect::<Vec<_>>(), [2, 1, 2]);
}

async fn an_update_shows_before_and_after(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    let update = json!({"update": {"table": "customers", "set": {"id": 9, "city": "Oslo"}, "where": {"id": 2}}});
    assert_eq!(rig.query(update).await, Ok(json!({"updated": 1, "knockOn": [{"table": "orders", "updated": 2}]})));
    let prompt = rig.prompt();
    assert_eq!(prompt.notes[0], "It also changes 2 orders.");
    let sample = &prompt.samples[0];
    let expected = json!([["id", "city", "name"], [["2", null, "Bo"]], [["9", "Oslo", "Bo"]]]);
    assert_eq!(json!([sample.columns, sample.rows, sample.after]), expected);

    let same_key = json!({"update": {"table": "customers", "set": {"id": 9, "city": "Rome"}, "where": {"id": 9}}});
    assert_eq!(rig.query(same_key).await, Ok(json!({"updated": 1})));
}

async fn every_affected_row_can_be_listed(engine: Engine) {
    let rig = Rig::new(engine, &many_orders(6004)).await;
    let (home, ids) = (rig.state.home().clone(), Arc::new(Mutex::new(Vec::new())));
    let seen = ids.clone();
    rig.person.answer_with(move |prompt| {
        let offsets = (0..prompt.samples[1].listed as usize).step_by(100);
        let pages = offsets.map(|offset| listed_rows(&home, prompt.listing.as_ref().unwrap(), 1, offset).unwrap());
        seen.lock().extend(pages.flat_map(|page| page.rows).map(|row| row[0].clone().unwrap().parse::<u32>().unwrap()));
        Decision::Approve
    });
    let before = rig.shop();
    rig.query(json!({"delete": {"from": "customers", "where": {"name": "Cy"}}})).await.unwrap();
    ids.lock().sort_unstable();
    assert_eq!(*ids.lock(), (5..=6004).collect::<Vec<_>>());
    assert_eq!(rig.prompt().name_to_type.as_deref(), Some("customers"));
    assert_eq!(std::fs::read_dir(rig.state.home().previews()).unwrap().count(), 0);
    rig.undo(rig.receipt()).await.unwrap();
    assert!(rig.shop() == before);
}

async fn a_declined_or_failing_change_leaves_every_row(engine: Engine) {
    let invoices = "CREATE TABLE invoices (of_order INTEGER, FOREIGN KEY (of_order) REFERENCES orders (id));
                    INSERT INTO invoices VALUES (1), (1500)";
    let rig = Rig::new(engine, &format!("{} {invoices}", many_orders(1500))).await;
    let before = rig.shop();
    for failing in [
        delete_ana(),
        json!({"delete": {"from": "customers", "where": {"name": "Cy"}}}),
        json!({"update": {"table": "customers", "set": {"name": "Bo"}, "where": {"id": 1}}}),
        json!({"update": {"table": "customers", "set": {"name": null}}}),
        json!({"insert": {"into": "customers", "rows": [{"name": "Di"}, {"name": "Ana", "city": "Rome"}]}}),
        json!({"upsert": {"into": "orders", "rows": [{"id": 1, "total": 0}, {"id": 2, "customer_id": 99}]}}),
    ] {
        assert_fails(rig.query(failing).await, "constraint_failed");
    }
    assert!(rig.person.prompts().is_empty());
    rig.person.answer_with(|_| Decision::Decline);
    assert_fails(rig.query(json!({"update": {"table": "orders", "set": {"total": 0}}})).await, "declined:");
    assert!(rig.shop() == before);
}

/// The other program would wait, and fail, if a lock were held while the person thinks.
async fn rows_that_differ_from_the_preview_are_asked_about_again(engine: Engine) {
    for (meanwhile, asks_again) in [
        ("UPDATE customers SET city = 'Rome' WHERE id = 1", true),
        ("UPDATE items SET quantity = 7 WHERE id = 3", true),
        ("INSERT INTO orders (customer_id) VALUES (1)", true),
        ("UPDATE items SET order_id = 4 - order_id WHERE id IN (1, 4)", true),
        ("INSERT INTO orders (customer_id) VALUES (2)", false),
    ] {
        let rig = Rig::new(engine, SHOP).await;
        let mut other_program = Some(rig.direct.clone());
        rig.person.answer_with(move |_| {
            other_program.take().map(|other| other.sql(meanwhile)).map_or(Decision::Decline, |_| Decision::Approve)
        });
        assert_eq!(rig.query(delete_ana()).await.is_err(), asks_again, "{meanwhile}");
        assert_eq!(rig.person.prompts().len(), 1 + usize::from(asks_again), "{meanwhile}");
        assert_eq!(rig.shop()["customers"].len(), 2 + usize::from(asks_again), "{meanwhile}");
    }
}

async fn emptying_a_table_takes_its_name(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    rig.person.answer_with(|_| Decision::Decline);
    let one = |id| json!({"delete": {"from": "items", "where": {"id": id}}});
    for (changes, name) in [
        (json!([{"delete": {"from": "items"}}]), Some("items")),
        (json!([one(1), one(2), one(3), one(4), {"insert": {"into": "items", "rows": [{"id": 9}]}}]), Some("items")),
        (json!([{"delete": {"from": "orders", "where": {"id": {"lt": 4}}}}]), Some("orders")),
        (json!([one(1), one(2), one(3)]), None),
    ] {
        assert_fails(rig.apply(changes).await, "declined:");
        assert_eq!(rig.prompt().name_to_type.as_deref(), name);
    }
}

async fn two_hundred_corrections_cost_one_question(engine: Engine) {
    let rig = Rig::new(engine, &many_orders(300)).await;
    let before = rig.shop();
    let correction =
        |id: u32| json!({"update": {"table": "orders", "set": {"status": format!("s{id}")}, "where": {"id": id}}});
    let answer = rig.apply((1..=200).chain([999]).map(correction).collect()).await;
    assert_eq!(answer, Ok(json!({"updated": 200, "matchedNothing": [201]})));
    assert_eq!(
        (rig.person.prompts().len(), rig.prompt().question.as_str()),
        (1, "Let Claude change 200 orders in Shop?")
    );
    assert_eq!(rig.direct.sql("SELECT count(DISTINCT status) FROM orders"), [[Some("201".into())]]);
    rig.undo(rig.receipt()).await.unwrap();
    assert!(rig.shop() == before);
}

async fn a_list_is_all_or_nothing(engine: Engine) {
    let rig = Rig::new(engine, SHOP).await;
    let before = rig.shop();
    let add = json!({"insert": {"into": "customers", "rows": [{"id": 7, "name": "Di"}]}});
    let merge = json!({"update": {"table": "orders", "set": {"customer_id": 7}, "where": {"customer_id": 1}}});
    assert_fails(rig.apply(json!([add, merge, delete_ana(), add])).await, "in change 4 of 4, another row");
    assert_fails(rig.apply(json!([add, {"select": {"from": "orders"}}])).await, "in change 2 of 2");
    assert!(rig.shop() == before && rig.person.prompts().is_empty());

    let answer = json!({"inserted": 1, "updated": 2, "deleted": 1, "newIds": [{"change": 1, "ids": [7]}]});
    assert_eq!(rig.apply(json!([add, merge, delete_ana()])).await, Ok(answer));
    assert_eq!(rig.prompt().question, "Let Claude make 3 changes in Shop, deleting 1 row?");
    assert_eq!(rig.prompt().notes[..3], ["It deletes 1 customer.", "It changes 2 orders.", "It adds 1 customer."]);
    rig.undo(rig.receipt()).await.unwrap();
    assert!(rig.shop() == before);
}

async fn a_row_that_a_delete_orphans_is_not_deleted_too(engine: Engine) {
    let table = "t (id INTEGER PRIMARY KEY, up INTEGER, FOREIGN KEY (up) REFERENCES t (id) ON DELETE SET NULL)";
    let rig = Rig::new(engine, &format!("CREATE TABLE {table}; INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2)")).await;
    rig.query(json!({"delete": {"from": "t", "where": {"or": [{"up": null}, {"id": 9}]}}})).await.unwrap();
    assert_eq!(rig.rows(json!({"from": "t", "order": ["id"]})).await, json!([[2, null], [3, 2]]));
}

async fn triggers_are_owned_up_to(engine: Engine) {
    let rig = Rig::new(engine, &logging_trigger(engine)).await;
    let (delete, before) = (json!({"delete": {"from": "orders", "where": {"id": 2}}}), rig.shop());
    rig.person.answer_with(|_| Decision::Decline);
    assert_fails(rig.query(delete.clone()).await, "declined:");
    assert_fails(rig.query(json!({"insert": {"into": "orders", "rows": [{}]}})).await, "declined:");
    // No rollback takes back a sequence's step, or a row of a MyISAM table.
    let fired = pick(engine, ["SELECT id FROM log", "SELECT 1 FROM fired WHERE is_called", "SELECT id FROM log"]);
    assert!(rig.direct.sql(fired).is_empty() && rig.shop() == before);

    rig.person.answer_with(|_| Decision::Approve);
    assert_eq!(rig.query(delete).await.unwrap()["deleted"], 1);
    let notes = rig.prompt().notes.join(" ");
    assert!(notes.contains(pick(engine, ["It also adds 1 row of “log”", "may do more", "may do more"])), "{notes}");
    rig.undo(rig.receipt()).await.unwrap();
    assert!(rig.shop() == before);
    assert_eq!(rig.dump(&["log"])["log"].len(), pick(engine, [0, 1, 1]));
}

#[tokio::test]
async fn changes_that_triggers_kept_from_being_previewed_together_are_not_made() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let rig = Rig::new(engine, &logging_trigger(engine)).await;
        let before = rig.shop();
        let changes = json!([
            {"update": {"table": "orders", "set": {"status": "void"}}},
            {"delete": {"from": "orders", "where": {"status": "void"}}},
        ]);
        assert_fails(rig.apply(changes).await, "changes_entangled");
        assert!(rig.shop() == before);
    }
}

#[tokio::test]
async fn a_table_with_no_transactions_is_never_written() {
    let rig = Rig::new(Engine::Mysql, "CREATE TABLE t (a INTEGER) ENGINE = MyISAM; INSERT INTO t VALUES (1)").await;
    assert_fails(rig.query(json!({"delete": {"from": "t"}})).await, "table_unsafe");
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
}
