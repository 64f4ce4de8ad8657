//! `keylend activity` and `keylend undo`

use keylend_owner::{HistoryItem, Owner, UndoStanding};
use serde_json::json;

use crate::output::{Output, local_time, table};
use crate::{Result, clients};

pub fn run(owner: &Owner, limit: u32, before: Option<i64>, client: Option<&str>, output: Output) -> Result {
    // History is worth showing even when the state is damaged.
    let _ = owner.settle_changes();
    let items = owner.history(before, limit, client)?;
    let rows = items.iter().map(|item| [local_time(item.at), what(item)]);
    output.show(&items, &table(["WHEN", "WHAT"], rows, "Nothing has happened yet."))
}

fn what(HistoryItem { id, sentence, undo, .. }: &HistoryItem) -> String {
    match undo {
        Some(UndoStanding::Available) => format!("{sentence} (keylend undo {id})"),
        Some(UndoStanding::Undone) => format!("{sentence} (undone)"),
        None => sentence.clone(),
    }
}

pub fn undo(owner: &Owner, id: i64, yes: bool, output: Output) -> Result {
    let line = owner.history(Some(id.saturating_add(1)), 1, None)?.into_iter().find(|item| item.id == id);
    if let Some(HistoryItem { sentence, .. }) = line.filter(|_| !yes)
        && !clients::confirmed(&format!("{sentence} Undo that? [y/N] "))?
    {
        return Err("Nothing was undone. To undo without being asked, add --yes.".into());
    }
    owner.undo_change(id)?;
    output.show(&json!({"undone": id}), "Undone.")
}
