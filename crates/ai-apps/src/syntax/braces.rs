//! Adding and removing a member between braces: a JSON object, a TOML inline table or a YAML flow mapping.
//! Removing takes out exactly what adding put in, and leaves the comments around a member where they are.

use std::ops::Range;

use super::writing::{LINE_BREAKS, Style, WHITESPACE, line_margin};
use super::{Block, Member, Splice};

/// `write` is given the margin of the line on which the member starts.
pub(super) fn append(style: &Style, block: &Block, write: impl Fn(Option<&str>) -> String) -> Vec<Splice> {
    let (text, braces) = (style.text, block.braces.clone().unwrap_or_default());
    let insert = |at: usize, new: String| (at..at, new);
    let Some(last) = block.members.last() else {
        let outer = style.spreads.then(|| line_margin(text, braces.start));
        let inner = style.deeper(outer);
        let is_spread = text.get(braces.clone()).is_some_and(|inside| inside.contains(LINE_BREAKS));
        let closing = if is_spread { String::new() } else { style.new_line(outer) };
        return vec![insert(braces.start + 1, style.new_line(inner.as_deref()) + &write(inner.as_deref()) + &closing)];
    };
    let margin = style.margin_of(last);
    let member = style.new_line(margin) + &write(margin);
    let past_remarks = |at| if margin.is_some() { past_comments(text, at, &[' ', '\t']) } else { at };
    match comma_after(text, last) {
        Some(comma) => vec![insert(past_remarks(comma.end), member + ",")],
        None => vec![insert(last.whole.end, ",".into()), insert(past_remarks(last.whole.end), member)],
    }
}

pub(super) fn remove(style: &Style, block: &Block, member: &Member) -> Vec<Range<usize>> {
    let (text, braces) = (style.text, block.braces.clone().unwrap_or_default());
    let Range { start, end } = member.whole;
    let comma = comma_after(text, member);
    let previous = block.members.iter().rfind(|other| other.whole.start < start);
    if let Some(comma) = comma.clone().filter(|_| block.members.iter().any(|other| other.whole.start > start)) {
        return vec![start..end, comma.start..past(text, comma.end, &WHITESPACE)];
    }

    let lead = text.get(..start).unwrap_or_default().trim_end_matches(WHITESPACE).len();
    let after_comma = previous.and_then(|previous| comma_after(text, previous));
    let rest = text.get(comma.as_ref().map_or(end, |comma| comma.end)..braces.end).unwrap_or_default();
    let follows_comment = lead > after_comma.as_ref().map_or(braces.start + 1, |comma| comma.end);
    // Without its line break, a comment would swallow what follows the member.
    let start =
        if follows_comment && !rest.trim_start_matches([' ', '\t']).starts_with(LINE_BREAKS) { start } else { lead };
    match (comma, after_comma) {
        (Some(comma), _) => vec![start..end, comma],
        (None, Some(comma)) => vec![comma, start..end],
        (None, None) => {
            let closing = style.new_line(style.spreads.then(|| line_margin(text, braces.start)));
            let is_ours =
                !follows_comment && rest.strip_prefix(&closing).is_some_and(|rest| !rest.contains(LINE_BREAKS));
            vec![start..end, end..end + if is_ours { closing.len() } else { 0 }]
        }
    }
}

fn comma_after(text: &str, member: &Member) -> Option<Range<usize>> {
    let at = past(text, past_comments(text, member.whole.end, &WHITESPACE), &WHITESPACE);
    text.get(at..)?.starts_with(',').then_some(at..at + 1)
}

fn past(text: &str, at: usize, spaces: &[char]) -> usize {
    text.len() - text.get(at..).unwrap_or_default().trim_start_matches(spaces).len()
}

/// The end of the comments that only `spaces` part from `at`. Between members, no syntax has another use for the marks.
fn past_comments(text: &str, mut at: usize, spaces: &[char]) -> usize {
    loop {
        let start = past(text, at, spaces);
        let rest = text.get(start..).unwrap_or_default();
        at = match rest.strip_prefix("/*") {
            Some(inside) => start + inside.find("*/").map_or(rest.len(), |length| length + 4),
            None if rest.starts_with(['/', '#']) => start + rest.find(LINE_BREAKS).unwrap_or(rest.len()),
            None => return at,
        };
    }
}
