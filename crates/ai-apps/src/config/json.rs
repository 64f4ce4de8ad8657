//! A strict JSON settings file: checking it, and finding our entry in it.

use std::borrow::Cow;

use jsonc_parser::ast::{Object, ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind, parse_to_ast};
use serde::de::IgnoredAny;

use super::error::{Cause, Mistake, line_at};
use super::splice::{Fragment, Splicer, WHITESPACE};
use super::{ENTRY_NAME, Entry};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A blank file holds nothing to lose, so it stands for an empty object.
pub(super) fn or_empty_object(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.is_empty() {
        "{}\n".into()
    } else if text.trim_matches(WHITESPACE).is_empty() {
        format!("{{}}{text}").into()
    } else {
        text
    }
}

/// Text that the app can read, in which the place of our entry is unambiguous.
pub(super) struct Document<'a> {
    text: &'a str,
    root: Object<'a>,
    servers_key: &'static str,
}

impl<'a> Document<'a> {
    pub(super) fn parse(text: &'a str, servers_key: &'static str) -> Result<Self, Cause> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT).map_err(|error| explain(text, &error))?;
        // Even when strict, that parser skips Unicode spaces at which the app's own would stop.
        serde_json::from_str::<IgnoredAny>(text)
            .map_err(|error| Cause::Text { line: error.line(), mistake: Mistake::InvisibleCharacter })?;
        let root = match parsed.value {
            Some(Value::Object(root)) => root,
            other => return Err(Cause::at(text, other.map_or(0, |value| value.start()), Mistake::RootNotAnObject)),
        };
        match at_most_one(text, &root, servers_key)?.map(|servers| &servers.value) {
            None | Some(Value::NullKeyword(_)) => {}
            Some(Value::Object(servers)) => _ = at_most_one(text, servers, ENTRY_NAME)?,
            Some(other) => return Err(Cause::at(text, other.start(), Mistake::NotAnObject(servers_key))),
        }
        Ok(Self { text, root, servers_key })
    }

    pub(super) fn entry(&self) -> Option<Entry> {
        let entry = self.root.get_object(self.servers_key)?.get_object(ENTRY_NAME)?;
        serde_json::from_str(entry.text(self.text)).ok()
    }

    pub(super) fn with_entry(&self, entry: &Entry) -> String {
        if self.entry().as_ref() == Some(entry) {
            return self.text.to_owned();
        }
        let ours = Fragment::Object(vec![
            ("command", Fragment::String(&entry.command)),
            ("args", Fragment::Strings(&entry.args)),
        ]);
        let only = |ours| Fragment::Object(vec![(ENTRY_NAME, ours)]);
        let splicer = Splicer::new(self.text, &self.root);
        match self.root.get(self.servers_key) {
            None => splicer.append(&self.root, self.servers_key, &only(ours)),
            Some(ObjectProp { value: Value::Object(servers), .. }) => match servers.get(ENTRY_NAME) {
                Some(existing) => splicer.replace_value(existing, &ours),
                None => splicer.append(servers, ENTRY_NAME, &ours),
            },
            Some(null) => splicer.replace_value(null, &only(ours)),
        }
    }

    /// `None` if there is no entry to take out.
    pub(super) fn without_entry(&self) -> Option<String> {
        Splicer::new(self.text, &self.root).remove(self.root.get_object(self.servers_key)?, ENTRY_NAME)
    }
}

fn at_most_one<'o, 'a>(
    text: &str,
    object: &'o Object<'a>,
    key: &'static str,
) -> Result<Option<&'o ObjectProp<'a>>, Cause> {
    let mut named = object.properties.iter().filter(|property| property.name.as_str() == key);
    match (named.next(), named.next()) {
        (Some(first), Some(second)) => {
            Err(Cause::at(text, second.start(), Mistake::Repeated { key, first_line: line_at(text, first.start()) }))
        }
        (first, _) => Ok(first),
    }
}

fn explain(text: &str, error: &ParseError) -> Cause {
    let offset = error.range().start;
    let culprit = text.get(offset..).and_then(|rest| rest.chars().next());
    let mistake = match (error.kind(), culprit) {
        (ParseErrorKind::CommentsNotAllowed | ParseErrorKind::UnterminatedCommentBlock, _) => Mistake::Comment,
        (ParseErrorKind::TrailingCommasNotAllowed, _) => Mistake::TrailingComma,
        (ParseErrorKind::ExpectedComma, _) => Mistake::MissingComma,
        (ParseErrorKind::SingleQuotedStringsNotAllowed, _) => Mistake::SingleQuotes,
        (ParseErrorKind::NestingDepthExceeded, _) => Mistake::TooDeep,
        (ParseErrorKind::UnterminatedArray | ParseErrorKind::UnterminatedObject, _) => Mistake::UnclosedBracket,
        (ParseErrorKind::MultipleRootJsonValues, Some('{')) => Mistake::SecondDocument,
        (
            ParseErrorKind::String(
                ParseStringErrorKind::UnterminatedStringLiteral | ParseStringErrorKind::UnexpectedControlCharacter,
            ),
            _,
        ) => Mistake::UnclosedText,
        (ParseErrorKind::String(_), _) => Mistake::SingleBackslash,
        (_, Some('“' | '”' | '„' | '‘' | '’')) => Mistake::CurlyQuotes,
        (_, Some('`')) => Mistake::Backticks,
        (_, Some('\0'..='\x1f' | '\u{200b}'..='\u{200f}' | '\u{2060}')) => Mistake::InvisibleCharacter,
        (ParseErrorKind::ExpectedStringObjectProperty, _) => Mistake::UnquotedName,
        _ => Mistake::NotJson,
    };
    Cause::at(text, offset, mistake)
}
