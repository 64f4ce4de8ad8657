//! Reading a JSON object strictly, with errors from which a model can mend its call.

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use serde_json::{Map, Value};

const MOST_CHOICES: usize = 50;

/// "Did you mean "where"? Choose from: from, where."
pub(crate) fn choices<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let wrong = shorten(wrong, 80).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&wrong, &name.to_lowercase());
    let closest = known.iter().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    let guess = closest.filter(|(likeness, _)| *likeness > 0.8).map(|(_, name)| format!("Did you mean {name:?}? "));
    match known.split_at_checked(MOST_CHOICES) {
        _ if known.is_empty() => "There are none.".into(),
        Some((first, [_, ..])) => format!("{}Choose from: {}, and more.", guess.unwrap_or_default(), first.join(", ")),
        _ => format!("{}Choose from: {}.", guess.unwrap_or_default(), known.join(", ")),
    }
}

/// An object with no unknown key. A null counts as left out.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a> {
    what: &'static str,
    members: &'a Map<String, Value>,
}

impl<'a> Fields<'a> {
    pub fn of(value: &'a Value, what: &'static str, known: &[&str]) -> Result<Self, Failure> {
        let shape = || Failure::invalid(format!("{what} must be an object, with keys from: {}.", known.join(", ")));
        let members = value.as_object().ok_or_else(shape)?;
        match members.keys().find(|key| !known.contains(&key.as_str())) {
            Some(key) => {
                let known = choices(key, known.iter().copied());
                Err(Failure::invalid(format!("unknown key {:?} in {what}. {known}", shorten(key, 80))))
            }
            None => Ok(Self { what, members }),
        }
    }

    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.even_null(key).filter(|value| !value.is_null())
    }

    pub fn even_null(self, key: &str) -> Option<&'a Value> {
        self.members.get(key)
    }

    pub fn typed<T>(
        self,
        key: &str,
        kind: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        self.get(key).map(|value| read(value).ok_or_else(|| self.needs(key, kind))).transpose()
    }

    pub fn needs(self, key: &str, kind: &str) -> Failure {
        Failure::invalid(format!("{key:?} in {} must be {kind}.", self.what))
    }

    pub fn text(self, key: &str) -> Result<&'a str, Failure> {
        self.optional_text(key)?.ok_or_else(|| Failure::invalid(format!("{key:?} is missing from {}.", self.what)))
    }

    pub fn optional_text(self, key: &str) -> Result<Option<&'a str>, Failure> {
        self.typed(key, "a string", Value::as_str)
    }

    pub fn flag(self, key: &str) -> Result<bool, Failure> {
        Ok(self.typed(key, "true or false", Value::as_bool)?.unwrap_or_default())
    }

    pub fn list(self, key: &str, most: usize) -> Result<&'a [Value], Failure> {
        match self.typed(key, "an array", Value::as_array)? {
            Some(items) if items.len() > most => Err(self.needs(key, &format!("an array of at most {most} items"))),
            items => Ok(items.map_or(&[], Vec::as_slice)),
        }
    }

    pub fn names(self, key: &str, most: usize) -> Result<Vec<&'a str>, Failure> {
        let names: Option<_> = self.list(key, most)?.iter().map(Value::as_str).collect();
        names.ok_or_else(|| self.needs(key, "an array of column names"))
    }

    /// One of a few words, in any case.
    pub fn word<T: Copy>(self, key: &str, words: &[(&str, T)]) -> Result<Option<T>, Failure> {
        let Some(given) = self.optional_text(key)? else { return Ok(None) };
        let meaning =
            words.iter().find(|(word, _)| word.eq_ignore_ascii_case(given)).map(|(_, meaning)| Some(*meaning));
        let known = || words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
        meaning.ok_or_else(|| self.needs(key, &format!("one of: {}", known())))
    }
}
