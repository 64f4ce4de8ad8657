//! One row of a table, with a value for each of its columns.

use std::ops::Range;

use crate::ahead::Parcel;
use crate::{Gap, Layout, Row, Value};

#[derive(Default)]
pub struct Values {
    /// As a spreadsheet program numbers it, from 1.
    pub number: u32,
    /// How much of the sheet has been read, from 0 to 1.
    pub progress: f32,
    text: String,
    slots: Vec<Slot>,
}

#[derive(Clone)]
enum Slot {
    Plain(Value<'static>),
    Text(Range<usize>),
    /// With what its cell holds.
    Gap(Gap, Range<usize>),
}

impl Values {
    pub(crate) fn read(&mut self, row: &Row, layout: &Layout) {
        (self.number, self.progress) = (row.number, row.progress);
        self.text.clear();
        let mut keep = |text: &str| {
            self.text.push_str(text);
            self.text.len() - text.len()..self.text.len()
        };
        self.slots.clear();
        self.slots.extend(layout.columns.iter().map(|column| {
            let Some(cell) = row.cell(column.place) else { return Slot::Plain(Value::Null) };
            match column.read(cell) {
                Ok(Value::Null) => Slot::Plain(Value::Null),
                Ok(Value::Number(number)) => Slot::Plain(Value::Number(number)),
                Ok(Value::Boolean(truth)) => Slot::Plain(Value::Boolean(truth)),
                Ok(Value::Text(text)) => Slot::Text(keep(&text)),
                Err(gap) => Slot::Gap(gap, keep(cell.text)),
            }
        }));
    }

    /// A filled cell that has no value gives why, and what it holds.
    pub fn iter(&self) -> impl Iterator<Item = Result<Value<'_>, (Gap, &str)>> {
        let text = |at: &Range<usize>| self.text.get(at.clone()).unwrap_or_default();
        self.slots.iter().map(move |slot| match slot {
            Slot::Plain(value) => Ok(value.clone()),
            Slot::Text(at) => Ok(Value::Text(text(at).into())),
            Slot::Gap(gap, at) => Err((*gap, text(at))),
        })
    }
}

impl Parcel for Values {
    fn copy_from(&mut self, other: &Self) {
        (self.number, self.progress) = (other.number, other.progress);
        self.text.clone_from(&other.text);
        self.slots.clone_from(&other.slots);
    }

    fn size(&self) -> usize {
        self.text.len() + size_of_val(self.slots.as_slice())
    }
}
