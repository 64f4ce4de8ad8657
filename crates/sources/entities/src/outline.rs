//! What the owner sees of a source's definitions: each entity's fields, lifecycle and rules.

use keylend_kernel::{Definition, Operation};
use keylend_policy::text::reveal;
use serde::Serialize;
use ts_rs::TS;

use crate::asking::spaced;
use crate::books::Count;
use crate::{Mount, Refusal};

/// One version of an entity.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct EntityView {
    pub entity: String,
    /// "expense claim"
    pub title: String,
    pub version: u32,
    /// Its file no longer defines it. The records that it has go on under its rules.
    pub retired: bool,
    pub fields: Vec<EntityField>,
    pub states: Vec<EntityState>,
    pub operations: Vec<EntityOperation>,
    /// Its invariants, as their messages or names.
    pub rules: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct EntityField {
    pub title: String,
    /// "a whole number"
    pub holds: String,
    pub required: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct EntityState {
    pub name: String,
    pub title: String,
    pub is_initial: bool,
    /// Nothing leads out of it.
    pub is_final: bool,
    pub records: i64,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct EntityOperation {
    pub title: String,
    pub moves: Vec<EntityMove>,
    /// The titles of the fields that it overwrites.
    pub sets: Vec<String>,
    pub rules: Vec<String>,
    /// The names of its arguments.
    pub arguments: Vec<String>,
}

/// Between two states, by their names.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct EntityMove {
    pub from: String,
    pub to: String,
    pub asks: Asks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Asks {
    Always,
    /// It is told who is acting, so its rules may want a person.
    Sometimes,
    Never,
}

pub(crate) fn title(name: &str) -> String {
    reveal(&spaced(name))
}

fn rules(rules: &[keylend_kernel::Rule]) -> Vec<String> {
    let words = |rule: &keylend_kernel::Rule| rule.message.as_deref().map(reveal).or(rule.name.as_deref().map(title));
    rules
        .iter()
        .map(|rule| words(rule).unwrap_or_else(|| "a rule that the definition does not describe".into()))
        .collect()
}

impl Mount {
    /// By entity, and each one's newest version first.
    pub fn views(&self) -> Result<Vec<EntityView>, Refusal> {
        let mut views = Vec::new();
        for entity in self.catalog.entities() {
            let counts = self.ledger.read(|books| books.counts(entity))?;
            views.extend(self.catalog.versions(entity).rev().map(|definition| self.view(definition, &counts)));
        }
        Ok(views)
    }

    fn view(&self, definition: &Definition, counts: &[Count]) -> EntityView {
        let Definition { entity, version, schema, lifecycle, .. } = definition;
        let state = |name: &String| EntityState {
            name: name.clone(),
            title: title(name),
            is_initial: *name == lifecycle.initial,
            is_final: definition.is_final(name),
            records: counts
                .iter()
                .filter(|count| (count.version, &count.state) == (*version, name))
                .map(|count| count.records)
                .sum(),
        };
        let fields = schema.fields.iter().map(|(name, field)| EntityField {
            title: title(name),
            holds: reveal(&field.kind.in_words()),
            required: field.required,
        });
        EntityView {
            entity: entity.clone(),
            title: title(entity),
            version: *version,
            retired: !self.current.get(entity).is_some_and(|current| current.contains(version)),
            fields: fields.collect(),
            states: lifecycle.states.iter().map(state).collect(),
            operations: definition
                .operations
                .iter()
                .map(|(name, found)| self.operation(definition, name, found))
                .collect(),
            rules: rules(&definition.invariants),
        }
    }

    fn operation(&self, definition: &Definition, name: &str, operation: &Operation) -> EntityOperation {
        let arguments: Vec<String> = operation.arguments.fields.keys().cloned().collect();
        let is_told = operation.arguments.additional_fields
            || !operation.arguments_compared_with("human").is_empty()
            || arguments.iter().any(|name| self.filled.has(name));
        let way = |from: &String, to: &String| {
            let asks = match definition.destroys(operation, from) {
                true => Asks::Always,
                false if is_told => Asks::Sometimes,
                false => Asks::Never,
            };
            EntityMove { from: from.clone(), to: to.clone(), asks }
        };
        EntityOperation {
            title: title(name),
            moves: operation
                .transitions
                .iter()
                .flat_map(|ways| ways.from.iter().map(|from| way(from, &ways.to)))
                .collect(),
            sets: operation.sets().map(title).collect(),
            rules: rules(&operation.preconditions),
            arguments: arguments.iter().map(|name| reveal(name)).collect(),
        }
    }
}
