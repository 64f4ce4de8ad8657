//! The owner's corrections, and what they come to for a table as it is now.

use keylend_gate::Failure;
use keylend_sheets::Wish;
use keylend_store::{ColumnCorrection, Correction, SourceKind, SourceRecord, SpreadsheetRecord, State, new_id};
use serde::{Deserialize, Serialize};

use super::manifest::{Copied, Loaded};
use super::{Loader, Sheets, Watch};
use crate::library::{self, AddError};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Applied {
    pub is_hidden: bool,
    pub header_row: Option<u32>,
    pub keeps_every_row: bool,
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

impl Subject<'_> {
    /// What is hidden stays so through a renaming, at the price of hiding whatever else is new.
    pub fn applied(&self, record: &SpreadsheetRecord) -> Applied {
        let own = own(record, self.file, self.sheet);
        let is_here = |column: &ColumnCorrection| self.columns.iter().any(|name| is_named(column, name));
        // Tomorrow's export is read as today's was.
        let is_alike = |other: &&Correction| {
            let shared = other.columns.iter().filter(|column| is_here(column)).count();
            shared > 0 && shared * 4 >= other.columns.len().max(self.columns.len()) * 3
        };
        let models: Vec<&Correction> =
            own.into_iter().chain(record.corrections.iter().rev().filter(is_alike)).collect();
        let has_lost_a_column =
            models.first().is_some_and(|model| model.columns.iter().any(|column| column.hidden && !is_here(column)));
        let has_lost_a_sheet = record.corrections.iter().any(|other| {
            other.file == self.file && other.hidden == Some(true) && !self.sheets.contains(&other.sheet.as_str())
        });
        let column = |name: &&str| {
            let find = |model: &&'_ Correction| model.columns.iter().find(|column| is_named(column, name)).cloned();
            let (owned, mut modelled) = (own.as_ref().and_then(find), models.iter().filter_map(find));
            let hidden = owned.as_ref().map(|column| column.hidden);
            let hidden =
                hidden.or_else(|| modelled.clone().map(|column| column.hidden).reduce(|one, other| one || other));
            let firm = owned.and_then(|column| column.reading).map(Wish::Firm);
            let wish = firm.or_else(|| modelled.find_map(|column| column.reading).map(Wish::IfItFits));
            AppliedToColumn { is_hidden: hidden.unwrap_or(has_lost_a_column), wish }
        };
        Applied {
            is_hidden: own.map_or(has_lost_a_sheet.then_some(true), |own| own.hidden).unwrap_or(self.is_hidden_in_file),
            header_row: own.and_then(|own| own.header_row),
            keeps_every_row: own.is_some_and(|own| own.keeps_every_row),
            columns: self.columns.iter().map(column).collect(),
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

fn with(record: &SpreadsheetRecord, correction: &Correction) -> SpreadsheetRecord {
    let mut record = SpreadsheetRecord { revision: new_id(), ..record.clone() };
    record.corrections.retain(|old| (&old.file, &old.sheet) != (&correction.file, &correction.sheet));
    record.corrections.push(correction.clone());
    record
}

/// Replaces what was said of one table, unless that would leave it unreadable.
pub fn correct(
    state: &State,
    database: &SourceRecord,
    correction: &Correction,
    watch: Watch<'_>,
) -> Result<SourceRecord, AddError> {
    let before = Sheets::of(state.home(), database).map_err(AddError::Refused)?;
    let tried = Sheets { record: with(&before.record, correction), copy: before.copy };
    let manifest = Loader::new(&tried, watch).refresh().map_err(AddError::Refused)?;
    let table = manifest.tables().find(|(file, table)| file.name == correction.file && table.sheet == correction.sheet);
    let refusal = |message: String| Err(AddError::Refused(Failure::invalid(message)));
    let header_row = own(&before.record, &correction.file, &correction.sheet).and_then(|own| own.header_row);
    match table.map(|(_, table)| &table.problem) {
        None => return refusal("That table is no longer in the spreadsheet.".into()),
        Some(Some(problem)) if correction.header_row.is_some() && correction.header_row != header_row => {
            return refusal(format!("The table couldn't be read that way: {problem}."));
        }
        Some(_) => {}
    }
    state.write(|records| {
        let mut database = library::current(records, &database.id)?;
        let record = database.spreadsheet().ok_or(AddError::Removed)?;
        let record = if *record == before.record { tried.record } else { with(record, correction) };
        database.kind = SourceKind::Spreadsheet(record.into());
        records.add_source(&database)?;
        Ok(database)
    })
}
