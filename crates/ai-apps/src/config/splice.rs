//! Changing one property of a JSON text. Each edit replaces one byte range, so nothing else can be reformatted,
//! and new text copies the layout around it.

use std::ops::Range;

use jsonc_parser::ast::{Object, ObjectProp};
use jsonc_parser::common::Ranged;

pub(super) const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];
const LINE_BREAKS: [char; 2] = ['\r', '\n'];

/// JSON that is about to be written.
pub(super) enum Fragment<'a> {
    String(&'a str),
    Strings(&'a [String]),
    Object(Vec<(&'a str, Fragment<'a>)>),
}

pub(super) struct Splicer<'a> {
    text: &'a str,
    newline: &'static str,
    /// One level of indentation, or `None` for a file written on one line.
    indent: Option<&'a str>,
}

impl<'a> Splicer<'a> {
    pub(super) fn new(text: &'a str, root: &Object) -> Self {
        let newline = match text.find(LINE_BREAKS).and_then(|at| text.as_bytes().get(at..)) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        let indent = match root.properties.first() {
            Some(first) => own_margin(text, first.start()),
            None => Some("  "),
        };
        Self { text, newline, indent }
    }

    pub(super) fn append(&self, object: &Object, name: &str, value: &Fragment) -> String {
        if let Some(last) = object.properties.last() {
            let margin = own_margin(self.text, last.start());
            let property = self.property(name, value, margin);
            return self.splice(last.end()..last.end(), &format!(",{}{property}", self.new_line(margin)));
        }
        let outer = self.indent.map(|_| line_margin(self.text, object.start()));
        let inner = self.deeper(outer);
        let closing = if object.text(self.text).contains(LINE_BREAKS) { String::new() } else { self.new_line(outer) };
        let property = self.property(name, value, inner.as_deref());
        let inside = object.start() + 1;
        self.splice(inside..inside, &format!("{}{property}{closing}", self.new_line(inner.as_deref())))
    }

    pub(super) fn replace_value(&self, property: &ObjectProp, value: &Fragment) -> String {
        let rendered = self.render(value, own_margin(self.text, property.start()));
        self.splice(property.value.start()..property.value.end(), &rendered)
    }

    /// Takes out what [`append`](Self::append) put in. `None` if there is no such property.
    pub(super) fn remove(&self, object: &Object, name: &str) -> Option<String> {
        let index = object.properties.iter().position(|property| property.name.as_str() == name)?;
        let property = object.properties.get(index)?;
        let previous = index.checked_sub(1).and_then(|index| object.properties.get(index));
        let range = match (previous, object.properties.get(index + 1)) {
            (Some(previous), _) => previous.end()..property.end(),
            (None, Some(next)) => property.start()..next.start(),
            (None, None) => {
                let closing = self.new_line(self.indent.map(|_| line_margin(self.text, object.start())));
                let rest = self.text.get(property.end()..object.end())?;
                let closing_is_ours = rest.strip_prefix(&closing).is_some_and(|rest| !rest.contains(LINE_BREAKS));
                object.start() + 1..property.end() + if closing_is_ours { closing.len() } else { 0 }
            }
        };
        Some(self.splice(range, ""))
    }

    fn splice(&self, range: Range<usize>, replacement: &str) -> String {
        let mut text = self.text.to_owned();
        text.replace_range(range, replacement);
        text
    }

    /// `margin` is the indentation of the line on which the property starts; `None` keeps it all on that line.
    fn property(&self, name: &str, value: &Fragment, margin: Option<&str>) -> String {
        let colon = if margin.is_some() { ": " } else { ":" };
        format!("{}{colon}{}", quoted(name), self.render(value, margin))
    }

    fn render(&self, value: &Fragment, margin: Option<&str>) -> String {
        match value {
            Fragment::String(text) => quoted(text),
            Fragment::Strings(items) => {
                let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
                format!("[{}]", items.join(if margin.is_some() { ", " } else { "," }))
            }
            Fragment::Object(properties) => {
                let inner = self.deeper(margin);
                let inner = inner.as_deref();
                let lines: Vec<String> = properties
                    .iter()
                    .map(|(name, value)| self.new_line(inner) + &self.property(name, value, inner))
                    .collect();
                format!("{{{}{}}}", lines.join(","), self.new_line(margin))
            }
        }
    }

    fn deeper(&self, margin: Option<&str>) -> Option<String> {
        margin.map(|margin| [margin, self.indent.unwrap_or("  ")].concat())
    }

    fn new_line(&self, margin: Option<&str>) -> String {
        margin.map(|margin| [self.newline, margin].concat()).unwrap_or_default()
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn line_before(text: &str, offset: usize) -> &str {
    text.get(..offset).and_then(|before| before.rsplit(LINE_BREAKS).next()).unwrap_or_default()
}

/// The indentation of the line that holds `offset`.
fn line_margin(text: &str, offset: usize) -> &str {
    line_before(text, offset).split(|character| !WHITESPACE.contains(&character)).next().unwrap_or_default()
}

/// The indentation of what starts at `offset`, if it is the first thing on its line.
fn own_margin(text: &str, offset: usize) -> Option<&str> {
    Some(line_before(text, offset)).filter(|before| before.trim_matches(WHITESPACE).is_empty())
}
