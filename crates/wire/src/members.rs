//! A JSON object, opened one level deep.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const BULK: usize = 64 << 10;

/// Keys in the order in which they were written, each with its value's own JSON text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Members<'a>(Vec<(Cow<'a, str>, Cow<'a, str>)>);

impl<'a> Members<'a> {
    /// `None` unless `json` is an object.
    pub fn of(json: &'a str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, json)| json)
    }

    pub fn read<'s, T: Deserialize<'s>>(&'s self, key: &str) -> Option<T> {
        serde_json::from_str(self.get(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        let plain = self.get(key)?.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains('\\'));
        plain.map(str::to_owned).or_else(|| self.read(key))
    }

    pub fn object(&self, key: &str) -> Option<Members<'_>> {
        self.read(key)
    }

    /// The JSON text of each item, if the member is an array.
    pub fn items(&self, key: &str) -> Option<Vec<&str>> {
        Some(self.read::<Vec<&RawValue>>(key)?.into_iter().map(RawValue::get).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, json)| (&**key, &**json))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A member that is there keeps its place.
    pub fn set(&mut self, key: impl Into<Cow<'a, str>>, json: impl Into<Cow<'a, str>>) {
        let key = key.into();
        match self.0.iter_mut().find(|(name, _)| *name == key) {
            Some((_, old)) => *old = json.into(),
            None => self.0.push((key, json.into())),
        }
    }

    #[must_use]
    pub fn with(mut self, key: impl Into<Cow<'a, str>>, json: impl Into<Cow<'a, str>>) -> Self {
        self.set(key, json);
        self
    }

    /// Removes every member of that name.
    pub fn take(&mut self, key: &str) -> Option<Cow<'a, str>> {
        self.0.extract_if(.., |(name, _)| name == key).reduce(|first, _| first).map(|(_, json)| json)
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str, &str) -> bool) {
        self.0.retain(|(key, json)| is_kept(key, json));
    }

    pub fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<&str> = self.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys.array_windows().find(|[left, right]| left == right).map(|[key, _]| *key)
    }

    pub fn into_owned(self) -> Members<'static> {
        self.0.into_iter().map(|(key, json)| (key.into_owned(), json.into_owned())).collect()
    }

    pub fn json(&self) -> String {
        let mut json = String::with_capacity(self.length());
        self.write(&mut json);
        json
    }

    /// Takes out the largest value, if it is large.
    pub(crate) fn swap_bulk(&mut self, stand_in: &'static str) -> Option<String> {
        let (_, json) = self.0.iter_mut().filter(|(_, json)| json.len() > BULK).max_by_key(|(_, json)| json.len())?;
        Some(std::mem::replace(json, stand_in.into()).into_owned())
    }

    pub(crate) fn length(&self) -> usize {
        self.iter().map(|(key, json)| key.len() + json.len() + 4).sum::<usize>() + 2
    }

    pub(crate) fn write(&self, out: &mut String) {
        out.push('{');
        for (place, (key, json)) in self.iter().enumerate() {
            if place > 0 {
                out.push(',');
            }
            // A key seldom needs an escape, and several are written for every call.
            match key.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
                true => out.extend(["\"", key, "\":", json]),
                false => out.extend([&quoted(key), ":", json]),
            }
        }
        out.push('}');
    }
}

impl<'a, K: Into<Cow<'a, str>>, J: Into<Cow<'a, str>>> FromIterator<(K, J)> for Members<'a> {
    fn from_iter<I: IntoIterator<Item = (K, J)>>(members: I) -> Self {
        Self(members.into_iter().map(|(key, json)| (key.into(), json.into())).collect())
    }
}

/// Borrowed unless it holds an escape.
#[derive(serde::Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Members<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get().into()));
        }
        Ok(self)
    }
}

/// `text`, as a JSON string.
pub fn quoted(text: &str) -> String {
    // A string always serialises.
    serde_json::to_string(text).unwrap_or_default()
}

/// JSON texts, as a JSON array.
pub fn array(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut json = String::from("[");
    for item in items {
        json.extend([if json.len() == 1 { "" } else { "," }, item.as_ref()]);
    }
    json + "]"
}
