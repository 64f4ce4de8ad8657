//! What a call would commit: retries first, then the revision, then the kernel.

use keylend_kernel::{Catalog, Definition, Instance, Value, read_time};

use crate::call::{Act, must_be};
use crate::commit::Recording;
use crate::host::{Host, without_filled};
use crate::{Books, Call, Commit, Refusal};

pub(crate) enum Plan<'a> {
    /// An exact retry, and its original.
    Repeat(Box<Commit>),
    New(Box<Step<'a>>),
}

pub(crate) struct Step<'a> {
    pub definition: &'a Definition,
    /// Absent for a new record.
    pub before: Option<Instance>,
    pub commit: Commit,
}

impl Books<'_> {
    /// Without a host, the call's own recording and arguments stand.
    pub(crate) fn plan<'a>(
        &self,
        catalog: &'a Catalog,
        call: &Call,
        host: Option<Host<'_>>,
    ) -> Result<Plan<'a>, Refusal> {
        let Call { entity, id, recording, act } = call;
        let (before, earlier) = (self.instance(entity, id)?, self.recorded(&recording.record_id, catalog)?);
        let is_own = |commit: &&Commit| (&commit.decision.entity, &commit.decision.id) == (entity, id);
        let is_alike = |commit: &&Commit| is_same_recording(&commit.recording, recording, host.is_some());
        let conflict = || Refusal::RecordConflict(recording.record_id.clone());
        let (definition, decision) = match act {
            Act::Create { version, fields } => {
                let definition = catalog.find(entity, *version)?;
                (definition, definition.create(id, fields.clone())?)
            }
            Act::Execute { operation, expected_revision: expected, arguments } => {
                let subject =
                    before.as_ref().ok_or_else(|| Refusal::NotFound { entity: entity.clone(), id: id.clone() })?;
                if let Some(original) = earlier.as_ref().filter(is_own) {
                    let is_retry = is_alike(&original) && is_same_act(original, operation, *expected, arguments, host);
                    return is_retry.then(|| Plan::Repeat(original.clone().into())).ok_or_else(conflict);
                }
                if subject.revision != *expected {
                    return Err(Refusal::RevisionConflict { expected: *expected, found: subject.revision });
                }
                let definition = catalog.find(entity, subject.version)?;
                let arguments = match host.zip(definition.operations.get(operation)) {
                    Some((host, operation)) => host.arguments(operation, arguments.clone()),
                    None => arguments.clone(),
                };
                (definition, definition.execute(subject, operation, arguments)?)
            }
        };
        let recording = host.map_or_else(|| recording.clone(), |host| host.recording(recording));
        read_time(&recording.recorded_at)
            .ok_or_else(|| must_be("recorded_at", "a time such as 2026-08-31T10:04:00Z"))?;
        let is_by_person = host.is_some_and(|host| host.is_person);
        let commit = Commit { recording, definition: definition.snapshot(), decision, is_by_person };
        match (&earlier, &before, act) {
            (Some(original), ..) => {
                let is_same = (&original.definition, &original.decision) == (&commit.definition, &commit.decision);
                (is_same && is_alike(&original)).then(|| Plan::Repeat(original.clone().into())).ok_or_else(conflict)
            }
            (None, Some(existing), Act::Create { .. }) => Err(Refusal::Exists(existing.revision)),
            (None, ..) => Ok(Plan::New(Step { definition, before, commit }.into())),
        }
    }
}

fn is_same_recording(original: &Recording, retry: &Recording, is_hosted: bool) -> bool {
    (&original.correlation, &original.causation) == (&retry.correlation, &retry.causation)
        && (is_hosted || original == retry)
}

/// Defaults come from the definition as it was then.
fn is_same_act(original: &Commit, operation: &str, expected: i64, given: &Value, host: Option<Host<'_>>) -> bool {
    let (command, mut arguments) = (&original.decision.command, given.clone());
    let definition = Definition::from_snapshot(&original.definition);
    if let Some(operation) = definition.as_ref().and_then(|definition| definition.operations.get(operation)) {
        operation.arguments.fill_defaults(&mut arguments);
    }
    let own = |arguments: Value| match host {
        Some(host) => without_filled(host.filled, arguments),
        None => arguments,
    };
    command.operation.as_deref() == Some(operation)
        && expected.checked_add(1) == Some(original.decision.revision)
        && command.arguments.clone().map(own) == Some(own(arguments))
}
