//! One row of a table, with a value for each of its columns.

use std::ops::Range;

use crate::packed::Packed;
use crate::{Gap, Layout, Row, Value};

pub type Values = Packed<Slot>;

#[derive(Clone)]
pub enum Slot {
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
