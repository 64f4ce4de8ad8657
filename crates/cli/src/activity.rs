//! `keylend activity`, `undo` and `allow`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use keylend_owner::{ExportFormat, HistoryFilter, HistoryItem, Owner, UndoStanding};
use keylend_policy::text::counted;
use keylend_store::{Asker, OutcomeGroup};
use serde_json::json;

use crate::output::{Output, local_time, table};
use crate::{Result, clients};

#[derive(Args)]
pub struct ActivityOptions {
    /// How many entries
    #[arg(long, default_value_t = 100, value_name = "N")]
    limit: u32,
    /// Only entries older than the one with this id, as --json gives it
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
    /// Only this token's
    #[arg(long, value_name = "ID")]
    client: Option<String>,
    /// Only calls to this data
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Only those that ended so
    #[arg(long)]
    outcome: Option<Ending>,
    /// Only those with words that start with each of these
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Save them all, as a .csv or .json file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["limit", "before"], value_parser = export_file)]
    export: Option<(PathBuf, ExportFormat)>,
    /// Save over that file, if it is there
    #[arg(long, requires = "export")]
    replace: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Ending {
    Done,
    Approved,
    Waiting,
    Refused,
    Failed,
}

fn export_file(given: &str) -> std::result::Result<(PathBuf, ExportFormat), &'static str> {
    match Path::new(given).extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some("csv") => Ok((given.into(), ExportFormat::Csv)),
        Some("json") => Ok((given.into(), ExportFormat::Json)),
        _ => Err("its name must end in .csv or .json"),
    }
}

pub fn run(owner: &Owner, options: ActivityOptions, output: Output) -> Result {
    let ActivityOptions { limit, before, client, source, outcome, search, export, replace } = options;
    let outcome = outcome.map(|ending| match ending {
        Ending::Done => OutcomeGroup::Done,
        Ending::Approved => OutcomeGroup::Approved,
        Ending::Waiting => OutcomeGroup::Waiting,
        Ending::Refused => OutcomeGroup::Refused,
        Ending::Failed => OutcomeGroup::Failed,
    });
    // A mistyped id must not read as an AI app that did nothing. History also has tokens that the state doesn't.
    if let Some(id) = &client {
        let its_lines = HistoryFilter { asker: Some(Asker::Token(id.clone())), ..HistoryFilter::default() };
        if owner.history(&its_lines, None, 1)?.is_empty() {
            owner.access(id)?;
        }
    }
    let is_filtered = client.is_some() || source.is_some() || outcome.is_some() || search.is_some();
    let filter = HistoryFilter { asker: client.map(Asker::Token), source, outcome, search: search.unwrap_or_default() };
    // History is worth showing even when the state is damaged.
    let _ = owner.settle_changes();
    if let Some((file, format)) = export {
        let count = owner.export_history(&filter, format, &file, replace, &|_| true)?;
        return output
            .show(&json!({"exported": count}), &format!("Saved {} in {}.", counted(count, "line"), file.display()));
    }
    let items = owner.history(&filter, before, limit)?;
    let rows = items.iter().map(|item| [local_time(item.at), what(item)]);
    output.show(
        &items,
        &table(["WHEN", "WHAT"], rows, if is_filtered { "Nothing matches." } else { "Nothing has happened yet." }),
    )
}

fn what(HistoryItem { id, sentence, undo, offer, .. }: &HistoryItem) -> String {
    match undo {
        Some(UndoStanding::Available) => format!("{sentence} (keylend undo {id})"),
        Some(UndoStanding::Undone) => format!("{sentence} (undone)"),
        None if offer.is_some() => format!("{sentence} (keylend allow {id})"),
        None => sentence.clone(),
    }
}

fn line(owner: &Owner, id: i64) -> Result<Option<HistoryItem>> {
    Ok(owner.history(&HistoryFilter::default(), Some(id.saturating_add(1)), 1)?.into_iter().find(|item| item.id == id))
}

pub fn undo(owner: &Owner, id: i64, yes: bool, output: Output) -> Result {
    if let Some(HistoryItem { sentence, .. }) = line(owner, id)?.filter(|_| !yes)
        && !clients::confirmed(&format!("{sentence} Undo that? [y/N] "))?
    {
        return Err("Nothing was undone. To undo without being asked, add --yes.".into());
    }
    owner.undo_change(id)?;
    output.show(&json!({"undone": id}), "Undone.")
}

pub fn allow(owner: &Owner, id: Option<i64>, end: Option<String>, yes: bool, output: Output) -> Result {
    let Some(id) = id else {
        let access = owner.end_extras(&end.unwrap_or_default())?;
        return output.show(&clients::document(&access), &format!("{} is back to its usual access.", access.name));
    };
    let offer = line(owner, id)?.and_then(|item| item.offer);
    if let Some(offer) = offer.as_ref().filter(|_| !yes)
        && !clients::confirmed(&format!("{offer} Allow that? [y/N] "))?
    {
        return Err("Nothing was allowed. To allow without being asked, add --yes.".into());
    }
    let access = owner.allow_for_an_hour(id, offer.as_deref())?;
    output.show(
        &clients::document(&access),
        &format!("{} Deleting and overwriting still ask you.", offer.unwrap_or_default()),
    )
}
