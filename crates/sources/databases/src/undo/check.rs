//! Whether a change's rows are still as it left them.

use std::collections::{BTreeMap, HashMap, HashSet};

use keylend_gate::Failure;

use super::past::{Fitted, Touched, label};
use super::shelf::Stamped;
use crate::cell::{Cell, at};
use crate::change::sql::{Sql, all_of, among, batch_size};
use crate::change::trail::{hash_at, identity};
use crate::statement::Transaction;

pub(super) struct Since {
    /// The change never happened, or has been reversed.
    pub is_as_before: bool,
    /// It did away with rows, and they are all there. Those that it made may be too, as the twins of older ones.
    pub has_all_back: bool,
    /// A sentence for each row that is in the way of reversing it.
    pub obstacles: Vec<String>,
    /// The identities of deleted rows that are there just as they were, as when a trigger spared them.
    pub survivors: HashSet<u128>,
}

/// One table's rows that the change made or did away with, once all of its steps are added up.
struct Net<'a> {
    of: &'a Fitted<'a>,
    /// By contents: how many more there are than before, and one of them.
    rows: HashMap<u128, (i64, &'a [Cell<'static>])>,
    /// Those hashes, in the order in which they were touched.
    order: Vec<u128>,
}

fn net<'a>(steps: &'a [Vec<Touched<'a>>]) -> BTreeMap<usize, Net<'a>> {
    let mut tables: BTreeMap<usize, Net<'_>> = BTreeMap::new();
    for Touched { of, before, after } in steps.iter().flatten() {
        let net =
            tables.entry(of.table.storage.place).or_insert_with(|| Net { of, rows: HashMap::new(), order: Vec::new() });
        for (row, more) in [(before, -1), (after, 1)] {
            let Some(row) = row else { continue };
            let contents = hash_at(row, &of.compared);
            let counted = net.rows.entry(contents).or_insert_with(|| {
                net.order.push(contents);
                (0, row)
            });
            counted.0 += more;
        }
    }
    tables
}

/// How many rows are just like one that the change added to a table with no key, where only their number tells whether
/// it is there.
pub(super) fn twins(
    steps: &[Vec<Touched<'_>>],
    sql: Sql<'_>,
    transaction: &mut dyn Transaction,
) -> Result<Option<i64>, Failure> {
    let added = net(steps).into_values().filter(|net| net.of.table.storage.key.is_empty()).find_map(|net| {
        let (_, row) = net.order.iter().filter_map(|contents| net.rows.get(contents)).find(|(more, _)| *more > 0)?;
        Some(sql.select(net.of.table, among(net.of.table, &net.of.known, &[row])))
    });
    let (Some(select), mut count) = (added, 0) else { return Ok(None) };
    transaction.run(&select, &mut |_| {
        count += 1;
        Ok(())
    })?;
    Ok(Some(count))
}

pub(super) fn since(
    steps: &[Vec<Touched<'_>>],
    stamped: &Stamped,
    sql: Sql<'_>,
    transaction: &mut dyn Transaction,
) -> Result<Since, Failure> {
    let tables = net(steps);
    let has_all_back = tables.values().flat_map(|net| net.rows.values()).any(|&(more, _)| more < 0);
    let mut since = Since { is_as_before: true, has_all_back, obstacles: Vec::new(), survivors: HashSet::new() };
    tables.values().try_for_each(|net| net.compare(stamped, sql, transaction, &mut since))?;
    Ok(since)
}

impl Net<'_> {
    fn compare(
        &self,
        stamped: &Stamped,
        sql: Sql<'_>,
        transaction: &mut dyn Transaction,
        since: &mut Since,
    ) -> Result<(), Failure> {
        let Fitted { table, compared, .. } = self.of;
        let all = || self.order.iter().filter_map(|contents| Some((*contents, *self.rows.get(contents)?)));
        // A rowid is handed out again, so only a declared key says that a deleted row's place has been taken.
        let has_own_key = table.storage.key.iter().all(|&place| place < table.columns.len());
        let declared = if has_own_key { table.storage.key.as_slice() } else { &[] };
        let replaced = all().filter(|(_, (more, _))| *more < 0).map(|(_, (_, row))| hash_at(row, &table.storage.key));
        let replaced: HashSet<u128> = replaced.collect();
        let (mut present, mut keys, mut taken) = (HashMap::new(), HashSet::new(), HashSet::new());
        let mut seen = |row: &[Cell<'_>]| {
            let (contents, key) = (hash_at(row, compared), hash_at(row, &table.storage.key));
            let contents =
                stamped.get(&contents).filter(|_| !self.rows.contains_key(&contents)).copied().unwrap_or(contents);
            match self.rows.get(&contents) {
                Some((0.., _)) => {}
                _ if declared.iter().all(|&place| at(row, place).is_null()) => {}
                _ => drop(taken.insert(hash_at(row, declared))),
            }
            // Undoing would delete an added row, and with it whatever has been put in a column that it didn't have.
            if self.rows.contains_key(&contents) && (replaced.contains(&key) || !self.of.holds_more(row)) {
                let count = present.entry(contents).or_insert(0);
                *count = if table.storage.key.is_empty() { *count + 1 } else { 1 };
            }
            keys.insert(key);
            Ok(())
        };
        let rows: Vec<&[Cell<'_>]> = all().filter(|(_, (more, _))| *more != 0).map(|(_, (_, row))| row).collect();
        if table.storage.key.is_empty() {
            transaction.run(&sql.select(table, all_of([])), &mut seen)?;
        } else {
            for batch in rows.chunks(batch_size(table.storage.key.len())) {
                transaction.run(&sql.select(table, among(table, &table.storage.key, batch)), &mut seen)?;
            }
        }

        let left: HashSet<u128> =
            all().filter(|(_, (more, _))| *more > 0).map(|(_, (_, row))| hash_at(row, declared)).collect();
        for (contents, (more, row)) in all() {
            let count = present.get(&contents).copied().unwrap_or(0);
            let is_as_before = if more > 0 { count < more } else { count >= -more };
            since.is_as_before &= is_as_before;
            since.has_all_back &= is_as_before || (more > 0 && table.storage.key.is_empty());
            let trouble = match more {
                1.. if count >= more => continue,
                1.. if table.storage.key.is_empty() => "has been changed or deleted",
                1.. if keys.contains(&hash_at(row, &table.storage.key)) => {
                    // An added row that has been changed is neither as it was left nor gone.
                    since.is_as_before &= replaced.contains(&hash_at(row, &table.storage.key));
                    "has been changed"
                }
                1.. => "has been deleted",
                ..=-1 if count > 0 && !table.storage.key.is_empty() => {
                    since.survivors.insert(identity(table, row));
                    continue;
                }
                ..=-1 if taken.contains(&hash_at(row, declared)) && !left.contains(&hash_at(row, declared)) => {
                    "exists again"
                }
                _ => continue,
            };
            since.obstacles.push(format!("{} {trouble}.", label(table, row)));
        }
        Ok(())
    }
}
