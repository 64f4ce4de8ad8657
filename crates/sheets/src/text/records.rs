//! A text file's records, each with the very text that it was read from.

use std::io::{self, Read};
use std::ops::Range;

use csv::StringRecord;

use super::dialect::declared_delimiter;
use super::fields;
use crate::error::LONGEST_ROW;
use crate::{Row, SheetError};

const BUFFER: usize = 64 << 10;
const MOST_FIELDS: usize = 16_384;

pub(super) struct Records<R> {
    reader: csv::Reader<Tape<R>>,
    delimiter: u8,
    pub fields: StringRecord,
    /// As a spreadsheet program would number it, counting empty lines.
    pub number: u32,
    /// In the decoded text, without its line end.
    pub span: Range<usize>,
}

/// Keeps what has been read, from the current record on.
struct Tape<R> {
    inner: R,
    kept: Vec<u8>,
    start: usize,
}

impl<R: Read> Read for Tape<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.kept.len() > LONGEST_ROW << 20 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.inner.read(buffer)?;
        self.kept.extend(buffer.get(..length).unwrap_or_default());
        Ok(length)
    }
}

pub(super) fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter).buffer_capacity(BUFFER).from_reader(text)
}

const fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Splits text that is nothing but line ends.
pub(super) fn line_ends(mut gap: &[u8]) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        let end = ["\r\n", "\n", "\r"].into_iter().find(|end| gap.starts_with(end.as_bytes()))?;
        gap = gap.get(end.len()..)?;
        Some(end)
    })
}

impl<R: Read> Records<R> {
    pub fn new(text: R, delimiter: u8) -> Self {
        let reader = reader(Tape { inner: text, kept: Vec::new(), start: 0 }, delimiter);
        Self { reader, delimiter, fields: StringRecord::new(), number: 0, span: 0..0 }
    }

    /// Returns whether there was another.
    pub fn advance(&mut self) -> Result<bool, SheetError> {
        let tape = self.reader.get_mut();
        if self.span.end - tape.start > BUFFER {
            tape.kept.drain(..self.span.end - tape.start);
            tape.start = self.span.end;
        }
        match self.reader.read_record(&mut self.fields).map_err(csv::Error::into_kind) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(csv::ErrorKind::Io(error)) if error.kind() != io::ErrorKind::FileTooLarge => return Err(error.into()),
            Err(_) => return Err(SheetError::RowTooLong(self.number + 1)),
        }
        let (tape, end) = (self.reader.get_ref(), self.reader.position().byte() as usize);
        let read = tape.kept.get(self.span.end - tape.start..end - tape.start).unwrap_or_default();
        let (gap, rest) = read.split_at(read.iter().take_while(|byte| is_line_end(byte)).count());
        let (raw, _) = rest.split_at(rest.len() - rest.iter().rev().take_while(|byte| is_line_end(byte)).count());
        self.number = self.number.max(1) + line_ends(gap).count() as u32;
        self.span = self.span.end + gap.len()..self.span.end + gap.len() + raw.len();
        if memchr::memchr(b'"', raw).is_some() {
            fields::mend(&mut self.fields, raw, self.delimiter).ok_or(SheetError::OpenQuote(self.number))?;
        }
        if self.number == 1 && declared_delimiter(raw).is_some() {
            self.fields.clear();
        }
        if self.fields.len() > MOST_FIELDS { Err(SheetError::TooWide) } else { Ok(true) }
    }

    /// `length` is about that of the decoded text.
    pub fn rows<E: From<SheetError>>(
        mut self,
        length: u64,
        each: &mut dyn FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut row = Row::default();
        while self.advance()? {
            row.begin(self.number);
            self.fields
                .iter()
                .enumerate()
                .for_each(|(column, field)| row.push(column, fields::unguarded(field), false));
            row.progress = (self.span.end as f32 / length as f32).min(1.0);
            if row.filled() > 0 {
                each(&row)?;
            }
        }
        Ok(())
    }
}
