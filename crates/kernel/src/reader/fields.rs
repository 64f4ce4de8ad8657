//! Reading schemas and their fields.

use std::collections::BTreeMap;

use super::place::Place;
use crate::template::LARGEST_VALUE;
use crate::{Field, FieldKind, Number, Schema};

const INVALID: &str = "invalid_field";
const COMMON_KEYS: [&str; 3] = ["type", "required", "default"];
const TYPES: [(&str, &[&str]); 9] = [
    ("string", &["min_length", "max_length"]),
    ("integer", &["min", "max"]),
    ("number", &["min", "max"]),
    ("boolean", &[]),
    ("enum", &["values"]),
    ("array", &["items"]),
    ("object", &["properties", "additional_properties"]),
    ("ref", &["entity", "inverse", "acyclic"]),
    ("json", &[]),
];

/// One that can't be read is taken as open, so that what refers to it is not blamed as well.
pub(super) fn schema(place: Option<Place<'_>>) -> Schema {
    match place.as_ref().and_then(|place| place.with_keys(&["fields", "additional_fields"])) {
        Some(place) => Schema { fields: fields(place, "fields"), additional_fields: place.flag("additional_fields") },
        None => Schema { fields: BTreeMap::new(), additional_fields: true },
    }
}

fn fields(place: &Place<'_>, key: &str) -> BTreeMap<String, Field> {
    place.each_named(key, |_, place| Some(field(place)))
}

/// One that can't be read is taken to hold anything, for the same reason.
fn field(place: &Place<'_>) -> Field {
    let Some(kind) = place.members().and_then(|members| kind(place, &members)) else {
        return Field { kind: FieldKind::Json, required: true, default: None };
    };
    let default = place.given("default");
    let field =
        Field { kind, required: place.flag("required"), default: default.as_ref().map(|place| place.node.value()) };
    if let Some((place, mut value)) = default.zip(field.default.clone()) {
        let mut mistakes = Vec::new();
        field.fill_defaults(&mut value, &mut { LARGEST_VALUE });
        field.check(&value, "the default", &mut mistakes);
        mistakes.iter().for_each(|mistake| place.report(INVALID, &format!("{} {}", mistake.path, mistake.message)));
    }
    field
}

fn kind(place: &Place<'_>, members: &[(&str, Place<'_>)]) -> Option<FieldKind> {
    let named = place.required("type")?;
    let name = named.text()?;
    let Some((_, own_keys)) = TYPES.iter().find(|(known, _)| *known == name) else {
        named.report_unknown("type", &name, &TYPES.map(|(known, _)| known));
        return None;
    };
    let keys = [&COMMON_KEYS, *own_keys].concat();
    for (key, member) in members.iter().filter(|(key, _)| !keys.contains(key)) {
        if TYPES.iter().any(|(_, others)| others.contains(key)) {
            member.report("constraint_not_applicable", &format!("“{key}” does not apply to the type {name}"));
        } else {
            member.report_unknown("key", key, &keys);
        }
    }
    let needed = |key: &str| {
        place.optional(key).or_else(|| {
            place.report(INVALID, &format!("the type {name} needs “{key}”"));
            None
        })
    };
    Some(match name.as_str() {
        "string" => {
            let (min_length, max_length) = bounds(place, ["min_length", "max_length"], Place::count, u32::gt)?;
            FieldKind::String { min_length, max_length }
        }
        "integer" | "number" => {
            let (min, max) =
                bounds(place, ["min", "max"], Place::number, |min: &Number, max| min.compare(max).is_gt())?;
            if name == "integer" { FieldKind::Integer { min, max } } else { FieldKind::Number { min, max } }
        }
        "boolean" => FieldKind::Boolean,
        "enum" => FieldKind::Enum { values: values(&needed("values")?)? },
        "array" => FieldKind::Array { items: field(&needed("items")?).into() },
        "object" => FieldKind::Object {
            properties: fields(place, "properties"),
            additional_properties: place.flag("additional_properties"),
        },
        "ref" => FieldKind::Ref {
            inverse: place.optional("inverse").and_then(|inverse| inverse.word(INVALID)),
            acyclic: place.flag("acyclic"),
            entity: target(&needed("entity")?)?,
        },
        _ => FieldKind::Json,
    })
}

fn bounds<'a, T>(
    place: &Place<'a>,
    keys: [&str; 2],
    read: impl Fn(&Place<'a>) -> Option<T>,
    is_above: impl Fn(&T, &T) -> bool,
) -> Option<(Option<T>, Option<T>)> {
    let [min, max] = keys.map(|key| read(&place.optional(key)?));
    if min.as_ref().zip(max.as_ref()).is_some_and(|(min, max)| is_above(min, max)) {
        place.report(INVALID, &keys.join(" is above "));
        return None;
    }
    Some((min, max))
}

fn values(place: &Place<'_>) -> Option<Vec<String>> {
    let values: Vec<_> = place.items()?.iter().map(Place::text).collect();
    if values.is_empty() {
        place.report(INVALID, "an enum needs at least one value");
        return None;
    }
    values.into_iter().collect()
}

fn target(place: &Place<'_>) -> Option<String> {
    let entity = place.word(INVALID).filter(|entity| !crate::is_blank(entity))?;
    let message = format!("it refers to “{entity}”, whose definition has to be added together with this one");
    place.findings.targets.borrow_mut().push((entity.clone(), place.defect("unknown_relation_target", &message)));
    Some(entity)
}
