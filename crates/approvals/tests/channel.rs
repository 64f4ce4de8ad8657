#![allow(clippy::unwrap_used, clippy::indexing_slicing)]

use keylend_approvals::{AnswerError, Decision, Desk, DeskError, Prompt, Request, Window};
use keylend_gate::{Approver, Caller};
use keylend_policy::Verb;
use keylend_store::Home;
use tokio::sync::watch;

struct Room {
    _folder: tempfile::TempDir,
    home: Home,
    desk: Desk,
    window: Window,
    changes: watch::Receiver<()>,
}

impl Room {
    fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let depth = if cfg!(target_os = "linux") { 150 } else { 1 };
        let home = Home::locate(Some(folder.path().join("k".repeat(depth)))).unwrap();
        let (changed, changes) = watch::channel(());
        let desk = Desk::open(&home, move || changed.send_replace(())).unwrap();
        let window = Window::new(home.clone(), folder.path().join("absent"));
        Self { _folder: folder, home, desk, window, changes }
    }

    async fn until(&mut self, holds: impl Fn(&[Request]) -> bool) {
        self.changes.wait_for(|()| holds(&self.desk.queue())).await.unwrap();
    }
}

fn prompt(digest: &str, name_to_type: Option<&str>) -> Prompt {
    Prompt {
        record: None,
        listing: None,
        source: None,
        server: None,
        digest: digest.into(),
        token_id: "token".into(),
        asker: "Claude".into(),
        question: "Let Claude delete 2 orders from Shop?".into(),
        verb: Verb::Delete,
        notes: Vec::new(),
        samples: Vec::new(),
        name_to_type: name_to_type.map(Into::into),
        tool: "db_run_query".into(),
        arguments: Vec::new(),
        unpreviewed: false,
    }
}

#[tokio::test]
async fn an_answer_reaches_only_the_request_whose_digest_it_names() {
    let room = Room::open();
    let mut first = room.window.show(prompt("a", None)).await.unwrap();
    let mut second = room.window.show(prompt("b", None)).await.unwrap();
    let ids: Vec<u64> = room.desk.queue().iter().map(|request| request.id).collect();

    assert_eq!(room.desk.answer(ids[0], "b", Decision::Approve, None), Err(AnswerError::Gone));
    room.desk.answer(ids[1], "b", Decision::Approve, None).unwrap();
    let answer = second.answers.recv().await.unwrap();
    assert_eq!((answer.digest.as_str(), answer.decision), ("b", Decision::Approve));

    room.desk.decline_all();
    assert_eq!(first.answers.recv().await.unwrap().decision, Decision::Decline);
    assert_eq!(second.answers.recv().await.unwrap().decision, Decision::Decline);
    assert!(room.desk.queue().is_empty());
}

#[tokio::test]
async fn approving_needs_the_typed_name_and_declining_does_not() {
    let room = Room::open();
    let _conversation = room.window.show(prompt("a", Some("orders"))).await.unwrap();
    let id = room.desk.queue()[0].id;
    for typed in [None, Some(""), Some("order")] {
        assert_eq!(room.desk.answer(id, "a", Decision::Approve, typed), Err(AnswerError::WrongName));
    }
    assert!(!room.desk.queue()[0].approved);
    room.desk.answer(id, "a", Decision::Approve, Some(" Orders ")).unwrap();
    assert!(room.desk.queue()[0].approved);
    room.desk.answer(id, "a", Decision::Decline, None).unwrap();
}

#[tokio::test]
async fn a_request_follows_its_caller_and_vanishes_with_its_gate() {
    let mut room = Room::open();
    let conversation = room.window.show(prompt("a", None)).await.unwrap();
    conversation.caller.send(Caller::Away).unwrap();
    room.until(|queue| !queue[0].caller_waiting).await;
    drop(conversation);
    room.until(<[Request]>::is_empty).await;
    assert_eq!(room.desk.answer(1, "a", Decision::Approve, None), Err(AnswerError::Gone));
}

#[tokio::test]
async fn a_folder_has_one_desk() {
    let room = Room::open();
    assert!(matches!(Desk::open(&room.home, || {}), Err(DeskError::AlreadyOpen)));
    assert!(room.window.show(prompt("a", None)).await.is_ok());
}

#[tokio::test]
async fn fail_closed_with_no_desktop_app() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::new(Home::locate(Some(folder.path().into())).unwrap(), folder.path().join("absent"));
    assert!(window.show(prompt("a", None)).await.is_err());
}
