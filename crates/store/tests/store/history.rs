use std::fs;

use keylend_policy::TokenSecret;
use keylend_store::{Entry, Outcome, Recorder, Sought};
use rusqlite::Connection;

use crate::{Scratch, entry};

fn with_text(text: &str) -> Entry {
    let some = || Some(text.to_owned());
    Entry { tool: some(), arguments: some(), detail: some(), ..entry(text, Outcome::Failed) }
}

#[test]
fn every_field_of_an_entry_is_kept() {
    let scratch = Scratch::new();
    let (token_id, asker) = (Some("a".into()), Some("Claude".into()));
    let entries =
        [Entry { token_id, asker, is_test: true, ..with_text("é") }, Entry { approved: true, ..with_text("") }];
    scratch.activity().append(&entries).unwrap();
    assert_eq!(scratch.history(), entries);
}

#[test]
fn pages_run_from_the_newest_and_can_keep_to_one_token() {
    let scratch = Scratch::new();
    let activity = scratch.activity();
    let by = |(number, id): (u8, &str)| Entry { token_id: Some(id.into()), ..entry(number, Outcome::Done) };
    activity.append(&(1..).zip(["a", "b", "a", "b", "a"]).map(by).collect::<Vec<_>>()).unwrap();
    let page = |before, token| -> (Vec<_>, String) {
        activity.page(before, 2, token).unwrap().into_iter().map(|(id, entry)| (id, entry.deed.object)).unzip()
    };
    for (token, expected) in [(None, ["54", "32"]), (Some("a"), ["53", "1"])] {
        let (ids, first) = page(None, token);
        assert_eq!([first, page(ids.last().copied(), token).1], expected);
    }
}

fn found(scratch: &Scratch, words: &str) -> Vec<String> {
    let lines = scratch.activity().find(&Sought { words: words.into(), ..Sought::default() }, None, 100).unwrap();
    lines.into_iter().map(|(_, entry)| entry.deed.object).collect()
}

#[test]
fn a_start_of_any_length_finds_its_words_however_many_they_are() {
    let scratch = Scratch::new();
    let orders = (10..40).map(|number| format!("Bestellübersicht{number}"));
    let texts: Vec<_> = orders.chain(["Bestellungen".into(), "Vorbestellung".into()]).collect();
    scratch.activity().append(&Vec::from_iter(texts.iter().map(|text| entry(text, Outcome::Done)))).unwrap();
    for word in ["bestellübersicht25", "bestellubersicht25", "bestellungen"] {
        for length in 3..=word.chars().count() {
            let start = String::from_iter(word.chars().take(length));
            let plain = |text: &str| text.to_lowercase().replace('ü', "u");
            let expected = texts.iter().rev().filter(|text| plain(text).starts_with(&plain(&start))).cloned();
            assert_eq!(found(&scratch, &start), Vec::from_iter(expected), "{start}");
        }
    }
}

#[test]
fn lines_that_format_3_had_indexed_are_still_found() {
    let scratch = Scratch::new();
    scratch.activity().append(&[entry("apples", Outcome::Done), entry("pears", Outcome::Done)]).unwrap();
    let format_3 = "
        DROP TABLE search;
        CREATE VIRTUAL TABLE search USING fts5(
            words, content = '', contentless_delete = 1, detail = none, tokenize = 'unicode61 remove_diacritics 2'
        );
        INSERT INTO search (rowid, words) SELECT id, object FROM entries;
        INSERT INTO rewritten VALUES (1);
        UPDATE marks SET indexed = 2;
        PRAGMA user_version = 3";
    Connection::open(scratch.home.activity_file()).unwrap().execute_batch(format_3).unwrap();
    assert_eq!([found(&scratch, "app"), found(&scratch, "pears")], [["apples"], ["pears"]]);
}

#[test]
fn a_secret_that_a_model_sends_is_never_stored() {
    let (scratch, secret) = (Scratch::new(), TokenSecret::new([7; 32]));
    // The second would be cut in the middle, were it shortened before it is masked.
    let texts = [0, 1975].map(|padding| with_text(&format!("{}{}", " ".repeat(padding), secret.expose())));
    scratch.activity().append(&texts).unwrap();
    assert_eq!(scratch.history()[0], with_text("keylend_dt_…"));
    assert!(!scratch.holds(&secret.expose().as_bytes()[..20]));
}

#[test]
fn long_text_is_cut_and_says_so() {
    let scratch = Scratch::new();
    scratch.activity().append(&[with_text(&"é".repeat(3000))]).unwrap();
    assert_eq!(scratch.history(), [with_text(&format!("{}… (1,000 more characters)", "é".repeat(2000)))]);
}

#[test]
fn what_a_killed_process_left_shows_as_withdrawn_or_unknown() {
    let scratch = Scratch::new();
    let outcomes = || scratch.history().into_iter().map(|entry| entry.outcome).collect::<Vec<_>>();
    let [killed, alive] = [(); 2].map(|()| Recorder::new(&scratch.home));
    let saved = [Outcome::Waiting, Outcome::Running, Outcome::Approved, Outcome::Running];
    for (recorder, outcome) in [&killed, &killed, &killed, &alive].into_iter().zip(saved) {
        recorder.save(None, &entry("orders", outcome)).unwrap();
    }
    assert_eq!(outcomes(), saved);

    // A killed process leaves its file behind, unlocked.
    let left = scratch.home.path().join("running").join(killed.presence().unwrap().id());
    drop(killed);
    fs::write(left, "").unwrap();
    assert_eq!(outcomes(), [Outcome::Withdrawn, Outcome::Unknown, Outcome::Approved, Outcome::Running]);
}

#[cfg(unix)]
#[test]
fn a_process_that_settles_and_exits_during_a_read_is_not_taken_for_killed() {
    let scratch = Scratch::new();
    let recorders = [(); 2].map(|()| Recorder::new(&scratch.home));
    // Opening a named pipe waits for its other end, which holds the reader at each process that it looks for.
    let [(id, older), (_, newer)] = recorders.each_ref().map(|recorder| {
        let mark = scratch.home.path().join("running").join(recorder.presence().unwrap().id());
        fs::remove_file(&mark).unwrap();
        assert!(std::process::Command::new("mkfifo").arg(&mark).status().unwrap().success());
        (recorder.save(None, &entry("orders", Outcome::Running)).unwrap(), mark)
    });
    let history = std::thread::scope(|scope| {
        let reader = scope.spawn(|| scratch.history());
        let _reading = fs::File::create(newer).unwrap();
        recorders[0].save(Some(id), &entry("orders", Outcome::Done)).unwrap();
        let _exited = fs::File::create(older).unwrap();
        reader.join().unwrap()
    });
    assert_eq!(history, [entry("orders", Outcome::Done), entry("orders", Outcome::Unknown)]);
}
