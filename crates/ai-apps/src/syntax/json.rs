//! Reading JSON as strictly as an app does.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind, parse_to_ast};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Block, Flaw, Member, Mistake, Syntax};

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

pub(super) fn parse(text: &str, syntax: Syntax) -> Result<(Value, Block), Flaw> {
    let options = match syntax {
        Syntax::CommentedJson => ParseOptions { allow_comments: true, ..STRICT },
        Syntax::Jsonc => ParseOptions { allow_comments: true, allow_trailing_commas: true, ..STRICT },
        Syntax::LooseJson => ParseOptions::default(),
        Syntax::Json | Syntax::Toml | Syntax::Yaml => STRICT,
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| explain(text, &error))?;
    // Even when strict, that parser skips Unicode spaces at which the app's own would stop.
    let unusual_space = match syntax {
        Syntax::Json if parsed.value.is_some() => {
            serde_json::from_str::<IgnoredAny>(text).err().map(|error| error.line())
        }
        Syntax::Json | Syntax::CommentedJson => {
            unusual_space(text, &options).map(|offset| super::line_at(text, offset))
        }
        _ => None,
    };
    if let Some(line) = unusual_space {
        return Err(Flaw { line, mistake: Mistake::InvisibleCharacter });
    }
    match parsed.value {
        Some(ast::Value::Object(root)) => {
            let block = block(&root);
            Ok((ast::Value::Object(root).into(), block))
        }
        None => Ok((Value::Null, Block::default())),
        Some(other) => Err(Flaw::at(text, other.start(), Mistake::RootNotAnObject)),
    }
}

/// One between tokens, and so outside any text or comment.
fn unusual_space(text: &str, options: &ParseOptions) -> Option<usize> {
    let collect = CollectOptions { comments: jsonc_parser::CommentCollectionStrategy::AsTokens, tokens: true };
    let tokens = parse_to_ast(text, &collect, options).ok()?.tokens?;
    let ends = [0].into_iter().chain(tokens.iter().map(|token| token.range.end));
    let mut gaps = ends.zip(tokens.iter().map(|token| token.range.start).chain([text.len()]));
    gaps.find_map(|(start, end)| Some(start + text.get(start..end)?.find(|space: char| !space.is_ascii())?))
}

fn block(object: &Object) -> Block {
    let members = object.properties.iter().map(|property| {
        let value = property.value.start()..property.value.end();
        Member::new(property.name.as_str(), property.start(), value, property.value.as_object().map(block))
    });
    Block { braces: Some(object.start()..object.end()), members: members.collect() }
}

fn explain(text: &str, error: &ParseError) -> Flaw {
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
        _ => Mistake::Not("JSON"),
    };
    Flaw::at(text, offset, mistake)
}
