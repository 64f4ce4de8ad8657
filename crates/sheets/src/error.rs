//! Why a file can't be read or changed. Each message completes a sentence about that file.

use std::io;

/// In MiB.
pub(crate) const LARGEST_FILE: u64 = 1024;
pub(crate) const LARGEST_UNPACKED: u64 = 1024;
/// An `.ods` or `.xls` workbook, or a file that is being changed, is held in memory whole.
pub(crate) const LARGEST_HELD: u64 = 256;
pub(crate) const MOST_CELLS_HELD: usize = 10_000_000;
pub(crate) const LONGEST_ROW: usize = 16;
pub(crate) const MOST_COLUMNS: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("it can't be opened: {0}")]
    Io(#[from] io::Error),
    #[error("it can't be written, and may be open in another program: {0}")]
    Unwritable(io::Error),
    #[error("it or its folder is marked as read-only")]
    ReadOnly,
    #[error("it is no longer a CSV or TSV file that can be read")]
    NotText,
    #[error("it is empty, as a save or an export that failed would leave it")]
    Empty,
    #[error("it is protected by a password. Save a copy without one")]
    Password,
    #[error("it is damaged, or was only half saved ({0}). Open it and save it again")]
    Damaged(String),
    #[error("it is {0}, whatever its name says. Open it and save it as .xlsx or .csv")]
    OtherKind(&'static str),
    #[error("it is over the limit of {0} MiB")]
    TooLarge(u64),
    #[error("it unpacks to more than the limit of {0} MiB")]
    UnpacksTooLarge(u64),
    #[error(
        "its rows and columns span more than the limit of 10 million cells. Save it as .xlsx, which has no such limit"
    )]
    TooSpread,
    #[error("it has more than the limit of {MOST_COLUMNS} columns")]
    TooWide,
    #[error("row {0} is over the limit of {LONGEST_ROW} MiB. A quotation mark there may never be closed")]
    RowTooLong(u32),
    #[error("a quotation mark in row {0} is not closed, so the rows after it run together")]
    OpenQuote(u32),
    #[error("row {0} was chosen for its headings, but is empty")]
    NoSuchHeader(u32),
    #[error("it holds bytes that are not {0} text, which a change would lose. Save it again as CSV UTF-8")]
    Inexact(&'static str),
    #[error("that row's quotation marks are not paired, so its other cells could not be kept as they are")]
    OddQuotes,
    #[error("its encoding, {1}, has no “{0}”. Save it as CSV UTF-8 to allow that")]
    Unencodable(char, &'static str),
    #[error("its column “{column}” holds {holds}, and “{value}” is not one")]
    Unfit { column: String, holds: &'static str, value: String },
    #[error(
        "it would not read back as intended: a row would be empty, or be taken for a heading, a total or a note, or a total with no label would be taken for data"
    )]
    WouldMisread,
}
