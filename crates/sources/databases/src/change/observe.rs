//! Taking in the rows that SQLite reports, which is the only way to know what its triggers do.

use std::collections::{BTreeMap, HashMap};

use keylend_gate::Failure;

use super::trail::{Trail, hash, knock_of};
use crate::cell::{Cell, Row};
use crate::fault::Fault;
use crate::schema::{Knock, Schema, Table};
use crate::statement::Observed;

/// The tables in which a virtual table keeps one row for each of its own. Its others are only an index.
const ROW_STORES: [&str; 3] = ["_content", "_docsize", "_rowid"];

/// For each, a count and a sum of hashes.
type RowStores = BTreeMap<&'static str, (u64, u128)>;

pub(super) struct Observer<'a> {
    tables: HashMap<&'a str, (&'a Table, Vec<usize>)>,
    /// By virtual table.
    indirect: BTreeMap<(&'a str, Knock), RowStores>,
}

impl<'a> Observer<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        let tables = schema.tables.iter().map(|table| (table.name.as_str(), (table, real_columns(table))));
        Self { tables: tables.collect(), indirect: BTreeMap::new() }
    }

    /// `target` is the table that the statement names, which it `deletes` from or else writes to.
    pub fn take(
        &mut self,
        seen: Observed<'_>,
        target: &Table,
        deletes: bool,
        trail: &mut Trail,
    ) -> Result<(), Failure> {
        let knock = knock_of(&seen.before, &seen.after);
        let Some((table, reals)) = self.tables.get(seen.table) else {
            self.take_indirect(&seen, knock, target, trail);
            return Ok(());
        };
        if seen.is_direct && knock == Knock::Deleted && !deletes && table.name == target.name {
            return Err(Fault::Duplicate.quoting("UNIQUE constraint failed"));
        }
        let as_stored = |row: Option<Row>, rowid| {
            let mut row = row?;
            // SQLite packs a whole number in such a column as an integer, and a select would not give it so.
            for &place in reals {
                if let Some(cell @ &mut Cell::Integer(whole)) = row.get_mut(place) {
                    *cell = Cell::Real(whole as f64);
                }
            }
            row.extend(table.storage.rowid.as_ref().map(|_| Cell::Integer(rowid)));
            Some(row)
        };
        let (before, after) = (as_stored(seen.before, seen.rowids.0), as_stored(seen.after, seen.rowids.1));
        match &before {
            Some(before) => trail.note(table, knock, before, 0)?,
            None => trail.section(table, knock)?.1.count += 1,
        }
        trail.begin_step()?;
        trail.record(table, before, after)
    }

    fn take_indirect(&mut self, seen: &Observed<'_>, knock: Knock, target: &Table, trail: &mut Trail) {
        if seen.table.starts_with("sqlite_") {
            return;
        }
        trail.obstruct("it changes a search index, or another table that SQLite keeps in a form of its own");
        let owner = |suffix| Some((self.tables.get(seen.table.strip_suffix(suffix)?)?.0, suffix));
        if let Some((owner, store)) =
            ROW_STORES.into_iter().find_map(owner).filter(|(owner, _)| owner.name != target.name)
        {
            let (count, contents) = self.indirect.entry((&owner.name, knock)).or_default().entry(store).or_default();
            *count += 1;
            *contents = contents.wrapping_add(hash(seen.before.iter().flatten()));
        }
    }

    pub fn finish(self, trail: &mut Trail) -> Result<(), Failure> {
        for ((name, knock), stores) in self.indirect {
            if let (Some((table, _)), Some(&(count, contents))) = (self.tables.get(name), stores.values().max()) {
                let (_, section) = trail.section(table, knock)?;
                section.count += count;
                section.contents = section.contents.wrapping_add(contents);
            }
        }
        Ok(())
    }
}

/// Those with REAL affinity.
fn real_columns(table: &Table) -> Vec<usize> {
    let has_any = |declared: &str, words: &[&str]| words.iter().any(|word| declared.contains(word));
    let reals = table.columns.iter().filter(|column| {
        let declared = column.declared_type.to_ascii_uppercase();
        has_any(&declared, &["REAL", "FLOA", "DOUB"]) && !has_any(&declared, &["INT", "CHAR", "CLOB", "TEXT", "BLOB"])
    });
    reals.map(|column| column.place).collect()
}
