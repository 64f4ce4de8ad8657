//! A JSON value, as a value of the column that it is for.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_store::Engine;
use serde_json::{Number, Value};

use crate::cell::{Cell, EXACT_DIGITS, significant_digits};
use crate::form::{Form, Kind};

/// The most that a double ever needs.
const DOUBLE_DIGITS: usize = 17;
const MAY_BE_ROUNDED: &str = "has so many digits that it may have been rounded on its way here. Send it as a string";
const NOT_SCALAR: &str = "must be a string, number, boolean, null or {\"base64\": \"…\"}. \
    To match any of several values, use {\"in\": […]}; to store JSON in this column, send it as a string";

/// The error completes "the value for … ".
type Read<T> = Result<T, &'static str>;

pub(super) fn bound(value: &Value, form: Form, column: &str) -> Result<Cell<'static>, Failure> {
    cell(value, form).map_err(|why| Failure::invalid(format!("the value for {:?} {why}.", shorten(column, 80))))
}

/// Servers convert between types too freely to be left to it: to MySQL, 0 equals every word.
fn cell(value: &Value, form: Form) -> Read<Cell<'static>> {
    match (form.kind, value) {
        (_, Value::Null) => Ok(Cell::Null),
        (Kind::Json, _) => Ok(Cell::text(json_text(value))),
        (Kind::Array | Kind::JsonArray, Value::Array(items)) => array(items, form.kind).map(Cell::text),
        (Kind::Loose | Kind::LooseJson | Kind::Bytes, _) if let Some(text) = sole_text(value, "base64") => {
            STANDARD.decode(text).map(|bytes| Cell::Bytes(bytes.into())).map_err(|_| "is not valid base64")
        }
        (Kind::LooseJson, Value::Object(_) | Value::Array(_)) => Ok(Cell::text(value.to_string())),
        (_, Value::Object(_)) if sole_text(value, "base64").is_some() => {
            Err("is bytes, which that column doesn't hold")
        }
        (_, Value::Object(_) | Value::Array(_)) => Err(NOT_SCALAR),
        (Kind::Text | Kind::Other, Value::Bool(flag)) => Ok(Cell::text(flag.to_string())),
        (Kind::Local | Kind::Instant, Value::String(text)) => date(text, form).map(Cell::text),
        (Kind::Local | Kind::Instant, _) => Err("must be a date, such as \"2026-03-31\" or \"2026-03-31 14:30:00\""),
        // A spreadsheet's cells were put in one form as they were read.
        (Kind::Text, Value::String(text)) if form.engine == Engine::Sqlite => {
            Ok(Cell::text(keylend_sheets::tidy(text)))
        }
        (Kind::Time, Value::String(text)) if form.engine == Engine::Sqlite => {
            keylend_sheets::time_in_full(text).map(Cell::text).ok_or("must be a time, such as \"14:30:00\"")
        }
        (Kind::Real, Value::String(text))
            if form.engine == Engine::Sqlite && matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) =>
        {
            Err("has a leading zero, which a column of numbers would drop. The owner can make that column text")
        }
        (Kind::Boolean, Value::String(text)) if form.engine == Engine::Sqlite => text
            .to_lowercase()
            .parse()
            .map(|flag: bool| Cell::Integer(flag.into()))
            .map_err(|_| "must be true or false"),
        (Kind::Time, Value::String(text)) if is_time(text) => Ok(Cell::text(text)),
        (Kind::Time, _) => Err("must be a time, such as \"14:30:00\""),
        (Kind::Bytes, Value::String(text)) => Ok(Cell::Bytes(text.clone().into_bytes().into())),
        (Kind::Bytes, _) => Err("must be {\"base64\": \"…\"} or a string"),
        (_, Value::Bool(flag)) => Ok(Cell::Integer((*flag).into())),
        (Kind::Integer | Kind::Decimal | Kind::Real | Kind::Float, Value::String(text)) => numeric(text.trim(), form),
        (_, Value::String(text)) => Ok(Cell::text(text)),
        (kind, Value::Number(number)) => match (kind, exact(number)?) {
            (Kind::Loose | Kind::LooseJson | Kind::Boolean, cell) => Ok(cell),
            (Kind::Integer | Kind::Decimal, Cell::Real(real))
                if significant_digits(&real.to_string()) > EXACT_DIGITS =>
            {
                Err(MAY_BE_ROUNDED)
            }
            (Kind::Integer | Kind::Decimal | Kind::Real | Kind::Float, _) => numeric(&number.to_string(), form),
            _ => Ok(Cell::text(number.to_string())),
        },
    }
}

fn exact(number: &Number) -> Read<Cell<'static>> {
    match (number.as_i64(), number.as_f64()) {
        // JavaScript clients round whole numbers beyond 2^53, which would name another row.
        (Some(whole), Some(real))
            if whole.unsigned_abs() >= 1 << f64::MANTISSA_DIGITS && real.to_string() == whole.to_string() =>
        {
            Err(MAY_BE_ROUNDED)
        }
        (Some(whole), _) => Ok(Cell::Integer(whole)),
        (None, Some(real)) if number.is_f64() => Ok(Cell::Real(real)),
        _ => Err("is too large a whole number to keep exactly. Send it as a string"),
    }
}

fn numeric(text: &str, form: Form) -> Read<Cell<'static>> {
    let real = text.parse::<f64>().ok().filter(|real| real.is_finite() || form.engine == Engine::Postgres);
    let real = real.ok_or("must be a number")?;
    let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    Ok(match (form.engine, form.kind) {
        (Engine::Mysql, Kind::Float) if (real as f32).is_finite() => Cell::Real((real as f32).into()),
        (Engine::Mysql, Kind::Real | Kind::Float) => Cell::Real(real),
        _ if let Ok(whole) = whole.map_or(text, |(whole, _)| whole).parse() => Cell::Integer(whole),
        (Engine::Sqlite, _) => Cell::Real(real),
        (_, Kind::Integer | Kind::Decimal) if text.contains(['e', 'E']) => Cell::text(real.to_string()),
        _ => Cell::text(text),
    })
}

fn date(text: &str, form: Form) -> Read<String> {
    let Ok(pieces) = Pieces::parse(text.trim()) else {
        // Postgres checks the forms that it knows. MySQL would take nonsense for the earliest date.
        let is_checked = form.engine == Engine::Postgres || text.starts_with("0000-00-00");
        return is_checked
            .then(|| text.into())
            .ok_or("must be a date, such as \"2026-03-31\" or \"2026-03-31 14:30:00\"");
    };
    match (pieces.to_numeric_offset(), pieces.time()) {
        (Some(_), _) if form.kind == Kind::Instant => Ok(text.trim().into()),
        (Some(offset), _) if offset != Offset::UTC => {
            Err("has a time zone, which that column would drop. Give the time as the column keeps it, with no offset")
        }
        (_, Some(time)) => Ok(format!("{} {time}", pieces.date())),
        (_, None) => Ok(pieces.date().to_string()),
    }
}

fn is_time(text: &str) -> bool {
    text.contains(':') && text.trim_start_matches('-').split([':', '.']).all(|part| part.parse::<u32>().is_ok())
}

/// Models often send a document as a string, and hardly ever mean a string that looks like one.
fn json_text(value: &Value) -> String {
    let is_document =
        |text: &&str| serde_json::from_str(text).is_ok_and(|json: Value| json.is_object() || json.is_array());
    value.as_str().filter(is_document).map_or_else(|| value.to_string(), Into::into)
}

/// As Postgres writes one.
fn array(items: &[Value], kind: Kind) -> Read<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let items = items.iter().map(|item| match item {
        Value::Null => Ok("NULL".into()),
        _ if kind == Kind::JsonArray => Ok(quoted(&item.to_string())),
        Value::Array(inner) => array(inner, kind),
        Value::String(text) => Ok(quoted(text)),
        Value::Number(number) => exact(number).map(|_| number.to_string()),
        Value::Bool(_) | Value::Object(_) => Ok(quoted(&item.to_string())),
    });
    Ok(format!("{{{}}}", items.collect::<Read<Vec<_>>>()?.join(",")))
}

/// The text in `{"<key>": "…"}`.
pub(super) fn sole_text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value.as_object().filter(|members| members.len() == 1)?.get(key)?.as_str()
}

/// Parsing `json` would round a number that has more digits than a double, and leave no sign of it.
pub(crate) fn refuse_long_numbers(json: &str) -> Result<(), Failure> {
    let (mut is_in_string, mut is_escaped) = (false, false);
    let mut numbers = json.split(|character: char| {
        let is_outside = !is_in_string;
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        !(is_outside && matches!(character, '0'..='9' | '.' | '-'))
    });
    let is_rounded = |number: &&str| {
        number.len() > DOUBLE_DIGITS && significant_digits(number) > DOUBLE_DIGITS && number.parse::<i64>().is_err()
    };
    numbers.find(is_rounded).map_or(Ok(()), |number| {
        Err(Failure::invalid(format!(
            "{} has too many digits to keep exactly. Send it as a string.",
            shorten(number, 80)
        )))
    })
}
