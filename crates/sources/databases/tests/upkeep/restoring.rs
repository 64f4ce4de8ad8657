use std::fs;

use keylend_databases::backups::{self, Backup, BackupError, BackupReason};

use crate::rig::{NOTES, Rig, assert_fails, notes_in, text_from};

/// A shop that has changed since its one backup.
fn changed_since_backup(journal_mode: &str) -> (Rig, Backup) {
    let rig = Rig::new(&format!("PRAGMA journal_mode = {journal_mode}; {NOTES}"));
    let backup = backups::take(&rig.state, &rig.shop).unwrap();
    rig.connect().execute_batch("DELETE FROM notes WHERE body = 'a'; CREATE TABLE later (a)").unwrap();
    (rig, backup)
}

/// Returns the backup of what was replaced.
fn restore(rig: &Rig, backup: &Backup) -> Result<Option<Backup>, BackupError> {
    backups::restore(&rig.state, &rig.shop, &backup.id).map(|(_, replaced)| replaced)
}

#[test]
fn a_restore_is_seen_by_programs_that_have_the_file_open_and_can_be_reversed() {
    for mode in ["wal", "delete"] {
        let (rig, backup) = changed_since_backup(mode);
        let other = rig.connect();
        other.execute("INSERT INTO notes VALUES ('c')", []).unwrap();
        let replaced = restore(&rig, &backup).unwrap().unwrap();
        assert_eq!(other.query_row("SELECT group_concat(body) FROM notes", [], |row| row.get(0)), Ok("a,b".to_owned()));
        assert_eq!((notes_in(&rig.file).as_str(), replaced.reason), ("3a,70b", BackupReason::BeforeRestore));
        assert_eq!(text_from(&rig.file, "SELECT group_concat(name) FROM sqlite_schema"), "notes");
        assert_eq!(text_from(&rig.file, "PRAGMA journal_mode"), mode);

        restore(&rig, &replaced).unwrap();
        assert_eq!((notes_in(&rig.file).as_str(), rig.backup_files()), ("70b,71c", 3));
    }
}

#[test]
fn a_missing_file_is_made_again_without_its_old_log() {
    let (rig, backup) = changed_since_backup("wal");
    let (writer, log) = (rig.connect(), rig.file.with_extension("db-wal"));
    writer.execute("DELETE FROM notes", []).unwrap();
    let logged = fs::read(&log).unwrap();
    drop(writer);
    fs::remove_file(&rig.file).unwrap();
    fs::write(&log, logged).unwrap();
    assert_eq!(restore(&rig, &backup).unwrap(), None);
    assert_eq!(notes_in(&rig.file), "3a,70b");
}

#[test]
fn a_damaged_file_is_replaced_and_its_bytes_are_kept() {
    let (rig, backup) = changed_since_backup("delete");
    let whole = fs::read(&rig.file).unwrap();
    let broken_schema = [&whole[..100], &[0xFF; 3996], &whole[4096..]].concat();
    for damaged in [&b"scribbled over by something else"[..], &whole[..5000], &broken_schema] {
        fs::write(&rig.file, damaged).unwrap();
        let kept = restore(&rig, &backup).unwrap().unwrap();
        assert_eq!(notes_in(&rig.file), "3a,70b");
        assert_eq!((kept.reason, fs::read(&kept.path).unwrap()), (BackupReason::Damaged, damaged.to_vec()));
        assert_fails(restore(&rig, &kept), "That backup is damaged");
    }
    for damaged in [vec![], [&whole[..4096], &[0xFF; 4096], &whole[8192..]].concat()] {
        fs::write(&rig.file, damaged).unwrap();
        restore(&rig, &backup).unwrap();
        assert_eq!(notes_in(&rig.file), "3a,70b");
    }
}

#[test]
fn a_damaged_or_unknown_backup_changes_nothing() {
    let (rig, backup) = changed_since_backup("delete");
    let whole = fs::read(&backup.path).unwrap();
    for damaged in [vec![], whole[..4096].to_vec(), [&whole[..4096], &[0xFF; 4096]].concat()] {
        fs::write(&backup.path, damaged).unwrap();
        assert_fails(restore(&rig, &backup), "That backup is damaged");
    }
    assert_fails(backups::restore(&rig.state, &rig.shop, "../../state"), "no such backup");
    assert_eq!((notes_in(&rig.file).as_str(), rig.backup_files()), ("70b", 1));
}

#[test]
fn a_locked_file_is_left_as_it_is() {
    let locks = [("wal", "BEGIN IMMEDIATE"), ("delete", "BEGIN IMMEDIATE"), ("delete", "BEGIN")];
    // Side by side, since each waits out its lock.
    std::thread::scope(|scope| {
        for (mode, begin) in locks {
            scope.spawn(move || {
                let (rig, backup) = changed_since_backup(mode);
                let other = rig.connect();
                other
                    .execute_batch(&format!("CREATE TEMP TABLE t (a); {begin}; INSERT INTO t SELECT 1 FROM notes"))
                    .unwrap();
                assert_fails(restore(&rig, &backup), "Another program has this database locked");
                drop(other);
                assert_eq!((notes_in(&rig.file).as_str(), rig.backup_files()), ("70b", 1));
            });
        }
    });
}

#[test]
fn a_read_only_file_is_left_as_it_is() {
    let (rig, backup) = changed_since_backup("delete");
    let mut permissions = fs::metadata(&rig.file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&rig.file, permissions).unwrap();
    assert_fails(restore(&rig, &backup), "read-only");
    assert_eq!((notes_in(&rig.file).as_str(), rig.backup_files()), ("70b", 1));
}

#[test]
fn a_write_made_during_a_restore_is_in_one_copy_or_the_other() {
    for mode in ["wal", "delete"] {
        let rig = Rig::new(&format!(
            "PRAGMA journal_mode = {mode}; CREATE TABLE notes (body); CREATE TABLE big AS SELECT zeroblob(4000000)"
        ));
        let (backup, writer) = (backups::take(&rig.state, &rig.shop).unwrap(), rig.connect());
        let (replaced, written) = std::thread::scope(|scope| {
            let (restoring, mut written) = (scope.spawn(|| restore(&rig, &backup)), 0);
            while !restoring.is_finished() {
                written += writer.execute("INSERT INTO notes VALUES ('x')", []).unwrap();
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
            (restoring.join().unwrap().unwrap().unwrap(), written)
        });
        assert_eq!((notes_in(&replaced.path) + &notes_in(&rig.file)).matches('x').count(), written, "{mode}");
    }
}
