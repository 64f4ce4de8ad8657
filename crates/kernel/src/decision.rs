//! Creating a record and running an operation on it. The first failure wins, in the language's order.

use serde::{Deserialize, Serialize};

use crate::condition::require;
use crate::definition::{Assignment, EventTemplate};
use crate::template::{LARGEST_VALUE, Scope, too_large};
use crate::{Definition, FieldKind, Map, Mistake, Operation, Refusal, Schema, Value};

const DEEPEST_VALUE: usize = 128;

/// One stored record of an entity, as it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub entity: String,
    pub version: u32,
    pub id: String,
    pub lifecycle_state: String,
    pub revision: i64,
    pub fields: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub command: Command,
    pub entity: String,
    pub id: String,
    pub revision: i64,
    pub from_state: Option<String>,
    pub to_state: String,
    pub result: Instance,
    pub changed: Map,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    pub events: Vec<Event>,
}

/// With defaults applied. It is no enum, since serde would read a tagged one's numbers as doubles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    /// "create", with `fields`, or "execute", with the other two.
    pub command: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fields: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub entity: String,
    pub version: u32,
    pub id: String,
    pub revision: i64,
    #[serde(rename = "type")]
    pub kind: String,
    pub from_state: Option<String>,
    pub to_state: String,
    pub changed: Map,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    pub args: Value,
    pub payload: Value,
}

impl Definition {
    pub fn create(&self, id: &str, fields: Value) -> Result<Decision, Refusal> {
        let fields = defaulted(&self.schema, fields, "fields")?;
        let scope = Scope {
            id,
            entity: &self.entity,
            version: self.version,
            fields: &fields,
            old_fields: &Value::Null,
            arguments: &fields,
            from_state: "",
            to_state: &self.lifecycle.initial,
        };
        let command =
            Command { command: "create".into(), fields: Some(fields.clone()), operation: None, arguments: None };
        self.conclude(command, &scope, 1, self.create.emit.as_slice())
    }

    pub fn execute(&self, subject: &Instance, name: &str, arguments: Value) -> Result<Decision, Refusal> {
        let Instance { entity, version, id, lifecycle_state: state, .. } = subject;
        if (entity, *version) != (&self.entity, self.version) {
            return Err(Refusal::EntityMismatch);
        }
        if !self.lifecycle.states.contains(state) {
            return Err(Refusal::UnknownState(state.clone()));
        }
        let absent = || Refusal::OperationNotFound { operation: name.into(), version: *version };
        let operation = self.operations.get(name).ok_or_else(absent)?;
        let arguments = defaulted(&operation.arguments, arguments, "arguments")?;
        let to_state = operation.next_state(state).ok_or_else(|| Refusal::InvalidTransition {
            operation: name.into(),
            state: state.clone(),
            from: operation.transitions.iter().flat_map(|transition| transition.from.clone()).collect(),
        })?;
        let (fields, arguments) = (&subject.fields, &arguments);
        let before =
            Scope { id, entity, version: *version, fields, old_fields: fields, arguments, from_state: state, to_state };
        require(&operation.preconditions, &before).map_err(Refusal::Precondition)?;
        let fields = self.assigned(operation, &before)?;
        validate(&self.schema, &fields, "fields")?;
        let revision = subject.revision.checked_add(1).ok_or(Refusal::RevisionExhausted)?;
        let (command, name, arguments) = ("execute".into(), Some(name.into()), Some(arguments.clone()));
        let command = Command { command, fields: None, operation: name, arguments };
        self.conclude(command, &Scope { fields: &fields, ..before }, revision, &operation.emits)
    }

    fn assigned(&self, operation: &Operation, before: &Scope<'_>) -> Result<Value, Refusal> {
        let (mut fields, mut room) = (before.fields.map().cloned().unwrap_or_default(), 4 * LARGEST_VALUE);
        for (name, assignment) in &operation.set {
            let old = fields.remove(name);
            let new = match assignment {
                Assignment::Clear { .. } => continue,
                Assignment::Template(template) => before.resolve(template, &mut room)?,
                Assignment::Increment { increment } => self.sum(name, old, &before.resolve(increment, &mut room)?)?,
            };
            fields.insert(name.clone(), new);
        }
        Ok(Value::Map(fields))
    }

    fn sum(&self, name: &str, old: Option<Value>, amount: &Value) -> Result<Value, Refusal> {
        let numbers = old.as_ref().and_then(Value::number).zip(amount.number());
        let (old, amount) =
            numbers.ok_or_else(|| Refusal::Template(format!("fields.{name} has no number to add to.")))?;
        let is_integer =
            matches!(self.schema.fields.get(name).map(|field| &field.kind), Some(FieldKind::Integer { .. }));
        let sum = old.plus(amount).filter(|sum| !is_integer || sum.whole().is_some());
        sum.map(Value::Number).ok_or_else(|| Refusal::IncrementOverflow(name.into()))
    }

    fn conclude(
        &self,
        command: Command,
        after: &Scope<'_>,
        revision: i64,
        emits: &[EventTemplate],
    ) -> Result<Decision, Refusal> {
        require(&self.invariants, after).map_err(Refusal::Invariant)?;
        let (none, mut room) = (Map::new(), 4 * LARGEST_VALUE);
        let (old, new) = (after.old_fields.map().unwrap_or(&none), after.fields.map().unwrap_or(&none));
        let mut changed = new.clone();
        changed.retain(|name, value| old.get(name) != Some(value));
        let removed: Vec<String> = old.keys().filter(|name| !new.contains_key(*name)).cloned().collect();
        let (entity, id, to_state) = (self.entity.clone(), after.id.to_owned(), after.to_state.to_owned());
        let from_state = command.operation.as_ref().map(|_| after.from_state.to_owned());
        let repeated = changed.values().map(Value::size).sum::<usize>() + after.arguments.size();
        let event = |template: &EventTemplate| {
            room = room.checked_sub(repeated).ok_or_else(too_large)?;
            Ok(Event {
                entity: entity.clone(),
                version: self.version,
                id: id.clone(),
                revision,
                kind: template.kind.clone(),
                from_state: from_state.clone(),
                to_state: to_state.clone(),
                changed: changed.clone(),
                removed: removed.clone(),
                args: after.arguments.clone(),
                payload: after.resolve(&template.payload, &mut room)?,
            })
        };
        let events = emits.iter().map(event).collect::<Result<_, Refusal>>()?;
        let result = Instance {
            entity: entity.clone(),
            version: self.version,
            id: id.clone(),
            lifecycle_state: to_state.clone(),
            revision,
            fields: after.fields.clone(),
        };
        Ok(Decision { command, entity, id, revision, from_state, to_state, result, changed, removed, events })
    }
}

fn defaulted(schema: &Schema, mut value: Value, path: &str) -> Result<Value, Refusal> {
    require_modest(&value, path)?;
    schema.fill_defaults(&mut value);
    validate(schema, &value, path).map(|()| value)
}

fn validate(schema: &Schema, value: &Value, path: &str) -> Result<(), Refusal> {
    require_modest(value, path)?;
    Some(schema.mistakes(value, path)).filter(|found| !found.is_empty()).map(Refusal::Validation).map_or(Ok(()), Err)
}

fn require_modest(value: &Value, path: &str) -> Result<(), Refusal> {
    if value.size() <= LARGEST_VALUE && value.depth() <= DEEPEST_VALUE {
        return Ok(());
    }
    let message = format!("may hold 256 KiB at most, and nest {DEEPEST_VALUE} levels");
    Err(Refusal::Validation(vec![Mistake { path: path.into(), message }]))
}
