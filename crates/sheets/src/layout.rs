//! Where a sheet's table is, and how each of its columns is read.

use keylend_store::Reading;
use serde::{Deserialize, Serialize};

use crate::{Aside, Row};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// 0 when it has no headings.
    pub header_row: u32,
    /// No row before this one is data.
    pub first_row: u32,
    /// The last that is, or else the one that the first would follow.
    pub last_row: u32,
    pub rows: u64,
    /// None was left out for looking like a total or a note.
    pub keeps_every_row: bool,
    pub columns: Vec<Column>,
    /// Rows among the data that are not data, in order.
    pub asides: Vec<(u32, Aside)>,
    /// A row that was left out as the total, though it is not the sum of the data.
    pub odd_total: Option<u32>,
    /// The first row with a cell beyond the last heading.
    pub overflow: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// In the sheet, from 0.
    pub place: usize,
    /// Unique, ignoring case.
    pub name: String,
    pub reading: Reading,
    /// It is text until this is answered.
    pub question: Option<Question>,
    /// A currency, or "%" for fractions that are written as percentages.
    pub unit: Option<String>,
    pub has_time: bool,
    /// No cell says what its type is.
    pub is_empty: bool,
    pub(crate) is_1904: bool,
    /// One of its cells, in whose manner new ones are written.
    pub(crate) model: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    /// Besides text.
    pub answers: Vec<Reading>,
}

/// A reading that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wish {
    /// Cells that don't fit it count as empty.
    Firm(Reading),
    /// Only if every cell fits it.
    IfItFits(Reading),
}

impl Layout {
    /// The header row to insist on, so that changing some rows doesn't move it.
    pub fn settled_header(&self) -> Option<u32> {
        Some(self.header_row).filter(|&row| row > 0 || self.first_row == 1)
    }

    pub(crate) fn is_data(&self, row: &Row) -> bool {
        (self.first_row..=self.last_row).contains(&row.number)
            && self.asides.binary_search_by_key(&row.number, |(number, _)| *number).is_err()
    }
}
