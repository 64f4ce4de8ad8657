//! Rows among the data that are not data. A total that was taken for a row would double every sum, and a row that was
//! taken for a total would be lost, so a label counts only with other evidence: its sum, its shape or its group's name.

use serde::{Deserialize, Serialize};

use crate::labels::{Label, label};
use crate::tally::Tally;
use crate::value::{error_in, is_placeholder, is_typed};
use crate::{Cell, Row, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Aside {
    Total,
    /// The headings again, as where two exports were joined.
    Headings,
    Units,
    /// Below the table.
    Note,
}

/// The data above a row.
#[derive(Default)]
pub(crate) struct Above {
    pub tallies: Vec<Tally>,
    /// Not counting those of one cell, which head a section.
    rows: u64,
    rows_since_total: u64,
    has_total: bool,
    last_row: Row,
    section: String,
}

/// Each row may have been rounded to a cent after the total was worked out.
fn is_near(value: f64, sum: f64, rows: u64) -> bool {
    let rounding = if sum.fract() == 0.0 { 0.0 } else { (0.005 * rows as f64).min(sum.abs() * 0.002) };
    value != 0.0 && (value - sum).abs() <= 0.0051 + rounding + sum.abs() * 1e-9
}

fn has_only_figures(row: &Row, after: Option<Cell<'_>>) -> bool {
    let is_figure = |cell: Cell<'_>| {
        number::parse(cell.text, cell.is_exact).is_some() || is_placeholder(cell.text) || error_in(cell.text).is_some()
    };
    let mut cells = row.cells().filter(|cell| Some(cell.column) > after.map(|label| label.column)).peekable();
    cells.peek().is_some() && cells.all(is_figure)
}

impl Above {
    pub fn add(&mut self, row: &Row) {
        for cell in row.cells() {
            if self.tallies.len() <= cell.column {
                self.tallies.resize_with(cell.column + 1, Tally::default);
            }
            self.tallies.get_mut(cell.column).into_iter().for_each(|tally| tally.add(cell, row.number));
        }
        match row.cells().next().filter(|&cell| row.filled() == 1 && !is_typed(cell)) {
            Some(heading) => heading.text.clone_into(&mut self.section),
            None => {
                (self.rows, self.rows_since_total) = (self.rows + 1, self.rows_since_total + 1);
                self.last_row.copy_from(row);
            }
        }
    }

    pub fn end_group(&mut self) {
        (self.rows_since_total, self.has_total) = (0, true);
        self.tallies.iter_mut().for_each(|Tally { sums: [_, since_total], .. }| *since_total = [0.0; 2]);
    }

    /// For each of its numbers other than 0, whether that is this many parts of its column's sum, or of its group's.
    pub fn sums_in<'a>(&'a self, row: &'a Row, parts: f64) -> impl Iterator<Item = (usize, bool)> + 'a {
        row.cells().filter_map(move |cell| {
            let (tally, figure) = (self.tallies.get(cell.column)?, number::parse(cell.text, cell.is_exact)?);
            let is_sum =
                |(sum, value): (&f64, Option<f64>)| value.is_some_and(|value| is_near(value * parts, *sum, self.rows));
            let is_sum = tally.sums.iter().any(|sums| sums.iter().zip(figure.values).any(is_sum));
            (!figure.values.contains(&Some(0.0))).then_some((cell.column, is_sum))
        })
    }

    pub fn adds_up_in(&self, row: &Row) -> bool {
        self.sums_in(row, 1.0).any(|(_, is_sum)| is_sum)
    }

    fn adds_up_throughout(&self, row: &Row) -> bool {
        self.adds_up_in(row) && self.sums_in(row, 1.0).all(|(_, is_sum)| is_sum)
    }

    /// It lacks something that every row of data has.
    fn is_sparse(&self, row: &Row) -> bool {
        let mut columns = self.tallies.iter().enumerate();
        self.rows > 0
            && columns.any(|(column, tally)| {
                tally.filled >= self.rows && row.cell(column).is_none() && self.last_row.cell(column).is_some()
            })
    }

    /// A word, and then only numbers, in a row that is not shaped like the data.
    fn is_shaped_as_total(&self, row: &Row, word: Cell<'_>) -> bool {
        let is_out_of_place = self.tallies.get(word.column).is_some_and(Tally::is_typed);
        has_only_figures(row, Some(word)) && (is_out_of_place || self.is_sparse(row))
    }

    /// "East Total" below a row of East's, or "Total for Amy" in Amy's section.
    fn is_group_named(&self, rest: &str) -> bool {
        let is_named = |name: &str| {
            !name.is_empty() && rest.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with(' '))
        };
        is_named(&self.section) || self.last_row.cells().take(3).any(|cell| is_named(cell.text))
    }

    pub fn is_totalled_by(&self, row: &Row) -> bool {
        let is_of_several = self.rows_since_total != 1 || self.has_total;
        let Some(Label { cell, rest, is_first }) = label(row) else {
            let lacks_its_name = || row.filled() < self.last_row.filled() && self.lacks_its_name(row);
            return is_of_several && lacks_its_name() && has_only_figures(row, None) && self.adds_up_throughout(row);
        };
        let (is_shaped, are_figures) = (self.is_shaped_as_total(row, cell), has_only_figures(row, Some(cell)));
        match rest {
            "" => (is_shaped && is_first) || (self.adds_up_in(row) && (are_figures || is_of_several)),
            _ if self.is_group_named(rest) => is_shaped || self.adds_up_in(row),
            _ => (is_shaped && self.adds_up_in(row)) || (is_of_several && self.adds_up_throughout(row)),
        }
    }

    /// "Total" and its figures, with nothing else to show what it is.
    pub fn is_bare_total(row: &Row) -> bool {
        label(row)
            .is_some_and(|label| label.is_first && label.rest.is_empty() && has_only_figures(row, Some(label.cell)))
    }

    /// What a row would be if no data followed it. `is_set_off` if an empty row, a total or a note is just above it.
    pub fn as_ending(&self, row: &Row, width: usize, is_set_off: bool) -> Option<Aside> {
        let first = row.cells().next().filter(|_| self.rows > 0 && width > 1)?;
        if row.filled() == 1 && !is_typed(first) {
            let is_marked = ["# ", "*", "```", "("].iter().any(|mark| first.text.starts_with(mark));
            let is_sentence = first.text.matches(' ').count() > 1 || first.text.contains(':');
            let is_out_of_place = self.tallies.get(first.column).is_some_and(Tally::is_typed);
            return (is_marked || (is_set_off && is_sentence) || is_out_of_place).then_some(Aside::Note);
        }
        // Such as tax or an average, below a total.
        let follows_total = self.has_total && self.rows_since_total == 0 && !is_typed(first);
        let is_summary =
            follows_total && (self.is_shaped_as_total(row, first) || first.text.eq_ignore_ascii_case("average"));
        let is_unlabelled = || {
            row.filled() < width
                && self.rows > 1
                && self.lacks_its_name(row)
                && has_only_figures(row, None)
                && self.adds_up_in(row)
        };
        (is_summary || is_unlabelled() || Self::is_bare_total(row)).then_some(Aside::Total)
    }

    /// Its first column is empty, as that of no row of data is.
    fn lacks_its_name(&self, row: &Row) -> bool {
        let first = self.tallies.iter().enumerate().find(|(_, tally)| tally.filled > 0);
        first.is_some_and(|(column, tally)| tally.filled >= self.rows && row.cell(column).is_none())
    }
}
