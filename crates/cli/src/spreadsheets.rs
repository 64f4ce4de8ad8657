//! `keylend source add spreadsheet`, `tables` and `correct`

use std::cell::Cell;
use std::io::{IsTerminal, Write, stderr};
use std::path::Path;

use clap::{Args, Subcommand};
use keylend_owner::{Owner, Problem, Progress, SheetView, Watch};
use keylend_policy::text::{counted, listed, reveal};
use keylend_store::{Correction, Reading};
use serde::Serialize;
use serde_json::json;

use crate::Result;
use crate::output::{Output, grid};

/// A folder of daily exports would otherwise scroll out of sight.
const MOST_SHOWN_IN_FULL: usize = 10;

#[derive(Subcommand)]
pub enum SpreadsheetCommand {
    /// Show how a spreadsheet's tables are read: their types and first rows
    Tables {
        name: String,
        /// Only this one
        table: Option<String>,
    },
    /// Correct how one of a spreadsheet's tables is read, or hide some of it from every AI app
    Correct {
        name: String,
        table: String,
        #[command(flatten)]
        options: CorrectOptions,
    },
}

#[derive(Args)]
#[group(required = true)]
pub struct CorrectOptions {
    /// The row that holds the headings: its number, none or auto
    #[arg(long, value_name = "ROW", value_parser = header_row)]
    header_row: Option<HeaderRow>,
    /// Read a column as text, number (1,234.5), number-comma (1.234,5), date-dmy, date-mdy, date-ymd, time, boolean or auto
    #[arg(long = "type", num_args = 2, value_names = ["COLUMN", "TYPE"])]
    types: Vec<String>,
    /// Hide a column; repeat for more
    #[arg(long, value_name = "COLUMN")]
    hide: Vec<String>,
    /// Show a hidden column
    #[arg(long, value_name = "COLUMN")]
    show: Vec<String>,
    /// Hide the whole table
    #[arg(long, conflicts_with = "show_table")]
    hide_table: bool,
    /// Show a hidden table
    #[arg(long)]
    show_table: bool,
    /// Take rows that look like totals or notes for data
    #[arg(long, conflicts_with = "leave_out_totals")]
    keep_every_row: bool,
    /// Leave those rows out again
    #[arg(long)]
    leave_out_totals: bool,
}

#[derive(Clone, Copy)]
struct HeaderRow(Option<u32>);

fn header_row(given: &str) -> std::result::Result<HeaderRow, &'static str> {
    match given {
        "auto" => Ok(HeaderRow(None)),
        "none" => Ok(HeaderRow(Some(0))),
        number => number.parse().map(|number| HeaderRow(Some(number))).map_err(|_| "give a row's number, none or auto"),
    }
}

pub fn add(
    owner: &Owner,
    path: &Path,
    name: Option<&str>,
    done: impl Fn(&str) -> &'static str,
    output: Output,
) -> Result {
    #[derive(Serialize)]
    struct Added<S> {
        #[serde(flatten)]
        source: S,
        tables: Vec<SheetView>,
    }
    let source = with_progress(|watch| owner.add_spreadsheet(path, name, watch))?;
    let tables = with_progress(|watch| owner.sheets(&source.name, watch))?;
    let words = format!("{} “{}”: {}\n\n{}", done(&source.name), source.name, source.place, in_words(&tables));
    output.show(&Added { source, tables }, &words)
}

pub fn run(owner: &Owner, command: SpreadsheetCommand, output: Output) -> Result {
    let (SpreadsheetCommand::Tables { name, .. } | SpreadsheetCommand::Correct { name, .. }) = &command;
    let mut tables = with_progress(|watch| owner.sheets(name, watch))?;
    match &command {
        SpreadsheetCommand::Tables { table: None, .. } => {}
        SpreadsheetCommand::Tables { table: Some(table), .. } => tables = vec![find(&tables, name, table)?.clone()],
        SpreadsheetCommand::Correct { table, options, .. } => {
            let correction = options.applied_to(find(&tables, name, table)?)?;
            tables = with_progress(|watch| owner.correct_sheet(name, &correction, watch))?;
            tables.retain(|table| {
                (&table.correction.file, &table.correction.sheet) == (&correction.file, &correction.sheet)
            });
        }
    }
    output.show(&tables, &in_words(&tables))
}

fn find<'a>(tables: &'a [SheetView], name: &str, table: &str) -> std::result::Result<&'a SheetView, Problem> {
    keylend_owner::find_named(tables, |table| &table.table, table, name, "table")
}

impl CorrectOptions {
    fn applied_to(&self, table: &SheetView) -> std::result::Result<Correction, Problem> {
        let mut correction = table.correction.clone();
        let mut change = |name: &str, change: &dyn Fn(&mut keylend_store::ColumnCorrection)| {
            let name =
                &keylend_owner::find_named(&table.columns, |column| &column.name, name, &table.table, "column")?.name;
            correction.columns.iter_mut().filter(|column| column.name == *name).for_each(change);
            Ok::<_, Problem>(())
        };
        for [name, word] in self.types.as_chunks().0 {
            let reading = Reading::ALL.into_iter().find(|&reading| word_for(reading) == *word);
            if reading.is_none() && word != "auto" {
                let known = listed(Reading::ALL.map(word_for).into_iter().chain(["auto".into()]));
                return Err(Problem::invalid(format!("“{}” is not a type. The types are {known}.", reveal(word))));
            }
            change(name, &|column| column.reading = reading)?;
        }
        self.show.iter().try_for_each(|name| change(name, &|column| column.hidden = false))?;
        self.hide.iter().try_for_each(|name| change(name, &|column| column.hidden = true))?;
        Ok(Correction {
            header_row: self.header_row.map_or(correction.header_row, |HeaderRow(row)| row),
            hidden: (self.hide_table || self.show_table).then_some(self.hide_table).or(correction.hidden),
            keeps_every_row: self.keep_every_row || (correction.keeps_every_row && !self.leave_out_totals),
            ..correction
        })
    }
}

fn word_for(reading: Reading) -> String {
    json!(reading).as_str().unwrap_or_default().into()
}

/// On a terminal, one line that is written over and then cleared.
pub fn with_progress<T>(work: impl FnOnce(Watch<'_>) -> T) -> T {
    let (is_seen, last) = (stderr().is_terminal(), Cell::new(0));
    let outcome = work(&|Progress { file, percent }| {
        if is_seen && percent > last.get() {
            last.set(percent);
            let _ = write!(stderr(), "\r\x1b[KReading {}: {percent}%", reveal(file));
        }
        true
    });
    if last.get() > 0 {
        let _ = write!(stderr(), "\r\x1b[K");
    }
    outcome
}

fn in_words(tables: &[SheetView]) -> String {
    let is_brief = tables.len() > MOST_SHOWN_IN_FULL;
    let described: Vec<String> = tables.iter().map(|table| describe(table, is_brief)).collect();
    if described.is_empty() { "It has no tables.".into() } else { described.join(if is_brief { "\n" } else { "\n\n" }) }
}

fn describe(table: &SheetView, is_brief: bool) -> String {
    if let Some(problem) = &table.problem {
        return format!("{} can't be read. {problem}", table.table);
    }
    let headings =
        if table.header_row == 0 { "no headings".into() } else { format!("headings in row {}", table.header_row) };
    let remarks = [(table.hidden, ", hidden"), (table.read_only, ", read-only")];
    let remarks: String = remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark).collect();
    let mut lines = vec![format!("{}: {}, {headings}{remarks}", table.table, counted(table.rows, "row"))];
    if !is_brief {
        let types = table.columns.iter().map(|column| {
            let unit = column.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
            format!("({}{unit}{})", word_for(column.reading), if column.hidden { ", hidden" } else { "" })
        });
        let heading = [table.columns.iter().map(|column| column.name.clone()).collect(), types.collect()];
        let rows = table.first_rows.iter().map(|row| row.iter().map(|cell| cell.clone().unwrap_or_default()).collect());
        lines.extend(grid(&heading.into_iter().chain(rows).collect::<Vec<_>>()).lines().map(str::to_owned));
        lines.extend(table.notes.iter().cloned());
    }
    for column in &table.columns {
        lines.extend(column.note.iter().map(|note| format!("{}: {note}", column.name)));
        lines.extend(column.question.iter().map(|question| {
            let answers: Vec<String> = column.answers.iter().copied().map(word_for).collect();
            let (name, answers) = (&column.name, answers.join(", "));
            format!("{name}: {question} It is text until you choose {answers} or text, with `keylend source correct --type`.")
        }));
    }
    lines.join("\n  ")
}
