//! A definition's text as a tree, each part of which knows its line.

mod fragments;
mod scalar;
mod yaml;

use crate::{Defect, Value};

pub const LARGEST_FILE: u64 = 1 << 20;
const DEEPEST: usize = 128;
/// Once aliases and fragments are expanded, since a few lines of those can stand for gigabytes.
const MOST_VALUES: usize = 100_000;
const MOST_TEXT: usize = 4 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// For a mapping's value, that of its key.
    pub line: usize,
    pub shape: Shape,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

/// UTF-8, or UTF-16 with its byte order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Defect> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let is_odd = |line: &str| line.contains('\0') || (is_damaged && line.contains(char::REPLACEMENT_CHARACTER));
    match text.lines().position(is_odd) {
        Some(at) => {
            Err(Defect::unreadable(at + 1, "this is not UTF-8 or UTF-16 text. Save the file as UTF-8").in_file(file))
        }
        None => Ok(text.into_owned()),
    }
}

pub(crate) fn parse(text: &str) -> Result<Node, Defect> {
    fragments::expand(yaml::parse(text)?)
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Shape::Map(members) = &self.shape else { return None };
        members.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub const fn scalar(&self) -> Option<&Value> {
        if let Shape::Scalar(value) = &self.shape { Some(value) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        self.scalar()?.text()
    }

    pub fn value(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(items) => items.iter().map(Self::value).collect(),
            Shape::Map(members) => Value::Map(members.iter().map(|(key, node)| (key.clone(), node.value())).collect()),
        }
    }
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        let shape = match value {
            Value::List(items) => Shape::List(items.into_iter().map(Self::from).collect()),
            Value::Map(map) => Shape::Map(map.into_iter().map(|(key, value)| (key, value.into())).collect()),
            scalar => Shape::Scalar(scalar),
        };
        Self { line: 1, shape }
    }
}

/// How large a document has grown.
#[derive(Default)]
struct Tally {
    values: usize,
    text: usize,
}

impl Tally {
    fn count(&mut self, text: Option<&str>, depth: usize, line: usize) -> Result<(), Defect> {
        (self.values, self.text) = (self.values + 1, self.text + text.map_or(0, str::len));
        if depth > DEEPEST {
            return Err(too_deep(line));
        }
        if self.values > MOST_VALUES || self.text > MOST_TEXT {
            let message = "with its aliases and fragments written out, it is over the limit of 100,000 values or 4 MiB";
            return Err(Defect::unreadable(line, message));
        }
        Ok(())
    }

    fn count_copy(&mut self, node: &Node, depth: usize, line: usize) -> Result<(), Defect> {
        self.count(node.text(), depth, line)?;
        match &node.shape {
            Shape::Scalar(_) => Ok(()),
            Shape::List(items) => items.iter().try_for_each(|item| self.count_copy(item, depth + 1, line)),
            Shape::Map(members) => members.iter().try_for_each(|(key, node)| {
                self.text += key.len();
                self.count_copy(node, depth + 1, line)
            }),
        }
    }
}

fn too_deep(line: usize) -> Defect {
    Defect::unreadable(line, &format!("this is nested more than {DEEPEST} levels deep"))
}
