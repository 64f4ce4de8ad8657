//! JSON that every reader takes the same way.

use std::fmt;

use keylend_policy::text::shorten;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::members::Key;

/// Leaves room for a query's own limit of 32, whose levels take two here, and stays under serde_json's 128.
const DEEPEST: usize = 100;

/// Refuses great depth, and a repeated key, since two readers may each believe a different one.
/// Returns whether `json` is an object that has the key `sought`.
pub fn check_strictly(json: &str, sought: Option<&str>) -> serde_json::Result<bool> {
    Strict { depth: 0, sought }.deserialize(&mut serde_json::Deserializer::from_str(json))
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    depth: usize,
    sought: Option<&'a str>,
}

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
