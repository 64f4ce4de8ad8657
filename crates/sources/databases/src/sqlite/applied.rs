//! All that a change did, for the person who is asked about it and for telling whether it would still do the same.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::CString;

use keylend_gate::{EffectDigest, Failure};
use rusqlite::types::ValueRef;
use sea_query::Value;
use sha2::{Digest, Sha256};

use super::raw::RowChange;
use super::statement::Cell;
use crate::query::{QueryVerb, Writing};
use crate::schema::{Column, Schema, Table, TableKind};

const SAMPLE_ROWS: usize = 5;
/// The tables in which a virtual table keeps one row for each of its own. Its others are only an index.
const ROW_STORES: [&str; 3] = ["_content", "_docsize", "_rowid"];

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

    pub(super) fn count_knock_on(&mut self, writing: &Writing<'_>, schema: &Schema, trace: Trace) {
        let touch = if writing.verb == QueryVerb::Delete { Knock::Deleted } else { Knock::Changed };
        let traced: BTreeMap<CString, Traced> = trace.tables.into_iter().collect();
        for (name, Traced { counts, old_rows, .. }) in traced {
            let Some(table) = owner_of(&name.to_string_lossy(), schema) else { continue };
            let is_target = table.name == writing.table.name;
            if is_target && table.kind == TableKind::Virtual {
                continue;
            }
            self.hash.update(old_rows.finalize());
            for (knock, count) in counts {
                let asked_for = match knock {
                    Knock::Added if is_target => self.added,
                    _ if is_target && knock == touch => self.touched,
                    _ => 0,
                };
                if count > asked_for {
                    let noted = self.knock_on.entry((knock, table.name.clone())).or_default();
                    *noted = (count - asked_for).max(*noted);
                }
            }
        }
    }

    pub fn digest(&self) -> EffectDigest {
        let counts = format!("{:?}", (self.added, self.touched, self.is_every_row, &self.knock_on));
        EffectDigest(self.hash.clone().chain_update(counts).finalize().into())
    }
}

fn owner_of<'a>(name: &str, schema: &'a Schema) -> Option<&'a Table> {
    let named = |name: &str| schema.tables.iter().find(|table| table.name == name);
    named(name).or_else(|| ROW_STORES.iter().find_map(|suffix| named(name.strip_suffix(suffix)?)))
}

/// What SQLite reports as it goes.
#[derive(Default)]
pub(super) struct Trace {
    tables: HashMap<CString, Traced>,
}

#[derive(Default)]
struct Traced {
    counts: BTreeMap<Knock, u64>,
    old_rows: Sha256,
    written: HashSet<i64>,
    direct_deletes: u64,
}

impl Trace {
    pub fn note(&mut self, change: &RowChange<'_>) {
        let traced = match self.tables.get_mut(change.table) {
            Some(traced) => traced,
            None => self.tables.entry(change.table.to_owned()).or_default(),
        };
        *traced.counts.entry(change.knock).or_default() += 1;
        traced.direct_deletes += u64::from(change.is_direct && change.knock == Knock::Deleted);
        // A row that this very change wrote may hold the time, or a random value, and would never match its preview.
        if !traced.written.contains(&change.rowids.0) {
            change.each_old_cell(|cell| hash_cell(&mut traced.old_rows, cell));
        }
        if change.knock != Knock::Deleted {
            traced.written.insert(change.rowids.1);
        }
    }

    /// Whether a write that is not a delete made room for itself by deleting a row of its own table.
    pub fn replaced_a_row(&self, writing: &Writing<'_>) -> bool {
        let is_target = |name: &CString| name.to_bytes() == writing.table.name.as_bytes();
        writing.verb != QueryVerb::Delete
            && self.tables.iter().any(|(name, traced)| is_target(name) && traced.direct_deletes > 0)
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
