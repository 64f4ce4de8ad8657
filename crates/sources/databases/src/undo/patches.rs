//! Undoing a change to a spreadsheet's file, whose reverse is lines of text and not rows.

use std::fs;

use keylend_policy::text::shorten;
use keylend_sheets::Obstacle;
use tokio_util::sync::CancellationToken;

use super::UndoError;
use super::past::Recorded;
use super::shelf::Held;
use crate::budget::Budget;
use crate::fault::unsaved;
use crate::spreadsheets::replacing::{Draft, Patch, rewrite};
use crate::spreadsheets::{Loader, Sheets};
use crate::sqlite::Writer;

/// Its draft tells whether an interrupted change, or the undoing of one, took the file's place.
pub(super) fn settle(held: Held, sheets: &Sheets) -> Result<(), UndoError> {
    let witness = held.witness.or(Recorded::read(&held.file)?.ending.witness);
    let draft = sheets.draft_path(witness.unwrap_or_default());
    // A folder that is out of reach tells nothing.
    draft.parent().map(fs::metadata).transpose().map_err(unsaved)?;
    match (draft.try_exists().map_err(unsaved)?, held.witness.is_some()) {
        (true, false) => held.discard(),
        (false, true) => held.mark_undone(&[]),
        _ => held.keep(),
    }
    let _ = fs::remove_file(draft);
    Ok(())
}

pub(super) fn reverse(mut held: Held, patch: &Patch, source_id: &str, sheets: &Sheets) -> Result<(), UndoError> {
    let manifest = Loader::new(sheets, &|_| true).refresh()?;
    let file = manifest.files.iter().find(|file| file.name == patch.file);
    let file = file.ok_or_else(|| UndoError::LaidOutAnew(patch.file.clone()))?;
    let file = &patch.fitted(sheets, file)?.ok_or_else(|| UndoError::NewHeadings(patch.file.clone()))?;
    let turn = Writer::begin(&sheets.copy, Budget::full(&CancellationToken::new()))?;
    let ((), bytes) =
        rewrite(sheets, file, |document| document.undo(&patch.hunks).map_err(|found| in_words(found, patch)))?;
    let mut draft = Draft::write(sheets, file, &bytes)?;
    held.begin_undoing(source_id, draft.witness).map_err(unsaved)?;
    let published = draft.publish(sheets);
    drop(turn);
    match published {
        Ok(()) => held.mark_undone(&[]),
        Err(_) => held.keep(),
    }
    Ok(published.map(|()| draft.reload(sheets))?)
}

fn in_words(obstacles: Vec<Obstacle>, Patch { file, .. }: &Patch) -> UndoError {
    let sentence = |obstacle| match obstacle {
        Obstacle::Headings => None,
        Obstacle::Changed(row, text) => {
            Some(format!("What was row {row} of “{file}” has been changed or deleted: {}", shorten(&text, 80)))
        }
        Obstacle::ExistsAgain(text) => Some(format!("A deleted row of “{file}” exists again: {}", shorten(&text, 80))),
    };
    let sentences: Option<Vec<String>> = obstacles.into_iter().map(sentence).collect();
    sentences.map_or_else(|| UndoError::NewHeadings(file.clone()), UndoError::changed_since)
}
