//! The rows as a write has left them, read back where the engine does not give them.

use std::collections::{HashMap, HashSet};

use keylend_gate::Failure;
use sea_query::{Expr, ExprTrait};

use super::effect::why_not_reversible;
use super::sql::{all_of, among, batch_size, finders};
use super::trail::{hash_at, identity};
use super::walk::{Walk, Wave};
use crate::cell::{Cell, Row, owned};
use crate::query::Cells;
use crate::schema::{Column, Knock, Table, TableKind};

const LOST: &str = "it can't tell some of the rows apart afterwards";
const NOT_YET_KNOWN: &str = "(its default)";
/// With no key, each is put back by a search of the whole table.
const MOST_CHANGED_WITH_NO_KEY: u64 = 1000;

/// The one row that a search found. Twins count as one.
#[derive(Default)]
enum Sought {
    #[default]
    Missing,
    Found(Row),
    Ambiguous,
}

impl Sought {
    fn offer(&mut self, row: &[Cell<'_>]) {
        match self {
            Self::Missing => *self = Self::Found(owned(row)),
            Self::Found(found) if found.as_slice() != row => *self = Self::Ambiguous,
            Self::Found(_) | Self::Ambiguous => {}
        }
    }

    fn row(&self) -> Option<Row> {
        if let Self::Found(row) = self { Some(row.clone()) } else { None }
    }
}

fn holds(column: &Column, cell: &Cell<'_>) -> Expr {
    let operand = column.form.comparable(column.expr());
    if cell.is_null() { column.expr().is_null() } else { operand.eq(column.form.compared(cell)) }
}

fn overlaid<'c>(mut row: Row, cells: impl Iterator<Item = (&'c Column, Option<&'c Cell<'static>>)>) -> Row {
    for (column, cell) in cells {
        if let Some(slot) = row.get_mut(column.place) {
            *slot = cell.cloned().unwrap_or_else(|| Cell::text(NOT_YET_KNOWN));
        }
    }
    row
}

/// A row that has not been added, or can't be found, as far as it is known.
pub(super) fn as_given(table: &Table, given: &Cells<'_>) -> Row {
    let blank = table.stored().map(|_| Cell::text(NOT_YET_KNOWN)).collect();
    overlaid(blank, given.iter().map(|(column, cell)| (*column, Some(cell))))
}

impl<'a> Walk<'a> {
    /// Records an update's rows in pairs. Unless it `was_run`, each is shown as it is expected to become.
    pub fn record_changed(&mut self, wave: &mut Wave<'a>, was_run: bool) -> Result<(), Failure> {
        let Wave { table, set: Some(set), rows, .. } = wave else { return Ok(()) };
        if table.storage.key.is_empty() && table.kind == TableKind::Table {
            if self.trail.section(table, Knock::Changed)?.1.count > MOST_CHANGED_WITH_NO_KEY {
                self.trail.obstruct("it changes more than 1,000 rows of a table that has no key");
            } else if table.reacts_to(Knock::Changed) {
                self.trail.obstruct(LOST);
            }
        }
        // All of the rows are given the same values, so it is the rest of the key that tells them apart.
        let mut by = finders(table);
        let known = set.iter().filter(|(column, _)| by.contains(&column.place));
        let fixed = all_of(known.filter_map(|(column, cell)| Some(holds(column, cell.as_ref()?))));
        by.retain(|&place| set.iter().all(|(column, _)| column.place != place));

        rows.batches(batch_size(by.len()), |batch| {
            let is_findable =
                table.kind == TableKind::Table && (!table.storage.key.is_empty() || self.trail.obstacle.is_none());
            let is_read = was_run && is_findable && self.trail.needs_exact_rows();
            let mut found: HashMap<u128, Sought> = HashMap::new();
            if is_read {
                let sought: Vec<&[Cell<'_>]> = batch.iter().map(Vec::as_slice).collect();
                let select = self.sql.select(table, fixed.clone().and(among(table, &by, &sought)));
                self.transaction.run(&select, &mut |row| {
                    found.entry(hash_at(row, &by)).or_default().offer(row);
                    Ok(())
                })?;
            }
            batch.into_iter().try_for_each(|before| {
                let after = found.get(&hash_at(&before, &by)).and_then(Sought::row).unwrap_or_else(|| {
                    if is_read {
                        self.trail.obstruct(LOST);
                    }
                    overlaid(before.clone(), set.iter().map(|(column, cell)| (*column, cell.as_ref())))
                });
                self.trail.record(table, Some(before), Some(after))
            })
        })
    }

    /// Whatever refers to a row that has only just been added is a trigger's work, and has to go when that row does.
    pub fn record_made_by_triggers(&mut self, table: &Table, added: &[Row]) -> Result<(), Failure> {
        let (schema, parents): (_, Vec<_>) = (self.plan.schema, added.iter().map(Vec::as_slice).collect());
        let mut met = HashSet::new();
        for link in schema.links_to(table).filter(|link| link.child != link.parent && !link.pairs.is_empty()) {
            let child = schema.at(link.child)?;
            // An earlier change may have added a row ahead of its parent, with the check deferred.
            let is_written = self.plan.writings.iter().any(|writing| writing.table.storage.place == link.child);
            if is_written || child.storage.key.is_empty() || why_not_reversible(schema, child, Knock::Added).is_some() {
                continue;
            }
            for batch in parents
                .chunks(batch_size(link.pairs.len()))
                .filter(|_| !child.storage.hides_rows && !child.storage.hides_columns)
            {
                let made = self.transaction.rows(&self.sql.referring(link, batch)?)?.into_iter();
                made.filter(|row| met.insert(identity(child, row)))
                    .try_for_each(|row| self.trail.record(child, None, Some(row)))?;
            }
        }
        Ok(())
    }

    /// A row that MySQL has just added, found by its key or else by all that it was given.
    pub fn find_added(
        &mut self,
        table: &Table,
        given: &Cells<'_>,
        new_id: Option<u64>,
    ) -> Result<Option<Row>, Failure> {
        let numbered = table.columns.iter().find(|column| column.numbers_itself).zip(new_id.filter(|&id| id > 0));
        let numbered = numbered.map(|(column, id)| (column, Cell::text(id.to_string())));
        let mut known: Vec<_> =
            given.iter().filter(|(column, _)| !column.numbers_itself || numbered.is_none()).collect();
        known.extend(&numbered);
        let key = &table.storage.key;
        if !key.is_empty() && key.iter().all(|&place| known.iter().any(|(column, _)| column.place == place)) {
            known.retain(|(column, _)| key.contains(&column.place));
        }
        let mut sought = Sought::default();
        let select = self.sql.select(table, all_of(known.iter().map(|(column, cell)| holds(column, cell))));
        self.transaction.run(&select, &mut |row| {
            sought.offer(row);
            Ok(())
        })?;
        if sought.row().is_none() {
            self.trail.obstruct(LOST);
        }
        Ok(sought.row())
    }
}
