//! Printing for a person, or with `--json` for a script.

use std::error::Error;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::process::ExitCode;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use keylend_owner::Problem;
use serde::Serialize;
use serde_json::json;

use crate::Result;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn show(self, document: &impl Serialize, words: &str) -> Result {
        let text = if self.json { &serde_json::to_string_pretty(document)? } else { words };
        match writeln!(stdout(), "{text}") {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    pub fn failure(self, error: &(dyn Error + 'static)) -> ExitCode {
        if self.json {
            let problem = error.downcast_ref::<Problem>().cloned().unwrap_or_else(|| Problem::failed(error));
            let _ = self.show(&json!({"error": problem}), "");
        }
        let _ = writeln!(stderr(), "keylend: {error}");
        ExitCode::FAILURE
    }
}

pub fn local_time(at: Timestamp) -> String {
    at.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Lines up columns. With no rows, says `empty`.
pub fn table<const N: usize>(heading: [&str; N], rows: impl IntoIterator<Item = [String; N]>, empty: &str) -> String {
    let rows: Vec<Vec<String>> = [heading.map(str::to_owned)].into_iter().chain(rows).map(Vec::from).collect();
    if rows.len() == 1 { empty.to_owned() } else { grid(&rows) }
}

pub fn grid(rows: &[Vec<String>]) -> String {
    let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
