use keylend_store::{Fault, Outcome, Recorder, Sighting};
use rusqlite::Connection;

use crate::{Scratch, day, entry, save, seen, token};

fn started() -> (Scratch, Recorder) {
    let scratch = Scratch::new();
    let recorder = Recorder::new(&scratch.home);
    recorder.health().unwrap();
    (scratch, recorder)
}

fn numbers(count: u32) -> Vec<String> {
    (0..count).map(|number| number.to_string()).collect()
}

#[test]
fn a_saved_entry_is_on_disk_with_every_note_before_it() {
    let (scratch, recorder) = started();
    for number in 0..200 {
        if number % 50 == 49 {
            recorder.save(None, &entry(number, Outcome::Done)).unwrap();
            assert_eq!(scratch.objects(), numbers(number + 1));
        } else {
            recorder.note(entry(number, Outcome::Done));
        }
    }
}

#[test]
fn closing_or_dropping_writes_what_is_queued() {
    for stop in [|recorder: Recorder| recorder.close(), drop] {
        let (scratch, recorder) = started();
        (0..1000).for_each(|number| recorder.note(entry(number, Outcome::Done)));
        stop(recorder);
        assert_eq!(scratch.objects(), numbers(1000));
    }
}

#[test]
fn an_entry_brought_up_to_date_keeps_its_place() {
    let (scratch, recorder) = started();
    let id = recorder.save(None, &entry("asked", Outcome::Waiting)).unwrap();
    recorder.note(entry("meanwhile", Outcome::Done));
    assert_eq!(recorder.save(Some(id), &entry("done", Outcome::Approved)).unwrap(), id);
    assert_eq!(scratch.history(), [entry("done", Outcome::Approved), entry("meanwhile", Outcome::Done)]);
}

#[test]
fn notes_that_cannot_be_written_are_kept_until_they_can() {
    let (scratch, recorder) = started();
    let other = Connection::open(scratch.home.activity_file()).unwrap();
    other.execute_batch("ALTER TABLE entries RENAME TO elsewhere").unwrap();
    recorder.note(entry(0, Outcome::Done));
    assert!(recorder.save(None, &entry("refused", Outcome::Running)).is_err());
    assert!(matches!(recorder.health().unwrap_err().fault, Fault::Damaged(_)));

    other.execute_batch("ALTER TABLE elsewhere RENAME TO entries").unwrap();
    recorder.save(None, &entry(1, Outcome::Done)).unwrap();
    assert!(recorder.health().is_ok());
    assert_eq!(scratch.objects(), numbers(2));
}

#[test]
fn contact_is_not_use_and_neither_undoes_a_revocation() {
    let (scratch, recorder) = started();
    let state = scratch.state();
    let sightings = [("a", Sighting::Contact), ("b", Sighting::Use)];
    for (id, sighting) in sightings {
        save(&state, &token(id));
        recorder.sight(id, sighting, day(1));
        state.write(|records| records.update_token(id, |token| token.revoke("removed", day(2)))).unwrap();
    }
    recorder.close();
    let times =
        ["a", "b"].map(|id| seen(&state, id).unwrap()).map(|it| [it.last_contact_at, it.last_used_at, it.revoked_at]);
    assert_eq!(times, [[Some(day(1)), None, Some(day(2))], [Some(day(1)), Some(day(1)), Some(day(2))]]);
}
