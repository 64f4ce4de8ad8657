//! A whole text file, for changing. A line that no edit names is written back byte for byte.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use csv::StringRecord;
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use keylend_store::Reading;

use super::dialect::DELIMITERS;
use super::records::{Records, line_ends};
use super::{Dialect, Hunk, fields};
use crate::ahead::read_ahead;
use crate::error::LARGEST_HELD;
use crate::{Guide, Layout, SheetError, Surveyor, Value};

pub struct Document<'a> {
    pub(super) dialect: Dialect,
    has_bom: bool,
    /// Row 1 first. Only the last may have no line end.
    pub(super) lines: Vec<Line<'a>>,
    pub(super) line_end: &'static str,
}

#[derive(Clone)]
pub(super) struct Line<'a> {
    pub text: Cow<'a, str>,
    pub end: &'static str,
    /// The same for lines with the same cells, however they are quoted.
    pub key: u64,
}

/// Each value is with its column's place in the sheet.
pub enum Edit<'a> {
    Delete,
    Set(Vec<(usize, Value<'a>)>),
}

fn key_of(fields: &StringRecord) -> u64 {
    let mut hasher = DefaultHasher::new();
    fields
        .iter()
        .map(str::trim)
        .enumerate()
        .filter(|(_, field)| !field.is_empty())
        .for_each(|cell| cell.hash(&mut hasher));
    hasher.finish()
}

/// Reads a file that is to be changed.
pub fn read_whole(path: &Path) -> Result<Vec<u8>, SheetError> {
    match fs::metadata(path)? {
        file if file.len() > LARGEST_HELD << 20 => Err(SheetError::TooLarge(LARGEST_HELD)),
        file if file.permissions().readonly() => Err(SheetError::ReadOnly),
        // On Windows, that mark on a folder means something else.
        _ if cfg!(unix)
            && path.parent().map(fs::metadata).transpose()?.is_some_and(|folder| folder.permissions().readonly()) =>
        {
            Err(SheetError::ReadOnly)
        }
        _ => Ok(fs::read(path)?),
    }
}

impl Dialect {
    /// The dialect in which to put back lines that were written in `earlier`. `None` if the delimiter has changed.
    pub fn continuing(self, earlier: Self, bytes: &[u8]) -> Option<Self> {
        // With its last accent gone, a file no longer shows its code page.
        let encoding =
            if bytes.is_ascii() && earlier.encoding.is_ascii_compatible() { earlier.encoding } else { self.encoding };
        (self.delimiter == earlier.delimiter).then_some(Self { encoding, ..self })
    }

    /// Refuses a file that could not be written back exactly.
    pub fn decode(self, bytes: &[u8]) -> Result<Cow<'_, str>, SheetError> {
        let (text, _) = self.encoding.decode_without_bom_handling(bytes);
        let is_exact = encode(&text, self.encoding).is_ok_and(|again| again == bytes);
        is_exact.then_some(text).ok_or(SheetError::Inexact(self.encoding.name()))
    }
}

fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Result<Cow<'a, [u8]>, SheetError> {
    // encoding_rs reads UTF-16 but never writes it.
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(text.encode_utf16().flat_map(bytes).collect());
    }
    let lacks = |character: &char| encoding.encode(character.encode_utf8(&mut [0; 4])).2;
    match encoding.encode(text) {
        (bytes, _, false) => Ok(bytes),
        _ => Err(SheetError::Unencodable(text.chars().find(lacks).unwrap_or_default(), encoding.name())),
    }
}

impl<'a> Document<'a> {
    /// `text` is from [`Dialect::decode`].
    pub fn new(text: &'a str, dialect: Dialect) -> Result<Self, SheetError> {
        let (has_bom, text) = text.strip_prefix('\u{FEFF}').map_or((false, text), |text| (true, text));
        let (mut records, mut lines) = (Records::new(text.as_bytes(), dialect.delimiter), Vec::new());
        let empty = Line { text: "".into(), end: "", key: key_of(&StringRecord::new()) };
        let mut open = empty.clone();
        loop {
            for end in line_ends(text.as_bytes().get(records.span.end..).unwrap_or_default()) {
                lines.push(Line { end, ..std::mem::replace(&mut open, empty.clone()) });
            }
            if !records.advance()? {
                break;
            }
            let text = text.get(records.span.clone()).unwrap_or_default().into();
            open = Line { text, end: "", key: key_of(&records.fields) };
        }
        let line_end = lines.last().map_or("\r\n", |line| line.end);
        lines.extend(Some(open).filter(|line| !line.text.is_empty()));
        Ok(Self { dialect, has_bom, lines, line_end })
    }

    pub(super) fn line(&self, text: String, end: &'static str) -> Line<'a> {
        Line { key: key_of(&fields::parse(&text, self.dialect.delimiter)), text: text.into(), end }
    }

    /// Makes the `edits`, by row number, and adds rows after the last row of data. Returns what would undo that.
    pub fn edit(
        &mut self,
        layout: &Layout,
        edits: &BTreeMap<u32, Edit<'_>>,
        added: &[Vec<(usize, Value<'_>)>],
    ) -> Result<Vec<Hunk>, SheetError> {
        let last = layout.last_row.checked_sub(1).and_then(|last| self.lines.get(last as usize));
        let model = last.map(|line| line.text.to_string()).unwrap_or_default();
        let added =
            added.iter().map(|values| Ok(self.line(self.rewritten(&model, true, layout, values)?, self.line_end)));
        let mut added: Vec<Line<'a>> = added.collect::<Result<_, SheetError>>()?;
        let (old, mut changes) = (std::mem::take(&mut self.lines), Vec::new());
        for (number, line) in (0..).zip([None].into_iter().chain(old.into_iter().map(Some))) {
            match (line, edits.get(&number)) {
                (Some(line), Some(Edit::Delete)) => changes.push((self.lines.len(), Some(line), false)),
                (Some(line), Some(Edit::Set(values))) => {
                    let new = self.line(self.rewritten(&line.text, false, layout, values)?, line.end);
                    changes.push((self.lines.len(), Some(line), true));
                    self.lines.push(new);
                }
                (line, _) => self.lines.extend(line),
            }
            if number == layout.last_row {
                changes.extend((self.lines.len()..).take(added.len()).map(|at| (at, None, true)));
                // A file that had no last line end still has none.
                if let Some((last, new)) =
                    self.lines.last_mut().zip(added.last_mut()).filter(|(last, _)| last.end.is_empty())
                {
                    std::mem::swap(&mut last.end, &mut new.end);
                }
                self.lines.append(&mut added);
            }
        }
        Ok(self.hunks(layout.header_row, changes))
    }

    /// `line` with these values in it. With `is_model` it only shows how a row is written, and none of its cells stay.
    fn rewritten(
        &self,
        line: &str,
        is_model: bool,
        layout: &Layout,
        values: &[(usize, Value<'_>)],
    ) -> Result<String, SheetError> {
        let (delimiter, old) = (self.dialect.delimiter, fields::parse(line, self.dialect.delimiter));
        let mut cells: Vec<String> = match fields::as_written(&old, line, delimiter) {
            Some(cells) => cells.into_iter().map(Into::into).collect(),
            None if line.split(char::from(delimiter)).count() == old.len() => {
                line.split(char::from(delimiter)).map(Into::into).collect()
            }
            None if is_model => vec![String::new(); old.len()],
            None => return Err(SheetError::OddQuotes),
        };
        // Quotation marks that a cell didn't need are its file's habit.
        let is_habit = |(cell, field): (&String, &str)| *cell != fields::written(field, delimiter, false, false);
        let habits: Vec<bool> = cells.iter().zip(&old).map(|pair| pair.0.starts_with('"') && is_habit(pair)).collect();
        if is_model {
            let width = layout.columns.last().map_or(0, |column| column.place + 1).max(cells.len());
            let empty = |place| fields::written("", delimiter, habits.get(place) == Some(&true), false);
            cells = (0..width).map(empty).collect();
        }
        for (place, value) in values {
            let Some(column) = layout.columns.iter().find(|column| column.place == *place) else { continue };
            let old = old.get(*place).filter(|_| !is_model).map(fields::unguarded).unwrap_or_default();
            let Some(text) = column.spell(value, old)? else { continue };
            let is_text = column.reading == Reading::Text;
            let text = if is_text { fields::guarded(text) } else { text };
            cells.resize(cells.len().max(place + 1), String::new());
            // In a file of one column, nothing else shows which is its delimiter.
            let could_be_parted = cells.len() == 1 && text.bytes().any(|byte| DELIMITERS.contains(&byte));
            let written =
                fields::written(&text, delimiter, could_be_parted || habits.get(*place) == Some(&true), is_text);
            cells.get_mut(*place).into_iter().zip([written]).for_each(|(cell, written)| *cell = written);
        }
        Ok(cells.join(char::from(delimiter).encode_utf8(&mut [0; 4])))
    }

    fn text(&self) -> String {
        let mut text = String::from(if self.has_bom { "\u{FEFF}" } else { "" });
        text.extend(self.lines.iter().flat_map(|line| [&line.text, line.end]));
        text
    }

    pub fn bytes(&self) -> Result<Vec<u8>, SheetError> {
        let text = self.text();
        if self.dialect.encoding == encoding_rs::UTF_8 {
            return Ok(text.into_bytes());
        }
        encode(&text, self.dialect.encoding).map(Cow::into_owned)
    }

    /// Fails unless it would now be read as having this many rows of data.
    pub fn require_rows(&self, rows: u64, layout: &Layout) -> Result<(), SheetError> {
        let header_row = layout.settled_header();
        let (text, mut surveyor) = (
            self.text(),
            Surveyor::new(Guide { header_row, keeps_every_row: Some(layout.keeps_every_row), ..self.dialect.guide() }),
        );
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(&text);
        let records = Records::new(text.as_bytes(), self.dialect.delimiter);
        read_ahead(|each| records.rows(1, each), &mut |row| surveyor.add(row))?;
        (surveyor.finish()?.layout(&[]).rows == rows).then_some(()).ok_or(SheetError::WouldMisread)
    }
}
