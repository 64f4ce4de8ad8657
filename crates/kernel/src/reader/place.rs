//! One place in a document. Reading it as the wrong thing notes a defect, and reading goes on.

use std::cell::RefCell;

use crate::document::{Node, Shape};
use crate::{Defect, Number, Value, is_blank};

const MALFORMED: &str = "malformed";
/// The keys, types and operators of the `service/*` dialects.
const SERVICE_WORDS: [&str; 14] = [
    "alphabet",
    "binary64",
    "compare",
    "for_all",
    "for_any",
    "identity",
    "map",
    "outcomes",
    "relations",
    "response",
    "responses",
    "scales",
    "truthy",
    "union",
];

#[derive(Default)]
pub(super) struct Findings {
    pub defects: RefCell<Vec<Defect>>,
    /// The entities that references point at, each with the defect that it is if that is not mounted.
    pub targets: RefCell<Vec<(String, Defect)>>,
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    pub node: &'a Node,
    pub path: String,
    pub findings: &'a Findings,
}

impl<'a> Place<'a> {
    pub fn defect(&self, kind: &'static str, message: &str) -> Defect {
        Defect::new(self.node.line, &self.path, kind, message)
    }

    pub fn report(&self, kind: &'static str, message: &str) {
        self.findings.defects.borrow_mut().push(self.defect(kind, message));
    }

    pub fn malformed<T>(&self, message: &str) -> Option<T> {
        self.report(MALFORMED, message);
        None
    }

    /// `what` is "key", "type" or "operator".
    pub fn report_unknown(&self, what: &str, word: &str, known: &[&str]) {
        if SERVICE_WORDS.contains(&word) {
            let message = format!("the {what} “{word}” belongs to the service dialects, which Keylend does not run");
            return self.report("semantics_key_not_available", &message);
        }
        self.report(MALFORMED, &format!("there is no {what} “{word}” here. There are: {}", known.join(", ")));
    }

    fn below(&self, key: &str, node: &'a Node) -> Self {
        let path = if self.path.is_empty() { key.to_owned() } else { format!("{:.300}.{key}", self.path) };
        Self { node, path, findings: self.findings }
    }

    /// Even a null.
    pub fn given(&self, key: &str) -> Option<Self> {
        self.node.get(key).map(|node| self.below(key, node))
    }

    /// A key with nothing after it counts as left out.
    pub fn optional(&self, key: &str) -> Option<Self> {
        self.given(key).filter(|place| place.node.scalar() != Some(&Value::Null))
    }

    pub fn required(&self, key: &str) -> Option<Self> {
        self.optional(key).or_else(|| self.malformed(&format!("“{key}” is missing")))
    }

    pub fn members(&self) -> Option<Vec<(&'a str, Self)>> {
        let Shape::Map(members) = &self.node.shape else {
            return self.malformed("this must be a mapping of keys to values");
        };
        Some(members.iter().map(|(key, node)| (key.as_str(), self.below(key, node))).collect())
    }

    /// `None` unless it is a mapping.
    pub fn with_keys(&self, known: &[&str]) -> Option<&Self> {
        for (key, place) in self.members()?.iter().filter(|(key, _)| !known.contains(key)) {
            place.report_unknown("key", key, known);
        }
        Some(self)
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        let Shape::List(items) = &self.node.shape else { return self.malformed("this must be a list") };
        let item = |(at, node)| Self { node, path: format!("{:.300}[{at}]", self.path), findings: self.findings };
        Some(items.iter().enumerate().map(item).collect())
    }

    /// Those under `key` that can be read.
    pub fn each<T>(&self, key: &str, read: impl FnMut(&Self) -> Option<T>) -> Vec<T> {
        self.optional(key).and_then(|list| list.items()).unwrap_or_default().iter().filter_map(read).collect()
    }

    pub fn each_named<T, C>(&self, key: &str, mut read: impl FnMut(&str, &Self) -> Option<T>) -> C
    where
        C: FromIterator<(String, T)>,
    {
        let members = self.optional(key).and_then(|mapping| mapping.members()).unwrap_or_default();
        members.iter().filter_map(|(name, place)| Some(((*name).to_owned(), read(name, place)?))).collect()
    }

    pub fn text(&self) -> Option<String> {
        match self.node.scalar() {
            Some(Value::Text(text)) => Some(text.clone()),
            Some(word @ (Value::Bool(_) | Value::Number(_))) => {
                self.malformed(&format!("this must be text: write \"{word}\""))
            }
            _ => self.malformed("this must be text"),
        }
    }

    /// Text that is not blank.
    pub fn word(&self, kind: &'static str) -> Option<String> {
        let text = self.text()?;
        if is_blank(&text) {
            self.report(kind, "this must not be blank");
        }
        Some(text)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.optional(key).is_some_and(|place| match place.node.scalar() {
            Some(Value::Bool(flag)) => *flag,
            _ => place.malformed("this must be true or false").unwrap_or(true),
        })
    }

    pub fn number(&self) -> Option<Number> {
        self.node.scalar().and_then(Value::number).cloned().or_else(|| self.malformed("this must be a number"))
    }

    pub fn count(&self) -> Option<u32> {
        let count = self.number()?.whole().and_then(|whole| whole.try_into().ok());
        count.or_else(|| self.malformed("this must be a whole number from 0 to 4,294,967,295"))
    }
}
