//! The FTS5 index of one folder, which can always be made again.
//!
//! Its rows are parts of pages, and most pages are one part. Ranking every passage would take several times as long,
//! so the best passages are picked from the best parts.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use rusqlite::{Connection, Result, Transaction, TransactionBehavior, params};

use crate::folder::{Contents, Stamp};
use crate::passages::{Passage, outline};
use crate::words::{MATCH_END, MATCH_START, NEXT_PASSAGE, as_written, for_index};

/// In the file's name. Raise it when anything here or in `passages` or `words` would index a page differently.
pub(crate) const FORMAT: u32 = 1;
const LARGEST_PART: usize = 8000;
/// A part's rowid is its page's id, then its number in this many bits.
const PART_BITS: u32 = 20;
const LOCK_WAIT: Duration = Duration::from_secs(30);
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS pages (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp TEXT NOT NULL, title TEXT NOT NULL, problem TEXT
    ) STRICT;
    CREATE VIRTUAL TABLE IF NOT EXISTS parts USING fts5(
        title, headings, body, tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'\"
    );";
/// The owner may have deleted a page for a reason, so its words are overwritten.
const FORGETFUL: &str = "INSERT INTO parts (parts, rank) VALUES ('secure-delete', 1)";

pub(crate) struct Index(Connection);

#[derive(Clone)]
pub(crate) struct Indexed {
    pub path: String,
    pub stamp: Stamp,
    pub title: String,
    pub problem: Option<String>,
}

pub(crate) struct Found {
    pub page: Indexed,
    /// Those that match, the best first, each with how many different words of the query it has.
    pub passages: Vec<(usize, Passage)>,
}

pub(crate) struct Batch<'a>(Transaction<'a>);

impl Index {
    pub fn new(connection: Connection) -> Result<Self> {
        connection.busy_timeout(LOCK_WAIT)?;
        if !connection.table_exists(None, "parts")? {
            // Merging leaves half as much again in free pages. This has no effect once the log is in use.
            connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
        }
        keylend_store::use_write_ahead_log(&connection)?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")?;
        if !connection.table_exists(None, "parts")? {
            connection.execute_batch(&["BEGIN IMMEDIATE", SCHEMA, FORGETFUL, "COMMIT"].join(";"))?;
        }
        Ok(Self(connection))
    }

    pub fn stamps(&self) -> Result<HashMap<String, Stamp>> {
        self.0
            .prepare_cached("SELECT path, stamp FROM pages")?
            .query_map([], |row| Ok((row.get(0)?, Stamp(row.get(1)?))))?
            .collect()
    }

    /// In the order of their paths.
    pub fn pages(&self) -> Result<Vec<Indexed>> {
        self.0.prepare_cached("SELECT * FROM pages ORDER BY path")?.query_map([], indexed_from)?.collect()
    }

    /// The one at that path, or else those that are with an ending added.
    pub fn pages_at(&self, path: &str) -> Result<Vec<Indexed>> {
        let sql =
            "SELECT * FROM pages WHERE path = ?1 OR (path > ?1 || '.' AND path < ?1 || '/') ORDER BY path LIMIT 9";
        let mut found: Vec<Indexed> =
            self.0.prepare_cached(sql)?.query_map([path], indexed_from)?.collect::<Result<_>>()?;
        let is_exact = found.iter().any(|page| page.path == path);
        found.retain(|page| {
            if is_exact { page.path == path } else { page.path.rsplit_once('.').is_some_and(|(stem, _)| stem == path) }
        });
        Ok(found)
    }

    pub fn batch(&mut self) -> Result<Batch<'_>> {
        self.0.transaction_with_behavior(TransactionBehavior::Immediate).map(Batch)
    }

    /// Joins up the pieces that many changes leave, each of which a search has to look in.
    pub fn tidy(&self) -> Result<()> {
        self.0.execute_batch("INSERT INTO parts (parts) VALUES ('optimize')")
    }

    /// Until then the log holds what was deleted.
    pub fn empty_log(&self) -> Result<()> {
        self.0.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    /// The best first. A word counts for more in a title or a heading.
    pub fn search(&self, expression: &str, limit: usize) -> Result<Vec<Found>> {
        let _moment = self.0.unchecked_transaction()?;
        let best = "SELECT rowid FROM parts WHERE parts MATCH ? ORDER BY bm25(parts, 6, 3, 1), rowid LIMIT ?";
        let mut best = self.0.prepare_cached(best)?;
        let mut marked = self.0.prepare_cached(
            "SELECT pages.*, highlight(parts, 1, ?3, ?4) AS marked_headings, highlight(parts, 2, ?3, ?4) AS marked_body
             FROM parts JOIN pages ON pages.id = ?2 >> ?5 WHERE parts MATCH ?1 AND parts.rowid = ?2",
        )?;
        let (start, end) = (MATCH_START.to_string(), MATCH_END.to_string());
        let found = |part: Result<i64>| {
            marked.query_row(params![expression, part?, start, end, PART_BITS], |row| {
                let (headings, body): (String, String) = (row.get("marked_headings")?, row.get("marked_body")?);
                Ok(Found { page: indexed_from(row)?, passages: best_passages(&headings, &body) })
            })
        };
        best.query_map(params![expression, limit as i64], |row| row.get(0))?.map(found).collect()
    }
}

impl Batch<'_> {
    /// Another process may have got here first.
    pub fn has(&self, path: &str, stamp: &Stamp) -> Result<bool> {
        self.0.prepare_cached("SELECT 1 FROM pages WHERE path = ? AND stamp = ?")?.exists([path, &stamp.0])
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        let mut page = self.0.prepare_cached("DELETE FROM pages WHERE path = ? RETURNING id")?;
        for id in page.query_map([path], |row| row.get(0))?.collect::<Result<Vec<i64>>>()? {
            let parts = [id << PART_BITS, (id + 1) << PART_BITS];
            self.0.prepare_cached("DELETE FROM parts WHERE rowid >= ? AND rowid < ?")?.execute(parts)?;
        }
        Ok(())
    }

    /// `keywords` are searched as its title is.
    pub fn add(&self, path: &str, stamp: &Stamp, Contents { text, problem }: &Contents, keywords: &str) -> Result<()> {
        let outline = outline(path, text);
        let mut page = self.0.prepare_cached("INSERT OR FAIL INTO pages VALUES (NULL, ?, ?, ?, ?)")?;
        let first = page.insert(params![path, stamp.0, outline.title, problem])? << PART_BITS;
        let title = for_index(&format!(
            "{} {} {keywords}",
            outline.title,
            path.rsplit_once('.').map_or(path, |(stem, _)| stem)
        ));
        let mut size = 0;
        let fits = |_: &Passage, next: &Passage| {
            size += next.heading.len() + next.text.len();
            size = if size > LARGEST_PART { 0 } else { size };
            size > 0
        };
        let mut insert =
            self.0.prepare_cached("INSERT INTO parts (rowid, title, headings, body) VALUES (?, ?, ?, ?)")?;
        for (rowid, part) in (first..).zip(outline.passages.chunk_by(fits)) {
            let joined = |text: fn(&Passage) -> &str| {
                Vec::from_iter(part.iter().map(|passage| for_index(text(passage)))).join(&NEXT_PASSAGE.to_string())
            };
            insert.execute(params![
                rowid,
                title,
                joined(|passage| &passage.heading),
                joined(|passage| &passage.text)
            ])?;
        }
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        self.0.commit()
    }
}

fn indexed_from(row: &rusqlite::Row<'_>) -> Result<Indexed> {
    let (path, stamp) = (row.get("path")?, Stamp(row.get("stamp")?));
    Ok(Indexed { path, stamp, title: row.get("title")?, problem: row.get("problem")? })
}

/// By how many different words match, and then how often. Where only the title does, the first stands for the page.
fn best_passages(headings: &str, body: &str) -> Vec<(usize, Passage)> {
    let matches = |text: &str| -> Vec<String> {
        let marked = text.split(MATCH_START).skip(1).filter_map(|rest| rest.split(MATCH_END).next());
        marked.flat_map(str::split_whitespace).map(|word| word.to_lowercase().chars().take(5).collect()).collect()
    };
    let scored = |(heading, text)| {
        let (above, within) = (matches(heading), matches(text));
        let different = HashSet::<&String>::from_iter(above.iter().chain(&within)).len();
        ((different, above.len() + within.len()), heading, text)
    };
    let mut passages: Vec<_> = headings.split(NEXT_PASSAGE).zip(body.split(NEXT_PASSAGE)).map(scored).collect();
    passages.sort_by_key(|(score, ..)| Reverse(*score));
    let matching = passages.iter().filter(|((different, _), ..)| *different > 0).count();
    let best = passages.into_iter().take(matching.max(1));
    best.map(|((words, _), heading, text)| (words, Passage { heading: as_written(heading), text: as_written(text) }))
        .collect()
}
