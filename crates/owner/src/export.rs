//! History as a file.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use keylend_policy::text::reveal;
use keylend_store::{Activity, Outcome};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::history::plain_item;
use crate::{HistoryFilter, HistoryItem, Owner, Problem, Progress, Watch};

const COLUMNS: [&str; 9] = ["id", "time", "who", "source", "outcome", "sentence", "tool", "request", "reply"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum ExportFormat {
    Csv,
    Json,
}

#[derive(Serialize)]
struct Line {
    id: i64,
    time: String,
    who: String,
    source: Option<String>,
    outcome: Outcome,
    sentence: String,
    tool: Option<String>,
    request: Option<String>,
    reply: Option<String>,
}

impl Owner {
    /// Newest first. The file appears whole or not at all. Returns how many lines it has.
    pub fn export_history(
        &self,
        filter: &HistoryFilter,
        format: ExportFormat,
        file: &Path,
        may_replace: bool,
        watch: Watch<'_>,
    ) -> Result<u64, Problem> {
        let unwritable = |error: io::Error| {
            Problem::failed(format!("{} can't be written: {}.", reveal(&file.to_string_lossy()), error.kind()))
        };
        let file = std::path::absolute(file).map_err(unwritable)?;
        let folder = dunce::canonicalize(file.parent().unwrap_or(&file)).map_err(unwritable)?;
        if folder.starts_with(self.state.home().path()) {
            return Err(Problem::invalid("That is Keylend's own folder. Save the file somewhere else."));
        }
        if !may_replace && file.symlink_metadata().is_ok() {
            let name = reveal(&file.to_string_lossy());
            return Err(Problem::invalid(format!("{name} is already there. Choose another name, or add --replace.")));
        }
        let (sought, sources) =
            (self.sought(filter)?, self.state.read(|records| records.sources()).unwrap_or_default());
        let draft = tempfile::NamedTempFile::new_in(folder).map_err(unwritable)?;
        let mut sheet = Sheet::begin(format, BufWriter::new(draft.as_file())).map_err(unwritable)?;
        let (mut count, mut newest, mut outcome) = (0, 1, Ok(true));
        // One of its own, so that History can be shown meanwhile.
        Activity::open(self.state.home())?.each(&sought, None, |id, entry| {
            let source = sources
                .iter()
                .find(|source| entry.source.as_ref() == Some(&source.id))
                .map(|source| source.name.clone());
            let who = reveal(entry.asker.as_deref().unwrap_or("You"));
            let HistoryItem { at, sentence, outcome: ending, tool, arguments, detail, .. } = plain_item(id, entry);
            let line = Line {
                id,
                time: at.to_string(),
                who,
                source,
                outcome: ending,
                sentence,
                tool,
                request: arguments,
                reply: detail,
            };
            newest = newest.max(id);
            let percent = u8::try_from((newest - id) * 100 / newest).unwrap_or(100);
            outcome = sheet.add(line, count == 0).map(|()| watch(Progress { file: "", percent }));
            count += 1;
            if matches!(outcome, Ok(true)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let is_whole = outcome.and_then(|is_whole| sheet.end().map(|()| is_whole)).map_err(unwritable)?;
        if !is_whole {
            return Err(Problem::failed("The export was stopped, and nothing was saved."));
        }
        let saved = if may_replace { draft.persist(&file) } else { draft.persist_noclobber(&file) };
        saved.map(|_| count).map_err(|failed| unwritable(failed.error))
    }
}

enum Sheet<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Json(W),
}

impl<W: Write> Sheet<W> {
    fn begin(format: ExportFormat, mut out: W) -> io::Result<Self> {
        if format == ExportFormat::Json {
            return out.write_all(b"[").map(|()| Self::Json(out));
        }
        // Without the mark, Excel reads UTF-8 as a Windows code page.
        out.write_all("\u{FEFF}".as_bytes())?;
        let mut rows =
            csv::WriterBuilder::new().has_headers(false).quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        rows.write_record(COLUMNS)?;
        Ok(Self::Csv(rows.into()))
    }

    fn add(&mut self, mut line: Line, is_first: bool) -> io::Result<()> {
        match self {
            Self::Json(out) => {
                out.write_all(if is_first { b"\n" } else { b",\n" })?;
                Ok(serde_json::to_writer(out, &line)?)
            }
            Self::Csv(rows) => {
                let Line { who, source, sentence, tool, request, reply, .. } = &mut line;
                [source, tool, request, reply].into_iter().flatten().chain([who, sentence]).for_each(keep_as_text);
                Ok(rows.serialize(line)?)
            }
        }
    }

    fn end(self) -> io::Result<()> {
        match self {
            Self::Json(mut out) => out.write_all(b"\n]\n").and_then(|()| out.flush()),
            Self::Csv(mut rows) => rows.flush(),
        }
    }
}

/// A spreadsheet would take it for a formula, a number or a date. Where semicolons part its cells, any may start one.
fn keep_as_text(cell: &mut String) {
    let starts_formula =
        |text: &str| text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let pieces = cell.split(';').map(|piece| if starts_formula(piece) { format!("'{piece}") } else { piece.into() });
    let guarded = Vec::from_iter(pieces).join(";");
    *cell = if guarded.starts_with(|first: char| first.is_ascii_digit()) { format!("'{guarded}") } else { guarded };
}
