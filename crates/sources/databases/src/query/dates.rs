//! SQLite has no type for dates. Programs store text in several forms, or seconds, milliseconds or days, and would
//! compare any of them wrongly with another.

use jiff::fmt::temporal::Pieces;
use sea_query::Expr;
use serde_json::Value;

use super::scope::Operand;

/// Null for what can't be a date.
pub(super) fn seconds(date: Expr) -> Expr {
    const SECONDS: &str = "(CASE WHEN typeof(?) = 'text' THEN unixepoch(?, 'subsec') WHEN abs(?) > 1e11 THEN ? / 1000.0 \
        WHEN abs(?) > 1e8 THEN ? WHEN ? BETWEEN 1e6 AND 5e6 THEN unixepoch(?, 'subsec') END)";
    Expr::cust_with_exprs(SECONDS, vec![date; 8])
}

/// An ISO date, in seconds, and whether it has a time.
pub(super) fn given(value: &Value) -> Option<(f64, bool)> {
    let text = value.as_str().filter(|text| matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]))?;
    let pieces = Pieces::parse(text).ok()?;
    let offset = pieces.to_numeric_offset().unwrap_or(jiff::tz::Offset::UTC);
    let instant = offset.to_timestamp(pieces.date().to_datetime(pieces.time().unwrap_or_default())).ok()?;
    // SQLite keeps milliseconds, and rounds to them.
    let milliseconds = (instant.as_microsecond() + 500).div_euclid(1000);
    Some((milliseconds as f64 / 1000.0, pieces.time().is_some()))
}

/// Whether a comparison is of moments. A bare date in a column of text sorts rightly as text, and can use its index.
pub(super) fn are_compared(subject: &Operand, operand: &Value) -> bool {
    let items = operand.as_array().map_or(std::slice::from_ref(operand), Vec::as_slice);
    let dates: Option<Vec<_>> = items.iter().filter(|item| !item.is_null()).map(given).collect();
    dates.is_some_and(|dates| dates.iter().any(|&(_, has_time)| has_time || !subject.is_text))
}
