//! Reading one file into the copy: a table for each sheet, in which a row's rowid is its number in that sheet.

use std::collections::HashSet;

use keylend_gate::Failure;
use keylend_policy::text::{is_invisible, shorten};
use keylend_sheets::{Book, Column, Gap, Guide, Row, Sheet, SheetError, Surveyor, Value, Wish};
use keylend_store::{Reading, SpreadsheetRecord};
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::corrections::{self, Subject};
use super::listing::Listed;
use super::manifest::{Copied, Gaps, Loaded};

const TOP_ROWS: usize = 12;
const TOP_COLUMNS: usize = 30;
const FIRST_ROWS: usize = 5;
const LONGEST_SHOWN: usize = 60;
const ROWS_BETWEEN_REPORTS: u32 = 2048;
/// Below this, looking at every row takes no time worth saving.
const ROWS_WORTH_AN_INDEX: u64 = 5000;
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

pub(super) fn quoted(name: &str) -> String {
    ["\"", &name.replace('"', "\"\""), "\""].concat()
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
            self.copy(&mut book, table, &|progress| SURVEYING + (1.0 - SURVEYING) * (place as f32 + progress) / count)?;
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

    /// Reports on the way.
    fn read(
        &self,
        book: &mut Book,
        sheet: &str,
        part: &dyn Fn(f32) -> f32,
        mut each: impl FnMut(&Row) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut next_report = 0;
        book.rows(sheet, &mut |row| {
            if row.number >= next_report {
                next_report = row.number.saturating_add(ROWS_BETWEEN_REPORTS);
                self.report(part(row.progress))?;
            }
            each(row)
        })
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
            precedents: corrections::precedents(self.record),
            ..book.guide()
        });
        let mut top_rows = Vec::new();
        let read = self.read(book, &sheet.name, part, |row| {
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
        let is_alone = tables.iter().filter(|table| !table.is_hidden_in_file).count() == 1;
        let (Listed { name: file, stem, .. }, mut own) = (self.listed, HashSet::new());
        for Copied { name, sheet, is_hidden_in_file, applied, layout, .. } in tables {
            let wanted = match self.record.is_folder {
                _ if sheet.is_empty() => stem.clone(),
                false => sheet.clone(),
                true if is_alone && !*is_hidden_in_file => stem.clone(),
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

    /// What is hidden never enters the copy. Only its first rows are read, for the owner.
    fn copy(&self, book: &mut Book, table: &mut Copied, part: &dyn Fn(f32) -> f32) -> Result<(), Stop> {
        let (name, is_hidden) = (quoted(&table.name), table.is_hidden());
        let shown: Vec<&Column> = table.shown().map(|(column, _)| column).collect();
        let mut insert = (!is_hidden).then(|| self.create(&name, &shown)).transpose()?;
        let Copied { sheet, applied, layout, gaps, first_rows, .. } = table;
        // For each column, its last number for as long as they have been rising.
        let mut rising: Vec<Option<f64>> = vec![Some(f64::MIN); layout.columns.len()];
        let read = self.read(book, sheet, part, |row| {
            if !layout.is_data(row) {
                return Ok(());
            }
            if first_rows.len() < FIRST_ROWS {
                first_rows.push(layout.columns.iter().map(|column| in_words(column, row)).collect());
            } else if is_hidden {
                return Err(Stop::Enough);
            }
            let Some(insert) = &mut insert else { return Ok(()) };
            insert.raw_bind_parameter(1, row.number)?;
            let columns = layout.columns.iter().zip(&applied.columns).zip(gaps.iter_mut().zip(&mut rising));
            for (place, ((column, _), (gaps, rising))) in
                (2_usize..).zip(columns.filter(|((_, applied), _)| !applied.is_hidden))
            {
                let value = row.cell(column.place).map_or(Value::Null, |cell| {
                    column.read(cell).inspect_err(|&gap| gaps.count(gap, row.number, cell.text)).unwrap_or(Value::Null)
                });
                *rising = if let Value::Number(number) = value {
                    rising.filter(|&last| last <= number).and(Some(number))
                } else {
                    None
                };
                insert.raw_bind_parameter(place, stored(&value))?;
            }
            Ok(insert.raw_execute().map(drop)?)
        });
        read.or_else(|stop| if matches!(stop, Stop::Enough) { Ok(()) } else { Err(stop) })?;
        // Such a column is an id or a receipt's number, by which rows are sought, and its index is quick to make.
        let mut ids = layout
            .columns
            .iter()
            .zip(rising)
            .filter(|(_, last)| last.is_some_and(|last| last > ROWS_WORTH_AN_INDEX as f64));
        if let Some((id, _)) = ids.next().filter(|_| layout.rows >= ROWS_WORTH_AN_INDEX) {
            let index = quoted(&format!("\u{1}{name}"));
            self.connection.execute_batch(&format!("CREATE INDEX {index} ON {name} ({})", quoted(&id.name)))?;
        }
        Ok(())
    }

    /// Returns the statement that adds a row.
    fn create(&self, name: &str, columns: &[&Column]) -> rusqlite::Result<rusqlite::Statement<'_>> {
        let declared = |column: &&Column| {
            let is_numeric = column.reading.is_number() || column.reading == Reading::Boolean;
            format!(
                "{} {}",
                quoted(&column.name),
                if column.is_empty {
                    ""
                } else if is_numeric {
                    "NUMERIC"
                } else {
                    "TEXT"
                }
            )
        };
        let declared: Vec<String> = columns.iter().map(declared).collect();
        self.connection.execute_batch(&format!("CREATE TABLE {name} ({})", declared.join(", ")))?;
        let names: String = columns.iter().map(|column| format!(", {}", quoted(&column.name))).collect();
        self.connection
            .prepare(&format!("INSERT INTO {name} (_rowid_{names}) VALUES (?{})", ", ?".repeat(columns.len())))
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

fn in_words(column: &Column, row: &Row) -> Option<String> {
    let value = column.read(row.cell(column.place)?).ok().filter(|value| *value != Value::Null)?;
    Some(shorten(&value.to_text(), LONGEST_SHOWN))
}

fn stored<'a>(value: &'a Value<'_>) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Number(number) => ValueRef::Real(*number),
        Value::Boolean(truth) => ValueRef::Integer((*truth).into()),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
    }
}

impl Gaps {
    fn count(&mut self, gap: Gap, row: u32, text: &str) {
        match gap {
            Gap::Error => self.errors += 1,
            Gap::UnsavedFormula => self.unsaved_formulas += 1,
            Gap::Misfit => {
                self.misfits += 1;
                self.first_misfit.get_or_insert_with(|| (row, shorten(text, LONGEST_SHOWN)));
            }
        }
    }
}
