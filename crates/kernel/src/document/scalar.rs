//! What an unquoted word stands for, as in YAML 1.2: `on`, `off`, `yes` and `no` are text.

use crate::{Number, Value};

pub(super) fn plain(word: &str) -> Result<Value, &'static str> {
    Ok(match word {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ if [".inf", ".nan"].iter().any(|odd| word.trim_start_matches(['+', '-']).eq_ignore_ascii_case(odd)) => {
            return Err("a number must be finite");
        }
        _ => match as_json(word) {
            Some(json) => Value::Number(Number::new(&json).ok_or("a number may have 1,000 digits at most")?),
            None => word.into(),
        },
    })
}

/// `None` for anything but a number. `007` is text, as codes with leading zeros are meant to be.
fn as_json(word: &str) -> Option<String> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = word.strip_prefix(prefix) {
            return u64::from_str_radix(digits, radix).ok().map(|number| number.to_string());
        }
    }
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let (sign, unsigned) =
        (if word.starts_with('-') { "-" } else { "" }, word.strip_prefix(['+', '-']).unwrap_or(word));
    let (mantissa, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let power = exponent.get(1..).map(|power| power.strip_prefix(['+', '-']).unwrap_or(power));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_number = is_digits(whole)
        && is_digits(fraction)
        && !(whole.is_empty() && fraction.is_empty())
        && !(whole.len() > 1 && whole.starts_with('0'))
        && power.is_none_or(|power| !power.is_empty() && is_digits(power));
    let (before, after) = (if whole.is_empty() { "0" } else { "" }, if mantissa.ends_with('.') { "0" } else { "" });
    is_number.then(|| [sign, before, mantissa, after, exponent].concat())
}
