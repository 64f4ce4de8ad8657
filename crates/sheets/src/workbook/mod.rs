//! Excel and OpenDocument workbooks, through calamine.

mod cells;
mod formats;
mod limits;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{
    DataRef, Dimensions, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets, Xls, XlsError, XlsOptions, Xlsx,
    XlsxError,
};
use cells::Gatherer;
use formats::Look;
use keylend_policy::text::shorten;
use zip::ZipArchive;

use crate::error::{LARGEST_HELD, LARGEST_UNPACKED, MOST_CELLS_HELD};
use crate::value::UNSAVED;
use crate::{Row, Sheet, SheetError};

/// A program that saves no values saves none from the start.
const ROWS_CHECKED_FOR_FORMULAS: u32 = 200;

pub(crate) struct Workbook {
    sheets: Sheets<BufReader<File>>,
    has_merges: bool,
}

fn damaged(cause: impl ToString) -> SheetError {
    SheetError::Damaged(shorten(&cause.to_string(), 120))
}

fn refusal(error: impl Into<calamine::Error>) -> SheetError {
    use calamine::Error;
    match error.into() {
        Error::Xlsx(XlsxError::Password) | Error::Xls(XlsError::Password) | Error::Ods(OdsError::Password) => {
            SheetError::Password
        }
        Error::Xls(XlsError::CellLimitExceeded { .. }) => SheetError::TooSpread,
        error => damaged(error),
    }
}

/// A library's panic on one odd file must not end the process that reads the others.
fn guarded<T, E: From<SheetError>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("its contents make no sense").into()))
}

fn from_start(mut file: &File) -> io::Result<BufReader<File>> {
    file.rewind()?;
    file.try_clone().map(BufReader::new)
}

impl Workbook {
    pub fn zipped(file: File) -> Result<Self, SheetError> {
        let mut archive = ZipArchive::new(from_start(&file)?).map_err(|_| damaged("its end is missing"))?;
        let has = |name: &str| archive.index_for_name(name).is_some();
        let is_open_document = has("mimetype");
        if has("xl/workbook.bin") {
            return Err(SheetError::OtherKind("a binary workbook (.xlsb)"));
        }
        if has("encrypted-package") {
            return Err(SheetError::Password);
        }
        let has_merges =
            limits::require_modest(&mut archive, if is_open_document { LARGEST_HELD } else { LARGEST_UNPACKED })?;
        if is_open_document {
            limits::require_compact(&mut archive, LARGEST_HELD)?;
        }
        let file = from_start(&file)?;
        guarded(|| match is_open_document {
            true => Ods::new(file).map(Sheets::Ods).map_err(refusal),
            false => Xlsx::new(file).map(Sheets::Xlsx).map_err(refusal),
        })
        .map(|sheets| Self { sheets, has_merges })
    }

    /// An old workbook, or the wrapper of a new one that is encrypted.
    pub fn compound(file: File) -> Result<Self, SheetError> {
        if file.metadata()?.len() > LARGEST_HELD << 20 {
            return Err(SheetError::TooLarge(LARGEST_HELD));
        }
        let mut options = XlsOptions::default();
        options.max_cells = MOST_CELLS_HELD;
        guarded(|| match Xlsx::new(from_start(&file)?) {
            Err(XlsxError::Password) => Err(SheetError::Password),
            _ => Xls::new_with_options(from_start(&file)?, options)
                .map(|xls| Self { sheets: Sheets::Xls(xls), has_merges: true })
                .map_err(refusal),
        })
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        let sheets = self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets
            .map(|sheet| Sheet { name: sheet.name.clone(), is_hidden: sheet.visible != SheetVisible::Visible })
            .collect()
    }

    pub fn is_1904(&self) -> bool {
        match &self.sheets {
            Sheets::Xlsx(workbook) => workbook.has_1904_epoch(),
            Sheets::Xls(workbook) => workbook.has_1904_epoch(),
            _ => false,
        }
    }

    pub fn rows<E: From<SheetError>>(
        &mut self,
        sheet: &str,
        each: &mut dyn FnMut(&Row) -> Result<(), E>,
    ) -> Result<(), E> {
        guarded(|| {
            let mut gatherer = Gatherer::new(self.merged(sheet), self.is_1904(), each);
            if let Sheets::Xlsx(workbook) = &mut self.sheets {
                stream(workbook, sheet, &mut gatherer)?;
            } else {
                let range = self.sheets.worksheet_range(sheet).map_err(refusal)?;
                let (top, left) = range.start().unwrap_or_default();
                gatherer.last_row = range.end().map_or(0, |(row, _)| row);
                for (row, column, data) in range.used_cells() {
                    gatherer.add((top + row as u32, left + column as u32), &cells::borrowed(data), &Look::Plain)?;
                }
            }
            gatherer.end_row()
        })
    }

    fn merged(&mut self, sheet: &str) -> Vec<Dimensions> {
        match &mut self.sheets {
            Sheets::Xlsx(workbook) if self.has_merges => workbook.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(sheet).unwrap_or_default(),
            _ => Vec::new(),
        }
    }
}

/// Cell by cell, so that memory does not grow with the sheet.
fn stream<E: From<SheetError>>(
    workbook: &mut Xlsx<BufReader<File>>,
    sheet: &str,
    gatherer: &mut Gatherer<'_, E>,
) -> Result<(), E> {
    let unsaved = unsaved_columns(workbook, sheet).map_err(refusal)?;
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(refusal)?;
    gatherer.last_row = cells.dimensions().end.0;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let looks: Vec<Look> = formats.map(|format| format.map(Look::of).unwrap_or_default()).collect();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(refusal)? {
        let (row, column) = cell.get_position();
        let value = match cell.get_value() {
            DataRef::Empty if unsaved.contains(&column) => &DataRef::SharedString(UNSAVED),
            value => value,
        };
        gatherer.add((row, column), value, looks.get(style).unwrap_or(&Look::Plain))?;
    }
    Ok(())
}

/// The columns of formulas that were saved with no values.
fn unsaved_columns(workbook: &mut Xlsx<BufReader<File>>, sheet: &str) -> Result<HashSet<u32>, XlsxError> {
    let (mut cells, mut columns) = (workbook.worksheet_cells_reader(sheet)?, HashSet::new());
    while let Some(cell) =
        cells.next_cell_with_formula_metadata()?.filter(|cell| cell.pos.0 < ROWS_CHECKED_FOR_FORMULAS)
    {
        columns.extend((cell.formula.is_some() && cell.value == DataRef::Empty).then_some(cell.pos.1));
    }
    Ok(columns)
}
