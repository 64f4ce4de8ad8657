//! Reading rules and their conditions.

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};

use super::place::Place;
use super::references::Context;
use crate::condition::{Comparison, Condition, Operator};
use crate::template::reference;
use crate::{Rule, Value, read_time};

const INVALID: &str = "invalid_rule";
const OPERATORS: &str = "all any not exists eq ne gt gte lt lte in contains before after starts_with ends_with";

pub(super) fn rule(place: &Place<'_>, context: Context<'_>) -> Option<Rule> {
    place.with_keys(&["name", "assert", "message"])?;
    let [name, message] = ["name", "message"].map(|key| place.optional(key)?.word(INVALID));
    Some(Rule { name, assert: condition(&place.required("assert")?, context)?, message })
}

fn condition(place: &Place<'_>, context: Context<'_>) -> Option<Condition> {
    let members = match place.node.scalar() {
        Some(Value::Bool(truth)) => return Some(Condition::Literal(*truth)),
        Some(_) => Vec::new(),
        None => place.members()?,
    };
    let [(operator, inner)] = members.as_slice() else {
        return place.malformed("a condition is true, false or a mapping with exactly one operator");
    };
    let children = || {
        let children: Vec<_> = inner.items()?.iter().map(|child| condition(child, context)).collect();
        if children.is_empty() {
            inner.report(INVALID, &format!("“{operator}” needs at least one condition"));
        }
        children.into_iter().collect::<Option<Vec<_>>>()
    };
    match *operator {
        "exists" => Some(Condition::Exists(context.template(inner, INVALID))),
        "not" => Some(Condition::Not(condition(inner, context)?.into())),
        "all" => children().map(Condition::All),
        "any" => children().map(Condition::Any),
        other => comparison(other, inner, context).map(Condition::Compare),
    }
}

fn comparison(name: &str, place: &Place<'_>, context: Context<'_>) -> Option<Comparison> {
    let word: StrDeserializer<'_, Error> = name.into_deserializer();
    let Ok(operator) = Operator::deserialize(word) else {
        place.report_unknown("operator", name, &Vec::from_iter(OPERATORS.split(' ')));
        return None;
    };
    let Ok(places) = <[Place<'_>; 2]>::try_from(place.items()?) else {
        return place.malformed(&format!("“{name}” takes a list of exactly two values"));
    };
    let operands = places.map(|place| {
        let operand = context.template(&place, INVALID);
        match operator {
            _ if reference(&operand).is_some() => {}
            Operator::Before | Operator::After if operand.text().and_then(read_time).is_none() => {
                place.report(INVALID, "this must be a time such as 2026-08-25 or 2026-08-25T12:00:00Z, with no offset");
            }
            Operator::StartsWith | Operator::EndsWith if operand.text().is_none() => {
                place.report(INVALID, &format!("“{name}” compares text"));
            }
            _ => {}
        }
        operand
    });
    Some(Comparison { operator, operands })
}
