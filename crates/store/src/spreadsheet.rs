//! A spreadsheet or a folder of them, and what the owner has said of how to read it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpreadsheetRecord {
    pub path: PathBuf,
    pub is_folder: bool,
    /// Oldest first. One stays when its file goes, since files like it follow it.
    pub corrections: Vec<Correction>,
    /// The file and sheet of each table that was shown at the last correction. Any other may be a hidden one, renamed.
    pub seen: BTreeSet<(String, String)>,
    /// New with each correction, so that no process reads a copy that was made without it.
    pub revision: String,
}

/// Of one table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Correction {
    /// Its name, without its folder.
    pub file: String,
    /// Empty for a CSV or TSV file.
    pub sheet: String,
    /// Absent to follow the workbook.
    pub hidden: Option<bool>,
    /// 0 for none, and absent for Keylend to find it.
    pub header_row: Option<u32>,
    /// Even those that look like totals or notes.
    pub keeps_every_row: bool,
    /// All that it had at the time, by which a renamed one is noticed.
    pub columns: Vec<ColumnCorrection>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct ColumnCorrection {
    pub name: String,
    pub hidden: bool,
    /// Absent for Keylend to work it out.
    pub reading: Option<Reading>,
}

/// How a column's cells are understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(export)]
pub enum Reading {
    Text,
    /// 1,234.56
    Number,
    /// 1.234,56
    NumberComma,
    DateDmy,
    DateMdy,
    DateYmd,
    Time,
    Boolean,
}

impl Reading {
    pub const ALL: [Self; 8] = [
        Self::Text,
        Self::Number,
        Self::NumberComma,
        Self::DateDmy,
        Self::DateMdy,
        Self::DateYmd,
        Self::Time,
        Self::Boolean,
    ];

    pub const fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::NumberComma)
    }

    pub const fn is_date(self) -> bool {
        matches!(self, Self::DateDmy | Self::DateMdy | Self::DateYmd)
    }

    /// What such a column holds.
    pub const fn noun(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number | Self::NumberComma => "numbers",
            Self::DateDmy | Self::DateMdy | Self::DateYmd => "dates",
            Self::Time => "times",
            Self::Boolean => "true or false",
        }
    }
}
