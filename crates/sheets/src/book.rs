//! A file of any of the kinds, told by what it holds. Shops' programs often call one kind by another's name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::ahead::read_ahead;
use crate::error::LARGEST_FILE;
use crate::text::TextFile;
use crate::workbook::Workbook;
use crate::{Dialect, Guide, Layout, Row, SheetError, Values};

pub const EXTENSIONS: [&str; 6] = ["xlsx", "xlsm", "xls", "ods", "csv", "tsv"];
/// In bytes. A smaller file is read before another thread could help.
const LARGE: u64 = 256 << 10;

pub struct Book {
    format: Format,
    is_large: bool,
}

enum Format {
    Text(TextFile),
    Workbook(Box<Workbook>),
}

pub struct Sheet {
    /// Empty for a CSV or TSV file's.
    pub name: String,
    pub is_hidden: bool,
}

fn has_extension(name: &Path, extensions: &[&str]) -> bool {
    name.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// By its name alone. Excel's `~$` files are only locks, and those that start with a dot are hidden.
pub fn is_spreadsheet(name: &str) -> bool {
    has_extension(name.as_ref(), &EXTENSIONS) && !name.starts_with("~$") && !name.starts_with('.')
}

impl Book {
    /// `dialect` is that of a text file whose dialect is known for sure.
    pub fn open(path: &Path, dialect: Option<Dialect>) -> Result<Self, SheetError> {
        let (file, mut start) = (File::open(path)?, Vec::new());
        let length = file.metadata()?.len();
        if length > LARGEST_FILE << 20 {
            return Err(SheetError::TooLarge(LARGEST_FILE));
        }
        (&file).take(8).read_to_end(&mut start)?;
        let format = match start.as_slice() {
            [] if dialect.is_none() => return Err(SheetError::Empty),
            [b'P', b'K', 3, 4, ..] => Format::Workbook(Workbook::zipped(file)?.into()),
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Format::Workbook(Workbook::compound(file)?.into()),
            [b'%', b'P', b'D', b'F', ..] => return Err(SheetError::OtherKind("a PDF")),
            _ if has_extension(path, &["xlsx", "xlsm", "ods"]) => {
                return Err(SheetError::Damaged("it doesn't start as a workbook does".into()));
            }
            _ => Format::Text(TextFile::open(file, dialect)?),
        };
        Ok(Self { format, is_large: length > LARGE })
    }

    /// Absent for a workbook.
    pub const fn dialect(&self) -> Option<Dialect> {
        match &self.format {
            Format::Text(text) => Some(text.dialect),
            Format::Workbook(_) => None,
        }
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        match &self.format {
            Format::Text(_) => vec![Sheet { name: String::new(), is_hidden: false }],
            Format::Workbook(workbook) => workbook.sheets(),
        }
    }

    /// What the file itself says of how to read it.
    pub fn guide(&self) -> Guide {
        match &self.format {
            Format::Text(text) => text.dialect.guide(),
            Format::Workbook(workbook) => Guide { is_1904: workbook.is_1904(), ..Guide::default() },
        }
    }

    /// Gives `each` every row that is not empty.
    pub fn rows<E: From<SheetError>>(
        &mut self,
        sheet: &str,
        each: &mut dyn FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.is_large {
            return read_ahead(|each| self.format.rows(sheet, each), each);
        }
        self.format.rows(sheet, each)
    }

    /// Gives `each` every row of the table that a survey has found.
    pub fn values<E: From<SheetError>>(
        &mut self,
        sheet: &str,
        layout: &Layout,
        each: &mut dyn FnMut(&Values) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.is_large {
            return read_ahead(|each| self.format.values(sheet, layout, each), each);
        }
        self.format.values(sheet, layout, each)
    }
}

impl Format {
    fn values<E: From<SheetError>>(
        &mut self,
        sheet: &str,
        layout: &Layout,
        each: &mut dyn FnMut(&Values) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut values = Values::default();
        self.rows(sheet, &mut |row| {
            if !layout.is_data(row) {
                return Ok(());
            }
            values.read(row, layout);
            each(&values)
        })
    }

    fn rows<E: From<SheetError>>(&mut self, sheet: &str, each: &mut dyn FnMut(&Row) -> Result<(), E>) -> Result<(), E> {
        match self {
            Self::Text(text) => text.rows(each),
            Self::Workbook(workbook) => workbook.rows(sheet, each),
        }
    }
}
