//! A JSON value as a bound parameter.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keylend_gate::Failure;
use keylend_policy::text::shorten;
use serde_json::Value;

pub(super) fn bound(value: &Value, column: &str) -> Result<sea_query::Value, Failure> {
    let wrong = |why: &str| Failure::invalid(format!("the value for {:?} {why}.", shorten(column, 80)));
    match value {
        Value::Null => Ok(sea_query::Value::String(None)),
        Value::Bool(flag) => Ok(i64::from(*flag).into()),
        Value::String(text) => Ok(text.clone().into()),
        Value::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(whole), Some(real)) if may_be_rounded(whole, real) => Err(wrong(
                "is a whole number so large that it may have been rounded on its way here. Send it as a string",
            )),
            (Some(whole), _) => Ok(whole.into()),
            (None, Some(real)) if number.is_f64() => Ok(real.into()),
            _ => Err(wrong("is too large a whole number to keep exactly. Send it as a string")),
        },
        Value::Object(_) | Value::Array(_) => match sole_text(value, "base64") {
            Some(text) => STANDARD.decode(text).map(Into::into).map_err(|_| wrong("is not valid base64")),
            None => Err(wrong(
                "must be a string, number, boolean, null or {\"base64\": \"…\"}. \
                 To match any of several values, use {\"in\": […]}; to store JSON, send it as a string",
            )),
        },
    }
}

/// JavaScript clients round whole numbers beyond 2^53, which would name another row.
fn may_be_rounded(whole: i64, real: f64) -> bool {
    whole.unsigned_abs() >= 1 << f64::MANTISSA_DIGITS && real.to_string() == whole.to_string()
}

/// The text in `{"<key>": "…"}`.
pub(super) fn sole_text<'a>(value: &'a Value, key: &str) -> Option<&'a str> {
    value.as_object().filter(|members| members.len() == 1)?.get(key)?.as_str()
}
