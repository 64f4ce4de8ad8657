//! What a copy was made from, and how. It is kept in the copy, so the two change together.

use std::sync::Arc;

use keylend_sheets::{Dialect, Layout, Precedent};
use keylend_store::Correction;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::corrections::Applied;
use super::listing::Edition;

/// No sheet's table can have this name.
pub(super) const TABLE: &str = "\u{1}manifest";
/// A copy that another release made is made again, since that may have read a file differently.
const MAKER: &str = concat!(env!("CARGO_PKG_VERSION"), "/1");

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Manifest {
    /// That of the corrections.
    pub revision: String,
    pub precedents: Vec<Precedent>,
    pub files: Vec<Arc<Loaded>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Loaded {
    pub name: String,
    pub stem: String,
    /// Absent when it is to be read again at each look: it couldn't be opened, or wouldn't keep still.
    pub edition: Option<Edition>,
    /// Absent for a workbook.
    pub dialect: Option<Dialect>,
    pub tables: Vec<Copied>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Copied {
    pub name: String,
    pub sheet: String,
    pub is_hidden_in_file: bool,
    pub applied: Applied,
    /// Why it can't be read.
    pub problem: Option<String>,
    pub layout: Layout,
    /// One for each column.
    pub gaps: Vec<Gaps>,
    /// For the owner alone, since these have hidden columns too: the sheet's first rows, and the table's.
    pub top_rows: Vec<(u32, Vec<String>)>,
    pub first_rows: Vec<Vec<Option<String>>>,
}

/// A column's filled cells that have no value.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gaps {
    pub errors: u64,
    pub unsaved_formulas: u64,
    pub misfits: u64,
    pub first_misfit: Option<(u32, String)>,
}

impl Manifest {
    /// `None` if the copy has none that this release wrote.
    pub fn read(connection: &Connection) -> rusqlite::Result<Option<Self>> {
        if !connection.table_exists(None, TABLE)? {
            return Ok(None);
        }
        connection.query_row(&format!(r#"SELECT maker, manifest FROM "{TABLE}""#), [], |row| {
            let is_ours = row.get_ref(0)?.as_str()? == MAKER;
            Ok(serde_json::from_str(row.get_ref(1)?.as_str()?).ok().filter(|_| is_ours))
        })
    }

    /// The table is made anew, so that every connection sees a change of schema and reads it again.
    pub fn write(&self, connection: &Connection) -> rusqlite::Result<()> {
        let json =
            serde_json::to_string(self).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        connection
            .execute_batch(&format!(r#"DROP TABLE IF EXISTS "{TABLE}"; CREATE TABLE "{TABLE}" (maker, manifest)"#))?;
        connection.execute(&format!(r#"INSERT INTO "{TABLE}" VALUES (?, ?)"#), [MAKER, &json]).map(drop)
    }

    /// The one that a correction is of.
    pub fn table(&self, Correction { file, sheet, .. }: &Correction) -> Option<&Copied> {
        self.tables().find(|(loaded, table)| loaded.name == *file && table.sheet == *sheet).map(|(_, table)| table)
    }

    pub fn tables(&self) -> impl Iterator<Item = (&Arc<Loaded>, &Copied)> {
        self.files.iter().flat_map(|file| file.tables.iter().map(move |table| (file, table)))
    }
}

impl Copied {
    /// The columns that are in the copy, with their gaps.
    pub fn shown(&self) -> impl Iterator<Item = (&keylend_sheets::Column, &Gaps)> {
        let columns = self.layout.columns.iter().zip(&self.gaps).zip(&self.applied.columns);
        columns.filter(|(_, applied)| !applied.is_hidden).map(|(column, _)| column)
    }

    pub fn is_hidden(&self) -> bool {
        self.applied.is_hidden || (self.problem.is_none() && self.applied.columns.iter().all(|column| column.is_hidden))
    }
}
