//! The owner's corrections, and what they come to for a table as it is now.

use std::sync::Arc;

use keylend_gate::Failure;
use keylend_sheets::{Precedent, Wish};
use keylend_store::{ColumnCorrection, Correction, SourceKind, SourceRecord, SpreadsheetRecord, State, new_id};
use serde::{Deserialize, Serialize};

use super::manifest::{Copied, Loaded, Manifest};
use super::{Loader, Sheets, Watch};
use crate::library::{self, AddError};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Applied {
    pub is_hidden: bool,
    pub header_row: Option<u32>,
    /// Absent to follow a table with the same headings.
    pub keeps_every_row: Option<bool>,
    pub columns: Vec<AppliedToColumn>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct AppliedToColumn {
    pub is_hidden: bool,
    pub wish: Option<Wish>,
}

/// One table, as its file has it.
pub(super) struct Subject<'a> {
    pub file: &'a str,
    pub sheet: &'a str,
    pub is_hidden_in_file: bool,
    /// All of that file's.
    pub sheets: &'a [&'a str],
    pub columns: &'a [&'a str],
}

pub(super) fn own<'a>(record: &'a SpreadsheetRecord, file: &str, sheet: &str) -> Option<&'a Correction> {
    record.corrections.iter().find(|correction| correction.file == file && correction.sheet == sheet)
}

fn is_named(column: &ColumnCorrection, name: &str) -> bool {
    column.name == name || column.name.to_lowercase() == name.to_lowercase()
}

/// The tables whose headings the owner has pointed out, or whose every row they have kept.
pub(super) fn precedents(record: &SpreadsheetRecord) -> Vec<Precedent> {
    let telling = record.corrections.iter().rev().filter(|one| one.header_row > Some(0) || one.keeps_every_row);
    telling.map(precedent).collect()
}

pub(super) fn precedent(correction: &Correction) -> Precedent {
    let headings = correction.columns.iter().map(|column| column.name.to_lowercase()).collect();
    Precedent { headings, keeps_every_row: correction.keeps_every_row }
}

/// Tomorrow's export is read as today's was, even with a few more columns.
fn is_alike(correction: &Correction, columns: &[&str]) -> bool {
    let shared = correction.columns.iter().filter(|column| columns.iter().any(|name| is_named(column, name))).count();
    shared > 0 && shared * 4 >= correction.columns.len().min(columns.len()) * 3
}

impl Subject<'_> {
    /// What is hidden stays so through a renaming, at the price of hiding whatever else is new.
    pub fn applied(&self, record: &SpreadsheetRecord) -> Applied {
        let own = own(record, self.file, self.sheet);
        let is_new = own.is_none() && !record.seen.contains(&(self.file.into(), self.sheet.into()));
        let alike = record.corrections.iter().rev().filter(|other| is_alike(other, self.columns));
        let models: Vec<&Correction> = own.into_iter().chain(alike).collect();
        let is_lost_sheet =
            |other: &Correction| other.file == self.file && !self.sheets.contains(&other.sheet.as_str());
        let mut forebears =
            models.first().copied().into_iter().chain(record.corrections.iter().filter(|other| is_lost_sheet(other)));
        let may_be_a_hidden_one = is_new && forebears.any(|other| other.hidden == Some(true));
        Applied {
            is_hidden: own.and_then(|own| own.hidden).unwrap_or(self.is_hidden_in_file || may_be_a_hidden_one),
            header_row: own.and_then(|own| own.header_row),
            keeps_every_row: own.map(|own| own.keeps_every_row),
            columns: self.columns.iter().map(|name| self.column(name, own, &models)).collect(),
        }
    }

    fn has(&self, column: &ColumnCorrection) -> bool {
        self.columns.iter().any(|name| is_named(column, name))
    }

    fn column(&self, name: &str, own: Option<&Correction>, models: &[&Correction]) -> AppliedToColumn {
        let owned = own.and_then(|own| own.columns.iter().find(|column| is_named(column, name)));
        let mut modelled = models.iter().flat_map(|model| &model.columns).filter(|column| is_named(column, name));
        // Another column of its heading makes a hidden "Wage" into "Wage 2".
        let unnumbered = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end();
        // A stray comma pushes a row's last cells into one with no heading.
        let is_unheaded = name.starts_with("Column ");
        let may_be_a_hidden_one = || {
            let mut hidden = models.iter().take(1).flat_map(|model| &model.columns).filter(|column| column.hidden);
            hidden.any(|column| !self.has(column) || is_named(column, unnumbered) || is_unheaded)
        };
        let as_modelled = || modelled.clone().map(|column| column.hidden).reduce(|one, other| one || other);
        let is_hidden = owned.map(|column| column.hidden).or_else(as_modelled).unwrap_or_else(may_be_a_hidden_one);
        let firm = owned.and_then(|column| column.reading).map(Wish::Firm);
        AppliedToColumn {
            is_hidden,
            wish: firm.or_else(|| modelled.find_map(|column| column.reading).map(Wish::IfItFits)),
        }
    }
}

impl Copied {
    /// The correction that would keep it just as it is.
    pub(super) fn correction(&self, record: &SpreadsheetRecord, file: &str) -> Correction {
        let own = own(record, file, &self.sheet).cloned().unwrap_or_default();
        let present = self.layout.columns.iter().zip(&self.applied.columns).map(|(column, applied)| ColumnCorrection {
            name: column.name.clone(),
            hidden: applied.is_hidden,
            reading: if let Some(Wish::Firm(reading)) = applied.wish { Some(reading) } else { None },
        });
        // A hidden column that is away may come back, and so may all of a table that can't be read.
        let is_away = |old: &ColumnCorrection| self.layout.columns.iter().all(|column| !is_named(old, &column.name));
        let away = own.columns.into_iter().filter(|old| is_away(old) && (old.hidden || self.problem.is_some()));
        Correction {
            file: file.into(),
            sheet: self.sheet.clone(),
            hidden: own.hidden.or((self.applied.is_hidden != self.is_hidden_in_file).then_some(self.applied.is_hidden)),
            header_row: own.header_row,
            keeps_every_row: self.layout.keeps_every_row,
            columns: present.chain(away).collect(),
        }
    }
}

impl Loaded {
    /// Whether it would be read just the same under these corrections.
    pub(super) fn follows(&self, record: &SpreadsheetRecord) -> bool {
        let sheets: Vec<&str> = self.tables.iter().map(|table| table.sheet.as_str()).collect();
        self.tables.iter().all(|Copied { sheet, is_hidden_in_file, applied, layout, .. }| {
            let columns: Vec<&str> = layout.columns.iter().map(|column| column.name.as_str()).collect();
            let is_hidden_in_file = *is_hidden_in_file;
            Subject { file: &self.name, sheet, is_hidden_in_file, sheets: &sheets, columns: &columns }.applied(record)
                == *applied
        })
    }
}

/// `before` is how things stood when the owner made it.
fn with(record: &SpreadsheetRecord, correction: Correction, before: &Manifest) -> Arc<SpreadsheetRecord> {
    let shown = before.tables().filter(|(_, table)| !table.applied.is_hidden && table.problem.is_none());
    let seen = shown.map(|(file, table)| (file.name.clone(), table.sheet.clone())).collect();
    let mut record = SpreadsheetRecord { seen, revision: new_id(), ..record.clone() };
    record.corrections.retain(|old| (&old.file, &old.sheet) != (&correction.file, &correction.sheet));
    let is_this = |file: &Loaded, table: &Copied| (&file.name, &table.sheet) == (&correction.file, &correction.sheet);
    let was_shown: Vec<&str> =
        before.table(&correction).into_iter().flat_map(Copied::shown).map(|(column, _)| column.name.as_str()).collect();
    let newly_hidden: Vec<&ColumnCorrection> =
        correction.columns.iter().filter(|column| column.hidden && was_shown.contains(&column.name.as_str())).collect();
    // Tables like it follow, even those that have corrections of their own.
    let names: Vec<&str> = correction.columns.iter().map(|column| column.name.as_str()).collect();
    for column in
        record.corrections.iter_mut().filter(|other| is_alike(other, &names)).flat_map(|other| &mut other.columns)
    {
        column.hidden |= newly_hidden.iter().any(|hidden| is_named(hidden, &column.name));
    }
    // One that was hidden only for being new stays so, whatever this correction makes of tables like it.
    let is_inherited = |file: &Loaded, table: &Copied| {
        let is_own = own(&record, &file.name, &table.sheet).is_some() || is_this(file, table);
        table.applied.is_hidden && !table.is_hidden_in_file && !is_own
    };
    let inherited = before.tables().filter(|(file, table)| is_inherited(file, table));
    let inherited: Vec<Correction> = inherited.map(|(file, table)| table.correction(&record, &file.name)).collect();
    record.corrections.extend(inherited.into_iter().chain([correction]));
    record.into()
}

/// Replaces what was said of one table, unless that would leave it unreadable.
pub fn correct(
    state: &State,
    database: &SourceRecord,
    correction: &Correction,
    watch: Watch<'_>,
) -> Result<SourceRecord, AddError> {
    let load = |sheets: &Sheets| Loader::new(sheets, watch).refresh().map_err(AddError::Refused);
    let refusal = |message: String| AddError::Refused(Failure::invalid(message));
    let old = Sheets::of(state.home(), database).map_err(AddError::Refused)?;
    let before = load(&old)?;
    let mut trial = correction.clone();
    let header_row = own(&old.record, &correction.file, &correction.sheet).and_then(|own| own.header_row);
    let is_moved = correction.header_row != header_row
        && before.table(correction).is_some_and(|table| Some(table.layout.header_row) != correction.header_row);
    // The old headings would otherwise be looked for, and followed back.
    trial.columns.retain(|column| column.hidden || !is_moved || correction.header_row.is_none());
    let tried = Sheets { record: with(&old.record, trial, &before), ..old.clone() };
    let after = load(&tried)?;
    let table = after.table(correction).ok_or_else(|| refusal("That table is no longer in the spreadsheet.".into()))?;
    if let Some(problem) =
        table.problem.as_ref().filter(|_| correction.header_row.is_some_and(|new| Some(new) != header_row))
    {
        return Err(refusal(format!("The table couldn't be read that way: {problem}.")));
    }
    // Other headings give it other columns.
    let correction = table.correction(&tried.record, &correction.file);
    state.write(|records| {
        let mut database = library::current(records, &database.id)?;
        database.kind =
            SourceKind::Spreadsheet(with(database.spreadsheet().ok_or(AddError::Removed)?, correction, &before));
        records.add_source(&database)?;
        Ok(database)
    })
}
