//! Which row holds the headings.

use crate::value::{error_in, is_placeholder, is_typed};
use crate::{Cell, Row, number};

const LONGEST_UNIT: usize = 12;
/// The most rows of details that stand above a table.
const MOST_DETAILS: usize = 10;

/// A place among a sheet's first rows.
pub(crate) enum Top {
    Header(usize),
    /// The data starts here, with no headings.
    Bare(usize),
}

/// `rows` are the sheet's first that are not empty.
pub(crate) fn find(rows: &[Row]) -> Top {
    let mut widths: Vec<usize> = rows.iter().map(Row::filled).filter(|&filled| filled > 1).collect();
    widths.sort_unstable();
    // A few notes beside a single column don't make it a wider table.
    let is_one_column = widths.len() * 10 <= rows.len() && widths.first().is_none_or(|&width| width == 2);
    let width = widths.get(widths.len() * 3 / 4).copied().filter(|_| !is_one_column).unwrap_or(1);
    if width == 1 {
        // A title is then told only by the gap below it.
        let is_title =
            |pair: &[Row]| matches!(pair, [title, next] if next.number > title.number + 1 && !has_values(next));
        let start = usize::from(rows.len() > 2 && rows.get(..2).is_some_and(is_title));
        return judged(rows, start);
    }
    let is_of_table = |row: &Row| row.filled() * 2 >= width && row.filled() > 1 && !is_detail(row);
    let is_full = |row: &Row| row.filled() >= width && !is_detail(row);
    let is_heading = |at: usize| {
        let is_in_words = rows.get(at).is_some_and(|row| !has_values(row));
        (is_in_words && names_values(rows, at)) || (has_numbers_as_labels(rows, at) && !are_headed(rows, at))
    };
    // However wide it is, a row that a gap parts from the headings is a title.
    let is_title = |at: usize| {
        let is_set_off = |(row, next): (&Row, &Row)| next.number > row.number + 1 && is_full(next);
        rows.get(at).zip(rows.get(at + 1)).is_some_and(is_set_off) && is_heading(at + 1)
    };
    let full = rows.iter().enumerate().position(|(at, row)| is_full(row) && !is_title(at)).unwrap_or_default();
    let mut start = full;
    while let Some([above, row]) = start.checked_sub(1).and_then(|above| rows.get(above..=start)) {
        // Headings may be set off from their data by a gap, where a title is set off from headings.
        let is_joined = above.number + 1 == row.number || (has_values(row) && !has_values(above));
        if !is_joined || !(is_of_table(above) || (has_values(row) && names_values(rows, start - 1))) {
            break;
        }
        start -= 1;
    }
    // Of group names or details above the headings, and the headings, the lowest that names typed columns.
    let lowest = (start..=full).rev().find(|&at| {
        let is_fullest = |row: &Row| rows.iter().take(at).skip(start).all(|above| above.filled() < row.filled());
        rows.get(at).is_some_and(is_fullest) && is_heading(at)
    });
    let top = lowest.unwrap_or(start);
    // Details such as "Store, Leeds" and "From, 1 March, To, 31 March" can pass for the start of a table.
    let below_details = (top + 1..rows.len().min(top + MOST_DETAILS)).find(|&at| {
        let (Some(details), Some(row)) = (rows.get(top..at), rows.get(at)) else { return false };
        let is_set_off = details.last().is_some_and(|last| last.number + 1 < row.number);
        let are_pairs = is_set_off && details.iter().all(|detail| detail.filled() <= 2);
        let is_wider = details.first().is_some_and(|first| first.filled() * 2 <= row.filled());
        is_full(row) && is_heading(at) && (are_pairs || is_wider)
    });
    judged(rows, below_details.unwrap_or(top))
}

fn judged(rows: &[Row], at: usize) -> Top {
    let Some(row) = rows.get(at) else { return Top::Bare(at) };
    let over_values = || row.cells().filter(|cell| is_mostly(rows, at + 1, cell.column, is_typed));
    let are_dates_over_numbers = row.cells().any(|cell| {
        let is_number = |cell: Cell<'_>| number::parse(cell.text, cell.is_exact).is_some();
        is_typed(cell) && !is_number(cell) && is_mostly(rows, at + 1, cell.column, is_number)
    });
    let is_like_the_rest =
        over_values().filter(|&cell| is_typed(cell)).count() > over_values().filter(|&cell| is_word(cell)).count();
    let is_alone = at + 1 == rows.len() && has_values(row);
    if (is_like_the_rest || is_alone) && !has_numbers_as_labels(rows, at) && !are_dates_over_numbers {
        Top::Bare(at)
    } else {
        Top::Header(at)
    }
}

/// An earlier row has words above most of this one's values.
fn are_headed(rows: &[Row], at: usize) -> bool {
    let values: Vec<Cell<'_>> = rows.get(at).into_iter().flat_map(Row::cells).filter(|&cell| is_typed(cell)).collect();
    let named = |above: &Row| values.iter().filter(|value| above.cell(value.column).is_some_and(is_word)).count();
    rows.iter().take(at).any(|above| named(above) * 2 > values.len())
}

/// Years, or sizes or weeks such as 36, 38, 40, above numbers that are neither.
fn has_numbers_as_labels(rows: &[Row], at: usize) -> bool {
    let numbers = |row: &Row| -> Option<Vec<(usize, f64)>> {
        let typed = row.cells().filter(|&cell| is_typed(cell));
        typed.map(|cell| Some((cell.column, cell.text.replace(',', ".").parse().ok()?))).collect()
    };
    let is_series = |row: &Row| {
        let numbers = numbers(row).unwrap_or_default();
        let steps = numbers.iter().zip(numbers.iter().skip(1)).map(|(one, next)| (next.0 - one.0, next.1 - one.1));
        let steps: Vec<(usize, f64)> = steps.collect();
        let is_even = steps.iter().all(|step| Some(step) == steps.first());
        steps.iter().all(|&(apart, rise)| apart == 1 && rise > 0.0) && steps.len() >= if is_even { 2 } else { 3 }
    };
    let is_year = |cell: Cell<'_>| cell.text.parse().is_ok_and(|year: u16| (2005..2045).contains(&year));
    let is_odd_year = |cell: Cell<'_>| is_year(cell) && !is_mostly(rows, at + 1, cell.column, is_year);
    rows.get(at).filter(|row| has_values(row)).is_some_and(|row| {
        let are_years = row.cells().filter(|&cell| is_typed(cell)).all(is_odd_year);
        are_years
            || (is_series(row) && rows.iter().skip(at).filter(|row| is_series(row)).count() * 2 <= rows.len() - at)
    })
}

fn has_values(row: &Row) -> bool {
    row.cells().any(is_typed)
}

/// "Shop:, Leeds" or "# Exported on Monday, 2 March".
pub(crate) fn is_detail(row: &Row) -> bool {
    let is_label = |cell: &Cell<'_>| cell.text.ends_with(':');
    let is_comment = |cell: Cell<'_>| cell.text.starts_with("# ") && cell.text.contains(':');
    let labels = row.cells().filter(is_label).count();
    (row.cells().next().is_some_and(|cell| is_label(&cell)) && labels < row.filled())
        || row.cells().take(1).any(is_comment)
}

fn is_word(cell: Cell<'_>) -> bool {
    !is_typed(cell) && !is_placeholder(cell.text) && error_in(cell.text).is_none()
}

fn is_mostly(rows: &[Row], from: usize, column: usize, test: impl Fn(Cell<'_>) -> bool) -> bool {
    let cells =
        rows.iter().skip(from).filter_map(|row| row.cell(column)).filter(|&cell| is_typed(cell) || is_word(cell));
    cells.map(|cell| if test(cell) { 1 } else { -1 }).sum::<i32>() > 0
}

/// It has a word above a column of values.
fn names_values(rows: &[Row], at: usize) -> bool {
    let is_name = |cell: Cell<'_>| is_word(cell) && is_mostly(rows, at + 1, cell.column, is_typed);
    rows.get(at).is_some_and(|row| row.filled() > 1 || rows.iter().all(|row| row.filled() == 1))
        && rows.get(at).is_some_and(|row| !is_detail(row) && row.cells().any(is_name))
}

/// A row such as "-, kg, $" just below the headings.
pub(crate) fn are_units(rows: &[Row], at: usize) -> bool {
    let is_unit = |cell: Cell<'_>| {
        let is_short = cell.text.chars().count() <= LONGEST_UNIT && !cell.text.contains(|c: char| c.is_ascii_digit());
        is_short && !is_typed(cell) && (is_placeholder(cell.text) || is_mostly(rows, at + 1, cell.column, is_typed))
    };
    let is_lone_word = |row: &Row| {
        row.filled() == 1 && row.cells().all(|cell| cell.text.len() > 3 && !cell.text.starts_with(['(', '[']))
    };
    rows.get(at).is_some_and(|row| row.cells().all(is_unit) && !is_lone_word(row))
        && rows.iter().any(|row| row.filled() > 1)
}
