//! Adding and removing a member that is whole lines: a TOML table or a YAML block.
//! A member owns the line break before it, so a text that ends without one still does afterwards.

use std::ops::Range;

use super::writing::{LINE_BREAKS, Style, line_before, line_margin};
use super::{Block, Member, Splice, Syntax};

/// `write` is given the margin of the block's members.
pub(super) fn append(style: &Style, block: &Block, write: impl Fn(&str) -> String) -> Vec<Splice> {
    let Some(last) = block.members.last() else { return append_at_end(style, &write("")) };
    let (margin, at) = (line_margin(style.text, last.whole.start), line_end(style.text, last.whole.end));
    vec![(at..at, style.new_line(Some(margin)) + &write(margin))]
}

pub(super) fn append_at_end(style: &Style, lines: &str) -> Vec<Splice> {
    let at = before_break(style.text, style.text.len()).unwrap_or(style.text.len());
    let breaks = style.newline.repeat(if style.syntax == Syntax::Toml { 2 } else { 1 });
    vec![(at..at, if style.text.is_empty() { [lines, style.newline].concat() } else { breaks + lines })]
}

pub(super) fn remove(style: &Style, member: &Member) -> Vec<Range<usize>> {
    let text = style.text;
    let mut parts = if member.parts.is_empty() { vec![member.whole.clone()] } else { member.parts.clone() };
    parts.sort_by_key(|part| part.start);
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for part in parts {
        let line = part.start - line_before(text, part.start).len();
        let start = before_break(text, line).unwrap_or(line);
        let is_table = text.get(line..).is_some_and(|line| line.trim_start().starts_with('['));
        let start = before_break(text, start).filter(|_| is_table).unwrap_or(start);
        let end = line_end(text, part.end);
        match ranges.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => ranges.push(start..end),
        }
    }
    // The first line of all has no break before it, so it takes the one after.
    if let Some(first) = ranges.first_mut().filter(|first| first.start == 0 && !text.starts_with(LINE_BREAKS))
        && text.get(first.end..).is_some_and(|rest| rest.starts_with(style.newline))
    {
        first.end += style.newline.len();
    }
    ranges
}

/// Where the line break that ends at `at` starts.
fn before_break(text: &str, at: usize) -> Option<usize> {
    let before = text.get(..at)?;
    before.strip_suffix("\r\n").or_else(|| before.strip_suffix(LINE_BREAKS)).map(str::len)
}

fn line_end(text: &str, at: usize) -> usize {
    text.get(at..).and_then(|rest| rest.find(LINE_BREAKS)).map_or(text.len(), |length| at + length)
}
