//! A file of the rows that a change touches, before and after. It is what a person pages through, and what undoes it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use borsh::{BorshDeserialize, BorshSerialize};
use keylend_store::Home;
use tempfile::NamedTempFile;

use crate::cell::Row;
use crate::form::Kind;
use crate::schema::{Knock, Table, TableKind};
use crate::spreadsheets::replacing::Patch;

/// A record is kept for 30 days, so every later release must read this format.
const FORMAT: [u8; 8] = *b"KLROWS\0\x01";
const BUFFER: usize = 64 << 10;

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) enum Entry {
    /// Sections are numbered in the order of these.
    Section(Heading),
    /// The rows that follow were touched by the next statement.
    Step,
    Row(Change),
    /// Without it, the record is not whole.
    End(Ending),
    /// The lines of a spreadsheet's file.
    Patch(Patch),
}

/// The rows of one table to which one thing is done.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Heading {
    pub table: String,
    pub knock: Knock,
    /// All that a stored row holds.
    pub columns: Vec<(String, Kind)>,
    /// How many of those are the table's own, and not SQLite's.
    pub shown: usize,
    pub primary_key: Vec<usize>,
    /// A view's rows are only shown: what was done to them is in other sections.
    pub is_stored: bool,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Change {
    pub section: usize,
    pub before: Option<Row>,
    pub after: Option<Row>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Ending {
    pub source_id: String,
    /// It holds what triggers did too, in the order in which each row was touched.
    pub is_observed: bool,
    /// The number by which the database later tells whether the change was committed.
    pub witness: Option<i64>,
}

impl Heading {
    pub fn of(table: &Table, knock: Knock) -> Self {
        Self {
            table: table.name.clone(),
            knock,
            columns: table.stored().map(|column| (column.name.clone(), column.form.kind)).collect(),
            shown: table.columns.len(),
            primary_key: table.places(&table.primary_key),
            is_stored: table.kind == TableKind::Table,
        }
    }
}

/// Deleted when it is dropped.
pub(crate) struct Draft {
    file: BufWriter<NamedTempFile>,
}

impl Draft {
    pub fn new(home: &Home) -> io::Result<Self> {
        fs::create_dir_all(home.previews())?;
        let file = tempfile::Builder::new().prefix("").rand_bytes(16).tempfile_in(home.previews())?;
        let mut file = BufWriter::with_capacity(BUFFER, file);
        file.write_all(&FORMAT)?;
        Ok(Self { file })
    }

    pub fn add(&mut self, entry: &Entry) -> io::Result<()> {
        entry.serialize(&mut self.file)
    }

    /// To read what has been added so far.
    pub fn reopen(&mut self) -> io::Result<File> {
        self.file.flush()?;
        self.file.get_ref().reopen()
    }

    pub fn finish(self) -> io::Result<NamedTempFile> {
        self.file.into_inner().map_err(io::IntoInnerError::into_error)
    }
}

pub(crate) fn entries(file: &File) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<'_>> {
    let mut file = BufReader::with_capacity(BUFFER, file);
    if <[u8; 8]>::deserialize_reader(&mut file)? != FORMAT {
        return Err(io::ErrorKind::InvalidData.into());
    }
    Ok(std::iter::from_fn(move || match file.fill_buf() {
        Ok([]) => None,
        Ok(_) => Some(Entry::deserialize_reader(&mut file)),
        Err(error) => Some(Err(error)),
    }))
}
