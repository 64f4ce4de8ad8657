//! New text, in the layout of the text around it.

use serde_json::{Map, Value};

use super::{Document, Member, Syntax};

pub(super) const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];
pub(super) const LINE_BREAKS: [char; 2] = ['\r', '\n'];
/// The order in which people expect to read an entry. Other keys follow.
const FIRST_KEYS: [&str; 6] = ["type", "name", "enabled", "command", "cmd", "args"];

/// A `margin` is the indentation of the line on which something starts. `None` keeps it all on that line.
pub(super) struct Style<'a> {
    pub text: &'a str,
    pub syntax: Syntax,
    pub newline: &'static str,
    /// Whether what is in braces is spread over lines.
    pub spreads: bool,
    indent: &'a str,
    is_json: bool,
}

impl<'a> Style<'a> {
    pub(super) fn of(document: &'a Document) -> Self {
        let (text, is_json) = (document.text.as_str(), document.is_json());
        let newline = match text.find(LINE_BREAKS).and_then(|at| text.as_bytes().get(at..)) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let first = document.root.members.first().filter(|_| is_json);
        let indent = first.map_or(Some("  "), |first| own_margin(text, first.whole.start));
        let spreads = is_json && indent.is_some();
        Self { text, syntax: document.syntax, newline, spreads, indent: indent.unwrap_or("  "), is_json }
    }

    /// Where the members that follow this one in braces would start.
    pub(super) fn margin_of(&self, member: &Member) -> Option<&'a str> {
        own_margin(self.text, member.whole.start).filter(|_| self.is_json)
    }

    pub(super) fn deeper(&self, margin: Option<&str>) -> Option<String> {
        margin.map(|margin| [margin, self.indent].concat())
    }

    pub(super) fn new_line(&self, margin: Option<&str>) -> String {
        margin.map(|margin| [self.newline, margin].concat()).unwrap_or_default()
    }

    /// A YAML value's range starts right after its colon.
    pub(super) fn replacement(&self, member: &Member, value: &Value) -> String {
        let space = if self.syntax == Syntax::Yaml { " " } else { "" };
        format!("{space}{}", self.value(value, self.margin_of(member)))
    }

    pub(super) fn member(&self, name: &str, value: &Value, margin: Option<&str>) -> String {
        let sign = if self.syntax == Syntax::Toml { " =" } else { ":" };
        format!("{}{sign}{}{}", self.key(name), self.space(margin), self.value(value, margin))
    }

    pub(super) fn value(&self, value: &Value, margin: Option<&str>) -> String {
        match value {
            Value::String(text) => quoted(text),
            Value::Array(items) => {
                let items: Vec<String> = items.iter().map(|item| self.value(item, margin)).collect();
                format!("[{}]", items.join(&format!(",{}", self.space(margin))))
            }
            Value::Object(members) if !members.is_empty() => {
                let inner = self.deeper(margin);
                let inner = inner.as_deref();
                let line = |(name, value)| self.new_line(inner) + &self.member(name, value, inner);
                let lines: Vec<String> = in_order(members).map(line).collect();
                format!("{{{}{}}}", lines.join(if self.is_json { "," } else { ", " }), self.new_line(margin))
            }
            other => other.to_string(),
        }
    }

    /// A TOML table, after a blank line.
    pub(super) fn table(&self, path: &[&str], value: &Value) -> String {
        let header = format!("[{}]", path.iter().map(|name| self.key(name)).collect::<Vec<_>>().join("."));
        let members = value.as_object().into_iter().flat_map(in_order);
        members.fold(header, |table, (name, value)| table + self.newline + &self.member(name, value, None))
    }

    /// A YAML member, with a line for each of its own.
    pub(super) fn mapping(&self, name: &str, value: &Value, margin: &str) -> String {
        let Some(members) = value.as_object().filter(|members| !members.is_empty()) else {
            return self.member(name, value, None);
        };
        let inner = [margin, self.indent].concat();
        in_order(members).fold(format!("{}:", self.key(name)), |text, (name, value)| {
            text + self.newline + &inner + &self.mapping(name, value, &inner)
        })
    }

    fn key(&self, name: &str) -> String {
        let is_bare = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_bare && !self.is_json { name.into() } else { quoted(name) }
    }

    fn space(&self, margin: Option<&str>) -> &'static str {
        if self.is_json && margin.is_none() { "" } else { " " }
    }
}

fn in_order(members: &Map<String, Value>) -> impl Iterator<Item = (&str, &Value)> {
    let mut members: Vec<_> = members.iter().map(|(name, value)| (name.as_str(), value)).collect();
    members.sort_by_key(|(name, _)| FIRST_KEYS.iter().position(|key| key == name).unwrap_or(FIRST_KEYS.len()));
    members.into_iter()
}

/// A JSON string, which TOML and YAML read alike once the characters that they forbid are escaped too.
fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.to_string(),
    };
    Value::from(text).to_string().chars().map(escaped).collect()
}

pub(super) fn line_before(text: &str, offset: usize) -> &str {
    text.get(..offset).and_then(|before| before.rsplit(LINE_BREAKS).next()).unwrap_or_default()
}

/// The indentation of the line that holds `offset`.
pub(super) fn line_margin(text: &str, offset: usize) -> &str {
    line_before(text, offset).split(|character| !WHITESPACE.contains(&character)).next().unwrap_or_default()
}

/// The indentation of what starts at `offset`, if it is the first thing on its line.
fn own_margin(text: &str, offset: usize) -> Option<&str> {
    Some(line_before(text, offset)).filter(|before| before.trim_matches(WHITESPACE).is_empty())
}
