//! The first pass over a sheet, which finds its table and the type of each column.

use keylend_store::Reading;
use serde::{Deserialize, Serialize};

use crate::asides::Above;
use crate::error::MOST_COLUMNS;
use crate::header::{self, Top};
use crate::tally::{Habits, Tally};
use crate::{Aside, Column, Layout, Row, SheetError, Wish};

/// The headings are looked for among this many rows.
const FIRST_ROWS: usize = 60;
/// More than these in a row are data after all.
const MOST_ENDING_ROWS: usize = 20;

/// What is known of a sheet beforehand.
#[derive(Default)]
pub struct Guide {
    /// 0 for none.
    pub header_row: Option<u32>,
    /// Even one that looks like a total or a note.
    pub keeps_every_row: Option<bool>,
    /// They settle those two where they are absent.
    pub precedents: Vec<Precedent>,
    pub is_1904: bool,
    /// Its cells are parted by semicolons, as where decimals follow a comma.
    pub has_semicolons: bool,
}

/// How a table with these headings was said to be read.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Precedent {
    /// In lower case.
    pub headings: Vec<String>,
    pub keeps_every_row: bool,
}

impl Precedent {
    fn is_repeated_in(&self, row: &Row) -> bool {
        let shared = row.cells().filter(|cell| self.headings.contains(&cell.text.to_lowercase())).count();
        shared * 4 >= self.headings.len().max(row.filled()) * 3
    }
}

#[derive(Default)]
pub struct Surveyor {
    guide: Guide,
    /// `None` once the headings have been found.
    first_rows: Option<Vec<Row>>,
    header: Row,
    groups: Option<Row>,
    tallies: Vec<Tally>,
    /// Rows that are totals or notes unless more data follows.
    ending: Vec<(Row, Aside)>,
    layout: Layout,
}

pub struct Survey {
    guide: Guide,
    /// Each column's place, name and contents.
    columns: Vec<(usize, String, Tally)>,
    layout: Layout,
}

impl Surveyor {
    pub fn new(guide: Guide) -> Self {
        Self { guide, first_rows: Some(Vec::new()), ..Self::default() }
    }

    /// Takes each row that is not empty, in order.
    pub fn add(&mut self, row: &Row) -> Result<(), SheetError> {
        if row.filled() > MOST_COLUMNS {
            return Err(SheetError::TooWide);
        }
        match &mut self.first_rows {
            None => self.sort(row),
            // Only the row just above chosen headings has any bearing.
            Some(_) if self.guide.header_row.is_some_and(|header| row.number.saturating_add(1) < header) => {}
            Some(rows) => {
                rows.push(row.clone());
                if rows.len() == FIRST_ROWS {
                    self.find_header()?;
                }
            }
        }
        Ok(())
    }

    fn find_header(&mut self) -> Result<(), SheetError> {
        let Some(rows) = self.first_rows.take() else { return Ok(()) };
        let mut precedents = self.guide.precedents.iter();
        let known = precedents.find_map(|known| Some((rows.iter().position(|row| known.is_repeated_in(row))?, known)));
        self.layout.keeps_every_row =
            self.guide.keeps_every_row.unwrap_or(known.is_some_and(|(_, known)| known.keeps_every_row));
        let top = match self.guide.header_row {
            None => known.map_or_else(|| header::find(&rows), |(at, _)| Top::Header(at)),
            Some(0) => Top::Bare(0),
            Some(number) => {
                Top::Header(rows.iter().position(|row| row.number == number).ok_or(SheetError::NoSuchHeader(number))?)
            }
        };
        let mut start = match top {
            Top::Bare(at) => at,
            Top::Header(at) => {
                self.header = rows.get(at).cloned().unwrap_or_default();
                self.groups = rows.iter().find(|row| row.number + 1 == self.header.number).cloned();
                at + 1
            }
        };
        let above = start.checked_sub(1).and_then(|above| rows.get(above)).map_or(0, |row| row.number);
        (self.layout.header_row, self.layout.first_row, self.layout.last_row) = (self.header.number, above + 1, above);
        if self.header.number > 0 && !self.layout.keeps_every_row && header::are_units(&rows, start) {
            self.layout.last_row = rows.get(start).map_or(above, |row| row.number);
            self.layout.asides.push((self.layout.last_row, Aside::Units));
            start += 1;
        }
        rows.iter().skip(start).for_each(|row| self.sort(row));
        Ok(())
    }

    fn sort(&mut self, row: &Row) {
        if self.layout.keeps_every_row {
            return self.count(row);
        }
        let above = Above { tallies: &self.tallies, rows: self.layout.rows };
        let is_set_off = row.number > self.layout.last_row + 1;
        if row.filled() > 1 && row.cells().eq(self.header.cells()) {
            self.layout.asides.push((row.number, Aside::Headings));
        } else if above.is_totalled_by(row) {
            self.layout.asides.push((row.number, Aside::Total));
            self.tallies.iter_mut().for_each(|Tally { sums: [_, since_total], .. }| *since_total = [0.0; 2]);
        } else if let Some(aside) = above.as_ending(row, self.header.filled().max(self.tallies.len()), is_set_off)
            && self.ending.len() < MOST_ENDING_ROWS
        {
            self.ending.push((row.clone(), aside));
        } else {
            std::mem::take(&mut self.ending).iter().for_each(|(row, _)| self.count(row));
            self.count(row);
        }
    }

    fn count(&mut self, row: &Row) {
        let last = |row: &Row| row.cells().next_back().map(|cell| cell.column);
        if self.header.number > 0 && last(row) > last(&self.header) {
            self.layout.overflow.get_or_insert(row.number);
        }
        for cell in row.cells() {
            if self.tallies.len() <= cell.column {
                self.tallies.resize_with(cell.column + 1, Tally::default);
            }
            self.tallies.get_mut(cell.column).into_iter().for_each(|tally| tally.add(cell, row.number));
        }
        (self.layout.rows, self.layout.last_row) = (self.layout.rows + 1, row.number);
    }

    pub fn finish(mut self) -> Result<Survey, SheetError> {
        self.find_header()?;
        self.layout.asides.extend(self.ending.iter().map(|(row, aside)| (row.number, *aside)));
        self.layout.asides.sort_unstable();
        let headed = self.header.cells().next_back().map_or(0, |cell| cell.column + 1);
        self.tallies.resize_with(self.tallies.len().max(headed), Tally::default);
        let used = self.tallies.into_iter().enumerate();
        let (places, tallies): (Vec<_>, Vec<_>) =
            used.filter(|(place, tally)| tally.filled > 0 || self.header.cell(*place).is_some()).unzip();
        if places.len() > MOST_COLUMNS {
            return Err(SheetError::TooWide);
        }
        let names = header::names(&places, &self.header, self.groups.as_ref());
        let columns = places.into_iter().zip(names).zip(tallies).map(|((place, name), tally)| (place, name, tally));
        Ok(Survey { guide: self.guide, columns: columns.collect(), layout: self.layout })
    }
}

impl Survey {
    pub fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|(_, name, _)| name.as_str()).collect()
    }

    /// `wishes` are in the order of the names.
    pub fn layout(self, wishes: &[Option<Wish>]) -> Layout {
        let wish = |number: usize| wishes.get(number).copied().flatten();
        let habit = |is_of_kind: fn(Reading) -> bool| {
            let proofs = self.columns.iter().enumerate().filter_map(|(number, (.., tally))| match wish(number) {
                Some(Wish::Firm(Reading::Text)) => None,
                _ => tally.proves(),
            });
            let mut proofs = proofs.filter(|&reading| is_of_kind(reading));
            proofs.next().filter(|&first| proofs.all(|other| other == first))
        };
        let habits = Habits { number: habit(Reading::is_number), date: habit(Reading::is_date) };
        let mark = if self.guide.has_semicolons { Reading::NumberComma } else { Reading::Number };
        let column = |(number, (place, name, tally)): (usize, (usize, String, Tally))| {
            let wished = match wish(number) {
                Some(Wish::Firm(reading)) => Some(reading),
                Some(Wish::IfItFits(reading)) => Some(reading).filter(|&reading| tally.reads_whole_as(reading)),
                None => None,
            };
            let settled = wished.map_or_else(|| tally.reading(&name, habits, mark), Ok);
            let reading = *settled.as_ref().unwrap_or(&Reading::Text);
            Column {
                place,
                name,
                reading,
                question: settled.err(),
                is_empty: tally.filled == tally.errors && wished.is_none(),
                unit: Some(tally.unit).filter(|unit| reading.is_number() && !unit.is_empty()),
                has_time: tally.has_time,
                is_1904: self.guide.is_1904,
                model: tally.model,
            }
        };
        Layout { columns: self.columns.into_iter().enumerate().map(column).collect(), ..self.layout }
    }
}
