//! Reading YAML, or JSON, strictly: one document, no repeated key, and no merge key.

use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StrInput};

use super::{Node, Shape, Tally, scalar, too_deep};
use crate::{Defect, Value};

const NO_BREAK_SPACE: char = '\u{A0}';

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    tally: Tally,
    /// The copies in `anchors`.
    anchored: Tally,
}

pub(super) fn parse(text: &str) -> Result<Node, Defect> {
    let mut reader = Reader {
        text,
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        tally: Tally::default(),
        anchored: Tally::default(),
    };
    let mut root = None;
    while let Some((event, line)) = reader.event()? {
        if matches!(event, Event::DocumentStart { .. }) {
            let document = reader.node(0)?.filter(|node| node.scalar() != Some(&Value::Null));
            if root.is_some() && document.is_some() {
                return Err(Defect::unreadable(
                    line,
                    "a second document starts here. Give each definition its own file",
                ));
            }
            root = root.or(document);
        }
    }
    root.ok_or_else(|| Defect::unreadable(1, "the file is empty"))
}

/// What copying from a chat or a web page leaves behind.
fn pasted_fault(text: &str) -> Option<Defect> {
    (1..).zip(text.lines()).find_map(|(line, written)| {
        let cause = if written.starts_with("```") {
            "this line is a Markdown code fence. Take it out"
        } else if written.trim_start_matches(' ').starts_with(NO_BREAK_SPACE) {
            "this line is indented with no-break spaces, as on a web page. YAML takes only plain spaces"
        } else {
            return None;
        };
        Some(Defect::unreadable(line, cause))
    })
}

impl<'a> Reader<'a> {
    fn event(&mut self) -> Result<Option<(Event<'a>, usize)>, Defect> {
        let found = self.parser.next_event().transpose().map_err(|error| self.in_words(&error))?;
        Ok(found.map(|(event, span)| (event, span.start.line())))
    }

    fn in_words(&self, error: &ScanError) -> Defect {
        let line = error.marker().line();
        // The parser may name the value before the tab.
        let near = if *error.kind() == ErrorKind::TabInPlainScalar { usize::MAX } else { 1 };
        let mut lines = (1..).zip(self.text.lines()).skip(line.saturating_sub(1)).take(near);
        let tabbed = lines.find(|(_, written)| written.trim_start_matches(' ').starts_with('\t'));
        match (error.kind(), tabbed) {
            (ErrorKind::RecursionLimitExceeded, _) => too_deep(line),
            (_, Some((line, _))) if !self.text.trim_start().starts_with('{') => {
                Defect::unreadable(line, "this line is indented with a tab. YAML takes only spaces")
            }
            _ => pasted_fault(self.text)
                .filter(|defect| defect.line.abs_diff(line) <= 1)
                .unwrap_or_else(|| Defect::unreadable(line, &format!("this is not valid YAML: {}", error.info()))),
        }
    }

    /// `None` at the end of a list or a mapping.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Defect> {
        let Some((event, line)) = self.event()? else { return Ok(None) };
        if let Some(alias) = event.alias_id() {
            let target =
                self.anchors.get(&alias).ok_or_else(|| Defect::unreadable(line, "this alias is inside itself"))?;
            self.tally.count_copy(target, depth, line)?;
            return Ok(Some(target.clone()));
        }
        let is_text = event.tag().is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        if let Some(tag) = event.tag().filter(|_| !is_text) {
            return Err(Defect::unreadable(line, &format!("the tag {} has no meaning here", tag.original())));
        }
        if event.is_node() {
            self.tally.count(event.scalar().map(|(text, _)| text), depth, line)?;
        }
        let shape = match &event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } if !is_text => {
                Shape::Scalar(scalar::plain(value).map_err(|cause| Defect::unreadable(line, cause))?)
            }
            Event::Scalar { value, .. } => Shape::Scalar(value.as_ref().into()),
            Event::SequenceStart { .. } => {
                Shape::List(std::iter::from_fn(|| self.node(depth + 1).transpose()).collect::<Result<_, _>>()?)
            }
            Event::MappingStart { .. } => Shape::Map(self.members(depth + 1)?),
            _ => return Ok(None),
        };
        let node = Node { line, shape };
        if let Some(anchor) = event.anchor_id() {
            self.anchored.count_copy(&node, 0, line)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn members(&mut self, depth: usize) -> Result<Vec<(String, Node)>, Defect> {
        let (mut members, mut lines) = (Vec::new(), HashMap::new());
        while let Some(Node { line, shape }) = self.node(depth)? {
            let key = match shape {
                Shape::Scalar(Value::Text(key)) => key,
                Shape::Scalar(other) => other.to_string(),
                _ => return Err(Defect::unreadable(line, "a key must be a word, not a list or a mapping")),
            };
            if key.starts_with(NO_BREAK_SPACE)
                && let Some(defect) = pasted_fault(self.text)
            {
                return Err(defect);
            }
            if key == "<<" {
                return Err(Defect::unreadable(line, "the merge key << is not supported. Use $defs and $ref"));
            }
            if let Some(first) = lines.insert(key.clone(), line) {
                return Err(Defect::unreadable(line, &format!("the key “{key}” is repeated from line {first}")));
            }
            members.extend(self.node(depth)?.map(|value| (key, Node { line, ..value })));
        }
        Ok(members)
    }
}
