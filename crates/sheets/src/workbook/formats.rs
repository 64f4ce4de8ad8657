//! What a cell's number format says that its number doesn't.

use calamine::NumberFormat;

use crate::number::is_symbol;

/// Excel's own formats come before this, and their currency is that of whichever computer shows them.
const FIRST_CUSTOM: u32 = 164;

#[derive(Default)]
pub(super) enum Look {
    #[default]
    Plain,
    /// Such as 00000-0000, which is how a workbook keeps a code's leading zeros.
    Mask(String),
    Currency(String),
}

impl Look {
    pub fn of(format: &NumberFormat) -> Self {
        let code = format.format_code.split(';').next().unwrap_or_default().replace(['\\', '"'], "");
        if code.starts_with("00") && code.ends_with('0') && code.chars().all(|c| matches!(c, '0' | '-' | ' ')) {
            return Self::Mask(code);
        }
        let currency = match code.split_once("[$") {
            Some((_, named)) => named.split(['-', ']']).next(),
            None => code.matches(is_symbol).next(),
        };
        let is_custom = format.format_id.is_none_or(|id| id >= FIRST_CUSTOM);
        currency
            .filter(|currency| is_custom && !currency.is_empty())
            .map_or(Self::Plain, |currency| Self::Currency(currency.into()))
    }

    /// Also says whether that is still a number.
    pub fn show(&self, number: String) -> (String, bool) {
        match self {
            Self::Currency(currency) => (format!("{number} {currency}"), true),
            Self::Mask(mask)
                if number.bytes().all(|byte| byte.is_ascii_digit()) && number.len() <= mask.matches('0').count() =>
            {
                let mut digits = number.chars().rev();
                let reversed: Vec<char> =
                    mask.chars().rev().map(|c| if c == '0' { digits.next().unwrap_or('0') } else { c }).collect();
                (reversed.into_iter().rev().collect(), false)
            }
            Self::Plain | Self::Mask(_) => (number, true),
        }
    }
}
