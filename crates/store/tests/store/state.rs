use std::sync::{Arc, Barrier};
use std::thread;

use keylend_policy::{Capabilities, Capability, Lifetime, Token, TokenKind, TokenSecret};
use keylend_store::{Origin, Outcome, SourceKind, SourceRecord, State, StoreError};

use crate::{Scratch, day, entry, save, seen, token};

fn add_source(state: &State, id: &str, name: &str) -> Result<(), StoreError> {
    let kind = SourceKind::Sqlite { path: "data.db".into(), origin: Origin::File };
    state.write(|records| records.add_source(&SourceRecord::new(id.into(), name.into(), kind)))
}

fn reached(state: &State) -> Vec<String> {
    state.view("a").unwrap().unwrap().sources.iter().map(|source| source.name.clone()).collect()
}

#[test]
fn every_field_of_a_token_survives_an_edit_and_a_restart() {
    let scratch = Scratch::new();
    let edited = Token {
        name: "Zoë’s helper".into(),
        kind: TokenKind::App { app: "claude-desktop".into(), config: "config.json".into() },
        capabilities: Capabilities::DELEGABLE,
        sources: vec!["1".into(), "2".into()],
        lock: Some("2".into()),
        lifetime: Lifetime::days(30).unwrap(),
        renewed_at: day(1),
        last_used_at: Some(day(2)),
        last_contact_at: Some(day(3)),
        paused: true,
        revoked_at: Some(day(4)),
        revoked_reason: Some("removed".into()),
        ..token("a")
    };
    for version in [token("a"), edited] {
        save(&scratch.state(), &version);
        assert_eq!(scratch.state().read(|records| records.tokens()).unwrap(), [version]);
    }
}

#[test]
fn a_stored_token_never_comes_back_with_a_masked_capability() {
    let scratch = Scratch::new();
    let state = scratch.state();
    save(&state, &Token { capabilities: Capabilities::of(Capability::ALL), ..token("a") });
    assert_eq!(seen(&state, "a").unwrap().capabilities, Capabilities::DELEGABLE);
}

#[test]
fn a_change_by_any_connection_is_in_the_very_next_view() {
    let scratch = Scratch::new();
    let states = [scratch.state(), scratch.state()];
    assert_eq!(seen(&states[0], "a"), None);
    for (round, writer) in [0, 1, 1, 0, 0, 1].into_iter().enumerate() {
        let renamed = Token { name: format!("name {round}"), ..token("a") };
        save(&states[writer], &renamed);
        states.iter().for_each(|state| assert_eq!(seen(state, "a").as_ref(), Some(&renamed)));
    }
}

#[test]
fn a_shared_look_never_misses_a_change_made_before_a_call_arrived() {
    let scratch = Scratch::new();
    let (gate, owner) = (scratch.state(), scratch.state());
    for paused in [false, true, false] {
        save(&owner, &Token { paused, ..token("a") });
        let arrivals = [std::time::Instant::now(), std::time::Instant::now()];
        for arrived in arrivals {
            assert_eq!(gate.view_since("a", arrived).unwrap().unwrap().token.paused, paused);
        }
    }
}

#[test]
fn an_unchanged_view_is_not_read_again() {
    let scratch = Scratch::new();
    let state = scratch.state();
    save(&state, &token("a"));
    assert!(Arc::ptr_eq(&state.view("a").unwrap().unwrap(), &state.view("a").unwrap().unwrap()));
}

#[test]
fn pausing_everything_leaves_each_tokens_own_switch_alone() {
    let scratch = Scratch::new();
    let state = scratch.state();
    save(&state, &token("a"));
    save(&state, &Token { paused: true, ..token("b") });
    for all in [true, false] {
        scratch.state().write(|records| records.set_all_paused(all)).unwrap();
        assert_eq!(["a", "b"].map(|id| seen(&state, id).unwrap().paused), [all, true]);
    }
}

#[test]
fn a_view_holds_only_the_sources_that_its_token_reaches() {
    let scratch = Scratch::new();
    let state = scratch.state();
    for (id, name) in [("1", "shop"), ("2", "diary"), ("3", "later")] {
        add_source(&state, id, name).unwrap();
    }
    let both = Token { sources: vec!["1".into(), "2".into()], ..token("a") };
    save(&state, &both);
    assert_eq!(reached(&state), ["shop", "diary"]);
    save(&state, &Token { lock: Some("2".into()), ..both });
    assert_eq!(reached(&state), ["diary"]);

    state.write(|records| records.remove_source("2")).unwrap();
    add_source(&state, "4", "diary").unwrap();
    assert!(reached(&state).is_empty(), "a lock outlives its source, and does not pass to a namesake");
}

#[test]
fn a_change_that_fails_part_way_leaves_nothing() {
    let scratch = Scratch::new();
    let state = scratch.state();
    add_source(&state, "1", "shop").unwrap();
    let failed = state.write(|records| {
        records.save_token(&token("a"))?;
        records.add_source(&SourceRecord { id: "2".into(), ..records.sources()?.remove(0) })
    });
    assert!(failed.is_err());
    assert_eq!(seen(&state, "a"), None);
}

#[test]
fn only_the_hash_of_a_secret_reaches_the_disk() {
    let (scratch, secret) = (Scratch::new(), TokenSecret::new([7; 32]));
    let state = scratch.state();
    save(&state, &token("a"));
    state.write(|records| records.set_secret("a", secret.hash())).unwrap();
    state.write(|records| records.update_token("a", |token| token.renewed_at = day(1))).unwrap();

    let holder = |secret: &TokenSecret| state.read(|records| records.token_with_secret(secret.hash())).unwrap();
    assert_eq!(holder(&secret).unwrap().id, "a");
    assert_eq!(holder(&TokenSecret::pasted("")), None);
    drop(state);
    assert!(scratch.holds(&secret.hash().0) && !scratch.holds(secret.expose().as_bytes()));
}

#[test]
fn logging_history_leaves_the_state_revision_alone() {
    let scratch = Scratch::new();
    let (state, activity) = (scratch.state(), scratch.activity());
    let before = (state.revision().unwrap(), activity.revision().unwrap());
    scratch.activity().append(&[entry("orders", Outcome::Done)]).unwrap();
    assert_eq!(state.revision().unwrap(), before.0);
    assert!(activity.revision().unwrap() > before.1);
}

#[test]
fn first_opens_at_the_same_moment_all_succeed() {
    const OPENERS: usize = 6;
    for _ in 0..5 {
        let (scratch, start) = (&Scratch::new(), &Barrier::new(OPENERS));
        thread::scope(|scope| {
            for opener in 0..OPENERS {
                scope.spawn(move || {
                    start.wait();
                    save(&scratch.state(), &token(&opener.to_string()));
                    scratch.activity().append(&[entry(opener, Outcome::Done)]).unwrap();
                });
            }
        });
        assert_eq!(scratch.state().read(|records| records.tokens()).unwrap().len(), OPENERS);
        assert_eq!(scratch.history().len(), OPENERS);
    }
}

#[test]
fn edits_at_the_same_moment_are_all_kept() {
    let scratch = Scratch::new();
    save(&scratch.state(), &token("a"));
    let edit = || {
        let state = scratch.state();
        for edits in 1..=10 {
            state.write(|records| records.update_token("a", |token| token.sources.push("1".into()))).unwrap();
            assert!(seen(&state, "a").unwrap().sources.len() >= edits);
        }
    };
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(edit))));
    assert_eq!(seen(&scratch.state(), "a").unwrap().sources.len(), 30);
}
