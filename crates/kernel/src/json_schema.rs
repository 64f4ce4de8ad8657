//! A schema as JSON Schema, for a tool's input.

use std::collections::BTreeMap;

use crate::{Field, FieldKind, Map, Number, Schema, Value};

impl Schema {
    pub fn json_schema(&self) -> Value {
        Value::Map(object(&self.fields, self.additional_fields))
    }
}

fn members<const N: usize>(members: [(&str, Option<Value>); N]) -> Map {
    members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

fn object(fields: &BTreeMap<String, Field>, is_open: bool) -> Map {
    let required = || fields.iter().filter(|(_, field)| field.required).map(|(name, _)| name.as_str());
    members([
        ("type", Some("object".into())),
        ("properties", Some(Value::Map(fields.iter().map(|(name, field)| (name.clone(), of(field))).collect()))),
        ("additionalProperties", Some(is_open.into())),
        ("required", required().next().map(|_| required().collect())),
    ])
}

fn of(field: &Field) -> Value {
    let typed = |name: &str| ("type", Some(name.into()));
    let ranged = |name: &str, min: &Option<Number>, max: &Option<Number>| {
        members([typed(name), ("minimum", min.clone().map(Value::Number)), ("maximum", max.clone().map(Value::Number))])
    };
    let mut schema = match &field.kind {
        FieldKind::String { min_length, max_length } => members([
            typed("string"),
            ("minLength", min_length.map(Into::into)),
            ("maxLength", max_length.map(Into::into)),
        ]),
        FieldKind::Integer { min, max } => ranged("integer", min, max),
        FieldKind::Number { min, max } => ranged("number", min, max),
        FieldKind::Boolean => members([typed("boolean")]),
        FieldKind::Enum { values } => {
            members([typed("string"), ("enum", Some(values.iter().map(String::as_str).collect()))])
        }
        FieldKind::Array { items } => members([typed("array"), ("items", Some(of(items)))]),
        FieldKind::Object { properties, additional_properties } => object(properties, *additional_properties),
        FieldKind::Ref { entity, .. } => {
            members([typed("string"), ("minLength", Some(1.into())), ("x-entity-ref", Some(entity.as_str().into()))])
        }
        FieldKind::Json => Map::new(),
    };
    schema.extend(members([("default", field.default.clone())]));
    Value::Map(schema)
}
