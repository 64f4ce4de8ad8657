//! A change to a CSV or TSV file. It is made in the copy like any other, and the rows that it touched are then
//! written to the file. The copy itself is never committed, so it only ever holds what was read from a file.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use keylend_gate::Failure;
use keylend_sheets::{Column, Edit, Value};
use keylend_store::Reading;

use super::replacing::{Draft, Patch, refusal, rewrite};
use super::{Loader, Origin, Sheets, require_corrected};
use crate::budget::{Budget, LONGEST_LOCK_WAIT};
use crate::cell::{Cell, Row, at};
use crate::schema::Schema;
use crate::source::misrouted;
use crate::sqlite::Writer;
use crate::statement::{LastWord, Observed, Ran, Sink, Staged, Statement, Transaction};

pub(crate) struct Saving {
    sheets: Sheets,
    schema: Arc<Schema>,
    budget: Budget,
    /// Its lock on the copy keeps Keylend's other processes from the file. Let go once that is written.
    writer: Option<Writer>,
    touched: Touched,
    /// The file's new bytes, once they have been worked out.
    rewritten: Option<(Patch, Vec<u8>)>,
    draft: Option<Draft>,
    is_published: bool,
}

#[derive(Default)]
struct Touched {
    table: String,
    /// By row number: as it was, and as it is unless it has been deleted.
    old: BTreeMap<i64, (Row, Option<Row>)>,
    /// By rowid, which may be that of a row that was just deleted.
    added: BTreeMap<i64, Row>,
}

impl Touched {
    fn take(&mut self, Observed { table, before, after, rowids: (old, new), .. }: Observed<'_>) {
        table.clone_into(&mut self.table);
        match (before, after) {
            (Some(before), after) if self.added.remove(&old).is_none() => {
                self.old.entry(old).or_insert((before, None)).1 = after
            }
            (_, after) => self.added.extend(after.map(|row| (new, row))),
        }
    }
}

impl Saving {
    pub fn begin(sheets: Sheets, budget: Budget) -> Result<Self, Failure> {
        let writer = take_turn(&sheets, &budget)?;
        let schema = writer.schema();
        require_corrected(&schema, &sheets.record)?;
        let (writer, touched) = (Some(writer), Touched::default());
        Ok(Self { sheets, schema, budget, writer, touched, rewritten: None, draft: None, is_published: false })
    }

    /// Brings the copy into line with the file, if that was written.
    pub fn finish(self) {
        if let Some(draft) = self.draft.filter(|_| self.is_published) {
            draft.reload(&self.sheets);
        }
    }

    fn origin(&self) -> Option<&Origin> {
        self.schema.tables.iter().find(|table| table.name == self.touched.table)?.storage.origin.as_ref()
    }

    fn rewrite(&self, origin: &Origin) -> Result<(Patch, Vec<u8>), Failure> {
        let (file, copied) = (&origin.file, origin.copied().ok_or_else(misrouted)?);
        let columns: Vec<&Column> = copied.shown().map(|(column, _)| column).collect();
        let edits = self.touched.old.iter().filter(|(_, (before, after))| Some(before) != after.as_ref());
        let edits = edits.map(|(&number, (before, after))| {
            let edit = after.as_ref().map(|after| new_values(&columns, before, after)).transpose()?;
            Ok((u32::try_from(number).map_err(|_| misrouted())?, edit.map_or(Edit::Delete, Edit::Set)))
        });
        let edits: BTreeMap<u32, Edit<'_>> = edits.collect::<Result<_, Failure>>()?;
        let added: Vec<_> =
            self.touched.added.values().map(|row| new_values(&columns, &[], row)).collect::<Result<_, _>>()?;
        let deleted = edits.values().filter(|edit| matches!(edit, Edit::Delete)).count();
        let rows = (copied.layout.rows + added.len() as u64).saturating_sub(deleted as u64);
        let (hunks, bytes) = rewrite(&self.sheets, file, |document| {
            let hunks = document.edit(&copied.layout, &edits, &added);
            let checked = hunks.and_then(|hunks| document.require_rows(rows, &copied.layout).map(|()| hunks));
            checked.map_err(|error| refusal(file, &error))
        })?;
        Ok((Patch { file: file.name.clone(), dialect: serde_json::json!(file.dialect).to_string(), hunks }, bytes))
    }
}

/// Another process may have written a file while this one waited for the lock, and not yet have read it again.
fn take_turn(sheets: &Sheets, budget: &Budget) -> Result<Writer, Failure> {
    let deadline = Instant::now() + LONGEST_LOCK_WAIT;
    loop {
        let writer = Writer::begin(&sheets.copy, budget.clone())?;
        let schema = writer.schema();
        let mut origins = schema.tables.iter().filter_map(|table| table.storage.origin.as_ref());
        let is_behind =
            |origin: &Origin| origin.edition().is_some() && origin.require_current(&sheets.record, false).is_err();
        if !origins.any(is_behind) || Instant::now() > deadline {
            return Ok(writer);
        }
        drop(writer);
        Loader::new(sheets, &|_| !budget.is_spent()).refresh()?;
    }
}

/// The cells that differ, each with its place in the sheet.
fn new_values<'a>(
    columns: &[&Column],
    before: &[Cell<'_>],
    after: &'a [Cell<'_>],
) -> Result<Vec<(usize, Value<'a>)>, Failure> {
    let changed = columns.iter().zip(after).enumerate().filter(|(place, (_, cell))| at(before, *place) != *cell);
    let value = |(_, (column, cell)): (usize, (&&Column, &'a Cell<'_>))| {
        let value = match cell {
            Cell::Null => Value::Null,
            Cell::Integer(flag @ (0 | 1)) if column.reading == Reading::Boolean => Value::Boolean(*flag == 1),
            Cell::Integer(whole) if column.is_empty => Value::Text(whole.to_string().into()),
            Cell::Integer(whole) => Value::Number(*whole as f64),
            Cell::Real(real) => Value::Number(*real),
            Cell::Text(text) => Value::Text(String::from_utf8_lossy(text)),
            Cell::Bytes(_) => return Err(Failure::invalid("a spreadsheet can't hold bytes.")),
        };
        Ok((column.place, value))
    };
    changed.map(value).collect()
}

impl Transaction for Saving {
    fn schema(&self) -> Arc<Schema> {
        self.schema.clone()
    }

    fn run(&mut self, statement: &Statement, each: Sink<'_>) -> Result<Ran, Failure> {
        let Self { writer, touched, rewritten, .. } = self;
        writer.as_mut().ok_or_else(misrouted)?.run_observed(statement, each, &mut |seen| {
            *rewritten = None;
            touched.take(seen);
        })
    }

    /// A value that the file can't hold is found here, before anybody is asked.
    fn check_deferred(&mut self) -> Result<(), Failure> {
        if self.rewritten.is_none() {
            self.rewritten = self.origin().map(|origin| self.rewrite(origin)).transpose()?;
        }
        Ok(())
    }

    fn stage(&mut self) -> Result<Option<Staged>, Failure> {
        self.check_deferred()?;
        let (Some((patch, bytes)), Some(origin)) = (self.rewritten.take(), self.origin()) else { return Ok(None) };
        let draft = Draft::write(&self.sheets, &origin.file, &bytes)?;
        Ok(Some(Staged { patch, witness: self.draft.insert(draft).witness }))
    }

    fn commit(&mut self, last_word: LastWord<'_>) -> Result<(), Failure> {
        if self.draft.is_none() {
            self.stage()?;
        }
        self.budget.check()?;
        last_word()?;
        self.draft.as_mut().map_or(Ok(()), |draft| draft.publish(&self.sheets))?;
        (self.writer, self.is_published) = (None, true);
        Ok(())
    }
}
