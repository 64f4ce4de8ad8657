use keylend_databases::library::{self, Relabelling};
use keylend_gate::Decision;
use keylend_store::{Password, Pauser};
use serde_json::json;

use crate::rig::{NOTES, Rig, assert_fails};

#[tokio::test]
async fn a_new_name_or_description_asks_with_before_and_after() {
    let rig = Rig::new(NOTES);
    let change = json!({"id": "shop", "name": " Store ", "description": "Orders since 2020"});
    rig.answer_with(|| Decision::Decline);
    assert_fails(rig.call("db_update_database", change.clone()).await, "declined:");
    assert_eq!(rig.reached()[0], rig.shop);

    rig.answer_with(|| Decision::Approve);
    let answer = rig.call("db_update_database", change).await;
    assert_eq!(answer, Ok(json!({"id": "Store", "engine": "sqlite", "description": "Orders since 2020"})));
    let prompt = &rig.prompts()[1];
    assert_eq!(prompt.question, "Let Claude change the name of Shop to “Store”, and its description?");
    assert_eq!(json!(prompt.samples[0].rows), json!([["shop", ""]]));
    assert_eq!(json!(prompt.samples[0].after), json!([["Store", "Orders since 2020"]]));
    assert_eq!((&rig.reached()[0].id, rig.reached()[0].name.as_str()), (&rig.shop.id, "Store"));

    rig.call("db_update_database", json!({"id": "store", "name": "Store"})).await.unwrap();
    assert_eq!(rig.prompts().len(), 2);
    rig.call("db_update_database", json!({"id": "store", "description": ""})).await.unwrap();
    assert_eq!((rig.prompts().len(), rig.reached()[0].upkeep.description.clone()), (3, None));
}

#[tokio::test]
async fn what_the_owner_wrote_meanwhile_is_not_overwritten_unseen() {
    let rig = Rig::new(NOTES);
    let (state, id) = (rig.state.clone(), rig.shop.id.clone());
    let mut answers = [Decision::Approve, Decision::Decline].into_iter();
    rig.answer_with(move || {
        library::relabel(&state, &id, &Relabelling { name: None, description: Some("Mine".into()) }).unwrap();
        answers.next().unwrap()
    });
    assert_fails(rig.call("db_update_database", json!({"id": "shop", "description": "Theirs"})).await, "declined:");
    assert_eq!(json!(rig.prompts()[1].samples[0].rows), json!([["shop", "Mine"]]));
    assert_eq!(rig.reached()[0].upkeep.description.as_deref(), Some("Mine"));
}

#[tokio::test]
async fn a_change_that_would_be_refused_never_asks() {
    let rig = Rig::new(NOTES);
    let hidden = rig.add_hosted("Payroll", Password::None);
    rig.edit_token(|token| token.sources.retain(|id| *id != hidden.id));
    for (arguments, expected) in [
        (json!({"id": "shop"}), "or both"),
        (json!({"id": "shop", "name": "../x"}), "letters, digits"),
        (json!({"id": "shop", "name": 7}), "must be a string"),
        (json!({"id": "shop", "description": "one\ntwo"}), "invalid_arguments: A description is one line"),
        (json!({"id": "shop", "description": "x".repeat(501)}), "500 characters"),
        (json!({"id": "shop", "name": "payroll"}), "name_taken:"),
        (json!({"id": "payroll", "name": "x"}), "not_found:"),
    ] {
        let answer = rig.call("db_update_database", arguments).await;
        assert!(!format!("{answer:?}").contains("Payroll"));
        assert_fails(answer, expected);
    }
    assert_eq!((rig.prompts().len(), rig.reached()), (0, vec![rig.shop.clone()]));
}

#[tokio::test]
async fn an_ai_app_lifts_its_own_pause_but_not_the_owners() {
    let rig = Rig::new(NOTES);
    let pauser = || rig.reached()[0].upkeep.paused_by;
    let operation = rig.operate("db_pause_database").await.unwrap();
    assert_eq!([&operation["kind"], &operation["status"]], ["pause", "succeeded"]);
    assert_eq!(pauser(), Some(Pauser::AiApp));
    assert_fails(rig.operate("db_backup_database").await, "db_resume_database resumes it");
    assert_eq!(rig.operate("db_resume_database").await.unwrap()["kind"], "resume");
    assert_eq!(pauser(), None);

    library::set_paused(&rig.state, &rig.shop.id, true, Pauser::Owner).unwrap();
    for tool in ["db_pause_database", "db_resume_database", "db_backup_database"] {
        assert_fails(rig.operate(tool).await, "database_paused: the owner");
    }
    assert_fails(rig.call("db_update_database", json!({"id": "shop", "name": "x"})).await, "database_paused:");
    assert_eq!((pauser(), rig.prompts().len(), rig.backup_files()), (Some(Pauser::Owner), 0, 0));
}
