//! What the owner sees of a source's records, and of each one's history.

use keylend_gate::FieldChange;
use keylend_kernel::Instance;
use keylend_policy::text::{reveal, shorten};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::asking::{field_changes, in_words};
use crate::books::Selection;
use crate::outline::title;
use crate::{Commit, Mount, Refusal};

const PAGE: u32 = 50;
const LONGEST_CELL: usize = 200;

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(export)]
pub struct RecordFilter {
    pub entity: String,
    pub state: Option<String>,
    /// Text in its id or in any field.
    pub search: String,
    /// The `next` of the page before.
    pub before: Option<i64>,
}

/// Newest first.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct RecordPage {
    /// The fields' titles.
    pub columns: Vec<String>,
    pub records: Vec<RecordRow>,
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct RecordRow {
    pub id: String,
    /// Its id, fit to be shown.
    pub title: String,
    /// Its state's title.
    pub state: String,
    pub revision: i64,
    pub cells: Vec<Option<String>>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct RecordHistory {
    pub title: String,
    pub version: u32,
    /// Its state's name.
    pub state: String,
    pub revision: i64,
    /// As they are now, under `after`.
    pub fields: Vec<FieldChange>,
    /// Newest first.
    pub steps: Vec<RecordStep>,
    /// The revision to give as `before` for earlier steps.
    pub next: Option<i64>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct RecordStep {
    pub revision: i64,
    pub at: String,
    pub actor: String,
    pub by_person: bool,
    /// Absent, like `from_state`, for its creation.
    pub operation: Option<String>,
    pub from_state: Option<String>,
    pub to_state: String,
    /// Only the fields that changed.
    pub changes: Vec<FieldChange>,
    /// What the operation was given, under `after`.
    pub arguments: Vec<FieldChange>,
    /// The types of its events.
    pub events: Vec<String>,
}

impl Mount {
    pub fn records(&self, filter: &RecordFilter) -> Result<RecordPage, Refusal> {
        let selection = Selection { entity: &filter.entity, state: filter.state.as_deref(), ..Selection::default() };
        let before = filter.before.unwrap_or(i64::MAX);
        let mut found = self.ledger.read(|books| books.newest(selection, filter.search.trim(), before, PAGE + 1))?;
        let next = found.split_off(found.len().min(PAGE as usize)).first().map(|(place, _)| place + 1);
        let mut names: Vec<&String> =
            self.catalog.versions(&filter.entity).flat_map(|found| found.schema.fields.keys()).collect();
        names.sort();
        names.dedup();
        let row = |(_, Instance { id, lifecycle_state, revision, fields, .. }): (i64, Instance)| {
            let cell = |name: &&String| Some(reveal(&shorten(&in_words(fields.map()?.get(*name)?), LONGEST_CELL)));
            RecordRow {
                title: reveal(&id),
                id,
                state: title(&lifecycle_state),
                revision,
                cells: names.iter().map(cell).collect(),
            }
        };
        Ok(RecordPage {
            records: found.into_iter().map(row).collect(),
            columns: names.iter().map(|name| title(name)).collect(),
            next,
        })
    }

    pub fn history(&self, entity: &str, id: &str, before: Option<i64>) -> Result<RecordHistory, Refusal> {
        let (now, commits) = self.ledger.read(|books| {
            Ok((books.existing(entity, id)?, books.history(entity, id, before.unwrap_or(i64::MAX), PAGE + 1)?))
        })?;
        let earlier = commits.iter().skip(1).map(Some).chain([None]);
        let steps: Vec<_> =
            commits.iter().zip(earlier).take(PAGE as usize).map(|(commit, earlier)| step(commit, earlier)).collect();
        Ok(RecordHistory {
            title: reveal(id),
            version: now.version,
            revision: now.revision,
            fields: FieldChange::revealed(field_changes(None, &now.fields)),
            state: now.lifecycle_state,
            next: steps.last().map(|step| step.revision).filter(|&revision| revision > 1),
            steps,
        })
    }
}

fn step(Commit { recording, decision, is_by_person, .. }: &Commit, earlier: Option<&Commit>) -> RecordStep {
    let mut changes = field_changes(earlier.map(|commit| &commit.decision.result.fields), &decision.result.fields);
    changes.retain(|change| change.is_changed);
    RecordStep {
        revision: decision.revision,
        at: recording.recorded_at.clone(),
        actor: reveal(recording.actor.as_deref().unwrap_or_default()),
        by_person: *is_by_person,
        operation: decision.command.operation.as_deref().map(title),
        from_state: decision.from_state.as_deref().map(title),
        to_state: title(&decision.to_state),
        changes: FieldChange::revealed(changes),
        arguments: FieldChange::revealed(
            decision.command.arguments.iter().flat_map(|given| field_changes(None, given)).collect(),
        ),
        events: decision.events.iter().map(|event| reveal(&event.kind)).collect(),
    }
}
