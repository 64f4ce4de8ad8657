use std::fs::{self, File};
use std::time::SystemTime;

use keylend_policy::{Token, TokenKind};
use keylend_store::Presence;

use crate::{Scratch, day, save, seen, token};

fn child(id: &str, process: &str) -> Token {
    Token {
        kind: TokenKind::Child { process: process.into(), whole_session: false, entities: Vec::new() },
        ..token(id)
    }
}

#[test]
fn a_child_is_revoked_once_its_process_has_gone() {
    let scratch = Scratch::new();
    let (state, process) = (scratch.state(), Presence::announce(&scratch.home).unwrap());
    for token in [child("live", process.id()), child("orphan", "gone"), token("pasted")] {
        save(&state, &token);
    }
    let revoked_on = |number| {
        state.clean_up_children(day(number)).unwrap();
        ["live", "orphan", "pasted"].map(|id| seen(&state, id).unwrap().revoked_at)
    };
    assert_eq!(revoked_on(1), [None, Some(day(1)), None]);
    drop(process);
    assert_eq!(revoked_on(2), [Some(day(2)), Some(day(1)), None]);
}

#[test]
fn only_children_are_forgotten_and_only_after_thirty_days() {
    let scratch = Scratch::new();
    let state = scratch.state();
    for token in [child("child", "gone"), token("pasted")] {
        save(&state, &Token { revoked_at: Some(day(0)), ..token });
    }
    let revision = state.revision().unwrap();
    state.clean_up_children(day(30)).unwrap();
    assert_eq!(state.revision().unwrap(), revision, "with nothing to do, nothing is written");
    state.clean_up_children(day(31)).unwrap();
    assert_eq!(["child", "pasted"].map(|id| seen(&state, id).is_some()), [false, true]);
}

#[test]
fn only_old_unlocked_marks_are_swept() {
    let scratch = Scratch::new();
    let process = Presence::announce(&scratch.home).unwrap();
    let mark = |id: &str| scratch.home.path().join("running").join(id);
    let (long_ago, just_made) = (SystemTime::UNIX_EPOCH, SystemTime::now() + std::time::Duration::from_secs(3600));
    let marks = [(process.id(), long_ago), ("killed", long_ago), ("starting", just_made)];
    for (id, made) in marks {
        File::options().create(true).write(true).truncate(false).open(mark(id)).unwrap().set_modified(made).unwrap();
    }
    scratch.state().clean_up_children(day(0)).unwrap();
    assert_eq!(marks.map(|(id, _)| fs::exists(mark(id)).unwrap()), [true, false, true]);
}
