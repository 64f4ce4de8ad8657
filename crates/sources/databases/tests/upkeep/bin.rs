use std::fs;

use jiff::SignedDuration;
use keylend_databases::{backups, library};
use keylend_store::{Activity, Origin, Password, Receipt, SourceRecord};
use serde_json::json;

use crate::rig::{NOTES, Rig, assert_fails, notes_in};

const RECEIPT: Receipt = Receipt { id: 1, at: 1 };

/// A database that Keylend made, holding [`NOTES`].
async fn create(rig: &Rig, name: &str) -> SourceRecord {
    rig.call("db_create_database", json!({"name": name})).await.unwrap();
    let made = rig.reached().pop().unwrap();
    rusqlite::Connection::open(library::path_of(rig.state.home(), &made)).unwrap().execute_batch(NOTES).unwrap();
    made
}

fn names_in_bin(rig: &Rig) -> Vec<String> {
    library::binned(&rig.state).unwrap().into_iter().map(|item| item.name).collect()
}

fn age_removals(rig: &Rig, days: i64) {
    for mut removal in rig.state.read(|records| records.removals()).unwrap() {
        removal.at -= SignedDuration::from_hours(24 * days);
        rig.state.write(|records| records.save_removal(&removal)).unwrap();
    }
}

#[tokio::test]
async fn a_deletion_is_reversed_from_its_line_of_history_once() {
    let rig = Rig::new(NOTES);
    let trips = create(&rig, "trips").await;
    rig.call("db_delete_database", json!({"id": "trips"})).await.unwrap();
    let (id, entry) = Activity::open(rig.state.home()).unwrap().page(None, 1, None).unwrap().remove(0);
    let receipt = Receipt::of(id, &entry);
    assert!(library::can_bring_back(&rig.state, receipt));
    assert!(!library::can_bring_back(&rig.state, Receipt { at: 0, ..receipt }));

    assert_eq!(library::bring_back(&rig.state, receipt).unwrap(), trips);
    assert_eq!(rig.reached(), [rig.shop.clone(), trips.clone()]);
    assert_eq!(notes_in(&library::path_of(rig.state.home(), &trips)), "3a,70b");
    assert!(!library::can_bring_back(&rig.state, receipt) && names_in_bin(&rig).is_empty());
    assert_fails(library::bring_back(&rig.state, receipt), "no longer in the bin");
}

#[tokio::test]
async fn a_database_comes_back_beside_one_that_took_its_name_and_its_file() {
    let rig = Rig::new(NOTES);
    let first = create(&rig, "trips").await;
    library::remove(&rig.state, &first, None).unwrap();
    let second = create(&rig, "trips").await;
    let path = |source| library::path_of(rig.state.home(), source);
    rusqlite::Connection::open(path(&second)).unwrap().execute("DELETE FROM notes", []).unwrap();
    let back = library::restore(&rig.state, &first.id).unwrap();
    assert_eq!((&back.id, back.name.as_str()), (&first.id, "trips-2"));
    assert_eq!([notes_in(&path(&back)), notes_in(&path(&second))], ["3a,70b", ""]);
}

#[test]
fn the_owners_file_and_a_server_are_attached_again_unless_they_have_been_added_since() {
    let rig = Rig::new(NOTES);
    let hosted = rig.add_hosted("crm", Password::Variable { name: "CRM_PASSWORD".into() });
    for source in [&rig.shop, &hosted] {
        assert_eq!(library::remove(&rig.state, source, Some(RECEIPT)).unwrap(), None);
        assert_eq!(&library::bring_back(&rig.state, RECEIPT).unwrap(), source);
    }
    library::remove(&rig.state, &rig.shop, Some(RECEIPT)).unwrap();
    library::add_file(&rig.state, &rig.file, Some("again")).unwrap();
    assert!(!library::can_bring_back(&rig.state, RECEIPT));
    assert_fails(library::bring_back(&rig.state, RECEIPT), "added again since, as “again”");
}

#[tokio::test]
async fn after_thirty_days_undo_ends_but_no_data_goes() {
    let rig = Rig::new(NOTES);
    backups::take(&rig.state, &rig.shop).unwrap();
    let (trips, hosted) = (create(&rig, "trips").await, rig.add_hosted("crm", Password::None));
    for source in [&rig.shop, &hosted, &trips] {
        library::remove(&rig.state, source, Some(RECEIPT).filter(|_| *source == trips)).unwrap();
    }
    age_removals(&rig, 29);
    assert!(library::can_bring_back(&rig.state, RECEIPT));
    assert_eq!(names_in_bin(&rig), ["trips", "crm", "shop"]);
    age_removals(&rig, 2);
    library::remove(&rig.state, &create(&rig, "later").await, None).unwrap();
    assert!(!library::can_bring_back(&rig.state, RECEIPT));
    assert_eq!(names_in_bin(&rig), ["later", "trips", "shop"]);
    assert_eq!(library::restore(&rig.state, &trips.id).unwrap(), trips);
}

#[test]
fn a_file_with_no_record_is_listed_and_comes_back_with_its_log() {
    let rig = Rig::new(&format!("PRAGMA journal_mode = WAL; {NOTES}"));
    let (writer, bin) = (rig.connect(), rig.state.home().bin());
    writer.execute("INSERT INTO notes VALUES ('c')", []).unwrap();
    fs::create_dir_all(&bin).unwrap();
    for name in ["shop.db", "shop.db-wal"] {
        fs::copy(rig.folder.path().join(name), bin.join(name)).unwrap();
    }
    assert_eq!(names_in_bin(&rig), ["shop"]);
    let back = library::restore(&rig.state, "shop.db").unwrap();
    assert_eq!((back.name.as_str(), back.file().unwrap().1), ("shop-2", Origin::Created));
    assert_eq!(notes_in(&library::path_of(rig.state.home(), &back)), "3a,70b,71c");
    assert_eq!((fs::read_dir(bin).unwrap().count(), rig.reached().len()), (0, 1));
}

#[tokio::test]
async fn erasing_takes_the_file_and_the_backups_but_never_the_owners_file() {
    let rig = Rig::new(NOTES);
    for source in [&create(&rig, "trips").await, &rig.shop] {
        backups::take(&rig.state, source).unwrap();
        library::remove(&rig.state, source, None).unwrap();
        library::erase(&rig.state, &source.id).unwrap();
    }
    assert_fails(library::erase(&rig.state, "../state.db"), "no longer in the bin");
    let home = rig.state.home();
    assert_eq!([home.bin(), home.database_backups()].map(|folder| fs::read_dir(folder).unwrap().count()), [0, 0]);
    assert_eq!((notes_in(&rig.file).as_str(), names_in_bin(&rig).len()), ("3a,70b", 0));
}

#[tokio::test]
async fn a_name_that_looks_like_a_path_stays_in_the_bin() {
    let rig = Rig::new(NOTES);
    let trips = create(&rig, "trips").await;
    let change = library::Relabelling { name: Some("../a/b".into()), description: None };
    library::relabel(&rig.state, &trips.id, &change).unwrap();
    let binned = library::remove(&rig.state, &trips, None).unwrap().unwrap();
    assert_eq!(binned.parent(), Some(&*rig.state.home().bin()));
    assert_eq!(library::restore(&rig.state, &trips.id).unwrap().name, "../a/b");
}
