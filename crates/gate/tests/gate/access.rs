//! What a token sees and may do, call by call.

use std::fs;

use jiff::SignedDuration;
use keylend_policy::{Lifetime, Preset};
use serde_json::{Value, json};

use crate::rig::{Rig, START};
use crate::{DELETE, INSERT, SELECT};

const HIDDEN: &str = "No such tool";
const DAY: i64 = 24 * 60 * 60;

/// A way to lose the right to write to "shop", what a new call is told, and what a waiting one is.
type Ending = (fn(&Rig), &'static str, &'static str);

pub const ENDINGS: [Ending; 9] = [
    (|rig| rig.edit(|token| token.revoke("removed", START)), HIDDEN, "token_revoked"),
    (|rig| rig.edit(|token| token.paused = true), "session_frozen", "session_frozen"),
    (|rig| rig.owner.write(|records| records.set_all_paused(true)).unwrap(), "session_frozen", "session_frozen"),
    (|rig| rig.edit(|token| token.renewed_at -= token.lifetime.duration()), "token_expired", "token_expired"),
    (
        |rig| rig.edit(|token| token.capabilities = Preset::Read.capabilities()),
        "capability_missing",
        "capability_missing",
    ),
    (|rig| rig.edit(|token| token.capabilities = Preset::Docs.capabilities()), HIDDEN, HIDDEN),
    (|rig| rig.edit(|token| token.sources = vec!["diary".into()]), HIDDEN, HIDDEN),
    (|rig| rig.edit(|token| token.lock = Some("diary".into())), HIDDEN, HIDDEN),
    (damage_state, "state_unreadable", "state_unreadable"),
];

fn damage_state(rig: &Rig) {
    fs::write(rig.owner.home().state_file(), "Not a database.").unwrap();
}

async fn whoami(rig: &Rig) -> Value {
    serde_json::from_str(&rig.call("keylend_whoami", "{}").text().await).unwrap()
}

#[tokio::test(start_paused = true)]
async fn revoking_pausing_narrowing_and_expiry_apply_to_the_very_next_call_in_every_gate() {
    for (end, code, _) in ENDINGS {
        let first = Rig::new();
        let gates = [first.another(), first];
        for rig in &gates {
            assert_eq!(rig.query(SELECT).code().await, "ok");
            rig.books.lock().runs.clear();
        }
        end(&gates[0]);
        for rig in &gates {
            rig.assert_refused(rig.query(INSERT), code).await;
            rig.assert_refused(rig.query(DELETE), code).await;
            assert!(rig.books.lock().previewed.is_empty(), "{code}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn one_gate_hands_a_source_only_what_it_has_cleared() {
    let rig = Rig::new();
    rig.edit(|token| (token.capabilities, token.sources) = (Preset::Read.capabilities(), vec!["shop".into()]));
    for tool in ["db_run_query", "db_delete_database", "db_drop_everything"] {
        for arguments in [SELECT, INSERT, DELETE, &SELECT.replace("shop", "diary"), "[]"] {
            rig.call(tool, arguments).text().await;
        }
    }
    assert_eq!(rig.received(), [SELECT]);
    assert!(rig.books.lock().previewed.is_empty() && rig.window.next().is_none());
}

#[tokio::test(start_paused = true)]
async fn hidden_is_absent() {
    let rig = Rig::new();
    rig.edit(|token| token.capabilities = Preset::Write.capabilities());
    for paused in [false, true] {
        rig.edit(|token| token.paused = paused);
        assert_eq!(rig.listed(), ["keylend_whoami", "db_list_databases", "db_run_query"]);
        for tool in ["db_delete_database", "db_never_heard_of", "DB_RUN_QUERY", ""] {
            for arguments in [DELETE, "[]", r#"{"id":1,"id":2}"#] {
                let refusal = rig.call(tool, arguments).task.await.unwrap().unwrap_err();
                assert_eq!(refusal.to_string(), format!("No such tool: {tool}"));
            }
        }
    }
    assert!(rig.books.lock().parsed.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_locked_token_sees_one_resource_and_no_sign_of_another() {
    let rig = Rig::new();
    rig.edit(|token| token.lock = Some("shop".into()));
    assert_eq!(rig.listed(), ["keylend_whoami", "db_run_query", "db_delete_database"]);
    for other in ["diary", "nowhere"] {
        rig.assert_refused(rig.query(&SELECT.replace("shop", other)), HIDDEN).await;
    }
    assert_eq!(rig.query(SELECT).code().await, "ok");
    assert_eq!(whoami(&rig).await["sources"], json!(["shop"]));
}

#[tokio::test(start_paused = true)]
async fn a_token_ended_by_time_keeps_its_list_and_renewing_needs_no_restart() {
    for (days, later, state) in [(1, DAY, "expired"), (30, 7 * DAY + 1, "idle")] {
        let rig = Rig::new();
        let listed = rig.listed();
        rig.edit(|token| token.lifetime = Lifetime::days(days).unwrap());
        rig.shift_clock(later);
        for arguments in [SELECT, "[]", r#"{"id":7}"#] {
            rig.assert_refused(rig.query(arguments), "token_expired").await;
        }
        assert_eq!((rig.listed(), &whoami(&rig).await["state"]), (listed, &json!(state)));

        rig.edit(|token| token.renewed_at = START + SignedDuration::from_secs(later));
        assert_eq!(rig.query(SELECT).code().await, "ok");
    }
}

#[tokio::test(start_paused = true)]
async fn a_revoked_token_has_only_whoami_which_says_why() {
    let rig = Rig::new();
    rig.edit(|token| token.revoke("removed", START));
    assert_eq!(rig.listed(), ["keylend_whoami"]);
    let answer = whoami(&rig).await;
    assert!(
        answer["message"].as_str().unwrap().starts_with("token_revoked: ") && answer["sources"].is_null(),
        "{answer}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_docs_token_is_not_told_the_names_of_its_sources() {
    let rig = Rig::new();
    rig.edit(|token| token.capabilities = Preset::Docs.capabilities());
    let answer = whoami(&rig).await;
    assert_eq!([&answer["caps"], &answer["sources"]], [&json!(["docs:read", "catalog:read"]), &json!([])]);
}

#[tokio::test(start_paused = true)]
async fn fail_closed_for_an_unknown_token_or_unreadable_state() {
    let mut rig = Rig::new();
    rig.principal.token_id = "nobody".into();
    rig.assert_refused(rig.query(SELECT), "token_revoked").await;
    assert!(rig.gate.tools(&rig.principal).is_err());

    rig.principal.token_id = "claude".into();
    damage_state(&rig);
    rig.assert_refused(rig.query(SELECT), "state_unreadable").await;
    assert!(rig.gate.tools(&rig.principal).is_err());
}
