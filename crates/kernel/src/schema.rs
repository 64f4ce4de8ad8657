//! What fields and arguments may hold: their defaults, and their validation.

use std::collections::BTreeMap;

use keylend_policy::text::{counted, shorten};
use serde::Serialize;

use crate::template::LARGEST_VALUE;
use crate::{Map, Number, Value, is_blank};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Schema {
    pub fields: BTreeMap<String, Field>,
    pub additional_fields: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Field {
    #[serde(flatten)]
    pub kind: FieldKind,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FieldKind {
    String { min_length: Option<u32>, max_length: Option<u32> },
    Integer { min: Option<Number>, max: Option<Number> },
    Number { min: Option<Number>, max: Option<Number> },
    Boolean,
    Enum { values: Vec<String> },
    Array { items: Box<Field> },
    Object { properties: BTreeMap<String, Field>, additional_properties: bool },
    Ref { entity: String, inverse: Option<String>, acyclic: bool },
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// "arguments.lines[2].sku"
    pub path: String,
    pub message: String,
}

impl Schema {
    /// Stops once the value is too large to be valid.
    pub fn fill_defaults(&self, value: &mut Value) {
        fill_members(&self.fields, value, &mut (LARGEST_VALUE + 1));
    }

    pub(crate) fn mistakes(&self, value: &Value, path: &str) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        match value {
            Value::Map(map) => check_members(&self.fields, self.additional_fields, map, path, &mut mistakes),
            _ => mistakes.push(Mistake { path: path.into(), message: "must be an object".into() }),
        }
        mistakes
    }
}

impl Field {
    pub(crate) fn fill_defaults(&self, value: &mut Value, room: &mut usize) {
        match (&self.kind, value) {
            (FieldKind::Object { properties, .. }, value) => fill_members(properties, value, room),
            (FieldKind::Array { items }, Value::List(list)) => {
                list.iter_mut().for_each(|item| items.fill_defaults(item, room))
            }
            _ => {}
        }
    }

    pub(crate) fn check(&self, value: &Value, path: &str, mistakes: &mut Vec<Mistake>) {
        let message = match (&self.kind, value) {
            (FieldKind::Json, _) | (FieldKind::Boolean, Value::Bool(_)) => None,
            (FieldKind::String { min_length, max_length }, Value::Text(text)) => {
                too_long(text, *min_length, *max_length)
            }
            (FieldKind::Integer { min, max }, Value::Number(number)) if number.whole().is_some() => {
                out_of_range(number, min.as_ref(), max.as_ref())
            }
            (FieldKind::Number { min, max }, Value::Number(number)) => out_of_range(number, min.as_ref(), max.as_ref()),
            (FieldKind::Enum { values }, Value::Text(text)) if values.contains(text) => None,
            (FieldKind::Ref { .. }, Value::Text(text)) if !is_blank(text) => None,
            (FieldKind::Array { items }, Value::List(list)) => {
                list.iter().enumerate().for_each(|(at, item)| items.check(item, &format!("{path}[{at}]"), mistakes));
                None
            }
            (FieldKind::Object { properties, additional_properties }, Value::Map(map)) => {
                check_members(properties, *additional_properties, map, path, mistakes);
                None
            }
            (kind, value) => Some(format!("must be {}, not {}", kind.in_words(), shorten(&value.to_string(), 40))),
        };
        mistakes.extend(message.map(|message| Mistake { path: path.into(), message }));
    }
}

impl FieldKind {
    pub fn in_words(&self) -> String {
        match self {
            Self::String { .. } => "text".into(),
            Self::Integer { .. } => "a whole number".into(),
            Self::Number { .. } => "a number".into(),
            Self::Boolean => "true or false".into(),
            Self::Enum { values } => format!("one of {}", shorten(&values.join(", "), 400)),
            Self::Array { .. } => "a list".into(),
            Self::Object { .. } => "an object".into(),
            Self::Ref { entity, .. } => format!("the id of one {entity}"),
            Self::Json => "anything".into(),
        }
    }
}

fn fill_members(fields: &BTreeMap<String, Field>, value: &mut Value, room: &mut usize) {
    let Value::Map(map) = value else { return };
    for (name, field) in fields {
        if let Some(default) = field.default.as_ref().filter(|_| *room > 0 && !map.contains_key(name)) {
            *room = room.saturating_sub(name.len() + default.size());
            map.insert(name.clone(), default.clone());
        }
        map.get_mut(name).into_iter().for_each(|member| field.fill_defaults(member, room));
    }
}

fn check_members(fields: &BTreeMap<String, Field>, is_open: bool, map: &Map, path: &str, mistakes: &mut Vec<Mistake>) {
    let mistake = |name: &str, message: &str| Mistake { path: format!("{path}.{name}"), message: message.into() };
    for (name, field) in fields {
        match map.get(name) {
            Some(value) => field.check(value, &format!("{path}.{name}"), mistakes),
            None if field.required => mistakes.push(mistake(name, "is required")),
            None => {}
        }
    }
    let undeclared = map.keys().filter(|name| !is_open && !fields.contains_key(*name));
    mistakes.extend(undeclared.map(|name| mistake(name, "is not in the definition")));
}

fn too_long(text: &str, least: Option<u32>, most: Option<u32>) -> Option<String> {
    let length = text.chars().count() as u64;
    let short = least.map(u64::from).filter(|&least| length < least).map(|least| ("least", least));
    let (side, bound) = short.or(most.map(u64::from).filter(|&most| length > most).map(|most| ("most", most)))?;
    Some(format!("must have at {side} {}", counted(bound, "character")))
}

fn out_of_range(number: &Number, min: Option<&Number>, max: Option<&Number>) -> Option<String> {
    let low = min.filter(|min| number.compare(min).is_lt()).map(|min| ("least", min));
    let (side, bound) = low.or(max.filter(|max| number.compare(max).is_gt()).map(|max| ("most", max)))?;
    Some(format!("must be at {side} {bound}, not {number}"))
}
