//! Adding a spreadsheet, or a folder of them.

use std::path::Path;

use keylend_gate::Failure;
use keylend_policy::checked_name;
use keylend_sheets::is_spreadsheet;
use keylend_store::{SourceKind, SourceRecord, SpreadsheetRecord, State, new_id};

use super::{Loader, Sheets, Watch};
use crate::files;
use crate::library::{self, AddError, Added};

/// It is read first, and kept only if some of it can be. Nothing is written to it.
pub fn add(state: &State, given: &Path, name: Option<&str>, watch: Watch<'_>) -> Result<Added, AddError> {
    let (name, unusable) =
        (name.map(checked_name).transpose()?, |cause| AddError::Unusable { path: given.into(), cause });
    let path = library::shareable(state.home(), given).map_err(unusable)?;
    let is_folder = path.is_dir();
    if !is_folder && !is_spreadsheet(&path.file_name().unwrap_or_default().to_string_lossy()) {
        return Err(unusable(
            "it is not a spreadsheet: an .xlsx, .xls, .ods, .csv or .tsv file, or a folder of them.".into(),
        ));
    }
    let is_same = |source: &SourceRecord| source.spreadsheet().is_some_and(|record| record.path == path);
    let place = |sources: &[SourceRecord]| library::place_for(sources, is_same, name.clone(), given);
    if let Err(source) = place(&state.read(|records| records.sources())?)? {
        return Ok(Added { source, is_new: false });
    }
    let record = SpreadsheetRecord {
        path: path.clone(),
        is_folder,
        corrections: Vec::new(),
        seen: Default::default(),
        revision: new_id(),
    };
    let new = SourceRecord::new(new_id(), String::new(), SourceKind::Spreadsheet(record.into()));
    let sheets = Sheets::of(state.home(), &new).map_err(AddError::Refused)?;
    let added = require_a_table(&sheets, watch).map_err(|failure| match failure {
        Failure::Failed { message, .. } | Failure::Quoting { message, .. } => unusable(message),
        other => AddError::Refused(other),
    });
    let added = added.and_then(|()| {
        state.write(|records| match place(&records.sources()?)? {
            Err(source) => Ok(Added { source, is_new: false }),
            Ok(name) => {
                let source = SourceRecord { name, ..new };
                records.add_source(&source)?;
                Ok(Added { source, is_new: true })
            }
        })
    });
    if !added.as_ref().is_ok_and(|added| added.is_new) {
        let _ = files::erase(&sheets.copy);
    }
    added
}

fn require_a_table(sheets: &Sheets, watch: Watch<'_>) -> Result<(), Failure> {
    let manifest = Loader::new(sheets, watch).refresh()?;
    let problems: Option<Vec<_>> =
        manifest.tables().map(|(file, table)| Some((file, table.problem.as_ref()?))).collect();
    Err(Failure::invalid(match problems.as_deref() {
        None => return Ok(()),
        Some([]) => "it has no .xlsx, .xls, .ods, .csv or .tsv file. Those in its subfolders are not read.".into(),
        Some([(file, problem), ..]) if sheets.record.is_folder => {
            format!("none of its files can be read. “{}”: {problem}.", file.name)
        }
        Some([(_, problem), ..]) => format!("{problem}."),
    }))
}
