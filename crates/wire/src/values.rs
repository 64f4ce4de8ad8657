//! Looking all through JSON that has passed [`check_strictly`](crate::check_strictly).

use std::collections::BTreeMap;

use keylend_policy::text::shorten;
use serde_json::value::RawValue;

use crate::{Members, array, quoted};

enum Shape<'a> {
    Object(Members<'a>),
    Array(Vec<&'a RawValue>),
    Text(String),
    /// A number keeps its spelling: parsing it could round two different ones to the same.
    Literal(&'a str),
}

fn shape(json: &str) -> Shape<'_> {
    let parsed = match json.as_bytes().first() {
        Some(b'{') => Members::of(json).map(Shape::Object),
        Some(b'[') => serde_json::from_str(json).map(Shape::Array).ok(),
        Some(b'"') => serde_json::from_str(json).map(Shape::Text).ok(),
        _ => None,
    };
    parsed.unwrap_or(Shape::Literal(json))
}

/// The same for values that differ only in spacing, escapes or key order.
pub fn canonical(json: &str) -> String {
    match shape(json) {
        Shape::Object(members) => {
            let sorted: BTreeMap<_, _> = members.iter().map(|(key, json)| (key, canonical(json))).collect();
            Members::from_iter(sorted).json()
        }
        Shape::Array(items) => array(items.into_iter().map(|item| canonical(item.get()))),
        Shape::Text(text) => quoted(&text),
        Shape::Literal(json) => json.to_owned(),
    }
}

/// Visits each value, in words, with the keys that lead to it: "query › delete › from".
pub fn each_value(json: &str, path: &str, visit: &mut impl FnMut(&str, &str)) {
    let below = |key: &str| if path.is_empty() { shorten(key, 80) } else { format!("{path} › {}", shorten(key, 80)) };
    match shape(json) {
        Shape::Object(members) if !members.is_empty() => {
            members.iter().for_each(|(key, json)| each_value(json, &below(key), visit));
        }
        Shape::Array(items) if !items.is_empty() => {
            for (place, item) in (1_u64..).zip(items) {
                each_value(item.get(), &below(&place.to_string()), visit);
            }
        }
        Shape::Object(_) | Shape::Array(_) => visit(path, "(empty)"),
        Shape::Text(text) => visit(path, &format!("“{text}”")),
        Shape::Literal(json) => visit(path, json),
    }
}
