//! The words by which a row says that it is a total.

use crate::{Cell, Row};

const LONGEST_LABEL: usize = 80;
/// A label may follow the name of its group, as in "Leeds, Total".
const MOST_CELLS_BEFORE: usize = 3;
#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "subtotal", "sub-total", "sub total", "grand total", "sum", "summe", "gesamt", "gesamtsumme",
    "ergebnis", "gesamtergebnis", "zwischensumme", "totaal", "totale", "total général", "total general", "sous-total",
    "suma", "summa", "razem", "Итого", "ИТОГО", "Всего", "合計", "小計", "合计", "总计", "합계",
];

#[derive(Clone, Copy)]
pub(crate) struct Label<'a> {
    pub cell: Cell<'a>,
    /// The rest of "East Total" or "Total for Amy", but also of "Colgate Total". Empty for "Total" alone.
    pub rest: &'a str,
    /// No filled cell is before it.
    pub is_first: bool,
}

fn is_total(word: &str) -> bool {
    TOTALS.iter().any(|total| total.eq_ignore_ascii_case(word))
}

pub(crate) fn label(row: &Row) -> Option<Label<'_>> {
    let words = row.cells().take(MOST_CELLS_BEFORE).enumerate();
    let mut words =
        words.take_while(|(_, cell)| !cell.text.ends_with(|c: char| c.is_ascii_digit()) || cell.text.contains(' '));
    words.find_map(|(number, cell)| {
        let text = Some(cell.text.trim_end_matches([':', ' '])).filter(|text| text.len() <= LONGEST_LABEL)?;
        let after = || text.split_once(' ').filter(|(first, _)| is_total(first)).map(|(_, rest)| rest);
        let before = || text.rsplit_once(' ').filter(|(_, last)| is_total(last)).map(|(rest, _)| rest);
        let rest = is_total(text).then_some("").or_else(after).or_else(before)?;
        Some(Label { cell, rest, is_first: number == 0 })
    })
}
