//! A select's rows, written straight into its answer's JSON.

use keylend_gate::Failure;

use crate::cell::Cell;
use crate::query::Selection;

/// Escaped into a message, an answer may double, and MCP clients drop a connection at 10 MiB.
const LARGEST_ANSWER: usize = 4 << 20;
const FULL: &str = "result_too_large";
const CUT: &str =
    "The answer was cut at a whole row, to stay under 4 MiB. Raise offset by the number of rows for the rest.";
const LEFT_OUT: &str = "One row alone is over 4 MiB, so its largest values are given as their size.";

pub(crate) struct Page<'a> {
    selection: &'a Selection<'a>,
    json: Vec<u8>,
    rows: u64,
    more: bool,
    note: Option<&'static str>,
}

impl<'a> Page<'a> {
    pub fn new(selection: &'a Selection<'a>) -> Self {
        let mut json = Vec::with_capacity(1000);
        json.extend(br#"{"columns":"#);
        let _ = serde_json::to_writer(&mut json, &selection.labels);
        json.extend(br#","rows":["#);
        Self { selection, json, rows: 0, more: false, note: None }
    }

    /// Fails, to stop the statement, once there is no more room.
    pub fn add(&mut self, row: &[Cell<'_>]) -> Result<(), Failure> {
        if self.rows == self.selection.limit {
            self.more = true;
            return Ok(());
        }
        if !self.try_row(row, usize::MAX) {
            if self.rows > 0 {
                self.more = true;
                self.note.get_or_insert(CUT);
                return Err(Failure::new(FULL, CUT));
            }
            // An escaped character may take six bytes.
            self.try_row(row, LARGEST_ANSWER / 8 / row.len().max(1));
            self.note = Some(LEFT_OUT);
        }
        self.rows += 1;
        Ok(())
    }

    fn try_row(&mut self, row: &[Cell<'_>], largest_cell: usize) -> bool {
        let start = self.json.len();
        self.json.extend_from_slice(if self.rows == 0 { b"[" } else { b",[" });
        for (place, (cell, &kind)) in row.iter().zip(&self.selection.kinds).enumerate() {
            if place > 0 {
                self.json.push(b',');
            }
            let mut size = cell.size();
            match cell {
                Cell::Text(bytes) | Cell::Bytes(bytes) if size > largest_cell => {
                    self.json.extend(format!(r#"{{"tooLarge":{}}}"#, bytes.len()).bytes());
                    size = 0;
                }
                _ if size <= LARGEST_ANSWER => cell.write_json(kind, &mut self.json),
                _ => {}
            }
            if self.json.len().max(size) > LARGEST_ANSWER {
                self.json.truncate(start);
                return false;
            }
        }
        self.json.push(b']');
        true
    }

    /// `ran` is how the statement ended. Returns the answer, and how many rows it holds.
    pub fn finish<T>(mut self, ran: Result<T, Failure>) -> Result<(String, u64), Failure> {
        ran.map(drop).or_else(|failure| if failure.has_code(FULL) { Ok(()) } else { Err(failure) })?;
        self.json.extend_from_slice(if self.more { br#"],"more":true"# } else { br#"],"more":false"# });
        let notes: Vec<&str> = self.note.into_iter().chain(self.selection.notes.iter().map(String::as_str)).collect();
        if !notes.is_empty() {
            self.json.extend(br#","note":"#);
            let _ = serde_json::to_writer(&mut self.json, &notes.join(" "));
        }
        self.json.push(b'}');
        let json = String::from_utf8(self.json).map_err(|error| Failure::new("internal_error", error.to_string()))?;
        Ok((json, self.rows))
    }
}
