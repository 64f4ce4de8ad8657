//! A workbook's cells, gathered into rows of text that reads back exactly.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use calamine::{Data, DataRef, Dimensions, ExcelDateTime};
use jiff::SignedDuration;

use super::formats::Look;
use crate::date::Moment;
use crate::error::LARGEST_UNPACKED;
use crate::time::Clock;
use crate::{Row, SheetError};

const MOST_COLUMNS: u32 = 16_384;

pub(super) struct Gatherer<'a, E> {
    /// From 0, as far as the sheet says.
    pub last_row: u32,
    row: Row,
    next_column: u32,
    /// For more text, in bytes.
    room: u64,
    is_1904: bool,
    /// From the first cell of each that is merged downwards, to its last row.
    merged: HashMap<(u32, u32), u32>,
    /// By column, a merged label that still applies, and its last row.
    labels: BTreeMap<u32, (String, u32)>,
    each: &'a mut dyn FnMut(&Row) -> Result<(), E>,
}

impl<'a, E: From<SheetError>> Gatherer<'a, E> {
    pub fn new(merged: Vec<Dimensions>, is_1904: bool, each: &'a mut dyn FnMut(&Row) -> Result<(), E>) -> Self {
        let merged = merged.iter().filter(|area| area.end.0 > area.start.0).map(|area| (area.start, area.end.0));
        let (row, labels) = Default::default();
        Self {
            last_row: 0,
            row,
            next_column: 0,
            room: LARGEST_UNPACKED << 20,
            is_1904,
            merged: merged.collect(),
            labels,
            each,
        }
    }

    pub fn add(&mut self, (row, column): (u32, u32), value: &DataRef<'_>, look: &Look) -> Result<(), E> {
        let Some((text, is_exact)) = text_of(value, look, self.is_1904) else { return Ok(()) };
        let number = row.saturating_add(1);
        if (number, column) < (self.row.number, self.next_column) || column >= MOST_COLUMNS || number == u32::MAX {
            return Err(SheetError::Damaged("its cells are out of order".into()).into());
        }
        if number > self.row.number {
            self.end_row()?;
            self.row.begin(number);
            self.labels.retain(|_, (_, last)| *last >= row);
            self.next_column = 0;
        }
        self.repeat_labels(column);
        self.row.push(column as usize, &text, is_exact);
        self.next_column = column + 1;
        // An amount that spans several rows is still one amount, but a label belongs to each of them, as does the
        // order's number with which they start.
        if let Some(&last) =
            self.merged.get(&(row, column)).filter(|_| !is_exact || (column == 0 && !text.contains(['.', ' '])))
        {
            self.labels.insert(column, (text.into_owned(), last));
        }
        Ok(())
    }

    fn repeat_labels(&mut self, before: u32) {
        for (&column, (label, _)) in self.labels.range(self.next_column..before) {
            self.row.push(column as usize, label, false);
        }
    }

    pub fn end_row(&mut self) -> Result<(), E> {
        if self.row.filled() == 0 {
            return Ok(());
        }
        self.repeat_labels(MOST_COLUMNS);
        // One long text can stand in a million cells at no cost to the file.
        self.room =
            self.room.checked_sub(self.row.text.len() as u64).ok_or(SheetError::UnpacksTooLarge(LARGEST_UNPACKED))?;
        self.row.progress = (self.row.number as f32 / (self.last_row as f32 + 1.0)).min(1.0);
        (self.each)(&self.row)
    }
}

pub(super) fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::Int(whole) => DataRef::Int(*whole),
        Data::Float(real) => DataRef::Float(*real),
        Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

/// Also says whether it is a number.
fn text_of<'a>(value: &'a DataRef<'_>, look: &Look, is_1904: bool) -> Option<(Cow<'a, str>, bool)> {
    let shown = |number| {
        let (text, is_exact) = look.show(number);
        (text.into(), is_exact)
    };
    let text = match value {
        DataRef::Empty => return None,
        DataRef::Int(whole) => return Some(shown(whole.to_string())),
        DataRef::Float(real) if real.is_finite() => return Some(shown(real.to_string())),
        DataRef::Float(_) => "#NUM!".into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) => text.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::DateTime(moment) => iso(moment, is_1904).into(),
        DataRef::DurationIso(text) => match text.parse::<SignedDuration>() {
            Ok(length) => length_of_time(length.as_secs_f64() * 1000.0).into(),
            Err(_) => text.into(),
        },
        DataRef::Error(error) => error.to_string().into(),
    };
    Some((text, false))
}

fn iso(moment: &ExcelDateTime, is_1904: bool) -> String {
    let days = moment.as_f64();
    if moment.is_duration() || days < 1.0 {
        return length_of_time(days * 86_400_000.0);
    }
    Moment::of_number(days, is_1904).map_or_else(|| "#NUM!".into(), |moment| moment.iso(moment.has_time()))
}

fn length_of_time(milliseconds: f64) -> String {
    let sign = if milliseconds < 0.0 { "-" } else { "" };
    format!("{sign}{}", Clock::of_milliseconds(milliseconds.abs().round() as u64))
}
