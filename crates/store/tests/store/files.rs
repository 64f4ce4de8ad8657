//! Files that are not as Keylend left them.

use std::fs;
use std::path::{Path, PathBuf};

use keylend_store::{Activity, Fault, Outcome, State, StoreError};
use rusqlite::Connection;
use rusqlite::config::DbConfig;

use crate::{Scratch, entry, save, seen, token};

const NOT_A_DATABASE: &str = "Not a database, but long enough to be taken for the start of one.";

fn run(path: &Path, sql: &str) {
    Connection::open(path).unwrap().execute_batch(sql).unwrap();
}

fn log_of(database: &Path) -> PathBuf {
    database.with_extension("db-wal")
}

/// Spoils both files, and checks that each is refused by name and keeps every byte.
fn faults_after(spoil: impl Fn(&Path)) -> [Fault; 2] {
    let scratch = Scratch::new();
    drop((scratch.state(), scratch.activity()));
    let refused = |path: PathBuf, open: &dyn Fn() -> Option<StoreError>| {
        spoil(&path);
        let before = fs::read(&path).unwrap();
        let error = open().expect("it was opened");
        assert!(error.path == path && error.to_string().contains("It was left as it is."), "{error}");
        assert!(fs::read(&path).unwrap() == before, "it was changed: {error}");
        error.fault
    };
    [
        refused(scratch.home.state_file(), &|| State::open(&scratch.home).err()),
        refused(scratch.home.activity_file(), &|| Activity::open(&scratch.home).err()),
    ]
}

fn assert_damaged(faults: [Fault; 2]) {
    assert!(matches!(faults, [Fault::Damaged(_), Fault::Damaged(_)]), "{faults:?}");
}

#[test]
fn a_file_that_is_no_database_is_refused_and_untouched() {
    assert_damaged(faults_after(|path| fs::write(path, NOT_A_DATABASE).unwrap()));
}

#[test]
fn a_file_cut_short_is_refused_and_untouched() {
    assert_damaged(faults_after(|path| fs::write(path, &fs::read(path).unwrap()[..5000]).unwrap()));
}

#[test]
fn another_programs_database_is_refused_and_untouched() {
    for version in [0, 1, 99] {
        assert_damaged(faults_after(|path| {
            fs::remove_file(path).unwrap();
            run(path, &format!("CREATE TABLE recipes (name); PRAGMA user_version = {version}"));
        }));
    }
}

#[test]
fn a_newer_file_is_refused_and_untouched_even_with_a_log_left_beside_it() {
    for leaves_log in [false, true] {
        let faults = faults_after(|path| {
            let newer = Connection::open(path).unwrap();
            newer.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, leaves_log).unwrap();
            newer.execute_batch("PRAGMA user_version = 99").unwrap();
        });
        assert!(faults.iter().all(|fault| matches!(fault, Fault::Newer { found: 99, .. })), "{faults:?}");
    }
}

/// An open state, with the token "a" saved and its view cached.
fn in_use() -> (Scratch, State) {
    let scratch = Scratch::new();
    let state = scratch.state();
    save(&state, &token("a"));
    assert!(seen(&state, "a").is_some());
    (scratch, state)
}

#[test]
fn an_upgrade_under_an_open_state_stops_reads_and_writes() {
    let (scratch, state) = in_use();
    run(&scratch.home.state_file(), "PRAGMA user_version = 99");
    assert!(matches!(state.view("a").unwrap_err().fault, Fault::Newer { .. }));
    assert!(matches!(state.write(|records| records.set_all_paused(true)).unwrap_err().fault, Fault::Newer { .. }));
}

#[test]
fn a_row_that_makes_no_sense_is_refused_rather_than_guessed_at() {
    for spoil in [
        r#"UPDATE tokens SET capabilities = '["everything"]'"#,
        "UPDATE tokens SET lifetime_hours = 100000",
        "UPDATE tokens SET revoked_at = 9223372036854775807",
        "DELETE FROM settings",
        "DROP TABLE sources",
    ] {
        let (scratch, state) = in_use();
        run(&scratch.home.state_file(), spoil);
        let error = state.view("a").expect_err(spoil);
        assert!(matches!(error.fault, Fault::Damaged(_)), "{spoil}: {error}");
    }
}

#[test]
fn damage_under_an_open_state_is_refused_and_untouched() {
    for asked_again in [true, false] {
        let (scratch, state) = in_use();
        fs::write(scratch.home.state_file(), NOT_A_DATABASE).unwrap();
        assert!(!asked_again || state.view("a").is_err());
        drop(state);
        assert!(fs::read(scratch.home.state_file()).unwrap() == NOT_A_DATABASE.as_bytes(), "it was changed");
    }
}

#[test]
fn a_copy_of_the_state_file_alone_is_complete() {
    let ((scratch, _open), backup) = (in_use(), Scratch::new());
    fs::copy(scratch.home.state_file(), backup.home.state_file()).unwrap();
    assert!(seen(&backup.state(), "a").is_some());
}

#[test]
fn checkpoints_lose_nothing_and_keep_the_log_small() {
    // SQLite checkpoints once the log passes 4 MB, which each of these cases does four times.
    let batch = vec![entry("x".repeat(1900), Outcome::Done); 200];
    for writers in [1, 2] {
        let scratch = Scratch::new();
        let open: Vec<_> = (0..writers).map(|_| scratch.activity()).collect();
        open.iter().cycle().take(40).for_each(|activity| activity.append(&batch).unwrap());
        let log = fs::metadata(log_of(&scratch.home.activity_file())).unwrap().len();
        assert!(log < 6_000_000, "the log holds {log} bytes");
        assert_eq!(scratch.history().len(), 40 * batch.len());
    }
}

#[test]
fn closing_leaves_history_in_one_file() {
    let scratch = Scratch::new();
    scratch.activity().append(&[entry("orders", Outcome::Done)]).unwrap();
    assert!(!log_of(&scratch.home.activity_file()).exists());
}

/// Windows lets nobody move or replace an open database.
#[cfg(unix)]
mod replaced {
    use super::*;

    #[test]
    fn a_state_restored_under_an_open_one_is_what_the_next_view_sees() {
        let ((scratch, state), backup) = (in_use(), Scratch::new());
        save(&backup.state(), &token("b"));
        fs::rename(backup.home.state_file(), scratch.home.state_file()).unwrap();
        assert_eq!((seen(&state, "a"), seen(&state, "b")), (None, Some(token("b"))));
        save(&state, &token("c"));
        assert_eq!(scratch.state().read(|records| records.tokens()).unwrap(), [token("b"), token("c")]);
    }

    #[test]
    fn a_state_moved_away_takes_its_tokens_with_it() {
        let ((scratch, state), elsewhere) = (in_use(), Scratch::new());
        fs::rename(scratch.home.state_file(), elsewhere.home.state_file()).unwrap();
        assert_eq!(seen(&state, "a"), None);
        drop(state);
        assert!(seen(&elsewhere.state(), "a").is_some());
    }

    #[test]
    fn restored_history_is_not_mixed_with_the_log_of_what_it_replaced() {
        let (scratch, backup) = (Scratch::new(), Scratch::new());
        let (first, second) = (scratch.activity(), scratch.activity());
        first.append(&[entry("replaced", Outcome::Done)]).unwrap();
        backup.activity().append(&[entry("restored", Outcome::Done)]).unwrap();
        fs::rename(backup.home.activity_file(), scratch.home.activity_file()).unwrap();
        first.append(&[entry("first", Outcome::Done)]).unwrap();
        second.append(&[entry("second", Outcome::Done)]).unwrap();
        assert_eq!(scratch.objects(), ["restored", "first", "second"]);
    }
}
