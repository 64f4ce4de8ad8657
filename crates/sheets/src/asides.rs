//! Rows among the data that are not data. A total that was taken for a row would double every sum.

use serde::{Deserialize, Serialize};

use crate::tally::Tally;
use crate::value::is_typed;
use crate::{Cell, Row, number};

const LONGEST_LABEL: usize = 60;
#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "subtotal", "sub-total", "sub total", "grand total", "sum", "summe", "gesamt",
    "gesamtsumme", "gesamtergebnis", "zwischensumme", "totaal", "totale", "total général", "total general",
    "sous-total", "suma", "summa", "razem", "Итого", "ИТОГО", "Всего", "合計", "小計", "合计", "总计", "합계",
];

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
#[derive(Clone, Copy)]
pub(crate) struct Above<'a> {
    pub tallies: &'a [Tally],
    pub rows: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    /// "Total"
    Exact,
    /// "East Total", as Excel labels a subtotal.
    Closing,
    /// "Total sales" or "Average", but also "Total Wine".
    Loose,
}

fn label(row: &Row) -> Option<Label> {
    let text = row.cells().next()?.text.trim_end_matches([':', ' ']);
    (text.len() <= LONGEST_LABEL && (text.contains(' ') || !text.ends_with(|c: char| c.is_ascii_digit())))
        .then_some(())?;
    let is_total = |word: &str| TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word));
    let mut words = text.split(' ');
    let (first, last) = (words.next()?, words.next_back());
    if is_total(text) {
        return Some(Label::Exact);
    }
    let is_loose = is_total(first) || first.eq_ignore_ascii_case("average");
    last.filter(|last| is_total(last)).map(|_| Label::Closing).or(is_loose.then_some(Label::Loose))
}

impl Above<'_> {
    fn tally(&self, cell: Cell<'_>) -> Option<&Tally> {
        self.tallies.get(cell.column)
    }

    /// It lacks something that every row of data has.
    fn is_sparse(&self, row: &Row) -> bool {
        let mut columns = self.tallies.iter().enumerate();
        self.rows > 0 && columns.any(|(column, tally)| tally.filled == self.rows && row.cell(column).is_none())
    }

    fn is_added_up_in(&self, row: &Row) -> bool {
        row.cells().any(|cell| {
            let (Some(tally), Some(figure)) = (self.tally(cell), number::parse(cell.text, cell.is_exact)) else {
                return false;
            };
            let is_sum = |(sum, value): (&f64, Option<f64>)| {
                value.is_some_and(|value| value != 0.0 && (value - sum).abs() <= 0.0051 + sum.abs() * 1e-9)
            };
            tally.sums.iter().any(|sums| sums.iter().zip(figure.values).any(is_sum))
        })
    }

    /// A label, and then only numbers, in a row that is not shaped like the data.
    fn is_shaped_as_total(&self, row: &Row) -> bool {
        let is_out_of_place = row.cells().next().and_then(|label| self.tally(label)).is_some_and(Tally::is_typed);
        has_only_figures(row, 1) && (is_out_of_place || self.is_sparse(row))
    }

    pub fn is_totalled_by(&self, row: &Row) -> bool {
        match label(row) {
            Some(Label::Exact) => {
                self.is_shaped_as_total(row) || (has_only_figures(row, 1) && self.is_added_up_in(row))
            }
            Some(Label::Closing) => has_only_figures(row, 1) && self.is_added_up_in(row),
            Some(Label::Loose) => self.is_shaped_as_total(row) && self.is_added_up_in(row),
            None => false,
        }
    }

    /// What a row would be if no data followed it. `is_set_off` if an empty row, a total or a note is just above it.
    pub fn as_ending(&self, row: &Row, width: usize, is_set_off: bool) -> Option<Aside> {
        let first = row.cells().next().filter(|_| width > 1)?;
        if self.rows == 0 {
            // All that is left once every row has been deleted.
            return (label(row) == Some(Label::Exact) && has_only_figures(row, 1)).then_some(Aside::Total);
        }
        if row.filled() == 1 && !is_typed(first) {
            let is_marked = ["# ", "*", "```", "("].iter().any(|mark| first.text.starts_with(mark));
            let is_prose = is_marked || (is_set_off && first.text.contains(' '));
            return (is_prose || self.tally(first).is_some_and(Tally::is_typed)).then_some(Aside::Note);
        }
        let is_total = match label(row) {
            Some(Label::Exact) => has_only_figures(row, 1),
            Some(_) => {
                self.is_shaped_as_total(row) || (has_only_figures(row, 1) && (is_set_off || self.is_added_up_in(row)))
            }
            None => {
                row.filled() < width
                    && self.rows > 1
                    && self.lacks_its_name(row)
                    && has_only_figures(row, 0)
                    && self.is_added_up_in(row)
            }
        };
        is_total.then_some(Aside::Total)
    }

    /// Its first column is empty, as that of no row of data is.
    fn lacks_its_name(&self, row: &Row) -> bool {
        let first = self.tallies.iter().enumerate().find(|(_, tally)| tally.filled > 0);
        first.is_some_and(|(column, tally)| tally.filled == self.rows && row.cell(column).is_none())
    }
}

fn has_only_figures(row: &Row, from: usize) -> bool {
    let is_figure =
        |cell: Cell<'_>| number::parse(cell.text, cell.is_exact).is_some() || cell.text.starts_with(['#', '-']);
    row.filled() > from && row.cells().skip(from).all(is_figure)
}
