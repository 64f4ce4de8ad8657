//! A call's arguments. They stay raw JSON, so that what a person approves is what the source gets.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use keylend_policy::text::{counted, reveal, shorten};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::{Argument, Failure};

/// Leaves room for a query's own limit of 32, whose levels take two here, and stays under serde_json's 128.
const DEEPEST: usize = 100;
const MOST_SHOWN: usize = 2000;
const LONGEST_SHOWN: usize = 2000;

/// A JSON object with no repeated key and a bounded depth.
#[derive(Debug)]
pub struct Arguments(Box<RawValue>);

impl Arguments {
    /// Also returns the value of `confirm_key`, which the source never sees.
    pub(crate) fn check(
        raw: Option<Box<RawValue>>,
        confirm_key: Option<&str>,
    ) -> Result<(Self, Option<String>), Failure> {
        let Some(raw) = raw else { return Ok((Self(RawValue::from_string("{}".into()).map_err(invalid)?), None)) };
        if !raw.get().starts_with('{') {
            return Err(Failure::invalid("arguments must be an object."));
        }
        let has_confirm = Strict { depth: 0, sought: confirm_key }.deserialize(&*raw).map_err(invalid)?;
        let Some(confirm_key) = confirm_key.filter(|_| has_confirm) else { return Ok((Self(raw), None)) };

        let Members(mut members) = serde_json::from_str(raw.get()).map_err(invalid)?;
        let confirm = members.extract_if(.., |(key, _)| key == confirm_key).next().map(|(_, value)| value.get());
        // Some models fill every declared argument, with "" or null for those they have no use for.
        let ticket = confirm.map(|text| serde_json::from_str(text).unwrap_or_else(|_| Some(text.to_owned())));
        let rest = object(members.iter().map(|(key, value)| (key.as_str(), value.get().to_owned())));
        Ok((Self(RawValue::from_string(rest).map_err(invalid)?), ticket.flatten().filter(|ticket| !ticket.is_empty())))
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Failure> {
        serde_json::from_str(self.as_str()).map_err(invalid)
    }

    /// The same for arguments that differ only in spacing, escapes or key order, as a model's repeat may.
    pub(crate) fn canonical(&self) -> String {
        canonical(&self.0)
    }

    /// Every value, for the approval window.
    pub(crate) fn listed(&self) -> Vec<Argument> {
        let (mut shown, mut left_out) = (Vec::new(), 0);
        each_value(&self.0, "", &mut |path, value| {
            if shown.len() < MOST_SHOWN {
                shown.push(Argument { path: reveal(path), value: reveal(&shorten(value, LONGEST_SHOWN)) });
            } else {
                left_out += 1;
            }
        });
        if left_out > 0 {
            shown.push(Argument {
                path: "…".into(),
                value: format!("{}, too many to show", counted(left_out, "more value")),
            });
        }
        shown
    }
}

fn invalid(error: serde_json::Error) -> Failure {
    let message = error.to_string();
    // The position is within text that the model never saw as such.
    Failure::invalid(format!("{}.", message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause)))
}

fn object<'a>(members: impl Iterator<Item = (&'a str, String)>) -> String {
    let members: Vec<_> = members.map(|(key, value)| format!("{}:{value}", serde_json::Value::from(key))).collect();
    format!("{{{}}}", members.join(","))
}

enum Shape<'a> {
    Object(Vec<(String, &'a RawValue)>),
    Array(Vec<&'a RawValue>),
    Text(String),
    /// A number keeps its spelling: parsing it could round two different ones to the same.
    Literal(&'a str),
}

fn shape(value: &RawValue) -> Shape<'_> {
    let text = value.get();
    let parsed = match text.as_bytes().first() {
        Some(b'{') => serde_json::from_str(text).map(|Members(members)| Shape::Object(members)).ok(),
        Some(b'[') => serde_json::from_str(text).map(Shape::Array).ok(),
        Some(b'"') => serde_json::from_str(text).map(Shape::Text).ok(),
        _ => None,
    };
    parsed.unwrap_or(Shape::Literal(text))
}

fn canonical(value: &RawValue) -> String {
    match shape(value) {
        Shape::Object(members) => {
            let sorted: BTreeMap<_, _> = members.iter().map(|(key, value)| (key.as_str(), canonical(value))).collect();
            object(sorted.into_iter())
        }
        Shape::Array(items) => format!("[{}]", items.into_iter().map(canonical).collect::<Vec<_>>().join(",")),
        Shape::Text(text) => serde_json::Value::from(text).to_string(),
        Shape::Literal(text) => text.to_owned(),
    }
}

fn each_value(value: &RawValue, path: &str, visit: &mut impl FnMut(&str, &str)) {
    let below = |key: &str| if path.is_empty() { shorten(key, 80) } else { format!("{path} › {}", shorten(key, 80)) };
    match shape(value) {
        Shape::Object(members) if !members.is_empty() => {
            members.iter().for_each(|(key, value)| each_value(value, &below(key), visit));
        }
        Shape::Array(items) if !items.is_empty() => {
            (1..).zip(items).for_each(|(place, item): (u64, _)| each_value(item, &below(&place.to_string()), visit));
        }
        Shape::Object(_) | Shape::Array(_) => visit(path, "(empty)"),
        Shape::Text(text) => visit(path, &format!("“{text}”")),
        Shape::Literal(text) => visit(path, text),
    }
}

/// An object's members, in the order in which they were written.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Walks a value, refusing a repeated key, since two readers may each believe a different one.
/// Yields whether the value is an object that has the key `sought`.
#[derive(Clone, Copy)]
struct Strict<'a> {
    depth: usize,
    sought: Option<&'a str>,
}

#[derive(serde::Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Strict<'_> {
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= DEEPEST {
            return Err(E::custom("the arguments are nested too deeply; a query may nest 32 levels at most"));
        }
        Ok(Self { depth: self.depth + 1, sought: None })
    }
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?),)*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<bool, E> { Ok(false) })*
    };
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = bool;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    accept! { visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str), }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<bool, A::Error> {
        let inside = self.inside()?;
        while items.next_element_seed(inside)?.is_some() {}
        Ok(false)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<bool, A::Error> {
        let inside = self.inside()?;
        let mut keys: Vec<Key<'de>> = Vec::new();
        while let Some(key) = map.next_key()? {
            map.next_value_seed(inside)?;
            keys.push(key);
        }
        keys.sort_unstable();
        match keys.array_windows().find(|[left, right]| left == right) {
            Some([Key(repeated), _]) => {
                Err(de::Error::custom(format!("the key {:?} is given twice", shorten(repeated, 80))))
            }
            None => Ok(keys.iter().any(|Key(key)| Some(key.as_ref()) == self.sought)),
        }
    }
}
