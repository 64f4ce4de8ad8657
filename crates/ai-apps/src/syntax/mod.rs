//! Editing JSON, TOML and YAML without reformatting them.
//!
//! A library parses the text and says where each member is. An edit replaces a few byte ranges, and is kept only if
//! the result parses to exactly what was intended.

mod braces;
mod flaw;
mod json;
mod lines;
mod toml;
mod writing;
mod yaml;

use std::ops::Range;

pub(crate) use flaw::{Flaw, Mistake, Unsure, line_at};
use serde_json::{Map, Value};
use writing::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Json,
    /// With comments, but no trailing commas.
    CommentedJson,
    Jsonc,
    /// As READMEs write it.
    LooseJson,
    Toml,
    Yaml,
}

/// Where an object, table or mapping is in the text.
#[derive(Default)]
struct Block {
    /// Absent when its members are lines.
    braces: Option<Range<usize>>,
    members: Vec<Member>,
}

struct Member {
    name: String,
    /// From its name to the end of its value.
    whole: Range<usize>,
    value: Range<usize>,
    /// The stretches of a TOML table, which may be scattered.
    parts: Vec<Range<usize>>,
    block: Option<Block>,
}

impl Member {
    fn new(name: &str, start: usize, value: Range<usize>, block: Option<Block>) -> Self {
        Self { name: name.to_owned(), whole: start..value.end, value, parts: Vec::new(), block }
    }
}

/// A range of the text, and what takes its place. Those of one edit are in order and do not overlap.
type Splice = (Range<usize>, String);

/// Text that was taken out, and where it was in what remains.
pub(crate) type Piece = (usize, String);

pub(crate) struct Document {
    syntax: Syntax,
    text: String,
    value: Value,
    root: Block,
}

impl Document {
    pub(crate) fn parse(text: String, syntax: Syntax) -> Result<Self, Flaw> {
        let (value, root) = match syntax {
            Syntax::Toml => toml::parse(&text)?,
            Syntax::Yaml => yaml::parse(&text)?,
            _ => json::parse(&text, syntax)?,
        };
        Ok(Self { syntax, text, value, root })
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, name| value.get(name))
    }

    /// How the value at `path` is written.
    pub(crate) fn spelling(&self, path: &[&str]) -> Option<&str> {
        self.text.get(self.member(path)?.value.clone())
    }

    /// In the order of the text.
    pub(crate) fn names(&self, path: &[&str]) -> impl Iterator<Item = &str> {
        self.block(path).into_iter().flat_map(|block| &block.members).map(|member| member.name.as_str())
    }

    /// Refuses a text in which `path` could mean two things, or leads through something that has no members.
    pub(crate) fn require_clear(&self, path: &[&str]) -> Result<(), Flaw> {
        for (depth, &name) in path.iter().enumerate() {
            let (parent, rest) = path.split_at(depth);
            let mut named = self.block(parent).into_iter().flat_map(|block| &block.members).filter(|m| m.name == name);
            let Some(first) = named.next() else { break };
            if let Some(second) = named.next() {
                let mistake =
                    Mistake::Repeated { key: name.into(), first_line: line_at(&self.text, first.whole.start) };
                return Err(Flaw::at(&self.text, second.whole.start, mistake));
            }
            let is_null = self.get(parent).and_then(|parent| parent.get(name)).is_some_and(Value::is_null);
            if rest.len() > 1 && first.block.is_none() && !is_null {
                let mistake = if self.is_json() { Mistake::NotAnObject } else { Mistake::NotATable };
                return Err(Flaw::at(&self.text, first.whole.start, mistake(name.into())));
            }
        }
        Ok(())
    }

    /// Sets the value at `path`, making whatever leads to it.
    pub(crate) fn with(&self, path: &[&str], value: &Value) -> Result<Self, Unsure> {
        let depth = (1..=path.len()).take_while(|&depth| self.member(path.split_at(depth).0).is_some()).count();
        let (found, missing) = path.split_at(depth);
        let style = Style::of(self);
        let splices = match (self.block(found), missing.split_first()) {
            (Some(block), Some((name, below))) if block.braces.is_some() => {
                braces::append(&style, block, |margin| style.member(name, &nested(below, value), margin))
            }
            (Some(block), Some((name, below))) => match self.syntax {
                Syntax::Toml => lines::append_at_end(&style, &style.table(path, value)),
                Syntax::Yaml => {
                    lines::append(&style, block, |margin| style.mapping(name, &nested(below, value), margin))
                }
                _ => lines::append_at_end(&style, &style.value(&nested(path, value), Some(""))),
            },
            _ => {
                let member = self.member(found).ok_or(Unsure)?;
                vec![(member.value.clone(), style.replacement(member, &nested(missing, value)))]
            }
        };
        self.edited(&splices, path, Some(value))
    }

    /// Writes the value at `path` as `spelling`, which means `value`.
    pub(crate) fn respelt(&self, path: &[&str], spelling: &str, value: &Value) -> Result<Self, Unsure> {
        self.edited(&[(self.member(path).ok_or(Unsure)?.value.clone(), spelling.into())], path, Some(value))
    }

    pub(crate) fn without(&self, path: &[&str]) -> Result<(Self, Vec<Piece>), Unsure> {
        let (member, parent) = (self.member(path).ok_or(Unsure)?, path.split_last().ok_or(Unsure)?.1);
        let (block, style) = (self.block(parent).ok_or(Unsure)?, Style::of(self));
        let ranges = match block.braces {
            Some(_) => braces::remove(&style, block, member),
            None => lines::remove(&style, member),
        };
        let splices: Vec<Splice> = ranges.iter().map(|range| (range.clone(), String::new())).collect();
        let edited = self.edited(&splices, path, None)?;
        let pieces = ranges.into_iter().scan(0, |gone, range| {
            let piece = (range.start.checked_sub(*gone)?, self.text.get(range.clone())?.to_owned());
            *gone += range.len();
            Some(piece)
        });
        Ok((edited, pieces.collect()))
    }

    /// The reverse of [`without`](Self::without), if the text has not moved since.
    pub(crate) fn with_pieces(&self, path: &[&str], pieces: &[Piece], value: &Value) -> Result<Self, Unsure> {
        let splices: Vec<Splice> = pieces.iter().map(|(at, text)| (*at..*at, text.clone())).collect();
        self.edited(&splices, path, Some(value))
    }

    /// Puts what [`without`](Self::without) took after the other members.
    pub(crate) fn with_pieces_last(&self, path: &[&str], pieces: &[Piece], value: &Value) -> Result<Self, Unsure> {
        let (style, text) = (Style::of(self), pieces.iter().map(|(_, text)| text.as_str()).collect::<String>());
        let text = text.trim_matches(|c: char| c == ',' || c.is_ascii_whitespace());
        let splices = match self.block(path.split_last().ok_or(Unsure)?.1) {
            Some(block) if block.braces.is_some() => braces::append(&style, block, |_| text.into()),
            Some(block) if self.syntax == Syntax::Yaml => lines::append(&style, block, |_| text.into()),
            _ => lines::append_at_end(&style, text),
        };
        self.edited(&splices, path, Some(value))
    }

    /// Whether it is JSON that holds no value, only spaces or comments.
    pub(crate) fn lacks_braces(&self) -> bool {
        self.is_json() && self.root.braces.is_none()
    }

    fn is_json(&self) -> bool {
        !matches!(self.syntax, Syntax::Toml | Syntax::Yaml)
    }

    fn block(&self, path: &[&str]) -> Option<&Block> {
        if path.is_empty() { Some(&self.root) } else { self.member(path)?.block.as_ref() }
    }

    fn member(&self, path: &[&str]) -> Option<&Member> {
        let (name, parent) = path.split_last()?;
        self.block(parent)?.members.iter().find(|member| member.name == *name)
    }

    /// Makes the edit, provided that it leaves `value` at `path` and everything else as it was.
    fn edited(&self, splices: &[Splice], path: &[&str], value: Option<&Value>) -> Result<Self, Unsure> {
        let (mut text, mut done) = (String::new(), 0);
        for (range, replacement) in splices {
            text.extend([self.text.get(done..range.start).ok_or(Unsure)?, replacement]);
            done = range.end;
        }
        text.push_str(self.text.get(done..).ok_or(Unsure)?);
        let edited = Self::parse(text, self.syntax).map_err(|_| Unsure)?;
        let is_faithful = edited.get(path) == value
            && edited.require_clear(path).is_ok()
            && apart_from(edited.value.clone(), path) == apart_from(self.value.clone(), path);
        if is_faithful { Ok(edited) } else { Err(Unsure) }
    }
}

fn nested(path: &[&str], value: &Value) -> Value {
    path.iter().rev().fold(value.clone(), |value, &name| Map::from_iter([(name.to_owned(), value)]).into())
}

/// Without what is at `path`, or whatever leads only there.
fn apart_from(value: Value, path: &[&str]) -> Option<Value> {
    let (&name, below) = path.split_first()?;
    let Value::Object(mut members) = value else { return Some(value).filter(|value| !value.is_null()) };
    if let Some(rest) = members.remove(name).and_then(|inner| apart_from(inner, below)) {
        members.insert(name.into(), rest);
    }
    (!members.is_empty()).then(|| members.into())
}
