//! All that a change did, for the person who is asked about it and for telling whether it would still do the same.

use std::collections::BTreeMap;

use keylend_gate::{EffectDigest, Failure};
use rusqlite::hooks::Action;
use rusqlite::types::ValueRef;
use sea_query::Value;
use sha2::{Digest, Sha256};

use super::statement::Cell;
use crate::query::{QueryVerb, Writing};
use crate::schema::{Column, Schema, TableKind};

const SAMPLE_ROWS: usize = 5;

/// Something done to a row by a foreign key or a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Knock {
    Deleted,
    Changed,
    Added,
}

#[derive(Default)]
pub(crate) struct Applied {
    pub added: u64,
    /// Changed, or deleted.
    pub touched: u64,
    pub is_every_row: bool,
    /// The first few touched rows as they were, with all of the table's columns.
    pub before: Vec<Vec<Option<String>>>,
    /// The first few rows' new values, by column.
    pub written: Vec<BTreeMap<String, Option<String>>>,
    /// The primary keys of the first added rows, as JSON.
    pub ids: Vec<serde_json::Value>,
    pub knock_on: BTreeMap<(Knock, String), u64>,
    /// Further changes, in tables whose rows SQLite does not report one by one.
    pub untraced: u64,
    hash: Sha256,
}

impl Applied {
    pub(super) fn new(schema: &Schema) -> Self {
        Self { hash: Sha256::new_with_prefix(schema.version.to_be_bytes()), ..Self::default() }
    }

    pub(super) fn note_before<'a>(&mut self, row: impl Iterator<Item = ValueRef<'a>> + Clone) {
        row.clone().for_each(|cell| hash_cell(&mut self.hash, cell));
        if self.before.len() < SAMPLE_ROWS {
            self.before.push(row.map(|cell| Cell(cell).in_words()).collect());
        }
    }

    pub(super) fn note_written<'a>(
        &mut self,
        cells: impl IntoIterator<Item = &'a (&'a Column, Value)>,
    ) -> Result<(), Failure> {
        if self.written.len() < SAMPLE_ROWS {
            let words = cells.into_iter().map(|(column, value)| Ok((column.name.clone(), Cell::of(value)?.in_words())));
            self.written.push(words.collect::<Result<_, Failure>>()?);
        }
        Ok(())
    }

    pub(super) fn count_knock_on(&mut self, writing: &Writing<'_>, schema: &Schema, trace: &Trace, total_changes: u64) {
        let touch = if writing.verb == QueryVerb::Delete { Knock::Deleted } else { Knock::Changed };
        let mut accounted_for = 0;
        for (name, tallies) in &trace.tables {
            for (knock, (count, rowids)) in [Knock::Deleted, Knock::Changed, Knock::Added].into_iter().zip(tallies) {
                accounted_for += count;
                let asked_for = match knock {
                    _ if *name != writing.table.name => 0,
                    Knock::Added => self.added,
                    _ if knock == touch => self.touched,
                    Knock::Deleted | Knock::Changed => 0,
                };
                // The tables in which a virtual table keeps its index are not the owner's.
                if *count > asked_for && schema.tables.iter().any(|table| table.name == *name) {
                    self.knock_on.insert((knock, name.clone()), count - asked_for);
                    self.hash.update(rowids.clone().finalize());
                }
            }
        }
        if writing.table.kind != TableKind::View && !writing.table.has_rowid {
            accounted_for += self.added + self.touched;
        }
        if schema.tables.iter().any(|table| table.kind == TableKind::Table && !table.has_rowid) {
            self.untraced = total_changes.saturating_sub(accounted_for);
        }
    }

    pub fn digest(&self) -> EffectDigest {
        let counts = format!("{:?}", (self.added, self.touched, self.is_every_row, &self.knock_on, self.untraced));
        EffectDigest(self.hash.clone().chain_update(counts).finalize().into())
    }
}

/// What SQLite reports as it goes.
#[derive(Default)]
pub(super) struct Trace {
    /// For each [`Knock`] in order: how many rows, and a hash of their ids.
    tables: BTreeMap<String, [(u64, Sha256); 3]>,
}

impl Trace {
    pub fn note(&mut self, action: Action, table: &str, rowid: i64) {
        if !self.tables.contains_key(table) {
            self.tables.insert(table.to_owned(), Default::default());
        }
        let Some([deleted, changed, added]) = self.tables.get_mut(table) else { return };
        let (count, rowids) = match action {
            Action::SQLITE_DELETE => deleted,
            // Which id a new row gets is no part of what a person approves.
            Action::SQLITE_INSERT => return added.0 += 1,
            _ => changed,
        };
        *count += 1;
        rowids.update(rowid.to_be_bytes());
    }
}

fn hash_cell(hash: &mut Sha256, cell: ValueRef<'_>) {
    let (kind, number, bytes): (u8, u64, &[u8]) = match cell {
        ValueRef::Null => (0, 0, &[]),
        ValueRef::Integer(whole) => (1, whole.cast_unsigned(), &[]),
        ValueRef::Real(real) => (2, real.to_bits(), &[]),
        ValueRef::Text(bytes) => (3, bytes.len() as u64, bytes),
        ValueRef::Blob(bytes) => (4, bytes.len() as u64, bytes),
    };
    hash.update([kind]);
    hash.update(number.to_be_bytes());
    hash.update(bytes);
}
