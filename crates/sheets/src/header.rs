//! Which row holds the headings, and the columns' names.

use std::collections::HashSet;

use keylend_policy::text::{is_invisible, shorten};

use crate::value::{error_in, is_placeholder, is_typed};
use crate::{Cell, Row, number};

const LONGEST_NAME: usize = 200;
const LONGEST_UNIT: usize = 12;
/// The name by which SQLite is given each row's number.
const RESERVED: &str = "_rowid_";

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
    // However wide it is, a row that a gap parts from the headings is a title.
    let is_title = |at: usize| {
        let is_heading = |next: &Row| is_full(next) && !has_values(next) && names_values(rows, at + 1);
        rows.get(at).zip(rows.get(at + 1)).is_some_and(|(row, next)| next.number > row.number + 1 && is_heading(next))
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
        rows.get(at).is_some_and(|row| is_fullest(row) && !has_values(row)) && names_values(rows, at)
    });
    judged(rows, lowest.unwrap_or(start))
}

fn judged(rows: &[Row], at: usize) -> Top {
    let Some(row) = rows.get(at) else { return Top::Bare(at) };
    let numbers: Vec<i64> =
        row.cells().filter(|cell| is_typed(*cell)).map_while(|cell| cell.text.parse().ok()).collect();
    let steps: Vec<i64> =
        numbers.iter().zip(numbers.iter().skip(1)).map(|(one, next)| next.saturating_sub(*one)).collect();
    // Sizes or weeks, as 36, 38, 40.
    let is_series = steps.len() > 1 && steps.iter().all(|step| *step > 0 && Some(step) == steps.first());
    let is_odd_year = |cell: Cell<'_>| is_year(cell) && !is_mostly(rows, at + 1, cell.column, is_year);
    let are_years = !numbers.is_empty() && row.cells().filter(|cell| is_typed(*cell)).all(is_odd_year);
    let are_labels = (is_series || are_years) && numbers.len() == row.cells().filter(|cell| is_typed(*cell)).count();
    let are_dates_over_numbers = row.cells().any(|cell| {
        let is_number = |cell: Cell<'_>| number::parse(cell.text, cell.is_exact).is_some();
        is_typed(cell) && !is_number(cell) && is_mostly(rows, at + 1, cell.column, is_number)
    });
    let is_like_the_rest = row.cells().any(|cell| is_typed(cell) && is_mostly(rows, at + 1, cell.column, is_typed));
    let is_alone = at + 1 == rows.len() && has_values(row);
    if (is_like_the_rest || is_alone) && !names_values(rows, at) && !are_labels && !are_dates_over_numbers {
        Top::Bare(at)
    } else {
        Top::Header(at)
    }
}

fn is_year(cell: Cell<'_>) -> bool {
    cell.text.parse().is_ok_and(|year: u16| (1990..2060).contains(&year))
}

fn has_values(row: &Row) -> bool {
    row.cells().any(is_typed)
}

/// "Shop:, Leeds" or "# Exported on Monday, 2 March".
fn is_detail(row: &Row) -> bool {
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
    rows.get(at).is_some_and(|row| row.cells().all(is_unit) && row.cells().any(is_word))
        && rows.iter().any(|row| row.filled() > 1)
}

/// "A" for 0, and "AA" for 26.
pub fn column_letters(place: usize) -> String {
    let last = char::from(b'A' + (place % 26) as u8);
    (place / 26).checked_sub(1).map(column_letters).unwrap_or_default() + last.encode_utf8(&mut [0; 4])
}

/// `groups` is the row just above the headings, which tells repeated ones apart.
pub(crate) fn names(places: &[usize], header: &Row, groups: Option<&Row>) -> Vec<String> {
    let one_line = |text: &str| {
        let words = text.split(|c: char| c.is_whitespace() || is_invisible(c)).filter(|word| !word.is_empty());
        shorten(&words.collect::<Vec<_>>().join(" "), LONGEST_NAME)
    };
    let groups = groups.filter(|groups| groups.filled() > 1 && !is_detail(groups));
    let mut taken = HashSet::from([RESERVED.to_owned()]);
    let name = |&place: &usize| {
        let own = header.cell(place).map(|cell| cell.text);
        let is_repeated = header.cells().filter(|cell| Some(cell.text) == own).count() > 1;
        let group = groups.and_then(|groups| groups.cells().rfind(|cell| cell.column <= place));
        let name = match (own, group) {
            (Some(own), Some(group)) if is_repeated => one_line(&[group.text, " ", own].concat()),
            (None, Some(group)) if group.column == place => one_line(group.text),
            _ => one_line(own.unwrap_or_default()),
        };
        let name = if name.is_empty() { format!("Column {}", column_letters(place)) } else { name };
        let is_anothers = |name: &str| header.cells().any(|cell| cell.text.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number: u32| format!("{name} {number}")).filter(|name| !is_anothers(name));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    places.iter().map(name).collect()
}
