use std::fs;

use keylend_databases::library;
use rusqlite::Connection;
use serde_json::json;

use crate::rig::{Rig, SHOP, assert_fails};

#[tokio::test]
async fn a_read_sees_what_another_program_has_just_done() {
    for mode in ["DELETE", "WAL"] {
        let rig = Rig::new(&format!("PRAGMA journal_mode = {mode}; CREATE TABLE t (a); INSERT INTO t VALUES (1)"));
        let other_program = Connection::open(&rig.file).unwrap();
        assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
        other_program.execute_batch("ALTER TABLE t ADD COLUMN b DEFAULT 2; UPDATE t SET a = 5").unwrap();
        assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[5, 2]]), "{mode}");
    }
}

#[tokio::test]
async fn a_file_that_is_replaced_or_moved_is_noticed_and_never_created() {
    let rig = Rig::new("CREATE TABLE t (a); INSERT INTO t VALUES (1)");
    let select = json!({"select": {"from": "t"}});
    let copy = rig.folder.path().join("copy.db");
    fs::copy(&rig.file, &copy).unwrap();
    rig.sql("UPDATE t SET a = 2");
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[2]]));

    fs::rename(&copy, &rig.file).unwrap();
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
    fs::remove_file(&rig.file).unwrap();
    assert_fails(rig.query(select.clone()).await, "database_missing");
    assert_fails(rig.query(json!({"insert": {"into": "t", "rows": [{}]}})).await, "database_missing");
    assert!(!rig.file.exists());

    fs::copy(rig.state.home().state_file(), &rig.file).unwrap();
    assert_fails(rig.query(select).await, "Keylend's own files");
}

#[tokio::test]
async fn a_file_left_by_a_crashed_writer_reads_as_it_was_last_committed() {
    let rig = Rig::new("CREATE TABLE t (a); INSERT INTO t VALUES (1)");
    let (copy, journal) = (rig.folder.path().join("copy.db"), rig.folder.path().join("shop.db-journal"));
    fs::copy(&rig.file, &copy).unwrap();
    let writer = Connection::open(&copy).unwrap();
    writer.execute_batch("PRAGMA cache_size = 1; BEGIN; UPDATE t SET a = zeroblob(500000)").unwrap();
    fs::copy(&copy, &rig.file).unwrap();
    fs::copy(copy.with_extension("db-journal"), &journal).unwrap();
    assert_eq!(rig.rows(json!({"from": "t"})).await, json!([[1]]));
    assert!(!journal.exists());
}

#[test]
fn what_is_not_a_database_of_the_owners_is_refused_and_left_alone() {
    let rig = Rig::new(SHOP);
    let file = |name: &str, bytes: &[u8]| {
        let path = rig.folder.path().join(name);
        fs::write(&path, bytes).map(|()| path).unwrap()
    };
    let sample = library::add_sample(&rig.state).unwrap().source;
    for (path, cause) in [
        (file("list.csv", b"name,city\nAna,Porto\n"), "not a SQLite database"),
        (file("empty.db", b""), "no tables"),
        (file("cut.db", &rig.bytes()[..200]), "damaged"),
        (file("stolen.db", &fs::read(rig.state.home().state_file()).unwrap()), "Keylend's own files"),
        (rig.state.home().state_file(), "Keylend's own folder"),
        (library::path_of(rig.state.home(), &sample), "Keylend's own folder"),
        (rig.folder.path().join("absent.db"), "no such file"),
        (rig.folder.path().to_owned(), "not a file"),
    ] {
        let before = fs::read(&path).ok();
        let error = library::add_file(&rig.state, &path, None).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(fs::read(&path).ok(), before);
    }
}

#[test]
fn a_file_is_added_once_under_a_name_of_its_own() {
    let rig = Rig::new(SHOP);
    assert!(!library::add_file(&rig.state, &rig.folder.path().join("./shop.db"), None).unwrap().is_new);
    let other = rig.folder.path().join("Shop.sqlite");
    fs::copy(&rig.file, &other).unwrap();
    assert!(library::add_file(&rig.state, &other, Some("SHOP")).is_err());
    assert_eq!(library::add_file(&rig.state, &other, None).unwrap().source.name, "Shop-2");
}

#[test]
fn the_sample_shop_adds_up() {
    let rig = Rig::new(SHOP);
    let sample = library::add_sample(&rig.state).unwrap().source;
    assert_eq!(library::add_sample(&rig.state).unwrap().source, sample);
    let shop = Connection::open(library::path_of(rig.state.home(), &sample)).unwrap();
    let count =
        |rows: &str| shop.query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!((count("customers"), count("products"), count("orders")), (400, 60, 1500));
    assert_eq!(count("pragma_foreign_key_check"), 0);
    assert_eq!(
        count(
            "orders WHERE abs(total - (SELECT sum(quantity * unit_price) FROM order_items WHERE order_id = orders.id)) > 0.001"
        ),
        0
    );
    assert!(count("orders WHERE status = 'cancelled'") > 5);
}
