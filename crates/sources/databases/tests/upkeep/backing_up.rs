use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use keylend_databases::backups::{self, BackupReason};
use keylend_gate::{BoxFuture, Call};
use keylend_store::{Operation, OperationKind, Password, Presence, Stage};
use keylend_wire::{Members, Requester};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::rig::{BALLAST, NOTES, Rig, assert_fails, notes_in, text_from};

/// An AI app that wants progress, and cancels `at_first` when that comes.
#[derive(Default)]
struct Watcher {
    heard: Mutex<Vec<u64>>,
    at_first: CancellationToken,
}

impl Requester for Watcher {
    fn extras(&self) -> Members<'_> {
        Members::default()
    }

    fn wants_progress(&self) -> bool {
        true
    }

    fn progress(&self, params: Members<'_>) {
        assert_eq!(params.read("total"), Some(100));
        self.heard.lock().push(params.read("progress").unwrap());
        self.at_first.cancel();
    }

    fn elicitation(&self) -> Option<&str> {
        None
    }

    fn elicit(&self, _: Members<'static>) -> BoxFuture<'_, Option<Members<'static>>> {
        Box::pin(async { None })
    }
}

async fn watch_backup(rig: &Rig, watcher: &Arc<Watcher>, cancel: CancellationToken) -> Result<Value, String> {
    let mut call = Call::new("db_backup_database".into(), Some(json!({"id": "shop"}).to_string()), cancel);
    call.requester = Some(watcher.clone());
    rig.send(call).await
}

async fn latest_operation(rig: &Rig) -> Value {
    rig.call("db_list_operations", json!({})).await.unwrap()["operations"][0].take()
}

#[tokio::test]
async fn a_backup_keeps_rowids_reports_progress_and_asks_nobody() {
    let (rig, watcher) = (Rig::new(NOTES), Arc::default());
    let before = fs::read(&rig.file).unwrap();
    let operation = watch_backup(&rig, &watcher, CancellationToken::new()).await.unwrap()["operation"].take();
    assert_eq!([&operation["kind"], &operation["database"], &operation["status"]], ["backup", "shop", "succeeded"]);
    assert_eq!(latest_operation(&rig).await["id"], operation["id"]);
    let heard = watcher.heard.lock().clone();
    assert!(heard.len() > 1 && heard.is_sorted_by(|a, b| a < b) && heard.ends_with(&[100]), "{heard:?}");

    let [backup] = &rig.backups()[..] else { panic!("not one backup") };
    assert_eq!((notes_in(&backup.path).as_str(), backup.reason), ("3a,70b", BackupReason::AiApp));
    assert_eq!((rig.backup_files(), rig.prompts().len()), (1, 0));
    assert_eq!(fs::read(&rig.file).unwrap(), before);
}

#[test]
fn a_backup_is_of_one_moment_while_another_program_writes() {
    for mode in ["WAL", "DELETE"] {
        let rig = Rig::new(&format!(
            "PRAGMA journal_mode = {mode}; CREATE TABLE first AS SELECT 0 AS n;
             CREATE TABLE ballast AS SELECT zeroblob(8000000); CREATE TABLE last AS SELECT 0 AS n;"
        ));
        let (writer, is_over) = (rig.connect(), &AtomicBool::new(false));
        let made = std::thread::scope(|scope| {
            scope.spawn(move || {
                while !is_over.load(Ordering::Relaxed) {
                    let both = "BEGIN IMMEDIATE; UPDATE first SET n = n + 1; UPDATE last SET n = n + 1; COMMIT";
                    writer.execute_batch(&format!("PRAGMA synchronous = OFF; {both}")).unwrap();
                    std::thread::sleep(Duration::from_millis(1));
                }
            });
            let made: Vec<_> = (0..4).map(|_| backups::take(&rig.state, &rig.shop)).collect();
            is_over.store(true, Ordering::Relaxed);
            made
        });
        for backup in made.into_iter().map(Result::unwrap) {
            assert_eq!(text_from(&backup.path, "SELECT format('%d', first.n - last.n) FROM first, last"), "0");
            assert_eq!(text_from(&backup.path, "PRAGMA integrity_check"), "ok");
        }
        assert_eq!(rig.backup_files(), 4, "{mode}");
    }
}

#[tokio::test]
async fn a_slow_backup_goes_on_after_its_call() {
    let (cancel, mut tries) = (CancellationToken::new(), 0..4);
    let (rig, mut answer) = loop {
        let rig = Rig::with_patience(BALLAST, Duration::ZERO);
        let answer = watch_backup(&rig, &Arc::default(), cancel.clone()).await.unwrap();
        // On a busy machine the copy can finish before the call looks at it.
        if answer["operation"]["status"] != "succeeded" || tries.next().is_none() {
            break (rig, answer);
        }
    };
    assert_eq!(answer["operation"]["status"], "running");
    cancel.cancel();
    while answer["operation"]["status"] == "running" {
        assert!(answer["operation"]["percent"].as_u64().unwrap() < 100);
        tokio::time::sleep(Duration::from_millis(20)).await;
        answer = rig.call("db_get_operation", json!({"id": answer["operation"]["id"]})).await.unwrap();
    }
    assert_eq!(answer["operation"]["status"], "succeeded");
    assert_eq!(rig.backups()[0].bytes, fs::metadata(&rig.file).unwrap().len());
}

#[tokio::test]
async fn a_cancelled_backup_stops_and_leaves_nothing() {
    let (rig, watcher) = (Rig::new(BALLAST), Arc::<Watcher>::default());
    assert_fails(watch_backup(&rig, &watcher, watcher.at_first.clone()).await, "cancelled:");
    assert_eq!(latest_operation(&rig).await["status"], "cancelled");
    assert_eq!(rig.backup_files(), 0);
}

#[tokio::test]
async fn another_process_is_seen_to_progress_and_then_to_have_died() {
    let rig = Rig::new(NOTES);
    let (process, file) = (Presence::announce(rig.state.home()).unwrap(), "20260101-000000.000.ai-app.db");
    let stage = Stage::Running { process: process.id().into(), file: file.into(), bytes: 1000 };
    let (source_id, kind) = (rig.shop.id.clone(), OperationKind::Backup);
    let running = Operation { id: "op".into(), source_id, kind, started_at: Timestamp::now(), stage };
    rig.state.write(|records| records.save_operation(&running)).unwrap();
    let folder = rig.state.home().database_backups().join(&rig.shop.id);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{file}.part")), [0; 400]).unwrap();

    assert_eq!(latest_operation(&rig).await["percent"], 40);
    assert_fails(rig.operate("db_backup_database").await, "backup_running:");
    assert_eq!((rig.backups().len(), rig.backup_files()), (0, 1));

    drop(process);
    let operation = latest_operation(&rig).await;
    assert_eq!(operation["status"], "failed");
    assert!(operation["error"].as_str().unwrap().starts_with("interrupted:"));
    assert_eq!(rig.backup_files(), 0);
    rig.operate("db_backup_database").await.unwrap();
}

#[tokio::test]
async fn ai_apps_are_refused_at_the_limit_and_no_backup_makes_way() {
    let rig = Rig::new(NOTES);
    backups::take(&rig.state, &rig.shop).unwrap();
    for _ in 0..10 {
        rig.operate("db_backup_database").await.unwrap();
    }
    let before = rig.backups();
    assert_fails(rig.operate("db_backup_database").await, "limit_reached:");
    assert_eq!((before.len(), &before), (11, &rig.backups()));

    backups::take(&rig.state, &rig.shop).unwrap();
    backups::erase(rig.state.home(), &rig.shop, &before[0].id).unwrap();
    rig.operate("db_backup_database").await.unwrap();
}

#[tokio::test]
async fn what_cannot_be_backed_up_says_why() {
    let rig = Rig::new(NOTES);
    rig.add_hosted("crm", Password::None);
    assert_fails(rig.call("db_backup_database", json!({"id": "crm"})).await, "not_supported: Keylend backs up only");
    assert_fails(rig.call("db_backup_database", json!({"id": "shp"})).await, "Did you mean \"shop\"?");
    assert_fails(rig.call("db_backup_database", json!({"id": "shop", "to": "x"})).await, "unknown key");
    fs::write(&rig.file, "not a database, though long enough to be taken for one").unwrap();
    assert_fails(rig.operate("db_backup_database").await, "database_unreadable:");
    fs::remove_file(&rig.file).unwrap();
    assert_fails(rig.operate("db_backup_database").await, "database_missing:");
    assert_eq!((rig.backup_files(), rig.file.exists()), (0, false));
}
