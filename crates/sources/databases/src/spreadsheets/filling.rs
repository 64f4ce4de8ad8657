//! Reading one file into the copy: surveying each sheet, and naming its table.

use std::collections::HashSet;

use keylend_gate::Failure;
use keylend_policy::text::{is_invisible, shorten};
use keylend_sheets::{Book, Guide, Sheet, SheetError, Surveyor, Wish};
use keylend_store::SpreadsheetRecord;
use rusqlite::Connection;

use super::copying::{LONGEST_SHOWN, copy};
use super::corrections::{self, Subject};
use super::listing::Listed;
use super::manifest::{Copied, Gaps, Loaded};

const TOP_ROWS: usize = 12;
const TOP_COLUMNS: usize = 30;
const ROWS_BETWEEN_REPORTS: u32 = 2048;
/// The survey's share of the time.
const SURVEYING: f32 = 0.35;

pub(super) enum Stop {
    /// The file's own fault, which spoils no other.
    Sheet(SheetError),
    Copy(rusqlite::Error),
    Failed(Failure),
    /// No more rows are wanted.
    Enough,
}

impl From<SheetError> for Stop {
    fn from(error: SheetError) -> Self {
        Self::Sheet(error)
    }
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Copy(error)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub(super) struct Filler<'a> {
    pub connection: &'a Connection,
    pub record: &'a SpreadsheetRecord,
    pub listed: &'a Listed,
    /// Other files' tables, in lower case.
    pub taken: &'a HashSet<String>,
    /// Takes how much of this file is done, and returns whether to go on.
    pub tell: &'a dyn Fn(f32) -> bool,
}

impl Filler<'_> {
    /// `model` is how it was read before Keylend changed it.
    pub fn fill(&self, model: Option<&Loaded>) -> Result<Loaded, Stop> {
        self.report(0.0)?;
        let mut book = Book::open(&self.listed.path, model.and_then(|model| model.dialect))?;
        let (sheets, model) = (book.sheets(), model.and_then(|model| model.tables.first()));
        let mut tables = Vec::new();
        for (place, sheet) in sheets.iter().enumerate() {
            let part = |progress| SURVEYING * (place as f32 + progress) / sheets.len() as f32;
            tables.push(self.survey(&mut book, sheet, model, &part)?);
        }
        tables.retain(|table| table.problem.is_some() || !table.layout.columns.is_empty());
        if tables.is_empty() {
            return Err(SheetError::Empty.into());
        }
        self.name_and_correct(&mut tables);
        let count = tables.len() as f32;
        for (place, table) in tables.iter_mut().enumerate().filter(|(_, table)| table.problem.is_none()) {
            let part = |progress| SURVEYING + (1.0 - SURVEYING) * (place as f32 + progress) / count;
            copy(self.connection, &mut book, table, &mut self.reporter(&part))?;
        }
        Ok(Loaded { dialect: book.dialect(), ..self.loaded(tables) })
    }

    /// Its tables keep their names, so that a query on one is told the cause.
    pub fn unreadable(&self, error: &SheetError, before: Option<&Loaded>) -> Loaded {
        let sheet_of = |table: &Copied| Sheet { name: table.sheet.clone(), is_hidden: table.is_hidden_in_file };
        let whole = || vec![Sheet { name: String::new(), is_hidden: false }];
        let sheets: Vec<Sheet> = before.map_or_else(whole, |before| before.tables.iter().map(sheet_of).collect());
        let mut tables: Vec<Copied> = sheets.iter().map(|sheet| blank(sheet, Some(error))).collect();
        self.name_and_correct(&mut tables);
        self.loaded(tables)
    }

    fn loaded(&self, tables: Vec<Copied>) -> Loaded {
        Loaded { name: self.listed.name.clone(), stem: self.listed.stem.clone(), edition: None, dialect: None, tables }
    }

    fn report(&self, part: f32) -> Result<(), Stop> {
        if (self.tell)(part) { Ok(()) } else { Err(Failure::Cancelled.into()) }
    }

    /// Gives what to call with each row's number, and with how much of its sheet is done.
    fn reporter<'r>(&'r self, part: &'r dyn Fn(f32) -> f32) -> impl FnMut(u32, f32) -> Result<(), Stop> + 'r {
        let mut next = 0;
        move |row, progress| {
            if row < next {
                return Ok(());
            }
            next = row.saturating_add(ROWS_BETWEEN_REPORTS);
            self.report(part(progress))
        }
    }

    fn survey(
        &self,
        book: &mut Book,
        sheet: &Sheet,
        model: Option<&Copied>,
        part: &dyn Fn(f32) -> f32,
    ) -> Result<Copied, Stop> {
        let own = corrections::own(self.record, &self.listed.name, &sheet.name);
        let mut surveyor = Surveyor::new(Guide {
            header_row: own.and_then(|own| own.header_row).or_else(|| model?.layout.settled_header()),
            keeps_every_row: own.map(|own| own.keeps_every_row).or(model.map(|model| model.layout.keeps_every_row)),
            chosen: own.map(corrections::precedent),
            precedents: corrections::precedents(self.record),
            ..book.guide()
        });
        let (mut top_rows, mut report) = (Vec::new(), self.reporter(part));
        let read = book.rows(&sheet.name, &mut |row| {
            report(row.number, row.progress)?;
            if top_rows.len() < TOP_ROWS {
                let width = row.cells().next_back().map_or(0, |cell| cell.column + 1).min(TOP_COLUMNS);
                let text = |column| shorten(row.cell(column).map_or("", |cell| cell.text), LONGEST_SHOWN);
                top_rows.push((row.number, (0..width).map(text).collect()));
            }
            Ok(surveyor.add(row)?)
        });
        let survey = match read.and_then(|()| Ok(surveyor.finish()?)) {
            Ok(survey) => survey,
            Err(Stop::Sheet(error)) if !matches!(error, SheetError::Io(_)) => {
                return Ok(Copied { top_rows, ..blank(sheet, Some(&error)) });
            }
            Err(stop) => return Err(stop),
        };
        let (file, columns) = (&self.listed.name, survey.names());
        let subject = Subject { file, sheet: &sheet.name, is_hidden_in_file: false, sheets: &[], columns: &columns };
        let as_before = |name: &str| {
            let before = model?.layout.columns.iter().find(|column| column.name == name)?;
            (before.question.is_none() && !before.is_empty).then_some(Wish::IfItFits(before.reading))
        };
        let applied = subject.applied(self.record).columns.into_iter().zip(&columns);
        let wishes: Vec<Option<Wish>> =
            applied.map(|(applied, name)| applied.wish.or_else(|| as_before(name))).collect();
        let layout = survey.layout(&wishes);
        Ok(Copied { gaps: vec![Gaps::default(); layout.columns.len()], layout, top_rows, ..blank(sheet, None) })
    }

    fn name_and_correct(&self, tables: &mut [Copied]) {
        let sheets: Vec<String> = tables.iter().map(|table| table.sheet.clone()).collect();
        let sheets: Vec<&str> = sheets.iter().map(String::as_str).collect();
        let is_alone = tables.len() == 1;
        let (Listed { name: file, stem, .. }, mut own) = (self.listed, HashSet::new());
        for Copied { name, sheet, is_hidden_in_file, applied, layout, .. } in tables {
            let wanted = match self.record.is_folder {
                _ if sheet.is_empty() => stem.clone(),
                false => sheet.clone(),
                true if is_alone => stem.clone(),
                true => format!("{stem} - {sheet}"),
            };
            let is_free = |name: &String| !self.taken.contains(&name.to_lowercase()) && own.insert(name.to_lowercase());
            *name = crate::library::numbered(&table_name(&wanted)).find(is_free).unwrap_or_default();
            let columns: Vec<&str> = layout.columns.iter().map(|column| column.name.as_str()).collect();
            let subject =
                Subject { file, sheet, is_hidden_in_file: *is_hidden_in_file, sheets: &sheets, columns: &columns };
            *applied = subject.applied(self.record);
        }
    }
}

fn blank(sheet: &Sheet, problem: Option<&SheetError>) -> Copied {
    let (sheet, is_hidden_in_file, problem) = (sheet.name.clone(), sheet.is_hidden, problem.map(ToString::to_string));
    Copied { sheet, is_hidden_in_file, problem, ..Copied::default() }
}

fn table_name(wanted: &str) -> String {
    let name = shorten(keylend_sheets::tidy(wanted).replace(is_invisible, " ").trim(), 200);
    // SQLite keeps such names for itself.
    if name.is_empty() || name.to_ascii_lowercase().starts_with("sqlite_") { format!("_{name}") } else { name }
}
