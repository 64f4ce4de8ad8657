//! Only a person approves, and anything short of their approval is a refusal.

use keylend_gate::{Answer, Decision};
use keylend_store::Outcome;

use crate::rig::{Rig, pass, settle};
use crate::{DELETE, INSERT, SELECT, plus};

#[tokio::test(start_paused = true)]
async fn only_a_person_approves() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    assert_eq!(shown.prompt.question, "Let Claude delete 41 orders?");
    pass(40).await;
    rig.assert_nothing_ran();

    shown.approve();
    assert_eq!(call.code().await, "ok");
    assert_eq!(rig.received(), [DELETE]);
    assert_eq!(rig.books.lock().runs[0].approved_orders, Some(41));
    assert!(!shown.is_up());
}

#[tokio::test(start_paused = true)]
async fn an_approval_is_for_one_call_once() {
    let rig = Rig::new();
    let ((approved, shown), (twin, twin_shown)) = (rig.asked().await, rig.asked().await);
    assert_ne!(shown.prompt.digest, twin_shown.prompt.digest);
    shown.approve();
    shown.approve();
    assert_eq!(approved.code().await, "ok");
    let (later, _later_shown) = rig.asked().await;
    assert_eq!([twin.code().await, later.code().await], ["confirmation required"; 2]);
    assert_eq!(rig.received(), [DELETE]);
}

#[tokio::test(start_paused = true)]
async fn reading_and_plain_adding_do_not_ask() {
    let rig = Rig::new();
    rig.window.quit();
    assert_eq!([rig.query(SELECT).code().await, rig.query(INSERT).code().await], ["ok"; 2]);
    assert_eq!(rig.received(), [SELECT, INSERT]);
    assert!(rig.books.lock().runs.iter().all(|run| run.approved_orders.is_none()));
}

#[tokio::test(start_paused = true)]
async fn fail_closed_when_the_effect_is_in_doubt() {
    let rig = Rig::new();
    for (tool, verb) in
        [("db_run_query", "unheard of"), ("db_run_query", "insert into a view"), ("db_delete_database", "")]
    {
        let call = rig.call(tool, &DELETE.replace("delete", verb));
        rig.prompt().await.decline();
        rig.assert_refused(call, "declined").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_cannot_wave_a_destructive_call_through() {
    let rig = Rig::new();
    rig.assert_refused(rig.query(&DELETE.replace("delete", "delete, passed off as adding")), "internal_error").await;
    rig.assert_refused(rig.call("db_delete_database", INSERT), "internal_error").await;
}

#[tokio::test(start_paused = true)]
async fn a_call_that_would_fail_or_do_nothing_never_asks() {
    let rig = Rig::new();
    rig.books.lock().orders = 0;
    assert_eq!(rig.query(DELETE).code().await, "ok");
    rig.books.lock().broken = true;
    rig.assert_refused(rig.query(DELETE), "broken").await;
}

#[tokio::test(start_paused = true)]
async fn fail_closed_with_no_window() {
    let rig = Rig::new();
    rig.window.quit();
    let text = rig.query(DELETE).text().await;
    assert!(
        ["approval_unavailable: ", "Nothing was done", "open Keylend"].iter().all(|part| text.contains(part)),
        "{text}"
    );
    rig.assert_nothing_ran();
    assert_eq!(rig.outcomes(), [Outcome::Unanswered]);
}

#[tokio::test(start_paused = true)]
async fn fail_closed_when_the_window_goes_during_the_wait() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    drop(shown);
    rig.assert_refused(call, "approval_unavailable").await;
}

#[tokio::test(start_paused = true)]
async fn a_decline_just_before_the_window_goes_reads_as_declined() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    shown.decline();
    drop(shown);
    rig.assert_refused(call, "declined").await;
    assert_eq!(rig.outcomes(), [Outcome::Declined]);
}

#[tokio::test(start_paused = true)]
async fn an_approval_just_before_the_window_goes_still_counts() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    shown.approve();
    drop(shown);
    assert_eq!((call.code().await, rig.received()), ("ok".into(), vec![DELETE.into()]));
}

#[tokio::test(start_paused = true)]
async fn an_answer_to_another_prompt_approves_nothing() {
    let rig = Rig::new();
    let ((call, shown), (_twin, twin_shown)) = (rig.asked().await, rig.asked().await);
    shown
        .answers
        .send(Answer { digest: twin_shown.prompt.digest.clone(), decision: Decision::Approve, by: None })
        .unwrap();
    rig.assert_refused(call, "approval_unavailable").await;
}

#[tokio::test(start_paused = true)]
async fn a_decline_is_final() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    shown.decline();
    shown.approve();
    rig.assert_refused(call, "declined").await;
}

#[tokio::test(start_paused = true)]
async fn a_decline_on_the_heels_of_an_approval_wins() {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    let call = rig.repeat(&ticket);
    settle().await;
    shown.approve();
    shown.decline();
    rig.assert_refused(call, "declined").await;
    rig.assert_refused(rig.repeat(&ticket), "declined").await;
}

#[tokio::test(start_paused = true)]
async fn a_decline_after_the_call_has_claimed_the_approval_still_stops_it() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    shown.approve();
    rig.books.lock().on_parse = Some(Box::new(move || shown.decline()));
    rig.assert_refused(call, "declined").await;
    assert_eq!(rig.outcomes(), [Outcome::Declined]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_never_runs() {
    for approved_first in [false, true] {
        let rig = Rig::new();
        let (call, shown) = rig.asked().await;
        if approved_first {
            shown.approve();
        }
        call.cancel.cancel();
        rig.assert_refused(call, "cancelled").await;
        assert!(!shown.is_up());
        assert_eq!(rig.outcomes(), [Outcome::Withdrawn]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_cancelled_after_claiming_its_approval_never_runs() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    let cancel = call.cancel.clone();
    rig.books.lock().on_parse = Some(Box::new(move || cancel.cancel()));
    shown.approve();
    rig.assert_refused(call, "cancelled").await;
    assert_eq!(rig.outcomes(), [Outcome::Withdrawn]);
}

#[tokio::test(start_paused = true)]
async fn a_call_cancelled_on_arrival_neither_asks_nor_runs() {
    let rig = Rig::new();
    for arguments in [SELECT, INSERT, DELETE] {
        let call = rig.query(arguments);
        call.cancel.cancel();
        rig.assert_refused(call, "cancelled").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_was_dropped_is_not_run_by_a_later_approval() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    call.task.abort();
    settle().await;
    shown.approve();
    pass(300).await;
    rig.assert_nothing_ran();
    assert!(!shown.is_up());
}

#[tokio::test(start_paused = true)]
async fn when_the_caller_goes_its_prompts_come_down_and_no_more_go_up() {
    let rig = Rig::new();
    let (_, away) = rig.handed_over().await;
    let (call, waiting) = (rig.query(&plus(DELETE, "where", "1")), rig.prompt().await);
    waiting.approve();
    rig.gate.withdraw_requests().await;
    assert!(!away.is_up() && !waiting.is_up());
    rig.assert_refused(call, "cancelled").await;
    rig.assert_refused(rig.query(DELETE), "cancelled").await;
    assert_eq!(rig.outcomes(), [Outcome::Withdrawn; 3]);
}

#[tokio::test(start_paused = true)]
async fn no_more_than_twenty_prompts_are_up_at_once() {
    let rig = Rig::new();
    let mut open = Vec::new();
    for _ in 0..20 {
        open.push(rig.asked().await);
    }
    rig.assert_refused(rig.query(DELETE), "too_many_requests").await;
    open[0].1.decline();
    settle().await;
    assert!(rig.asked().await.1.is_up());
}
