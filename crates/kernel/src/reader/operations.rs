//! Reading operations: their transitions, assignments and events.

use std::collections::HashSet;

use super::place::Place;
use super::references::{Context, Site};
use super::{States, fields, rules};
use crate::definition::{Assignment, EventTemplate};
use crate::document::Shape;
use crate::template::reference;
use crate::{Field, FieldKind, Map, Operation, Schema, Transition, Value};

pub(super) const INVALID_TEMPLATE: &str = "invalid_template";

pub(super) fn operation(place: &Place<'_>, schema: &Schema, states: &States) -> Option<Operation> {
    place.with_keys(&["transitions", "arguments", "preconditions", "set", "emits", "emit"])?;
    let arguments = place.optional("arguments").map(Some).map(fields::schema).unwrap_or_default();
    let context = |site| Context { site, fields: schema, arguments: Some(&arguments) };
    if let Some((_, twin)) = place.optional("emits").zip(place.optional("emit")) {
        twin.malformed::<()>("“emit” is another name for “emits”, so give only one of them");
    }
    let emits = ["emits", "emit"].map(|key| place.each(key, |item| event(item, context(Site::Operation))));
    Some(Operation {
        transitions: transitions(place, states).unwrap_or_default(),
        preconditions: place.each("preconditions", |rule| rules::rule(rule, context(Site::Precondition))),
        set: place.each_named("set", |name, value| Some(assignment(name, value, context(Site::Operation)))),
        emits: emits.concat(),
        arguments,
    })
}

pub(super) fn event(place: &Place<'_>, context: Context<'_>) -> Option<EventTemplate> {
    place.with_keys(&["type", "payload"])?;
    let payload =
        place.given("payload").map_or(Value::Map(Map::new()), |payload| context.template(&payload, INVALID_TEMPLATE));
    Some(EventTemplate { kind: place.required("type")?.word("empty_event_type")?, payload })
}

fn transitions(operation: &Place<'_>, states: &States) -> Option<Vec<Transition>> {
    let list = operation.required("transitions")?;
    let (items, mut sources) = (list.items()?, HashSet::new());
    if items.is_empty() {
        list.report("no_transitions", "an operation needs at least one transition");
    }
    let transition = |place: &Place<'_>| {
        let to = place.with_keys(&["from", "to"])?.required("to").and_then(|to| states.named(&to, "unknown_to_state"));
        let from = place.required("from")?;
        let places = if matches!(from.node.shape, Shape::List(_)) { from.items()? } else { vec![from.clone()] };
        if places.is_empty() {
            from.report("empty_from_states", "this needs at least one state");
        }
        let source = |place: &Place<'_>| {
            let state = states.named(place, "unknown_from_state")?;
            if !sources.insert(state.clone()) {
                place
                    .report("ambiguous_transition", &format!("this operation already has a transition from “{state}”"));
            }
            Some(state)
        };
        Some(Transition { from: places.iter().filter_map(source).collect(), to: to? })
    };
    Some(items.iter().filter_map(transition).collect())
}

fn assignment(name: &str, place: &Place<'_>, context: Context<'_>) -> Assignment {
    let field = context.fields.fields.get(name);
    let is_known = field.is_some() || context.fields.additional_fields;
    if !is_known {
        place.report("unknown_set_field", &format!("the schema has no field “{name}”"));
    }
    let keys = if let Shape::Map(members) = &place.node.shape { members.len() } else { 0 };
    match (place.given("increment"), place.given("cleared"), keys) {
        (Some(amount), None, 1) => {
            if is_known {
                check_increment(field, place, &amount, context);
            }
            Assignment::Increment { increment: context.template(&amount, INVALID_TEMPLATE) }
        }
        (None, Some(flag), 1) => {
            if flag.node.scalar() != Some(&Value::Bool(true)) {
                flag.report("clear_flag_invalid", "this can only be true");
            }
            if is_known && field.is_none_or(|field| field.required) {
                place.report("clear_target_invalid", "only a declared field that is not required can be cleared");
            }
            Assignment::Clear { cleared: true }
        }
        (increment, cleared, _) => {
            if increment.and(cleared).is_some() && keys == 2 {
                place.report("set_assignment_conflict", "a field can't be both incremented and cleared");
            }
            Assignment::Template(context.template(place, INVALID_TEMPLATE))
        }
    }
}

fn check_increment(field: Option<&Field>, place: &Place<'_>, amount: &Place<'_>, context: Context<'_>) {
    let Some(Field { kind: kind @ (FieldKind::Integer { .. } | FieldKind::Number { .. }), required: true, .. }) = field
    else {
        return place.report("increment_target_invalid", "only a required integer or number can be incremented");
    };
    let takes_fractions = matches!(kind, FieldKind::Number { .. });
    let value = amount.node.value();
    let fits = match reference(&value).map(|reference| context.target(reference)) {
        None => value.number().is_some_and(|number| takes_fractions || number.whole().is_some()),
        Some(Ok(target)) => match target.kind {
            Some(FieldKind::Integer { .. }) => target.is_always_there,
            Some(FieldKind::Number { .. }) => target.is_always_there && takes_fractions,
            _ => false,
        },
        // It is reported as a bad reference.
        Some(Err(_)) => true,
    };
    if !fits {
        let message = format!("this must be {}, or a reference to one that is always present", kind.in_words());
        amount.report("increment_amount_invalid", &message);
    }
}
