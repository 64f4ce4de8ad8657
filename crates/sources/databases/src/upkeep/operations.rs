//! Operations, as a model is told of them.

use std::sync::Arc;

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_store::{Home, Operation, SourceRecord, Stage, State, View};
use serde_json::{Value, json};

use super::blocking;
use crate::{backups, library};

const MOST_LISTED: usize = 50;

pub(super) async fn list(state: &Arc<State>, view: &View) -> Result<Value, Failure> {
    let reached = within_reach(state, view).await?;
    let latest = reached.iter().take(MOST_LISTED);
    let latest: Vec<_> = latest.map(|(operation, database)| describe(state.home(), operation, database)).collect();
    Ok(json!({"operations": latest, "more": reached.len() > MOST_LISTED}))
}

/// One that is out of reach and one that never was get the same answer.
pub(super) async fn get(state: &Arc<State>, view: &View, id: &str) -> Result<Value, Failure> {
    match within_reach(state, view).await?.iter().find(|(operation, _)| operation.id == id) {
        Some((operation, database)) => Ok(json!({"operation": describe(state.home(), operation, database)})),
        None => Err(Failure::new(
            "not_found",
            format!("there is no operation {:?}. db_list_operations lists the latest.", shorten(id, 80)),
        )),
    }
}

/// It gives no size, which would tell of tables that the token may not see.
pub(super) fn describe(home: &Home, operation: &Operation, database: &SourceRecord) -> Value {
    let (status, percent, finished_at, error) = match &operation.stage {
        Stage::Running { .. } => ("running", backups::percent(home, operation), None, None),
        Stage::Succeeded { at } => ("succeeded", Some(100), Some(at), None),
        Stage::Cancelled { at } => ("cancelled", None, Some(at), None),
        Stage::Failed { at, error } => ("failed", None, Some(at), Some(error)),
    };
    let mut described = json!({
        "id": operation.id, "kind": operation.kind, "database": database.name, "status": status,
        "percent": percent, "startedAt": operation.started_at, "finishedAt": finished_at, "error": error,
    });
    if let Some(members) = described.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    described
}

async fn within_reach<'a>(state: &Arc<State>, view: &'a View) -> Result<Vec<(Operation, &'a SourceRecord)>, Failure> {
    let all = blocking(state, |state| {
        backups::settle(state)?;
        Ok(state.read(|records| records.operations())?)
    });
    let with_database = |operation: Operation| {
        let database = library::among(view).find(|database| database.id == operation.source_id)?;
        Some((operation, database))
    };
    Ok(all.await?.into_iter().filter_map(with_database).collect())
}
