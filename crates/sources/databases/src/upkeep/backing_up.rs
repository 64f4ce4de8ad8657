//! `db_backup_database`: waits for the copy and tells of its progress, but not for longer than a client would.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use keylend_gate::{Done, Failure, Permitted, Reply};
use keylend_policy::{Deed, Verb};
use keylend_store::{SourceRecord, Stage, State};
use serde_json::json;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::tools::Request;
use super::{blocking, operations};
use crate::backups::{self, BackupReason, Copying};
use crate::progress::{REPORTED_EVERY, Reporter};

pub(super) async fn run(
    state: &Arc<State>,
    database: &SourceRecord,
    call: &Permitted<Request>,
    patience: Duration,
) -> Result<Done, Failure> {
    let (deadline, original) = (Instant::now() + patience, database.clone());
    let copying = blocking(state, move |state| Ok(Copying::begin(state, &original, BackupReason::AiApp)?)).await?;
    // Not the call's own token: once the call has been answered, the backup no longer ends with it.
    let (mut operation, stop) = (copying.operation.clone(), CancellationToken::new());
    let unless_answered = stop.clone().drop_guard();
    let mut reporter = Reporter::new(call.requester());
    reporter.tell(0);
    if call.cancel().is_cancelled() {
        stop.cancel();
    }
    let (worker_state, stopped) = (state.clone(), stop.clone());
    let mut copy = tokio::task::spawn_blocking(move || copying.finish(&worker_state, &stopped));

    let deed = loop {
        reporter.tell(backups::percent(state.home(), &operation).unwrap_or_default());
        tokio::select! {
            biased;
            () = call.cancel().cancelled(), if !stop.is_cancelled() => stop.cancel(),
            made = &mut copy => {
                made??;
                operation.stage = Stage::Succeeded { at: Timestamp::now() };
                reporter.tell(100);
                break call.request().deed();
            }
            () = sleep_until(deadline), if !stop.is_cancelled() => {
                break Deed::new(Verb::Start, format!("a backup of {}", database.title()));
            }
            () = sleep(REPORTED_EVERY) => {}
        }
    };
    unless_answered.disarm();
    let answer = json!({"operation": operations::describe(state.home(), &operation, database)});
    Ok(Done { reply: Reply::text(&answer.to_string()), deed })
}
