//! Prompts and approvals run out, whatever the wall clock does.

use keylend_store::Outcome;

use crate::DELETE;
use crate::rig::{Rig, pass, settle};

const LAPSED: &str = "approval_expired";

/// Approves 45 s into a two-minute window, and repeats the call after a wait and a shift of the wall clock.
async fn repeated_after(wait: u64, shift: i64) -> (String, Vec<String>) {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    shown.approve();
    settle().await;
    pass(wait).await;
    rig.shift_clock(shift);
    (rig.repeat(&ticket).code().await, rig.received())
}

#[tokio::test(start_paused = true)]
async fn an_approval_is_good_until_the_end_of_the_next_window() {
    assert_eq!(repeated_after(194, 0).await, ("ok".into(), vec![DELETE.into()]));
    assert_eq!(repeated_after(196, 0).await, (LAPSED.into(), vec![]));
}

#[tokio::test(start_paused = true)]
async fn an_approval_lapses_while_the_computer_sleeps() {
    assert_eq!(repeated_after(0, 196).await, (LAPSED.into(), vec![]));
}

#[tokio::test(start_paused = true)]
async fn an_approval_lapses_in_a_sleep_that_begins_while_the_decision_is_being_saved() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    rig.books.lock().on_parse = Some(Box::new(rig.clock_shift(4 * 60)));
    shown.approve();
    rig.assert_refused(call, LAPSED).await;
}

#[tokio::test(start_paused = true)]
async fn neither_a_held_clock_nor_a_second_click_prolongs_an_approval() {
    let rig = Rig::new();
    let (ticket, shown) = rig.handed_over().await;
    for _ in 0..5 {
        shown.approve();
        pass(50).await;
        rig.shift_clock(-50);
    }
    rig.assert_refused(rig.repeat(&ticket), LAPSED).await;
}

#[tokio::test(start_paused = true)]
async fn an_unanswered_prompt_comes_down_after_fifteen_minutes() {
    for shift in [0, -3600] {
        let rig = Rig::new();
        let (ticket, shown) = rig.handed_over().await;
        rig.shift_clock(shift);
        pass(15 * 60 - 45 - 1).await;
        assert!(shown.is_up());
        pass(2).await;
        assert!(!shown.is_up());
        rig.assert_refused(rig.repeat(&ticket), LAPSED).await;
        assert_eq!(rig.outcomes(), [Outcome::Unanswered]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_ran_out_while_the_computer_slept_cannot_be_approved() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    rig.shift_clock(15 * 60);
    shown.approve();
    rig.assert_refused(call, LAPSED).await;
}

#[tokio::test(start_paused = true)]
async fn a_sleep_that_begins_just_as_a_prompt_goes_up_counts_against_it() {
    let rig = Rig::new();
    let receipts = rig.window.hold_receipts().await;
    let (call, shown) = rig.asked().await;
    rig.shift_clock(15 * 60);
    drop(receipts);
    shown.approve();
    rig.assert_refused(call, LAPSED).await;
}
