//! Spreadsheets: adding them, and checking and correcting how they are read.

use std::path::Path;

use keylend_databases::spreadsheets::{self, Progress, SheetView, Watch};
use keylend_policy::Verb;
use keylend_store::{Correction, SourceRecord};

use crate::{Owner, Problem, SourceView};

/// At its top level, which is all that adding it would read. Hidden files and Excel's locks don't count.
pub fn holds_spreadsheets(folder: &Path) -> bool {
    folder.read_dir().into_iter().flatten().flatten().any(|entry| {
        spreadsheets::is_spreadsheet(&entry.file_name().to_string_lossy())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
    })
}

impl Owner {
    /// A file or a folder. Without a name it is named after that, and one that was added before is returned as it is.
    pub fn add_spreadsheet(&self, path: &Path, name: Option<&str>, watch: Watch<'_>) -> Result<SourceView, Problem> {
        Ok(self.note_added(spreadsheets::add(&self.state, path, name, watch)?))
    }

    /// Its tables as they are now, hidden and unreadable ones too.
    pub fn sheets(&self, name: &str, watch: Watch<'_>) -> Result<Vec<SheetView>, Problem> {
        Ok(spreadsheets::review(self.state.home(), &self.spreadsheet(name)?, watch)?)
    }

    /// Applies to the very next call. Returns all of its tables, since those with the same headings may follow.
    pub fn correct_sheet(
        &self,
        name: &str,
        correction: &Correction,
        watch: Watch<'_>,
    ) -> Result<Vec<SheetView>, Problem> {
        let corrected = spreadsheets::correct(&self.state, &self.spreadsheet(name)?, correction, watch)?;
        self.record(Verb::Change, format!("how {} is read", corrected.title()), None);
        let too_late_to_cancel = |progress: Progress<'_>| {
            watch(progress);
            true
        };
        Ok(spreadsheets::review(self.state.home(), &corrected, &too_late_to_cancel)?)
    }

    fn spreadsheet(&self, name: &str) -> Result<SourceRecord, Problem> {
        self.source_of_kind(name, "a spreadsheet", |source| source.spreadsheet().is_some())
    }
}
