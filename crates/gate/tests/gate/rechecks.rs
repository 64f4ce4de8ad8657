//! Everything is checked again after the wait.

use keylend_policy::Preset;
use keylend_store::Outcome;

use crate::DELETE;
use crate::access::ENDINGS;
use crate::rig::{Rig, pass, settle};

#[tokio::test(start_paused = true)]
async fn access_that_ends_just_before_the_click_stops_the_call() {
    for (end, _, code) in ENDINGS {
        let rig = Rig::new();
        let (call, shown) = rig.asked().await;
        end(&rig);
        shown.approve();
        rig.assert_refused(call, code).await;
        let outcome = if code == "state_unreadable" { Outcome::Failed } else { Outcome::Refused };
        assert_eq!(rig.outcomes(), [outcome], "{code}");
    }
}

#[tokio::test(start_paused = true)]
async fn access_that_ends_during_the_wait_takes_the_prompt_down() {
    for (end, _, code) in ENDINGS {
        let rig = Rig::new();
        let (call, shown) = rig.asked().await;
        end(&rig);
        pass(1).await;
        assert!(!shown.is_up(), "{code}");
        rig.assert_refused(call, code).await;
    }
}

#[tokio::test(start_paused = true)]
async fn access_that_ends_after_the_click_stops_the_repeat() {
    for (end, code, _) in ENDINGS {
        let rig = Rig::new();
        let (ticket, shown) = rig.handed_over().await;
        shown.approve();
        settle().await;
        end(&rig);
        rig.assert_refused(rig.repeat(&ticket), code).await;
    }
}

#[tokio::test(start_paused = true)]
async fn access_that_ends_while_the_decision_is_being_saved_stops_the_call() {
    let rig = Rig::new();
    let ((call, shown), elsewhere) = (rig.asked().await, rig.another());
    rig.books.lock().on_parse = Some(Box::new(move || elsewhere.edit(|token| token.paused = true)));
    shown.approve();
    rig.assert_refused(call, "session_frozen").await;
}

#[tokio::test(start_paused = true)]
async fn resuming_does_not_bring_an_approval_back() {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    shown.approve();
    for paused in [true, false] {
        rig.edit(|token| token.paused = paused);
        pass(1).await;
    }
    rig.assert_refused(rig.repeat(&ticket), "session_frozen").await;
}

#[tokio::test(start_paused = true)]
async fn an_edit_that_still_allows_the_call_leaves_it_be() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    rig.edit(|token| (token.capabilities, token.lock) = (Preset::Write.capabilities(), Some("shop".into())));
    pass(1).await;
    shown.approve();
    assert_eq!(call.code().await, "ok");
    assert_eq!(rig.received(), [DELETE]);
}

#[tokio::test(start_paused = true)]
async fn an_approval_does_not_pass_to_a_redefined_tool() {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    let (call, second) = (rig.call("db_delete_database", DELETE), rig.prompt().await);
    rig.books.lock().redefined = true;
    shown.approve();
    second.approve();
    rig.assert_refused(call, "No such tool").await;
    rig.assert_refused(rig.repeat(&ticket), "No such tool").await;
}

/// For each run, the number of orders that was approved and whether it was carried out.
fn runs(rig: &Rig) -> Vec<(u8, bool)> {
    rig.books.lock().runs.iter().map(|run| (run.approved_orders.unwrap(), run.carried_out)).collect()
}

#[tokio::test(start_paused = true)]
async fn a_changed_effect_is_asked_about_again() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    rig.books.lock().orders = 42;
    shown.approve();
    let again = rig.prompt().await;
    assert_eq!(again.prompt.question, "Let Claude delete 42 orders?");
    assert_eq!(runs(&rig), [(41, false)]);

    again.approve();
    assert_eq!(call.code().await, "ok");
    assert_eq!(runs(&rig), [(41, false), (42, true)]);
    assert_eq!(rig.outcomes(), [Outcome::Failed, Outcome::Approved]);
}

#[tokio::test(start_paused = true)]
async fn an_effect_that_keeps_changing_is_asked_about_three_times() {
    let rig = Rig::new();
    let call = rig.query(DELETE);
    for _ in 0..3 {
        let shown = rig.prompt().await;
        rig.books.lock().orders += 1;
        shown.approve();
    }
    assert_eq!(call.code().await, "effect_changed");
    assert_eq!(runs(&rig), [(41, false), (42, false), (43, false)]);
}
