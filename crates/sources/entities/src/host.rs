//! Who is acting. The gate knows that, so the model is never believed about it.

use jiff::Timestamp;
use keylend_kernel::{Operation, Value};
use keylend_store::Filled;

use crate::commit::Recording;

#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub filled: &'a Filled,
    pub actor: &'a str,
    /// A person has approved the call, or would have to.
    pub is_person: bool,
}

/// As this computer knows them. Nothing that an AI app sets has a say in it.
pub(crate) fn person() -> String {
    let names = [whoami::realname(), whoami::username()].into_iter().flatten();
    // On Linux the full name is followed by a room and telephone numbers.
    let mut names = names.map(|name| name.trim_end_matches(',').trim().to_owned());
    names.find(|name| !name.is_empty()).unwrap_or_else(|| "the owner".into())
}

/// Stands in for what the host will fill in, so that nothing the model gave there can make a call malformed.
pub(crate) fn blank_recording(input: &mut Value) {
    if let Value::Map(input) = input
        && let Some(Value::Map(recording)) = input.get_mut("recording")
    {
        recording.extend([("actor".into(), Value::Null), ("recorded_at".into(), "-".into())]);
    }
}

pub(crate) fn without_filled(filled: &Filled, mut arguments: Value) -> Value {
    if let Value::Map(map) = &mut arguments {
        map.retain(|name, _| !filled.has(name));
    }
    arguments
}

impl Host<'_> {
    pub fn recording(&self, given: &Recording) -> Recording {
        let recorded_at = format!("{:.3}", Timestamp::now());
        Recording { actor: Some(self.actor.into()), recorded_at, ..given.clone() }
    }

    /// Those that the operation has no use for are dropped.
    pub fn arguments(&self, operation: &Operation, given: Value) -> Value {
        let mut arguments = without_filled(self.filled, given);
        if let Value::Map(map) = &mut arguments {
            let role = if self.is_person { "human" } else { "agent" };
            let values =
                self.filled.actors().map(|name| (name, self.actor)).chain(self.filled.roles().map(|name| (name, role)));
            let schema = &operation.arguments;
            let taken = values.filter(|(name, _)| schema.additional_fields || schema.fields.contains_key(*name));
            map.extend(taken.map(|(name, value)| (name.to_owned(), value.into())));
        }
        arguments
    }
}
