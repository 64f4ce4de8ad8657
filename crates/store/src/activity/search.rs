//! Finding lines by their words, app, source or outcome.
//!
//! The index is brought up to date by whoever searches, so that recording a call never pays for it.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Deserialize;
use ts_rs::TS;

use super::{Activity, Entry, EntryId, OutcomeGroup, Stored, stored_from};
use crate::StoreError;
use crate::database::Survives;

pub(super) const MATCHES: &str = "SELECT entries.* FROM search JOIN entries ON entries.id = search.rowid
    WHERE search.rowid < ?1 AND search MATCH ?2 ORDER BY search.rowid DESC";
/// A gate that has a change to record waits for one batch.
const BATCH: u32 = 5000;
const MOST_NAMED: usize = 20;
const MOST_WORDS: usize = 16;
/// Too many words start with anything shorter.
const SHORTEST_START: usize = 3;
/// The index holds each word's starts up to this length, as if they were words.
const LONGEST_INDEXED_START: usize = 8;
/// A line's sentence says these, but they are not stored with it.
const OUTCOME_WORDS: [(&str, OutcomeGroup); 3] =
    [("refused", OutcomeGroup::Refused), ("approval", OutcomeGroup::Approved), ("approved", OutcomeGroup::Approved)];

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

/// Chinese and Japanese put no spaces between words, so each of their characters stands as one.
fn spaced(text: &str) -> String {
    let apart = |c: char| if c >= '\u{2E80}' { [Some(' '), Some(c), Some(' ')] } else { [None, Some(c), None] };
    text.chars().filter(|c| *c != '\u{E000}').flat_map(apart).flatten().collect()
}

/// For any word that starts so. Of a start that is not indexed, FTS5 gathers every line before it gives the first. It reads
/// whole words' lines only as far as they are wanted, so those are named wherever they are few.
fn starting_with(connection: &Connection, start: &str) -> rusqlite::Result<String> {
    let by_start = format!("\"{start}\"*");
    if !start.is_ascii() || start.len() <= LONGEST_INDEXED_START {
        return Ok(by_start);
    }
    let mut next = connection.prepare_cached("SELECT term FROM terms WHERE term >= ? ORDER BY term LIMIT 1")?;
    let (mut words, mut from) = (vec![format!("\"{start}\"")], format!("{start}\u{1}"));
    while words.len() <= MOST_NAMED {
        let word: Option<String> = next.query_row([&from], |row| row.get(0)).optional()?;
        let Some(word) = word.filter(|word| word.starts_with(start)) else {
            return Ok(format!("({})", words.join(" OR ")));
        };
        from = format!("{word}\u{1}");
        words.push(format!("\"{word}\""));
    }
    Ok(by_start)
}

impl Activity {
    /// `None` when it needs no index.
    pub(super) fn expression(
        &self,
        Sought { asker, source, outcome, words }: &Sought,
    ) -> Result<Option<String>, StoreError> {
        if words.trim().is_empty() && source.is_none() && outcome.is_none() && *asker != Some(Asker::Owner) {
            return Ok(None);
        }
        self.index()?;
        let text = spaced(&words.to_lowercase());
        let sought = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(MOST_WORDS);
        let mut terms = self.database.lock().read(|connection| {
            let term = |word: &str| {
                if let Some((_, group)) = OUTCOME_WORDS.iter().find(|(known, _)| *known == word) {
                    Ok(format!("(\"{word}\" OR \"{}\")", outcome_tag(*group)))
                } else if word.chars().count() < SHORTEST_START {
                    Ok(format!("\"{word}\""))
                } else {
                    starting_with(connection, word)
                }
            };
            sought.map(term).collect::<rusqlite::Result<Vec<_>>>()
        })?;
        let asker = asker.as_ref().map(|asker| if let Asker::Token(id) = asker { tag('t', id) } else { tag('y', "") });
        // Punctuation alone is in no line's words.
        let nothing = (terms.is_empty() && !words.trim().is_empty()).then(|| tag('n', ""));
        let tags = [source.as_ref().map(|id| tag('s', id)), outcome.map(outcome_tag), asker, nothing];
        terms.extend(tags.into_iter().flatten().map(|tag| format!("\"{tag}\"")));
        Ok(Some(terms.join(" AND ")))
    }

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

fn unescaped(json: &str) -> String {
    let rewritten = json.contains("\\u").then(|| serde_json::from_str::<serde_json::Value>(json).ok()).flatten();
    let json = rewritten.map_or_else(|| json.to_owned(), |value| value.to_string());
    ["\\\\", "\\n", "\\r", "\\t"].iter().fold(json, |text, escape| text.replace(escape, " "))
}

fn words_of(entry: &Entry) -> String {
    let (deed, group) = (entry.deed.past(), entry.outcome.group());
    let arguments = entry.arguments.as_deref().map(unescaped);
    let texts =
        [entry.asker.as_deref().or(Some("You")), Some(entry.deed.verb.present()), Some(&deed), entry.tool.as_deref()];
    let texts = texts
        .into_iter()
        .chain([arguments.as_deref(), entry.detail.as_deref(), entry.answered_by.as_deref()])
        .flatten();
    let tags = [
        entry.token_id.as_ref().map(|id| tag('t', id)),
        entry.source.as_ref().map(|id| tag('s', id)),
        entry.asker.is_none().then(|| tag('y', "")),
        Some(outcome_tag(group)),
        // As it will read if its process is killed.
        (group == OutcomeGroup::Waiting).then(|| outcome_tag(OutcomeGroup::Failed)),
    ];
    Vec::from_iter(texts.map(spaced).chain(tags.into_iter().flatten())).join(" ")
}
