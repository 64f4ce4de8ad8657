//! One value of any engine, exactly as it is stored, and how it is put into JSON or words.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use borsh::{BorshDeserialize, BorshSerialize};
use keylend_policy::text::counted;
use sea_query::Value;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::form::Kind;

/// More digits than these don't survive a reader that takes numbers for doubles.
pub(crate) const EXACT_DIGITS: usize = 15;

/// Whatever a server has no closer match for, such as a decimal or a date, is the text that it would read back.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    /// Not always UTF-8: old programs stored their own code pages.
    Text(Cow<'a, [u8]>),
    Bytes(Cow<'a, [u8]>),
}

pub(crate) type Row = Vec<Cell<'static>>;

pub(crate) fn owned(row: &[Cell<'_>]) -> Row {
    row.iter().map(|cell| cell.clone().into_owned()).collect()
}

pub(crate) fn at<'r, 'a>(row: &'r [Cell<'a>], place: usize) -> &'r Cell<'a> {
    row.get(place).unwrap_or(&Cell::Null)
}

pub(crate) fn significant_digits(number: &str) -> usize {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    mantissa.trim_matches(['-', '+', '0', '.']).bytes().filter(u8::is_ascii_digit).count()
}

impl<'a> Cell<'a> {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into().into_bytes().into())
    }

    /// A statement's parameter.
    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::String(Some(text)) => Self::Text(text.as_bytes().into()),
            Value::BigInt(Some(whole)) => Self::Integer(*whole),
            Value::Int(Some(whole)) => Self::Integer((*whole).into()),
            Value::BigUnsigned(Some(count)) => Self::Integer(i64::try_from(*count).unwrap_or(i64::MAX)),
            Value::Double(Some(real)) => Self::Real(*real),
            Value::Bytes(Some(bytes)) => Self::Bytes(bytes.into()),
            _ => Self::Null,
        }
    }

    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Null => Cell::Null,
            Self::Integer(whole) => Cell::Integer(whole),
            Self::Real(real) => Cell::Real(real),
            Self::Text(text) => Cell::Text(text.into_owned().into()),
            Self::Bytes(bytes) => Cell::Bytes(bytes.into_owned().into()),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Bytes(text) => str::from_utf8(text).ok(),
            Self::Null | Self::Integer(_) | Self::Real(_) => None,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Text(bytes) | Self::Bytes(bytes) => bytes.len() + 5,
            Self::Null | Self::Integer(_) | Self::Real(_) => 9,
        }
    }

    pub fn in_words(&self, kind: Kind) -> Option<String> {
        Some(match self {
            Self::Null => return None,
            Self::Integer(flag) if kind == Kind::Boolean => (*flag != 0).to_string(),
            Self::Integer(whole) => whole.to_string(),
            Self::Real(real) if kind == Kind::Float => format!("{:?}", *real as f32),
            Self::Real(real) => format!("{real:?}"),
            Self::Text(text) => String::from_utf8_lossy(text).into_owned(),
            Self::Bytes(bytes) => format!("({})", counted(bytes.len() as u64, "byte")),
        })
    }

    pub fn write_json(&self, kind: Kind, out: &mut Vec<u8>) {
        fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
            // Writing to memory can't fail.
            let _ = serde_json::to_writer(out, value);
        }
        match self {
            Self::Null => out.extend_from_slice(b"null"),
            Self::Integer(flag) if kind == Kind::Boolean => put(out, &(*flag != 0)),
            Self::Integer(whole) => put(out, whole),
            // JSON has no such number, and null would be a wrong answer.
            Self::Real(real) if real.is_infinite() => put(out, if *real > 0.0 { "Infinity" } else { "-Infinity" }),
            Self::Real(real) if kind == Kind::Float => put(out, &(*real as f32)),
            Self::Real(real) => put(out, real),
            Self::Text(text) => match str::from_utf8(text) {
                Ok(text) if stands_as_json(text, kind) => out.extend_from_slice(text.as_bytes()),
                Ok(text) => put(out, text),
                Err(_) => put(out, &String::from_utf8_lossy(text)),
            },
            Self::Bytes(bytes) => out.extend([r#"{"base64":""#, &STANDARD.encode(bytes), r#""}"#].concat().bytes()),
        }
    }
}

/// What does not, such as "NaN", goes as a string.
fn stands_as_json(text: &str, kind: Kind) -> bool {
    let may = match kind {
        Kind::Integer | Kind::Real | Kind::Float | Kind::Json | Kind::Array | Kind::JsonArray => true,
        Kind::Decimal => significant_digits(text) <= EXACT_DIGITS,
        _ => false,
    };
    may && serde_json::from_str::<&RawValue>(text).is_ok()
}
