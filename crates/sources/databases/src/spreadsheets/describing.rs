//! What a copy's schema can't say of its tables: their types, their oddities, and where they came from.

use std::path::PathBuf;
use std::sync::Arc;

use keylend_gate::Failure;
use keylend_policy::text::{counted, grouped, listed};
use keylend_sheets::{Aside, Layout};
use keylend_store::{Reading, SpreadsheetRecord};
use rusqlite::Connection;

use super::listing::Edition;
use super::manifest::{Copied, Gaps, Loaded, Manifest};
use crate::form::Kind;
use crate::schema::{Column, Note, Schema, Table};

/// "KLSH" in a copy's header.
pub(crate) const COPY_ID: i32 = 0x4B4C_5348;
pub(crate) const CHANGED: &str = "file_changed";
const MOST_ROWS_NAMED: usize = 5;
const READ_ONLY: &str = "it is a sheet of a workbook, and Keylend never rewrites one, since that could lose its formatting. \
    The owner can change it in their spreadsheet program, or save it as CSV and add that";

/// Where a table of a copy came from.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(super) file: Arc<Loaded>,
    pub(super) table: String,
    revision: Arc<str>,
}

impl Origin {
    pub(super) fn copied(&self) -> Option<&Copied> {
        self.file.tables.iter().find(|table| table.name == self.table)
    }

    /// Differs once its file has been saved.
    pub fn edition(&self) -> Option<Edition> {
        self.file.edition
    }

    /// The rows that would no longer add up after a change.
    pub fn totals(&self) -> Option<String> {
        rows_of(&self.copied()?.layout, Aside::Total)
    }

    pub fn hides_columns(&self) -> bool {
        self.copied().is_some_and(|copied| copied.applied.columns.iter().any(|column| column.is_hidden))
    }

    /// `is_just_loaded` lets a file pass that has been saved again since the call arrived.
    pub fn require_current(&self, record: &SpreadsheetRecord, is_just_loaded: bool) -> Result<(), Failure> {
        let is_unchanged =
            || self.edition().is_some() && Edition::of(&path_of(record, &self.file)).ok() == self.edition();
        if *self.revision == record.revision && (is_just_loaded || is_unchanged()) { Ok(()) } else { Err(outdated()) }
    }
}

/// Another process may have made the copy just then, under corrections that hide less.
pub(crate) fn require_corrected(schema: &Schema, record: &SpreadsheetRecord) -> Result<(), Failure> {
    let origin = schema.tables.iter().find_map(|table| table.storage.origin.as_ref());
    origin.map_or(Ok(()), |origin| origin.require_current(record, true))
}

pub(crate) fn outdated() -> Failure {
    Failure::new(CHANGED, "the spreadsheet was changed just then. Nothing was done. Try again.")
}

pub(super) fn path_of(record: &SpreadsheetRecord, file: &Loaded) -> PathBuf {
    if record.is_folder { record.path.join(&file.name) } else { record.path.clone() }
}

/// Takes the tables as SQLite has them.
pub(crate) fn describe(connection: &Connection, mut stored: Vec<Table>) -> rusqlite::Result<Vec<Table>> {
    let manifest = Manifest::read(connection)?.unwrap_or_default();
    let revision: Arc<str> = manifest.revision.as_str().into();
    let tables = manifest.tables().filter(|(_, copied)| !copied.is_hidden()).map(|(file, copied)| {
        let found = stored.iter().position(|table| table.name == copied.name).map(|place| stored.swap_remove(place));
        let mut table = found.unwrap_or_else(|| Table { name: copied.name.clone(), ..Table::default() });
        table
            .columns
            .iter_mut()
            .zip(copied.shown())
            .for_each(|(column, (read, gaps))| explain(column, read, gaps, &copied.layout));
        table.storage.origin =
            Some(Origin { file: file.clone(), table: copied.name.clone(), revision: revision.clone() });
        let is_readable = copied.problem.is_none();
        Table {
            definition: None,
            unreadable: copied.problem.clone(),
            rows: is_readable.then_some(copied.layout.rows),
            read_only: (is_readable && file.dialect.is_none()).then_some(READ_ONLY),
            notes: notes(&copied.layout),
            ..table
        }
    });
    Ok(tables.collect())
}

fn explain(column: &mut Column, read: &keylend_sheets::Column, gaps: &Gaps, layout: &Layout) {
    let (declared, kind) = match read.reading {
        _ if read.is_empty => ("empty", Kind::Loose),
        Reading::Text => ("text", Kind::Text),
        Reading::Number | Reading::NumberComma => ("number", Kind::Real),
        Reading::DateDmy | Reading::DateMdy | Reading::DateYmd => {
            (if read.has_time { "datetime" } else { "date" }, Kind::Local)
        }
        Reading::Time => ("time", Kind::Time),
        Reading::Boolean => ("boolean", Kind::Boolean),
    };
    (column.declared_type, column.form.kind) = (declared.into(), kind);
    column.unit = read.unit.as_deref().map(|unit| if unit == "%" { "a fraction: 0.25 is 25%" } else { unit }.into());
    let question = read.question.as_ref().map(|question| {
        let text =
            format!("{} It is kept as text until the owner says how to read it, in the Keylend app.", question.text);
        Note { text: text.into(), is_question: true }
    });
    let oddities = [gaps_in_words(read, gaps), odd_total(layout).filter(|_| read.reading.is_number())];
    let oddities = oddities.into_iter().flatten().reduce(|one, other| format!("{one} {other}"));
    column.note = question.or(oddities.map(|text| Note { text: text.into(), is_question: false }));
}

fn odd_total(layout: &Layout) -> Option<String> {
    layout.odd_total.map(|row| format!("Row {row} is left out as a total, though it is not the sum of the other rows."))
}

pub(super) fn gaps_in_words(column: &keylend_sheets::Column, gaps: &Gaps) -> Option<String> {
    let sentence =
        |count: u64, what: &str| (count > 0).then(|| format!("Taken as empty: {} {what}.", counted(count, "cell")));
    let misfit = gaps.first_misfit.as_ref().map(|(row, text)| format!("“{text}” in row {row}")).unwrap_or_default();
    let sentences = [
        sentence(gaps.errors, "with an error, such as #N/A"),
        sentence(
            gaps.unsaved_formulas,
            "with a formula whose value was never saved. Saving the workbook in Excel mends that",
        ),
        sentence(gaps.misfits, &format!("that can't be read as {}, such as {misfit}", column.reading.noun())),
    ];
    Some(sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}

/// "row 9", or "rows 9, 20 and 3 more".
fn rows_of(layout: &Layout, kind: Aside) -> Option<String> {
    let rows: Vec<u32> = layout.asides.iter().filter(|(_, aside)| *aside == kind).map(|(row, _)| *row).collect();
    let more = rows
        .len()
        .checked_sub(MOST_ROWS_NAMED)
        .filter(|&more| more > 0)
        .map(|more| format!("{} more", grouped(more as u64)));
    let named = listed(rows.iter().take(MOST_ROWS_NAMED).map(u32::to_string).chain(more));
    (!rows.is_empty()).then(|| format!("{} {named}", if rows.len() == 1 { "row" } else { "rows" }))
}

/// These quote no cell, so they suit a token from which some columns are hidden.
pub(super) fn notes(layout: &Layout) -> Vec<String> {
    let kinds = [
        (Aside::Total, "totals"),
        (Aside::Headings, "repeated headings"),
        (Aside::Units, "units"),
        (Aside::Note, "notes"),
    ];
    let left_out =
        kinds.into_iter().filter_map(|(kind, what)| Some(format!("Left out as {what}: {}.", rows_of(layout, kind)?)));
    let overflow = layout.overflow.map(|row| format!("Row {row} has cells beyond the last heading."));
    left_out.chain(odd_total(layout)).chain(overflow).collect()
}
