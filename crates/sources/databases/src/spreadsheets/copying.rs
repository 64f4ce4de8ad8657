//! Putting one sheet's rows into its table, in which a row's rowid is its number in that sheet.

use keylend_policy::text::shorten;
use keylend_sheets::{Book, Column, Gap, Value, Values};
use keylend_store::Reading;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Statement};

use super::filling::Stop;
use super::manifest::{Copied, Gaps};

pub(super) const LONGEST_SHOWN: usize = 60;
const FIRST_ROWS: usize = 5;
/// Below this, looking at every row takes no time worth saving.
const ROWS_WORTH_AN_INDEX: u32 = 5000;

pub(super) fn quoted(name: &str) -> String {
    ["\"", &name.replace('"', "\"\""), "\""].concat()
}

/// What is hidden never enters the copy. Only its first rows are read, for the owner.
pub(super) fn copy(
    connection: &Connection,
    book: &mut Book,
    table: &mut Copied,
    report: &mut dyn FnMut(u32, f32) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let (name, shown): (_, Vec<&Column>) = (quoted(&table.name), table.shown().map(|(column, _)| column).collect());
    let mut insert = (!table.is_hidden()).then(|| create(connection, &name, &shown)).transpose()?;
    let Copied { sheet, applied, layout, gaps, first_rows, .. } = table;
    // For each column, its last number, for as long as none has been lower than the one before.
    let mut rising: Vec<Option<f64>> =
        applied.columns.iter().map(|applied| (!applied.is_hidden).then_some(f64::MIN)).collect();
    let mut last_number = 0;
    let read = book.values(sheet, layout, &mut |values| {
        report(values.number, values.progress)?;
        if first_rows.len() < FIRST_ROWS {
            first_rows.push(in_words(values));
        }
        let Some(insert) = &mut insert else {
            return (first_rows.len() < FIRST_ROWS).then_some(()).ok_or(Stop::Enough);
        };
        // SQLite numbers the next row itself in less time than it takes to check a number that it is given.
        let is_next = std::mem::replace(&mut last_number, values.number) + 1 == values.number;
        let insert = if is_next { &mut insert.next } else { &mut insert.numbered };
        if !is_next {
            insert.raw_bind_parameter(insert.parameter_count(), values.number)?;
        }
        let cells = values.iter().zip(gaps.iter_mut().zip(&mut rising)).zip(&applied.columns);
        for (place, ((value, (gaps, rising)), _)) in (1_usize..).zip(cells.filter(|(_, applied)| !applied.is_hidden)) {
            let value = value.inspect_err(|&(gap, text)| gaps.count(gap, values.number, text)).unwrap_or(Value::Null);
            *rising = match value {
                Value::Number(number) if rising.is_some_and(|last| last <= number) => Some(number),
                _ => None,
            };
            insert.raw_bind_parameter(place, stored(&value))?;
        }
        Ok(insert.raw_execute().map(drop)?)
    });
    read.or_else(|stop| if matches!(stop, Stop::Enough) { Ok(()) } else { Err(stop) })?;
    // Such a column is an id or a receipt's number, by which rows are sought, and its index is quick to make.
    let id = layout.columns.iter().zip(rising).find(|(_, last)| *last > Some(ROWS_WORTH_AN_INDEX.into()));
    if let Some((id, _)) = id.filter(|_| layout.rows >= ROWS_WORTH_AN_INDEX.into()) {
        let index = quoted(&format!("\u{1}{name}"));
        connection.execute_batch(&format!("CREATE INDEX {index} ON {name} ({})", quoted(&id.name)))?;
    }
    Ok(())
}

struct Inserts<'c> {
    next: Statement<'c>,
    /// Its last value is the rowid.
    numbered: Statement<'c>,
}

fn create<'c>(connection: &'c Connection, name: &str, columns: &[&Column]) -> rusqlite::Result<Inserts<'c>> {
    let affinity = |column: &Column| match column.reading {
        _ if column.is_empty => "",
        Reading::Number | Reading::NumberComma | Reading::Boolean => "NUMERIC",
        _ => "TEXT",
    };
    let declared: Vec<String> =
        columns.iter().map(|column| format!("{} {}", quoted(&column.name), affinity(column))).collect();
    connection.execute_batch(&format!("CREATE TABLE {name} ({})", declared.join(", ")))?;
    let names: Vec<String> = columns.iter().map(|column| quoted(&column.name)).collect();
    let (names, marks) = (names.join(", "), vec!["?"; columns.len()].join(", "));
    Ok(Inserts {
        next: connection.prepare(&format!("INSERT INTO {name} ({names}) VALUES ({marks})"))?,
        numbered: connection.prepare(&format!("INSERT INTO {name} ({names}, _rowid_) VALUES ({marks}, ?)"))?,
    })
}

fn in_words(values: &Values) -> Vec<Option<String>> {
    let values = values.iter().map(|value| value.ok().filter(|value| *value != Value::Null));
    values.map(|value| Some(shorten(&value?.to_text(), LONGEST_SHOWN))).collect()
}

fn stored<'a>(value: &'a Value<'_>) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Number(number) => ValueRef::Real(*number),
        Value::Boolean(truth) => ValueRef::Integer((*truth).into()),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

impl Gaps {
    fn count(&mut self, gap: Gap, row: u32, text: &str) {
        match gap {
            Gap::Error => self.errors += 1,
            Gap::UnsavedFormula => self.unsaved_formulas += 1,
            Gap::Misfit => {
                self.misfits += 1;
                self.first_misfit.get_or_insert_with(|| (row, shorten(text, LONGEST_SHOWN)));
            }
        }
    }
}
