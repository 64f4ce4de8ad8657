//! A definition that has no defects. It serialises as a document that reads back the same, with its defaults spelled out.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::condition::Condition;
use crate::{Schema, Value};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Definition {
    pub entity: String,
    pub version: u32,
    pub schema: Schema,
    pub lifecycle: Lifecycle,
    pub invariants: Vec<Rule>,
    pub(crate) create: Creation,
    pub operations: BTreeMap<String, Operation>,
    pub(crate) projections: BTreeMap<String, Projection>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Lifecycle {
    pub initial: String,
    pub states: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Creation {
    pub emit: Option<EventTemplate>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Operation {
    pub transitions: Vec<Transition>,
    pub arguments: Schema,
    pub preconditions: Vec<Rule>,
    pub(crate) set: BTreeMap<String, Assignment>,
    pub(crate) emits: Vec<EventTemplate>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Transition {
    pub from: Vec<String>,
    pub to: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    pub name: Option<String>,
    pub(crate) assert: Condition,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Assignment {
    Increment { increment: Value },
    Clear { cleared: bool },
    Template(Value),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct EventTemplate {
    #[serde(rename = "type")]
    pub kind: String,
    pub payload: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Projection {
    pub key: String,
    pub in_state: Option<String>,
}

impl Definition {
    /// Whether no operation leads from it to another state.
    pub fn is_final(&self, state: &str) -> bool {
        self.operations.values().all(|operation| operation.next_state(state).is_none_or(|next| next == state))
    }

    /// Whether that operation, in that state, overwrites a field or enters a state with no way out.
    pub fn destroys(&self, operation: &Operation, from: &str) -> bool {
        operation.next_state(from).is_some_and(|to| !operation.set.is_empty() || self.is_ending(from, to))
    }

    /// Whether that move enters a state with no way out.
    pub fn is_ending(&self, from: &str, to: &str) -> bool {
        from != to && self.is_final(to)
    }
}

impl Operation {
    pub fn next_state(&self, state: &str) -> Option<&str> {
        let applies = |transition: &&Transition| transition.from.iter().any(|from| from == state);
        self.transitions.iter().find(applies).map(|transition| transition.to.as_str())
    }

    /// The arguments, by their paths, that a precondition compares with `word`.
    pub fn arguments_compared_with(&self, word: &str) -> Vec<&str> {
        self.preconditions
            .iter()
            .flat_map(|rule| rule.assert.compared_with(word))
            .filter_map(|found| found.strip_prefix("$args."))
            .collect()
    }

    /// The fields that it overwrites or clears.
    pub fn sets(&self) -> impl ExactSizeIterator<Item = &str> {
        self.set.keys().map(String::as_str)
    }
}
