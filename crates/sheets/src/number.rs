//! Numbers as people write them: with either decimal mark, thousands separators, a currency or a percent sign.

const LONGEST: usize = 60;
const MINUSES: [char; 3] = ['-', '−', '–'];
const SYMBOLS: &str = "$£€¥₹₩₽₺₪₫₴₦₱฿₸₡￥￡";
#[rustfmt::skip]
const CURRENCIES: &[&str] = &[
    "AED", "ARS", "AUD", "BRL", "CAD", "CHF", "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR",
    "JPY", "KES", "KRW", "MXN", "MYR", "NGN", "NOK", "NZD", "PLN", "RON", "RUB", "SAR", "SEK", "SGD", "THB", "TRY",
    "UAH", "USD", "ZAR", "A$", "AU$", "C$", "CA$", "HK$", "NZ$", "R$", "S$", "US$", "Fr.", "Ft", "Kč", "Rp", "Rs",
    "Rs.", "kr", "kr.", "lei", "zł", "руб.", "грн", "円", "元", "원",
];
/// Where these lead a number, a comma is never its decimal mark.
const OF_DECIMAL_POINTS: [&str; 4] = ["£", "$", "¥", "₹"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

pub(crate) struct Figure<'a> {
    /// Its value if the decimal mark is a point, and if it is a comma.
    pub values: [Option<f64>; 2],
    /// A currency or "%", if it has one.
    pub unit: &'a str,
    /// How many digits it has, if it has nothing else.
    pub bare_digits: usize,
    /// It starts as no quantity would: 007, or +447700900123.
    pub is_code: bool,
}

/// What stands before or after the digits.
#[derive(Default)]
struct Affix<'a> {
    unit: &'a str,
    is_minus: bool,
    is_bracket: bool,
    is_plus: bool,
}

impl Mark {
    const fn char(self) -> char {
        if matches!(self, Self::Point) { '.' } else { ',' }
    }
}

impl Figure<'_> {
    pub const fn value(&self, mark: Mark) -> Option<f64> {
        let [point, comma] = self.values;
        if matches!(mark, Mark::Point) { point } else { comma }
    }
}

pub(crate) fn is_symbol(character: char) -> bool {
    SYMBOLS.chars().any(|symbol| symbol == character)
}

#[inline]
pub(crate) fn parse(text: &str, is_exact: bool) -> Option<Figure<'_>> {
    let digit = |whole: u64, byte: u8| byte.is_ascii_digit().then(|| whole * 10 + u64::from(byte - b'0'));
    match (1..16).contains(&text.len()).then(|| text.bytes().try_fold(0, digit)).flatten() {
        Some(whole) => {
            let is_code = text.len() > 1 && text.starts_with('0');
            Some(Figure { values: [Some(whole as f64); 2], unit: "", bare_digits: text.len(), is_code })
        }
        None => parse_in_full(text, is_exact),
    }
}

fn parse_in_full(text: &str, is_exact: bool) -> Option<Figure<'_>> {
    if is_exact {
        let (number, unit) = text.split_once(' ').unwrap_or((text, ""));
        return Some(Figure { values: [Some(number.parse().ok()?); 2], unit, bare_digits: bare(text), is_code: false });
    }
    let is_date = matches!(
        text.as_bytes(),
        [b'0'..=b'9', _, _, _, b'-', _, _, b'-', ..]
            | [b'0'..=b'9', _, b'.' | b'/', _, _, b'.' | b'/', b'0'..=b'9', ..]
    );
    if is_date {
        return None;
    }
    let Some((before, digits, after)) = split(text) else { return in_full_width(text) };
    // 12,- is twelve with no cents.
    let after = if matches!(after.as_bytes(), [b',' | b'.', b'-', ..]) { after.get(2..)? } else { after };
    let (before, after) = (affix(before, '(')?, affix(after, ')')?);
    let signs = [before.is_minus, after.is_minus, before.is_bracket, before.is_plus];
    if before.is_bracket != after.is_bracket || after.is_plus || signs.iter().filter(|&&sign| sign).count() > 1 {
        return None;
    }
    let unit = match (before.unit, after.unit) {
        (unit, "") | ("", unit) => unit,
        _ => return None,
    };
    let is_negative = before.is_minus || after.is_minus || before.is_bracket;
    let under = |mark| read(digits, mark, unit == "%", is_negative);
    // A mark that is not followed by three digits parts no thousands.
    let (point, mut comma) = match digits.as_bytes() {
        [.., b'.', _] | [.., b'.', _, _] => (under(Mark::Point), None),
        [.., b',', _] | [.., b',', _, _] => (None, under(Mark::Comma)),
        _ => (under(Mark::Point), under(Mark::Comma)),
    };
    if point.is_some() && OF_DECIMAL_POINTS.contains(&before.unit) && digits.contains(',') {
        comma = None;
    }
    let has_leading_zero = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) && point == comma;
    let is_code = unit.is_empty() && (has_leading_zero || (before.is_plus && digits.len() > 8 && point == comma));
    point.or(comma).map(|_| Figure { values: [point, comma], unit, bare_digits: bare(text), is_code })
}

fn bare(text: &str) -> usize {
    let digits = text.strip_prefix('-').unwrap_or(text);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) { digits.len() } else { 0 }
}

fn in_full_width(text: &str) -> Option<Figure<'static>> {
    (text.len() <= LONGEST && text.contains(|c| matches!(c, '０'..='９'))).then_some(())?;
    let narrow = |c| if matches!(c, '！'..='～') { char::from_u32(c as u32 - 0xFEE0).unwrap_or(c) } else { c };
    let Figure { values, bare_digits, is_code, .. } = parse(&text.chars().map(narrow).collect::<String>(), false)?;
    Some(Figure { values, unit: "", bare_digits, is_code })
}

/// What is before the digits, the digits with their separators, and what is after.
fn split(text: &str) -> Option<(&str, &str, &str)> {
    let bytes = Some(text.as_bytes()).filter(|bytes| bytes.len() <= LONGEST)?;
    let (first, last) = (bytes.iter().position(u8::is_ascii_digit)?, bytes.iter().rposition(u8::is_ascii_digit)?);
    let starts_with_mark = match bytes.get(..first)? {
        [.., letter, b'.' | b','] => !letter.is_ascii_alphabetic(),
        start => matches!(start, [b'.' | b',']),
    };
    let first = first - usize::from(starts_with_mark);
    Some((text.get(..first)?, text.get(first..=last)?, text.get(last + 1..)?))
}

fn affix(text: &str, bracket: char) -> Option<Affix<'_>> {
    if text.is_empty() {
        return Some(Affix::default());
    }
    let mut affix = Affix::default();
    let mut is_sign = |character: char| match character {
        '+' => !std::mem::replace(&mut affix.is_plus, true),
        _ if character == bracket => !std::mem::replace(&mut affix.is_bracket, true),
        _ if MINUSES.contains(&character) => !std::mem::replace(&mut affix.is_minus, true),
        _ => character == ' ',
    };
    let unit = text.trim_start_matches(&mut is_sign).trim_end_matches(&mut is_sign);
    let is_one_symbol = unit.strip_prefix(is_symbol) == Some("");
    (unit.is_empty() || unit == "%" || is_one_symbol || CURRENCIES.contains(&unit)).then_some(Affix { unit, ..affix })
}

fn read(digits: &str, mark: Mark, is_percent: bool, is_negative: bool) -> Option<f64> {
    let (mut whole_end, mut end, mut is_parted) = (None, digits.len(), false);
    let (mut mantissa, mut count, mut decimals) = (0_u64, 0, 0);
    for (at, byte) in digits.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => {
                mantissa = mantissa.wrapping_mul(10).wrapping_add((byte - b'0').into());
                (count, decimals) = (count + 1, decimals + i32::from(whole_end.is_some()));
            }
            b'e' | b'E' => {
                end = at;
                break;
            }
            _ if whole_end.is_some() || matches!(byte, b'-' | b'/' | b':') => return None,
            _ if char::from(byte) == mark.char() => whole_end = Some(at),
            _ => is_parted = true,
        }
    }
    if is_parted {
        separator(digits.get(..whole_end.unwrap_or(end))?)?;
    }
    let power = match digits.get(end + 1..) {
        None => 0,
        Some(power) if power.starts_with(['+', '-']) || whole_end.is_some() => power.parse::<i16>().ok()?,
        // More likely a code, such as 12E3.
        Some(_) => return None,
    };
    let exponent = i32::from(power) - decimals - if is_percent { 2 } else { 0 };
    // Both are exact as doubles, so their quotient is the nearest to the true value: 12.3% is just 0.123.
    let value = match 10_u64.checked_pow(exponent.unsigned_abs()).filter(|_| count <= 15 && exponent <= 0) {
        Some(divisor) => mantissa as f64 / divisor as f64,
        None => format!("{}e{exponent}", digits.get(..end)?.replace(|c: char| !c.is_ascii_digit(), "")).parse().ok()?,
    };
    value.is_finite().then_some(if is_negative { -value } else { value })
}

/// What parts its thousands, if they are rightly parted: in threes, or as in India.
fn separator(whole: &str) -> Option<char> {
    let (mut separator, mut size, mut middle) = (None, 0, None);
    for character in whole.chars() {
        if character.is_ascii_digit() {
            size += 1;
            continue;
        }
        let is_right = match separator.replace(character) {
            None => matches!(character, '.' | ',' | '\'' | ' ' | '’') && (1..=3).contains(&size),
            Some(earlier) => {
                earlier == character
                    && *middle.get_or_insert(size) == size
                    && (size == 3 || (size, character) == (2, ','))
            }
        };
        size = is_right.then_some(0)?;
    }
    separator.filter(|_| size == 3 && !whole.starts_with('0'))
}

pub(crate) fn plain(value: f64, mark: Mark) -> String {
    value.to_string().replace('.', mark.char().encode_utf8(&mut [0; 4]))
}

/// Writes `value` in the manner of `model`, another number of its column.
pub(crate) fn like(model: &str, value: f64, mark: Mark) -> Option<String> {
    let (before, digits, after) = split(model).filter(|(_, digits, _)| !digits.contains(['e', 'E']))?;
    let shift = if model.contains('%') { 2 } else { 0 };
    let exact = format!("{:e}", value.abs());
    let (mantissa, exponent) = exact.split_once('e')?;
    let shown = format!("{mantissa}e{}", exponent.parse::<i32>().ok()? + shift).parse::<f64>().ok()?.to_string();
    let (whole, fraction) = shown.split_once('.').unwrap_or((&shown, ""));
    let (model_whole, model_fraction) = digits.split_once(mark.char()).unwrap_or((digits, ""));

    let (mut number, separator) = (String::new(), separator(model_whole));
    for (place, digit) in whole.chars().enumerate() {
        number.extend(separator.filter(|_| place > 0 && (whole.len() - place) % 3 == 0));
        number.push(digit);
    }
    // One decimal is more likely that number's own than its column's habit.
    let decimals = if model_fraction.len() > 1 { model_fraction.len() } else { 0 };
    if decimals > 0 || !fraction.is_empty() {
        number += &format!("{}{fraction:0<decimals$}", mark.char());
    }
    let unsigned = |affix: &str| affix.replace(|c| "()+".contains(c) || MINUSES.contains(&c), "");
    let number = [unsigned(before), number, unsigned(after)].concat();
    Some(match value < 0.0 {
        false => number,
        true if before.contains('(') => format!("({number})"),
        true if after.contains(MINUSES) => format!("{number}-"),
        true => format!("-{number}"),
    })
}
