//! One row of any sheet, as tidy text.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::packed::Packed;

const FIXED_SPACES: [char; 3] = ['\u{A0}', '\u{202F}', '\u{2009}'];

/// It holds only the cells that are filled, from left to right.
pub type Row = Packed<Slot>;

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    column: usize,
    start: usize,
    end: usize,
    is_exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    /// From 0.
    pub column: usize,
    pub text: &'a str,
    /// A workbook's own number, which has a decimal point whatever the text around it has. Its currency may follow.
    pub is_exact: bool,
}

impl Row {
    pub(crate) fn begin(&mut self, number: u32) {
        self.number = number;
        self.text.clear();
        self.slots.clear();
    }

    pub(crate) fn push(&mut self, column: usize, text: &str, is_exact: bool) {
        let start = self.text.len();
        tidy_into(text, &mut self.text);
        if self.text.len() > start {
            self.slots.push(Slot { column, start, end: self.text.len(), is_exact });
        }
    }

    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell<'_>> + Clone {
        self.slots.iter().map(|slot| self.cell_in(slot))
    }

    pub fn cell(&self, column: usize) -> Option<Cell<'_>> {
        let full = self.slots.get(column).filter(|slot| slot.column == column);
        let found = full.or_else(|| self.slots.get(self.slots.binary_search_by_key(&column, |slot| slot.column).ok()?));
        found.map(|slot| self.cell_in(slot))
    }

    pub fn filled(&self) -> usize {
        self.slots.len()
    }

    fn cell_in(&self, &Slot { column, start, end, is_exact }: &Slot) -> Cell<'_> {
        Cell { column, text: self.text.get(start..end).unwrap_or_default(), is_exact }
    }
}

/// Text that looks the same becomes the same, so that a filter or a join finds it.
pub fn tidy(text: &str) -> String {
    let mut tidy = String::new();
    tidy_into(text, &mut tidy);
    tidy
}

#[inline]
fn tidy_into(text: &str, tidy: &mut String) {
    match text.as_bytes() {
        [b' ', ..] | [.., b' '] => tidy_slowly(text, tidy),
        bytes if bytes.iter().all(|byte| matches!(byte, b' '..=b'~')) => tidy.push_str(text),
        _ => tidy_slowly(text, tidy),
    }
}

fn tidy_slowly(text: &str, tidy: &mut String) {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1A' | '\u{200B}' | '\u{FEFF}');
    let text = text.trim_matches(is_padding);
    // Accents that stand apart from their letters begin at U+0300.
    let is_plain = |c: char| matches!(c, ' '..='~' | '¡'..='\u{2FF}' | '€');
    let is_composed = || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if text.chars().all(is_plain) || (!text.contains(|c| c == '\r' || FIXED_SPACES.contains(&c)) && is_composed()) {
        return tidy.push_str(text);
    }
    let mut previous = ' ';
    for character in text.nfc() {
        match (std::mem::replace(&mut previous, character), character) {
            ('\r', '\n') => {}
            (_, '\r') => tidy.push('\n'),
            _ if FIXED_SPACES.contains(&character) => tidy.push(' '),
            _ => tidy.push(character),
        }
    }
}
