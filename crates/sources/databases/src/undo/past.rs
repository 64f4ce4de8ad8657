//! A recorded change, fitted to its tables as they are now.

use std::fs::File;
use std::io;

use keylend_policy::text::{listed, shorten};

use super::UndoError;
use crate::cell::{Cell, Row, at};
use crate::change::record::{Change, Draft, Ending, Entry, Heading, entries};
use crate::fault::unsaved;
use crate::schema::{Column, Schema, Table, TableKind};
use crate::spreadsheets::replacing::Patch;

const MOST_CELLS_NAMED: usize = 3;

pub(super) struct Recorded {
    headings: Vec<Heading>,
    steps: Vec<Vec<Change>>,
    /// In place of rows, for a spreadsheet.
    pub patch: Option<Patch>,
    pub ending: Ending,
}

pub(super) struct Fitted<'a> {
    pub table: &'a Table,
    /// The places of the columns that were recorded and can be written. One that was added since is left alone.
    pub known: Vec<usize>,
    /// The same, without a rowid that isn't the key, which a row may lose and still be the same.
    pub compared: Vec<usize>,
}

pub(super) struct Touched<'a> {
    pub of: &'a Fitted<'a>,
    pub before: Option<Row>,
    pub after: Option<Row>,
}

impl Recorded {
    pub fn read(file: &File) -> Result<Self, UndoError> {
        Self::read_to(file, None)
    }

    /// One that is still being written, and so has no ending of its own.
    pub fn read_draft(draft: &mut Draft, is_observed: bool) -> Result<Self, UndoError> {
        let ending = Ending { source_id: String::new(), is_observed, witness: None };
        Self::read_to(&draft.reopen().map_err(unsaved)?, Some(ending))
    }

    fn read_to(file: &File, ending: Option<Ending>) -> Result<Self, UndoError> {
        let (mut headings, mut steps, mut patch) = (Vec::new(), vec![Vec::new()], None);
        for entry in entries(file).map_err(unsaved)? {
            match entry.map_err(unsaved)? {
                Entry::Section(heading) => headings.push(heading),
                Entry::Step => steps.push(Vec::new()),
                Entry::Row(change) => {
                    steps.last_mut().into_iter().zip(Some(change)).for_each(|(step, change)| step.push(change))
                }
                Entry::Patch(lines) => patch = Some(lines),
                Entry::End(ending) => return Ok(Self { headings, steps, patch, ending }),
            }
        }
        Ok(Self { headings, steps, patch, ending: ending.ok_or_else(|| unsaved(io::ErrorKind::UnexpectedEof.into()))? })
    }

    /// Gives `work` each statement's rows, in order.
    pub fn fitted<T>(
        self,
        schema: &Schema,
        work: impl FnOnce(&[Vec<Touched<'_>>]) -> Result<T, UndoError>,
    ) -> Result<T, UndoError> {
        let sections = self.headings.iter().map(|heading| heading.is_stored.then(|| fit(heading, schema)).transpose());
        let sections: Vec<_> = sections.collect::<Result<_, _>>()?;
        let touched = |change: Change| {
            let (of, places) = sections.get(change.section)?.as_ref()?;
            let moved = |recorded: Row| {
                let mut row = vec![Cell::Null; of.table.stored().count()];
                for (cell, &place) in recorded.into_iter().zip(places) {
                    if let Some(slot) = row.get_mut(place) {
                        *slot = cell;
                    }
                }
                row
            };
            Some(Touched { of, before: change.before.map(moved), after: change.after.map(moved) })
        };
        let steps = self.steps.into_iter().map(|step| step.into_iter().filter_map(touched).collect::<Vec<_>>());
        work(&steps.filter(|step| !step.is_empty()).collect::<Vec<_>>())
    }
}

/// Also gives each recorded column's place now.
fn fit<'a>(heading: &Heading, schema: &'a Schema) -> Result<(Fitted<'a>, Vec<usize>), UndoError> {
    let fitted = || {
        let table = schema.listed().find(|table| table.name == heading.table && table.kind == TableKind::Table)?;
        let columns = heading.columns.iter().map(|(name, _)| table.stored().find(|column| column.name == *name));
        let columns: Vec<&Column> = columns.collect::<Option<_>>()?;
        let places: Vec<usize> = columns.iter().map(|column| column.place).collect();
        let mut known: Vec<usize> =
            columns.iter().filter(|column| !column.generated).map(|column| column.place).collect();
        known.sort_unstable();
        let key = &table.storage.key;
        let compared =
            known.iter().copied().filter(|place| *place < table.columns.len() || key.contains(place)).collect();
        key.iter().all(|place| places.contains(place)).then_some((Fitted { table, known, compared }, places))
    };
    fitted().ok_or_else(|| UndoError::LaidOutAnew(heading.table.clone()))
}

impl Fitted<'_> {
    /// Whether a column that has been added since holds anything but its default.
    pub fn holds_more(&self, row: &[Cell<'_>]) -> bool {
        let mut added =
            self.table.columns.iter().filter(|column| !column.generated && !self.known.contains(&column.place));
        added.any(|column| {
            let default = column
                .default
                .as_deref()
                .map(|default| default.split("::").next().unwrap_or(default).trim_matches('\''));
            at(row, column.place).in_words(column.form.kind).is_some_and(|value| Some(value.as_str()) != default)
        })
    }
}

impl Touched<'_> {
    /// Empty for a row that was added.
    pub fn row_before(&self) -> &[Cell<'static>] {
        self.before.as_deref().unwrap_or_default()
    }

    /// The row as the statement left it, or else as it found it.
    pub fn row(&self) -> &[Cell<'static>] {
        self.after.as_deref().or(self.before.as_deref()).unwrap_or_default()
    }
}

/// "The row of “orders” with id 7"
pub(super) fn label(table: &Table, row: &[Cell<'_>]) -> String {
    let key = table.places(&table.primary_key);
    let naming =
        table.columns.iter().filter(|column| key.is_empty() || key.contains(&column.place)).take(MOST_CELLS_NAMED);
    let cells = naming.map(|column| {
        let value = at(row, column.place).in_words(column.form.kind).unwrap_or_else(|| "empty".into());
        format!("{} {}", shorten(&column.name, 40), shorten(&value, 40))
    });
    format!("The row of “{}” with {}", shorten(&table.name, 60), listed(cells))
}
