//! Previewing and making changes, and saying what they come to.

use std::collections::BTreeSet;
use std::path::Path;

use keylend_gate::{Done, EffectDigest, Failure, Forecast, Preview, Reply, Sample};
use keylend_policy::rows::{deed, is_bulk, rows, some_of};
use keylend_policy::text::{counted, grouped};
use keylend_policy::{Deed, Verb, checked_name};
use keylend_store::SourceRecord;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::library;
use crate::query::{Query, QueryVerb, Writing};
use crate::schema::{Table, TableKind};
use crate::sqlite::{Applied, Budget, Knock, Session, Writer};

const MOST_COLUMNS_SHOWN: usize = 12;

pub(crate) fn preview(
    query: &Query,
    database: &SourceRecord,
    path: &Path,
    budget: Budget,
) -> Result<Forecast, Failure> {
    let mut writer = Writer::begin(path, budget)?;
    let schema = writer.schema.clone();
    let writing = Writing::plan(query, &schema)?;
    if only_adds(&writing) {
        return Ok(Forecast::OnlyAdds);
    }
    let applied = writer.apply(&writing)?;
    let done = done(&writing, &applied, database);
    if applied.added + applied.touched == 0 && applied.knock_on.is_empty() {
        return Ok(Forecast::NoEffect(done));
    }
    let deleted = applied.knock_on.iter().filter(|((knock, _), _)| *knock == Knock::Deleted).map(|(_, count)| count);
    let deleted = deleted.sum::<u64>() + if writing.verb == QueryVerb::Delete { applied.touched } else { 0 };
    let is_bulk = is_bulk(deleted, writing.verb == QueryVerb::Delete && applied.is_every_row && applied.touched > 1);
    Ok(Forecast::NeedsApproval(Preview {
        deed: done.deed,
        notes: notes(&writing, &applied),
        samples: samples(writing.table, &applied),
        listing: None,
        name_to_type: is_bulk.then(|| checked_name(&writing.table.name).unwrap_or_else(|_| database.name.clone())),
        effect: effect(database, &applied),
    }))
}

pub(crate) fn run(
    query: &Query,
    database: &SourceRecord,
    path: &Path,
    budget: Budget,
    approved: Option<EffectDigest>,
) -> Result<Done, Failure> {
    let mut writer = Writer::begin(path, budget)?;
    let schema = writer.schema.clone();
    let writing = Writing::plan(query, &schema)?;
    let applied = writer.apply(&writing)?;
    if !approved.map_or(only_adds(&writing), |approved| approved == effect(database, &applied)) {
        return Err(Failure::EffectChanged);
    }
    writer.commit()?;
    Ok(done(&writing, &applied, database))
}

pub(crate) fn preview_deletion(database: &SourceRecord, path: &Path, budget: &Budget) -> Result<Preview, Failure> {
    let title = database.title();
    let (deed, fate, counts) = if !library::is_our_file(database) {
        let fate = "Your file stays where it is, unchanged. You can add it again.";
        (Deed::new(Verb::Remove, format!("the database {title} from Keylend")), fate, Vec::new())
    } else {
        let counts = Session::read_only(path)?.read(budget, |session, schema| {
            let tables = schema.tables.iter().filter(|table| table.kind == TableKind::Table);
            tables.map(|table| Ok(vec![Some(table.name.clone()), Some(grouped(session.count(table)?))])).collect()
        })?;
        (
            Deed::new(Verb::Delete, format!("the whole database {title}")),
            "Its file is moved to Keylend's bin folder.",
            counts,
        )
    };
    let effect = EffectDigest(Sha256::digest(format!("{:?}", (&database.id, &counts))).into());
    let caption = counted(counts.len() as u64, "table");
    let contents = Sample { caption, columns: vec!["Table".into(), "Rows".into()], rows: counts, ..Sample::default() };
    Ok(Preview {
        deed,
        notes: vec!["Every AI app loses access to it.".into(), fate.into()],
        samples: Some(contents).filter(|contents| !contents.rows.is_empty()).into_iter().collect(),
        listing: None,
        name_to_type: Some(database.name.clone()),
        effect,
    })
}

fn only_adds(writing: &Writing<'_>) -> bool {
    writing.verb == QueryVerb::Insert && writing.table.is_plain()
}

/// The same rows in another database of the same name are another effect.
fn effect(database: &SourceRecord, applied: &Applied) -> EffectDigest {
    EffectDigest(Sha256::new_with_prefix(applied.digest().0).chain_update(&database.id).finalize().into())
}

fn done(writing: &Writing<'_>, applied: &Applied, database: &SourceRecord) -> Done {
    let mut answer = serde_json::Map::new();
    let counts: &[(&str, u64)] = match writing.verb {
        QueryVerb::Delete => &[("deleted", applied.touched)],
        QueryVerb::Update => &[("updated", applied.touched)],
        QueryVerb::Upsert => &[("inserted", applied.added), ("updated", applied.touched)],
        QueryVerb::Insert | QueryVerb::Select => &[("inserted", applied.added)],
    };
    answer.extend(counts.iter().map(|&(key, count)| (key.to_owned(), count.into())));
    if !applied.ids.is_empty() {
        let key = if applied.ids.len() as u64 == applied.added { "ids" } else { "firstIds" };
        answer.insert(key.into(), applied.ids.clone().into());
    }
    if !applied.knock_on.is_empty() {
        let effects = applied.knock_on.iter().map(|((knock, table), count)| {
            let (_, key) = words(*knock);
            json!({"table": table, key: count})
        });
        answer.insert("knockOn".into(), effects.collect());
    }
    Done {
        reply: Reply::text(&serde_json::Value::Object(answer).to_string()),
        deed: deed(writing.verb, Some(applied.added + applied.touched), &writing.table.name, &database.title()),
    }
}

/// For the owner, and for the model.
const fn words(knock: Knock) -> (&'static str, &'static str) {
    match knock {
        Knock::Deleted => ("deletes", "deleted"),
        Knock::Changed => ("changes", "updated"),
        Knock::Added => ("adds", "inserted"),
    }
}

fn notes(writing: &Writing<'_>, applied: &Applied) -> Vec<String> {
    let mut notes = Vec::new();
    if applied.is_every_row {
        notes.push("That is every row in the table.".to_owned());
    }
    if writing.verb == QueryVerb::Upsert {
        notes.push(format!("It overwrites {} and adds {}.", counted(applied.touched, "row"), grouped(applied.added)));
    }
    for ((knock, table), &count) in &applied.knock_on {
        notes.push(format!("It also {} {}.", words(*knock).0, rows(Some(count), table)));
    }
    if !writing.table.is_plain() {
        notes.push(
            "This table has automatic rules of its own, so Keylend can't be sure of all that will change.".into(),
        );
    }
    notes.push("Keylend can't undo this.".into());
    notes
}

fn samples(table: &Table, applied: &Applied) -> Vec<Sample> {
    let written: BTreeSet<&String> = applied.written.iter().flat_map(|row| row.keys()).collect();
    // The key and the columns that change come first, since a wide table is cut short.
    let mut columns: Vec<(usize, &String)> = table.columns.iter().map(|column| &column.name).enumerate().collect();
    columns.sort_by_key(|(_, name)| (!table.primary_key.contains(name), !written.contains(name)));

    let now = if written.is_empty() { "" } else { ", before the change" };
    let mut caption = format!("{}{now}", some_of(applied.before.len(), applied.touched));
    let shown = columns.get(..MOST_COLUMNS_SHOWN.max(table.primary_key.len() + written.len())).unwrap_or(&columns);
    if shown.len() < columns.len() {
        caption += &format!(" ({} of {} columns)", shown.len(), columns.len());
    }
    let before = sample(caption, shown, &applied.before, |row, (index, _)| row.get(index).cloned().flatten());

    columns.retain(|(_, name)| written.contains(name));
    let rows_written = if applied.added > 0 || applied.written.len() > 1 { applied.added + applied.touched } else { 1 };
    let caption = match applied.written.len() as u64 {
        shown if shown < rows_written => format!("New values, for {shown} of the {} rows", grouped(rows_written)),
        _ => "New values".to_owned(),
    };
    let after = sample(caption, &columns, &applied.written, |row, (_, name)| {
        row.get(name).cloned().unwrap_or_else(|| Some("(not given)".into()))
    });
    [before, after].into_iter().filter(|sample| !sample.rows.is_empty() && !sample.columns.is_empty()).collect()
}

fn sample<R>(
    caption: String,
    columns: &[(usize, &String)],
    rows: &[R],
    cell: impl Fn(&R, (usize, &String)) -> Option<String>,
) -> Sample {
    Sample {
        caption,
        rows: rows.iter().map(|row| columns.iter().map(|&column| cell(row, column)).collect()).collect(),
        columns: columns.iter().map(|&(_, name)| name.clone()).collect(),
        ..Sample::default()
    }
}
