//! Finding lines by their words, app, source or outcome.
//!
//! The index is brought up to date by whoever searches, so that recording a call never pays for it.

use rusqlite::{Connection, params};
use serde::Deserialize;
use ts_rs::TS;

use super::{Activity, Entry, EntryId, OutcomeGroup, Stored, stored_from};
use crate::StoreError;
use crate::database::Survives;

pub(super) const MATCHES: &str = "SELECT entries.* FROM search JOIN entries ON entries.id = search.rowid
    WHERE search.rowid < ?1 AND search MATCH ?2 ORDER BY search.rowid DESC";
/// A gate that has a change to record waits for one batch.
const BATCH: u32 = 5000;
const MOST_WORDS: usize = 16;
/// Too many words start with anything shorter.
const SHORTEST_START: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Sought {
    pub asker: Option<Asker>,
    /// A source's id.
    pub source: Option<String>,
    pub outcome: Option<OutcomeGroup>,
    /// Each of its words must start one of the line's.
    pub words: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum Asker {
    Owner,
    /// By its id. What the owner did to that access counts too.
    Token(String),
}

/// A word that no text can hold: it starts with a private character, and those are cleared from text.
fn tag(kind: char, value: &str) -> String {
    format!("\u{E000}{kind}{}", String::from_iter(value.chars().filter(char::is_ascii_alphanumeric)))
}

fn outcome_tag(group: OutcomeGroup) -> String {
    tag('o', &format!("{group:?}"))
}

impl Sought {
    /// `None` when it needs no index.
    pub(super) fn expression(&self) -> Option<String> {
        let words = self.words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(MOST_WORDS);
        let words = words.map(|word| {
            format!("\"{word}\"{}", if word.chars().count() < SHORTEST_START && word.is_ascii() { "" } else { "*" })
        });
        let by_owner = (self.asker == Some(Asker::Owner)).then(|| tag('y', ""));
        let tags = [self.source.as_ref().map(|id| tag('s', id)), self.outcome.map(outcome_tag), by_owner];
        let mut terms: Vec<String> = words.chain(tags.into_iter().flatten().map(|tag| format!("\"{tag}\""))).collect();
        if let Some(Asker::Token(id)) = self.asker.as_ref().filter(|_| !terms.is_empty()) {
            terms.push(format!("\"{}\"", tag('t', id)));
        }
        (!terms.is_empty()).then(|| terms.join(" AND "))
    }
}

impl Activity {
    /// Takes about as long for each new line as recording it did, and no time when there is none.
    pub fn index(&self) -> Result<(), StoreError> {
        let sql =
            "SELECT EXISTS (SELECT 1 FROM entries WHERE id > indexed) OR EXISTS (SELECT 1 FROM rewritten) FROM marks";
        let mut is_behind = self.database.lock().read(|connection| connection.query_row(sql, [], |row| row.get(0)))?;
        while is_behind {
            is_behind = self.write(Survives::Crash, index_some)?;
            if is_behind {
                // SQLite keeps no queue for its lock, so a gate has to be left a gap in which to take it.
                std::thread::sleep(std::time::Duration::from_millis(5));
            }
        }
        Ok(())
    }
}

/// Returns whether there may be more.
fn index_some(connection: &Connection) -> rusqlite::Result<bool> {
    let indexed: EntryId = connection.query_row("SELECT indexed FROM marks", [], |row| row.get(0))?;
    let mut insert = connection.prepare_cached("INSERT INTO search (rowid, words) VALUES (?, ?)")?;
    let mut index = |sql: &str, limit: i64| {
        let mut lines = connection.prepare_cached(sql)?;
        let ids = lines.query_map([indexed, limit], stored_from)?.map(|line| {
            let Stored { id, entry, .. } = line?;
            insert.execute(params![id, words_of(&entry)]).map(|_| id)
        });
        ids.collect::<rusqlite::Result<Vec<EntryId>>>()
    };
    connection.execute("DELETE FROM search WHERE rowid IN (SELECT id FROM rewritten)", [])?;
    index("SELECT * FROM entries WHERE id IN (SELECT id FROM rewritten) AND id <= ? LIMIT ?", -1)?;
    let new = index("SELECT * FROM entries WHERE id > ? ORDER BY id LIMIT ?", BATCH.into())?;
    connection.execute("DELETE FROM rewritten", [])?;
    connection.execute("UPDATE marks SET indexed = ?", [new.last().unwrap_or(&indexed)])?;
    Ok(new.len() == BATCH as usize)
}

pub(super) fn note_rewritten(connection: &Connection, id: EntryId) -> rusqlite::Result<()> {
    connection
        .prepare_cached("INSERT OR IGNORE INTO rewritten SELECT ?1 FROM marks WHERE indexed >= ?1")?
        .execute([id])
        .map(drop)
}

fn words_of(entry: &Entry) -> String {
    let (deed, group) = (entry.deed.past(), entry.outcome.group());
    let texts = [entry.asker.as_deref(), Some(entry.deed.verb.present()), Some(&deed), entry.tool.as_deref()];
    let texts = texts.into_iter().chain([entry.arguments.as_deref(), entry.detail.as_deref()]).flatten();
    let tags = [
        entry.token_id.as_ref().map(|id| tag('t', id)),
        entry.source.as_ref().map(|id| tag('s', id)),
        entry.asker.is_none().then(|| tag('y', "")),
        Some(outcome_tag(group)),
        // As it will read if its process is killed.
        (group == OutcomeGroup::Waiting).then(|| outcome_tag(OutcomeGroup::Failed)),
    ];
    Vec::from_iter(texts.map(|text| text.replace('\u{E000}', " ")).chain(tags.into_iter().flatten())).join(" ")
}
