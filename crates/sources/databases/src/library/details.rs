//! A database's name and description, and whether it is paused.

use jiff::Timestamp;
use keylend_policy::checked_name;
use keylend_policy::text::is_invisible;
use keylend_store::{Operation, OperationKind, Pauser, Records, SourceRecord, Stage, State, new_id};

use super::AddError;

pub(super) const LONGEST_DESCRIPTION: usize = 500;

/// What is absent stays as it is. An empty description removes the one that is there.
#[derive(Clone, Debug)]
pub struct Relabelling {
    pub name: Option<String>,
    pub description: Option<String>,
}

impl Relabelling {
    /// The database as it is now, and as it would be.
    pub(crate) fn plan(&self, records: &Records<'_>, id: &str) -> Result<(SourceRecord, SourceRecord), AddError> {
        let before = current(records, id)?;
        let mut after = before.clone();
        if let Some(name) = &self.name {
            after.name = checked_name(name)?;
            if records.sources()?.iter().any(|other| other.id != id && other.is_named(&after.name)) {
                return Err(AddError::NameTaken(after.name));
            }
        }
        if let Some(description) = self.description.as_deref().map(str::trim) {
            if description.chars().count() > LONGEST_DESCRIPTION || description.chars().any(is_invisible) {
                return Err(AddError::Description);
            }
            after.upkeep.description = Some(description.to_owned()).filter(|text| !text.is_empty());
        }
        Ok((before, after))
    }
}

/// Returns the database as it was, and as it is. Its file keeps its name.
pub fn relabel(state: &State, id: &str, change: &Relabelling) -> Result<(SourceRecord, SourceRecord), AddError> {
    state.write(|records| {
        let (before, after) = change.plan(records, id)?;
        records.add_source(&after)?;
        Ok((before, after))
    })
}

/// The owner's pause is the owner's to lift, so an AI app can't make it its own either.
pub fn set_paused(state: &State, id: &str, paused: bool, by: Pauser) -> Result<Operation, AddError> {
    state.write(|records| {
        let mut database = current(records, id)?;
        if (database.upkeep.paused_by, by) == (Some(Pauser::Owner), Pauser::AiApp) {
            return Err(AddError::PausedByOwner);
        }
        database.upkeep.paused_by = paused.then_some(by);
        records.add_source(&database)?;
        let (kind, at) = (if paused { OperationKind::Pause } else { OperationKind::Resume }, Timestamp::now());
        let operation =
            Operation { id: new_id(), source_id: database.id, kind, started_at: at, stage: Stage::Succeeded { at } };
        records.save_operation(&operation)?;
        Ok(operation)
    })
}

pub(crate) fn current(records: &Records<'_>, id: &str) -> Result<SourceRecord, AddError> {
    records.sources()?.into_iter().find(|source| source.id == id).ok_or(AddError::Removed)
}
