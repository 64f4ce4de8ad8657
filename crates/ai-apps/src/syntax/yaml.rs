//! Reading YAML, with the place of each mapping.

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StrInput, StructureStyle};
use serde_json::{Map, Value, json};

use super::writing::WHITESPACE;
use super::{Block, Flaw, Member, Mistake, line_at};

const MOST_LEVELS: usize = 128;

struct Node {
    value: Value,
    span: Range<usize>,
    block: Option<Block>,
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
}

pub(super) fn parse(text: &str) -> Result<(Value, Block), Flaw> {
    let mut reader = Reader { text, parser: Parser::new_from_str(text) };
    let mut root = None;
    while let Some((event, span)) = reader.event()? {
        match event {
            Event::DocumentStart { .. } if root.is_some() => {
                return Err(Flaw::at(text, span.start, Mistake::SecondDocument));
            }
            Event::DocumentStart { .. } => root = reader.node(0)?,
            _ => {}
        }
    }
    match root {
        Some(Node { value, block: Some(block), .. }) => Ok((value, block)),
        None | Some(Node { value: Value::Null, .. }) => Ok((Value::Null, Block::default())),
        Some(other) => Err(Flaw::at(text, other.span.start, Mistake::RootNotAMapping)),
    }
}

impl<'a> Reader<'a> {
    fn event(&mut self) -> Result<Option<(Event<'a>, Range<usize>)>, Flaw> {
        let found = self
            .parser
            .next_event()
            .transpose()
            .map_err(|error| Flaw::near(self.text, error.marker().byte_offset().unwrap_or_default(), "YAML"))?;
        Ok(found.map(|(event, span)| (event, span.byte_range().unwrap_or_default())))
    }

    /// `None` at the end of a mapping or a sequence.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Flaw> {
        Ok(self.node_or_end(depth)?.ok())
    }

    fn node_or_end(&mut self, depth: usize) -> Result<Result<Node, Range<usize>>, Flaw> {
        let Some((event, mut span)) = self.event()? else { return Ok(Err(0..0)) };
        if depth > MOST_LEVELS {
            return Err(Flaw::at(self.text, span.start, Mistake::Not("YAML")));
        }
        let (style, is_mapping) = match event {
            Event::MappingStart { style, .. } => (style, true),
            Event::SequenceStart { style, .. } => (style, false),
            Event::Scalar { value, style, .. } => {
                let written = self.text.get(span.clone()).unwrap_or_default().trim_end_matches(WHITESPACE);
                let is_absent = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                span = if is_absent { 0..0 } else { span.start..span.start + written.len() };
                let value = if matches!(style, ScalarStyle::Plain { .. }) { plain(&value) } else { value.into() };
                return Ok(Ok(Node { value, span, block: None }));
            }
            // Never followed, since a few can stand for gigabytes. Nothing reads this shape as text or as a list.
            Event::Alias { .. } => return Ok(Ok(Node { value: json!([{}]), span, block: None })),
            _ => return Ok(Err(span)),
        };
        let mut nodes = Vec::new();
        let closing = loop {
            match self.node_or_end(depth + 1)? {
                Ok(node) => nodes.push(node),
                Err(closing) => break closing,
            }
        };
        let is_flow = style == StructureStyle::Flow;
        if !is_mapping {
            span.end = if is_flow {
                closing.start + 1
            } else {
                nodes.iter().map(|node| node.span.end).fold(span.start, usize::max)
            };
            return Ok(Ok(Node { value: nodes.into_iter().map(|node| node.value).collect(), span, block: None }));
        }
        let (value, members) = self.pair_up(nodes)?;
        span.end = if is_flow { closing.start + 1 } else { members.last().map_or(span.end, |last| last.whole.end) };
        let block = Block { braces: is_flow.then(|| span.clone()), members };
        Ok(Ok(Node { value, span, block: Some(block) }))
    }

    fn pair_up(&self, nodes: Vec<Node>) -> Result<(Value, Vec<Member>), Flaw> {
        let (mut values, mut members, mut nodes) = (Map::new(), Vec::<Member>::new(), nodes.into_iter());
        while let (Some(key), Some(node)) = (nodes.next(), nodes.next()) {
            let name = key.value.as_str().map_or_else(|| key.value.to_string(), str::to_owned);
            if values.insert(name.clone(), node.value).is_some() {
                let first = members.iter().find(|member| member.name == name).map_or(0, |first| first.whole.start);
                let mistake = Mistake::Repeated { key: name, first_line: line_at(self.text, first) };
                return Err(Flaw::at(self.text, key.span.start, mistake));
            }
            let rest = self.text.get(key.span.end..).unwrap_or_default();
            let start = self.text.len() - rest.trim_start_matches([' ', '\t']).strip_prefix(':').unwrap_or(rest).len();
            members.push(Member::new(&name, key.span.start, start..node.span.end.max(start), node.block));
        }
        Ok((values.into(), members))
    }
}

/// A number stays text unless it reads back the same, so that `1.10` and `007` reach a server as written.
fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => text.parse::<i64>().ok().filter(|number| number.to_string() == text).map_or(text.into(), Value::from),
    }
}
