//! One record's fields as they are written: quoting, and keeping text from being taken for a formula.

use csv::StringRecord;

use super::records::reader;

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub(super) fn parse(line: &str, delimiter: u8) -> StringRecord {
    let mut fields = reader(line.as_bytes(), delimiter).into_records().flatten().next().unwrap_or_default();
    mend(&mut fields, line.as_bytes(), delimiter);
    fields
}

/// Allows a space before an opening quotation mark. `None` if a mark that opened no real field has swallowed lines.
pub(super) fn mend(fields: &mut StringRecord, raw: &[u8], delimiter: u8) -> Option<()> {
    if fields.iter().any(|field| field.starts_with(" \"")) {
        let (raw, spaced) = (String::from_utf8_lossy(raw), format!("{} \"", char::from(delimiter)));
        let closed_up = raw.replace(&spaced, &spaced.replace(' ', ""));
        if closed_up != raw {
            *fields = reader(closed_up.as_bytes(), delimiter).into_records().flatten().next()?;
            return Some(());
        }
    }
    (memchr::memchr2(b'\r', b'\n', raw).is_none()
        || as_written(fields, &String::from_utf8_lossy(raw), delimiter).is_some())
    .then_some(())
}

/// Each field's own text, if the record is well formed.
pub(super) fn as_written<'a>(fields: &StringRecord, mut raw: &'a str, delimiter: u8) -> Option<Vec<&'a str>> {
    let written = fields.iter().map(|field| {
        let in_quotes = raw.strip_prefix(' ').unwrap_or(raw).strip_prefix(&quoted(field));
        let padding = in_quotes.or_else(|| raw.strip_prefix(field).filter(|_| !raw.starts_with('"')))?;
        let rest = padding.trim_start_matches(' ');
        let own = raw.get(..raw.len() - rest.len())?;
        raw = if rest.is_empty() { rest } else { rest.strip_prefix(char::from(delimiter))? };
        Some(own)
    });
    written.collect()
}

fn quoted(text: &str) -> String {
    ["\"", &text.replace('"', "\"\""), "\""].concat()
}

/// `is_quoted` if its neighbours are. Text is also quoted for a delimiter that another country's Excel would use.
pub(super) fn written(text: &str, delimiter: u8, is_quoted: bool, is_text: bool) -> String {
    let needs_quotes = text.contains(['"', '\r', '\n', char::from(delimiter)])
        || (is_text && text.split([',', ';', '\t']).skip(1).any(|part| part.starts_with(FORMULA_STARTS)));
    if is_quoted || needs_quotes { quoted(text) } else { text.into() }
}

fn could_be_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_number = text.starts_with('-') && text.chars().skip(1).all(|c| c.is_ascii_digit() || c == '.');
    text.starts_with(FORMULA_STARTS) && !is_number
}

/// A spreadsheet program shows what follows an apostrophe, and never runs it.
pub(super) fn guarded(text: String) -> String {
    if could_be_formula(&text) { format!("'{text}") } else { text }
}

/// Also reads `="00123"`, by which exports keep Excel from dropping zeros.
pub(super) fn unguarded(field: &str) -> &str {
    match field.as_bytes() {
        [b'\'', ..] if could_be_formula(field) => field.get(1..),
        [b'=', b'"', inner @ .., b'"'] if !inner.contains(&b'"') => field.get(2..field.len() - 1),
        _ => None,
    }
    .unwrap_or(field)
}
