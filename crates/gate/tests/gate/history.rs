//! What is written down, and when.

use std::fs;

use keylend_store::{Activity, Entry, Outcome};

use crate::rig::{Rig, START, settle};
use crate::{DELETE, INSERT, SELECT};

fn summary(entry: &Entry) -> (Outcome, bool, &str) {
    (entry.outcome, entry.approved, &entry.deed.object)
}

#[tokio::test(start_paused = true)]
async fn the_decision_is_on_disk_before_the_call_runs() {
    let rig = Rig::new();
    rig.query(INSERT).code().await;
    let (call, shown) = rig.asked().await;
    shown.approve();
    call.code().await;
    let books = rig.books.lock();
    let on_disk: Vec<_> = books.runs.iter().map(|run| summary(run.on_disk.as_ref().unwrap())).collect();
    assert_eq!(on_disk, [(Outcome::Running, false, "as attempted"), (Outcome::Running, true, "41 orders")]);
}

#[tokio::test(start_paused = true)]
async fn fail_closed_when_the_decision_cannot_be_written() {
    let rig = Rig::new();
    let (call, shown) = rig.asked().await;
    fs::write(rig.owner.home().activity_file(), "Not a database.").unwrap();
    shown.approve();
    rig.assert_refused(call, "state_unreadable").await;
    rig.assert_refused(rig.query(DELETE), "state_unreadable").await;
}

#[tokio::test(start_paused = true)]
async fn a_waiting_request_and_its_approval_show_before_the_repeat_comes() {
    let rig = Rig::new();
    let newest = || Activity::open(rig.owner.home()).unwrap().page(None, 1, None).unwrap().remove(0).1;
    let (_, shown) = rig.handed_over().await;
    assert_eq!(summary(&newest()), (Outcome::Waiting, false, "41 orders"));
    shown.approve();
    settle().await;
    assert_eq!(summary(&newest()), (Outcome::Waiting, true, "41 orders"));
}

#[tokio::test(start_paused = true)]
async fn each_call_leaves_one_line_that_says_how_it_ended() {
    let rig = Rig::new();
    for (tool, arguments) in [("db_run_query", SELECT), ("db_run_query", INSERT), ("db_run_query", "[]"), ("rm", "{}")]
    {
        rig.call(tool, arguments).code().await;
    }
    let (call, shown) = rig.asked().await;
    shown.decline();
    call.code().await;
    for broken in [false, true] {
        let (call, shown) = rig.asked().await;
        rig.books.lock().broken = broken;
        shown.approve();
        call.code().await;
    }

    let history = rig.history();
    let expected = [
        (Outcome::Done, false, "as done"),
        (Outcome::Done, false, "as done"),
        (Outcome::Failed, false, "the tool “db_run_query”"),
        (Outcome::Refused, false, "the tool “rm”"),
        (Outcome::Declined, false, "41 orders"),
        (Outcome::Approved, true, "as done"),
        (Outcome::Failed, true, "41 orders"),
    ];
    assert_eq!(history.iter().map(summary).collect::<Vec<_>>(), expected);
    let Entry { token_id, asker, tool, arguments, detail, .. } = history[6].clone();
    let said = [token_id, asker, tool, arguments, detail].map(Option::unwrap);
    assert_eq!(said, ["claude", "Claude", "db_run_query", DELETE, "broken: the shop is shut."]);
}

/// Whether the last contact and the last use were brought up to date by something done an hour on.
async fn sighted(act: impl AsyncFnOnce(&mut Rig)) -> [bool; 2] {
    let mut rig = Rig::new();
    rig.shift_clock(3600);
    act(&mut rig).await;
    rig.recorder.close();
    let token = &rig.owner.view("claude").unwrap().unwrap().token;
    [token.last_contact_at, token.last_used_at].map(|at| at > Some(START))
}

#[tokio::test(start_paused = true)]
async fn only_a_real_call_by_a_live_token_counts_as_use() {
    let select = async |rig: &mut Rig| drop(rig.query(SELECT).code().await);
    let while_paused = async |rig: &mut Rig| {
        rig.edit(|token| token.paused = true);
        select(rig).await;
    };
    let as_a_test = async |rig: &mut Rig| {
        rig.principal.is_test = true;
        rig.gate.greet(&rig.principal);
        select(rig).await;
        assert!(rig.history()[0].is_test);
    };
    assert_eq!(sighted(select).await, [true, true]);
    assert_eq!(sighted(async |rig| rig.gate.greet(&rig.principal)).await, [true, false]);
    assert_eq!(sighted(while_paused).await, [true, false]);
    assert_eq!(sighted(as_a_test).await, [false, false]);
}
