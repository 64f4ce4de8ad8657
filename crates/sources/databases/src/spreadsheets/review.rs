//! How each table is being read, for the owner to check and correct.

use keylend_gate::Failure;
use keylend_policy::text::{capitalised, reveal};
use keylend_sheets::column_letters;
use keylend_store::{Correction, Home, Reading, SourceRecord, SpreadsheetRecord};
use serde::Serialize;
use ts_rs::TS;

use super::describing::{gaps_in_words, notes};
use super::manifest::{Copied, Loaded};
use super::{Loader, Sheets, Watch};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SheetView {
    /// What AI apps call it.
    pub table: String,
    /// To show.
    pub file: String,
    /// Why it can't be read. It then has no columns.
    pub problem: Option<String>,
    pub hidden: bool,
    pub hidden_in_workbook: bool,
    /// It is a sheet of a workbook.
    pub read_only: bool,
    pub rows: u64,
    /// 0 when it has no headings.
    pub header_row: u32,
    /// Which rows were left out, and the like.
    pub notes: Vec<String>,
    pub columns: Vec<SheetColumn>,
    /// As they are read, with a cell for each column.
    pub first_rows: Vec<Vec<Option<String>>>,
    /// As the sheet has them, for choosing the headings.
    pub top_rows: Vec<TopRow>,
    /// As things stand. Change it and send it back.
    pub correction: Correction,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct SheetColumn {
    pub name: String,
    /// As a spreadsheet program heads it: "A", "B".
    pub letters: String,
    pub reading: Reading,
    /// A currency, or "%" for fractions that are written as percentages.
    pub unit: Option<String>,
    pub hidden: bool,
    /// It is kept as text until the owner chooses that, or one of `answers`.
    pub question: Option<String>,
    pub answers: Vec<Reading>,
    /// Which cells are taken as empty.
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct TopRow {
    pub number: u32,
    pub cells: Vec<String>,
}

/// Reads whatever has changed first.
pub fn review(home: &Home, database: &SourceRecord, watch: Watch<'_>) -> Result<Vec<SheetView>, Failure> {
    let sheets = Sheets::of(home, database)?;
    let manifest = Loader::new(&sheets, watch).refresh()?;
    Ok(manifest.tables().map(|(file, table)| view(&sheets.record, file, table)).collect())
}

fn view(record: &SpreadsheetRecord, file: &Loaded, table: &Copied) -> SheetView {
    let columns =
        table.layout.columns.iter().zip(&table.applied.columns).zip(&table.gaps).map(|((column, applied), gaps)| {
            SheetColumn {
                name: column.name.clone(),
                letters: column_letters(column.place),
                reading: column.reading,
                unit: column.unit.clone(),
                hidden: applied.is_hidden,
                question: column.question.as_ref().map(|question| reveal(&question.text)),
                answers: column.question.as_ref().map(|question| question.answers.clone()).unwrap_or_default(),
                note: gaps_in_words(column, gaps).as_deref().map(reveal),
            }
        });
    SheetView {
        table: table.name.clone(),
        file: reveal(&file.name),
        problem: table.problem.as_ref().map(|problem| reveal(&format!("{}.", capitalised(problem)))),
        hidden: table.applied.is_hidden,
        hidden_in_workbook: table.is_hidden_in_file,
        read_only: file.dialect.is_none() && table.problem.is_none(),
        rows: table.layout.rows,
        header_row: table.layout.header_row,
        notes: notes(&table.layout),
        columns: columns.collect(),
        first_rows: table
            .first_rows
            .iter()
            .map(|row| row.iter().map(|cell| cell.as_deref().map(reveal)).collect())
            .collect(),
        top_rows: table
            .top_rows
            .iter()
            .map(|(number, cells)| TopRow { number: *number, cells: cells.iter().map(|cell| reveal(cell)).collect() })
            .collect(),
        correction: table.correction(record, &file.name),
    }
}
