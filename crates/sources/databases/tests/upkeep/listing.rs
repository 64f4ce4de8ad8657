use jiff::{SignedDuration, Timestamp};
use keylend_databases::library;
use keylend_policy::{Capabilities, Capability};
use keylend_store::{Operation, Password, Pauser};
use serde_json::json;

use crate::rig::{NOTES, Rig, assert_fails};

#[test]
fn tools_are_listed_only_where_they_can_work() {
    let rig = Rig::new(NOTES);
    let offered = || ["db_pause_database", "db_backup_database"].map(|tool| rig.tools().contains(&tool.into()));
    let hosted = rig.add_hosted("crm", Password::None);
    rig.edit_token(|token| token.sources.clear());
    assert_eq!(offered(), [true, true], "it can create one");
    rig.edit_token(|token| token.capabilities = Capabilities::of(&[Capability::ResourceOperate]));
    assert_eq!(offered(), [false, false]);
    rig.edit_token(|token| token.sources = vec![hosted.id.clone()]);
    assert_eq!(offered(), [true, false]);
    rig.edit_token(|token| token.sources = vec![rig.shop.id.clone()]);
    assert_eq!(offered(), [true, true]);
    library::remove(&rig.state, &rig.shop, None).unwrap();
    assert_eq!(offered(), [true, true], "it keeps its list");
}

#[tokio::test]
async fn only_sqlite_is_said_to_be_created_or_backed_up() {
    let engines = Rig::new(NOTES).call("db_list_engines", json!({})).await.unwrap()["engines"].take();
    let claims = engines.as_array().unwrap().iter().map(|one| json!([one["id"], one["canCreate"], one["canBackUp"]]));
    assert_eq!(
        json!(claims.collect::<Vec<_>>()),
        json!([
            ["sqlite", true, true],
            ["postgres", false, false],
            ["mysql", false, false],
            ["spreadsheet", false, false]
        ])
    );
}

#[tokio::test]
async fn operations_on_a_database_out_of_reach_are_absent() {
    let rig = Rig::new(NOTES);
    let hosted = rig.add_hosted("crm", Password::None);
    let id = rig.call("db_pause_database", json!({"id": "crm"})).await.unwrap()["operation"]["id"].take();
    assert_eq!(rig.call("db_get_operation", json!({"id": id})).await.unwrap()["operation"]["database"], "crm");
    rig.edit_token(|token| token.sources.retain(|id| *id != hosted.id));
    assert_eq!(rig.call("db_list_operations", json!({})).await, Ok(json!({"operations": [], "more": false})));
    assert_fails(rig.call("db_get_operation", json!({"id": id})).await, "not_found: there is no operation");

    rig.edit_token(|token| {
        token.sources.push(hosted.id.clone());
        token.lock = Some(rig.shop.id.clone());
    });
    assert_fails(rig.call("db_resume_database", json!({"id": "crm"})).await, "No such tool");
}

#[test]
fn operations_are_forgotten_when_old_or_too_many() {
    let rig = Rig::new(NOTES);
    let pause = |id: &str| library::set_paused(&rig.state, id, true, Pauser::AiApp).unwrap();
    let kept = || rig.state.read(|records| records.operations()).unwrap();
    let elsewhere = pause(&rig.add_hosted("crm", Password::None).id);
    let started_at = Timestamp::now() - SignedDuration::from_hours(31 * 24);
    let old = Operation { id: "old".into(), started_at, ..elsewhere.clone() };
    rig.state.write(|records| records.save_operation(&old)).unwrap();
    let latest = (0..60).map(|_| pause(&rig.shop.id)).collect::<Vec<_>>().pop().unwrap();
    assert_eq!((kept().len(), kept().first(), kept().last()), (51, Some(&latest), Some(&elsewhere)));
}
