//! CSV and TSV files.

mod dialect;
mod document;
mod fields;
mod records;
mod undoing;

use std::fs::File;
use std::io::{Read, Seek};

pub use dialect::Dialect;
pub use document::{Document, Edit, read_whole};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use records::Records;
pub use undoing::{Hunk, Obstacle};

use crate::{Row, SheetError};

pub(crate) struct TextFile {
    file: File,
    pub dialect: Dialect,
}

impl TextFile {
    pub fn open(file: File, dialect: Option<Dialect>) -> Result<Self, SheetError> {
        Ok(Self { dialect: dialect.map_or_else(|| Dialect::of(&file), Ok)?, file })
    }

    pub fn rows<E: From<SheetError>>(&self, each: &mut dyn FnMut(&Row) -> Result<(), E>) -> Result<(), E> {
        let length = self.file.metadata().map_err(SheetError::from)?.len();
        let records = Records::new(decoded(&self.file, self.dialect.encoding)?, self.dialect.delimiter);
        records.rows(
            if self.dialect.encoding.output_encoding() == self.dialect.encoding { length } else { length / 2 },
            each,
        )
    }
}

fn decoded<'a>(mut file: &'a File, encoding: &'static Encoding) -> Result<impl Read + 'a, SheetError> {
    file.rewind()?;
    Ok(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(file))
}
