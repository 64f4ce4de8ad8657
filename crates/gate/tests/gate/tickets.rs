//! A real ticket, sent back in every way that a model might.

use keylend_gate::Caller;
use keylend_store::Outcome;

use crate::rig::{Rig, pass, settle};
use crate::window::Shown;
use crate::{DELETE, SELECT, confirmed, plus};

const INVALID: &str = "confirmation_invalid";

/// A delete that was handed over and then approved.
async fn approved() -> (Rig, String, Shown) {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    shown.approve();
    settle().await;
    (rig, ticket, shown)
}

async fn assert_runs_once(rig: &Rig, ticket: &str) {
    assert_eq!([rig.repeat(ticket).code().await, rig.repeat(ticket).code().await], ["ok", INVALID]);
    assert_eq!(rig.received(), [DELETE]);
}

#[tokio::test(start_paused = true)]
async fn after_45_seconds_the_call_gets_a_ticket_and_the_prompt_stays_up() {
    let rig = Rig::new();
    let (call, mut shown) = rig.asked().await;
    pass(44).await;
    assert!(!call.task.is_finished() && shown.caller.is_empty());
    pass(2).await;
    assert!(call.task.is_finished() && shown.is_up());
    assert_eq!(shown.caller.try_recv(), Ok(Caller::Away));

    let _repeat = rig.repeat(&call.ticket().await);
    settle().await;
    assert_eq!(shown.caller.try_recv(), Ok(Caller::Waiting));
    rig.assert_nothing_ran();
}

#[tokio::test(start_paused = true)]
async fn a_ticket_sent_back_before_approval_only_waits_again() {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    for _ in 0..3 {
        assert_eq!(rig.repeat(&ticket).ticket().await, ticket);
    }
    rig.assert_nothing_ran();

    let waiting = rig.repeat(&ticket);
    pass(5).await;
    shown.approve();
    assert_eq!(waiting.code().await, "ok");
    assert_eq!((rig.received(), rig.outcomes()), (vec![DELETE.into()], vec![Outcome::Approved]));
}

#[tokio::test(start_paused = true)]
async fn an_approval_waits_for_its_ticket_and_is_then_used_up() {
    let (rig, ticket, shown) = approved().await;
    pass(60).await;
    rig.assert_nothing_ran();
    assert!(shown.is_up());
    assert_runs_once(&rig, &ticket).await;
    assert_eq!(rig.outcomes(), [Outcome::Approved, Outcome::Refused]);
}

#[tokio::test(start_paused = true)]
async fn a_ticket_sent_twice_at_once_runs_once() {
    for sent_before_approval in [false, true] {
        let rig = Rig::new();
        let (ticket, shown) = rig.handed_over().await;
        let [first, second] = [(); 2].map(|()| rig.repeat(&ticket));
        if sent_before_approval {
            settle().await;
        }
        shown.approve();
        let mut codes = [first.code().await, second.code().await];
        codes.sort();
        assert_eq!(codes, [INVALID, "ok"]);
        assert_eq!(rig.received(), [DELETE]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_ticket_is_no_good_for_other_arguments_or_another_tool() {
    let (rig, ticket, _shown) = approved().await;
    for other in [&DELETE.replace("shop", "diary"), &plus(DELETE, "where", "null"), SELECT] {
        rig.assert_refused(rig.query(&confirmed(other, &ticket)), INVALID).await;
    }
    rig.assert_refused(rig.call("db_delete_database", &confirmed(DELETE, &ticket)), INVALID).await;
    assert_runs_once(&rig, &ticket).await;
}

#[tokio::test(start_paused = true)]
async fn values_that_merely_look_alike_are_other_arguments() {
    let rig = Rig::new();
    for (asked, sent) in [("9007199254740992.0", "9007199254740993.0"), ("[1,2]", "[2,1]"), ("7", r#""7""#)] {
        let (call, shown) = (rig.query(&plus(DELETE, "where", asked)), rig.prompt().await);
        let ticket = call.ticket().await;
        shown.approve();
        rig.assert_refused(rig.query(&confirmed(&plus(DELETE, "where", sent), &ticket)), INVALID).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeat_with_reordered_keys_runs_the_bytes_that_were_shown() {
    let (rig, ticket, _shown) = approved().await;
    let repeat = format!(r#"{{ "confirm": "{ticket}", "verb": "\u0064elete", "id": "shop" }}"#);
    assert_eq!(rig.query(&repeat).code().await, "ok");
    assert_eq!(rig.received(), [DELETE]);
}

#[tokio::test(start_paused = true)]
async fn a_ticket_is_no_good_under_another_token() {
    let (mut rig, ticket, _shown) = approved().await;
    rig.principal.token_id = "other".into();
    rig.assert_refused(rig.repeat(&ticket), INVALID).await;
    rig.principal.token_id = "claude".into();
    assert_runs_once(&rig, &ticket).await;
}

#[tokio::test(start_paused = true)]
async fn a_ticket_is_no_good_at_another_gate_even_for_the_same_approved_call() {
    let (rig, ticket, _shown) = approved().await;
    let other = rig.another();
    let (own_ticket, own_shown) = other.handed_over().await;
    own_shown.approve();
    other.assert_refused(other.repeat(&ticket), INVALID).await;
    assert_runs_once(&other, &own_ticket).await;
    rig.assert_nothing_ran();
}

#[tokio::test(start_paused = true)]
async fn a_made_up_ticket_collects_no_approval() {
    let (rig, ticket, shown) = approved().await;
    for made_up in ["true", "1", r#""yes""#, &format!("[\"{ticket}\"]"), &format!("\"{}\"", shown.prompt.digest)] {
        rig.assert_refused(rig.query(&plus(DELETE, "confirm", made_up)), INVALID).await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_approval_taken_back_refuses_the_repeat() {
    let (rig, ticket, shown) = approved().await;
    // The repeat is sent first, but the gate learns of both together.
    let repeat = rig.repeat(&ticket);
    shown.decline();
    rig.assert_refused(repeat, "declined").await;
    rig.assert_refused(rig.repeat(&ticket), "declined").await;
    assert_eq!(rig.outcomes(), [Outcome::Declined]);
}

#[tokio::test(start_paused = true)]
async fn an_approval_goes_with_the_window_that_could_have_taken_it_back() {
    let (rig, ticket, shown) = approved().await;
    drop(shown);
    rig.assert_refused(rig.repeat(&ticket), "approval_unavailable").await;
}

#[tokio::test(start_paused = true)]
async fn cancelling_the_repeat_withdraws_the_request() {
    let (rig, ticket, _shown) = approved().await;
    let repeat = rig.repeat(&ticket);
    repeat.cancel.cancel();
    rig.assert_refused(repeat, "cancelled").await;
    rig.assert_refused(rig.repeat(&ticket), "cancelled").await;
}

#[tokio::test(start_paused = true)]
async fn asking_afresh_replaces_the_unanswered_prompt() {
    let rig = Rig::new();
    let (old_ticket, old) = rig.handed_over().await;
    pass(1).await;
    let (ticket, shown) = rig.handed_over().await;
    assert!(!old.is_up());
    shown.approve();
    rig.assert_refused(rig.repeat(&old_ticket), "cancelled").await;
    assert_runs_once(&rig, &ticket).await;
}

#[tokio::test(start_paused = true)]
async fn the_source_never_sees_confirm() {
    let (rig, ticket, _shown) = approved().await;
    assert_runs_once(&rig, &ticket).await;
    for (key, unused) in [("confirm", "null"), ("confirm", r#""""#), (r"\u0063onfirm", "null")] {
        assert_eq!(rig.query(&plus(SELECT, key, unused)).code().await, "ok");
    }
    assert_eq!(rig.received(), [DELETE, SELECT, SELECT, SELECT]);
    let books = rig.books.lock();
    assert!(books.parsed.iter().chain(&books.previewed).all(|seen| seen == DELETE || seen == SELECT));
}
