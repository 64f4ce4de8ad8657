//! The first pass over a sheet, which finds its table and the type of each column.

use keylend_store::Reading;
use serde::{Deserialize, Serialize};

use crate::asides::Above;
use crate::error::MOST_COLUMNS;
use crate::header::{self, Top};
use crate::labels::label;
use crate::names::names;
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
    /// The headings that `header_row` had. Should they move, as when a title is dropped, they are followed.
    pub chosen: Option<Precedent>,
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
    above: Above,
    /// The last row labelled "Total", which should be the sum of all the data. It may even come first.
    total: Option<Row>,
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
            Some(_)
                if self
                    .guide
                    .header_row
                    .is_some_and(|header| row.number.saturating_add(FIRST_ROWS as u32 / 2) < header) => {}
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
                let given = rows.iter().position(|row| row.number == number);
                let is_theirs = |row: &Row| self.guide.chosen.as_ref().is_some_and(|chosen| chosen.is_repeated_in(row));
                let unmoved = given.filter(|&at| rows.get(at).is_some_and(is_theirs));
                Top::Header(
                    unmoved
                        .or_else(|| rows.iter().position(is_theirs))
                        .or(given)
                        .ok_or(SheetError::NoSuchHeader(number))?,
                )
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
        let is_set_off = row.number > self.layout.last_row + 1;
        if row.filled() > 1 && row.cells().eq(self.header.cells()) {
            self.layout.asides.push((row.number, Aside::Headings));
        } else if self.above.is_totalled_by(row) || (self.layout.rows == 0 && Above::is_bare_total(row)) {
            self.leave_out(row, Aside::Total);
            self.above.end_group();
        } else if let Some(aside) =
            self.above.as_ending(row, self.header.filled().max(self.above.tallies.len()), is_set_off)
            && self.ending.len() < MOST_ENDING_ROWS
        {
            self.ending.push((row.clone(), aside));
        } else {
            std::mem::take(&mut self.ending).iter().for_each(|(row, _)| self.count(row));
            self.count(row);
        }
    }

    fn leave_out(&mut self, row: &Row, aside: Aside) {
        self.layout.asides.push((row.number, aside));
        if aside == Aside::Total && label(row).is_some_and(|label| label.is_first && label.rest.is_empty()) {
            self.total = Some(row.clone());
        }
    }

    fn count(&mut self, row: &Row) {
        let last = |row: &Row| row.cells().next_back().map(|cell| cell.column);
        if self.header.number > 0 && last(row) > last(&self.header) {
            self.layout.overflow.get_or_insert(row.number);
        }
        self.above.add(row);
        (self.layout.rows, self.layout.last_row) = (self.layout.rows + 1, row.number);
    }

    /// A pivot table gives its groups' totals no label, and only its grand total shows that they are there.
    fn check_total(&mut self) {
        let is_for_all = |total: &Row| total.number > self.layout.last_row || total.number == self.layout.first_row;
        let Some(total) = self.total.as_ref().filter(|total| is_for_all(total) && !self.above.adds_up_in(total)) else {
            return;
        };
        self.layout.odd_total = Some(total.number).filter(|_| self.layout.rows > 0);
        let multiples = [2.0, 3.0].into_iter().flat_map(|parts| self.above.sums_in(total, parts));
        let doubled: Vec<usize> = multiples.filter(|(_, is_multiple)| *is_multiple).map(|(column, _)| column).collect();
        for column in doubled.into_iter().filter(|_| self.layout.rows > 2) {
            self.above.tallies.get_mut(column).into_iter().for_each(|tally| tally.outgrown_total = Some(total.number));
        }
    }

    pub fn finish(mut self) -> Result<Survey, SheetError> {
        self.find_header()?;
        std::mem::take(&mut self.ending).iter().for_each(|(row, aside)| self.leave_out(row, *aside));
        self.check_total();
        self.layout.asides.sort_unstable();
        let headed = self.header.cells().next_back().map_or(0, |cell| cell.column + 1);
        self.above.tallies.resize_with(self.above.tallies.len().max(headed), Tally::default);
        let used = self.above.tallies.into_iter().enumerate();
        let (places, tallies): (Vec<_>, Vec<_>) =
            used.filter(|(place, tally)| tally.filled > 0 || self.header.cell(*place).is_some()).unzip();
        if places.len() > MOST_COLUMNS {
            return Err(SheetError::TooWide);
        }
        let names = names(&places, &self.header, self.groups.as_ref());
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
