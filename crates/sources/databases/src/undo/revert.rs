//! Taking back one statement's rows. Foreign keys stay in force throughout.

use std::collections::{BTreeMap, HashMap, HashSet};

use keylend_gate::Failure;
use keylend_store::Engine;
use sea_query::Expr;

use super::UndoError;
use super::order::{Placed, parents_first};
use super::past::{Fitted, Touched, label};
use crate::cell::{Cell, Row, at};
use crate::change::sql::{Sql, among, batch_size, insert_size};
use crate::change::trail::{hash_at, identity};
use crate::fault::Fault;
use crate::schema::{Column, Link, Table};
use crate::statement::{Statement, Transaction};

pub(super) struct Reverter<'a> {
    pub sql: Sql<'a>,
    pub transaction: &'a mut dyn Transaction,
    /// Each row is a step of its own, so a reference may dangle between two.
    pub is_observed: bool,
    /// Deleted rows that need no putting back.
    pub survivors: HashSet<u128>,
    /// Rows that triggers have left with new stamps: the contents of each as it is, and as it was to be.
    pub stamped: Vec<(u128, u128)>,
}

impl<'a> Reverter<'a> {
    pub fn new(sql: Sql<'a>, transaction: &'a mut dyn Transaction, is_observed: bool) -> Self {
        Self { sql, transaction, is_observed, survivors: HashSet::new(), stamped: Vec::new() }
    }

    /// Returns the rows that were left stamped.
    pub fn revert_all(mut self, steps: &[Vec<Touched<'_>>]) -> Result<Vec<(u128, u128)>, UndoError> {
        let deferring = match self.sql.schema.engine {
            Engine::Sqlite => Some("PRAGMA defer_foreign_keys = ON"),
            Engine::Postgres => Some("SET CONSTRAINTS ALL DEFERRED"),
            Engine::Mysql => None,
        };
        deferring.map(|sql| self.transaction.execute(&Statement::fixed(sql))).transpose()?;
        // What they did is in the record, and is taken back with the rest.
        if self.is_observed {
            self.transaction.silence_triggers()?;
        }
        steps.iter().rev().try_for_each(|step| self.revert(step))?;
        Ok(self.stamped)
    }

    fn revert(&mut self, step: &[Touched<'_>]) -> Result<(), UndoError> {
        self.refuse_new_dependants(step)?;
        let ordered = |wanted: fn(&Touched<'_>) -> bool| {
            parents_first(step.iter().filter(|row| wanted(row)).collect(), self.sql.schema)
        };
        let (added, mut deleted) = (ordered(|row| row.before.is_none()), ordered(|row| row.after.is_none()));
        deleted.retain(|Placed { touched, .. }| !self.survivors.contains(&identity(touched.of.table, touched.row())));
        for alike in added.chunk_by(is_alike).rev() {
            let rows: Vec<_> = alike.iter().map(|row| row.touched.row()).collect();
            let Some(of) = alike.first().map(|row| row.touched.of) else { continue };
            self.take_away(of, &rows)?;
        }
        let mut unfinished = Vec::new();
        for alike in deleted.chunk_by(is_alike) {
            unfinished.extend(self.put_back(alike)?);
            self.clear_new_dependants(&alike.iter().map(|row| row.touched).collect::<Vec<_>>(), step)?;
        }
        let changed: Vec<_> =
            unfinished.iter().chain(step).filter(|row| row.before.is_some() && row.after.is_some()).collect();
        changed.chunk_by(|a, b| a.of.table.name == b.of.table.name).try_for_each(|alike| self.change_back(alike))?;
        self.correct(step)
    }

    /// Taking away a row, or the key that it was given, would reach the rows that have come to refer to it.
    fn refuse_new_dependants(&mut self, step: &[Touched<'_>]) -> Result<(), UndoError> {
        let mut by_table: BTreeMap<usize, Vec<&Touched<'_>>> = BTreeMap::new();
        for touched in step.iter().filter(|touched| touched.after.is_some()) {
            by_table.entry(touched.of.table.storage.place).or_default().push(touched);
        }
        let own = by_table.values().flatten().map(|touched| identity(touched.of.table, touched.row()));
        let (own, mut obstacles): (HashSet<u128>, Vec<String>) = (own.collect(), Vec::new());
        for link in &self.sql.schema.links {
            let (Some(rows), child) = (by_table.get(&link.parent), self.sql.schema.at(link.child)?) else { continue };
            let acts = link.on_delete.changes_rows() || link.on_update.changes_rows();
            let parents: Vec<_> =
                rows.iter().filter(|touched| loses_key(touched, link)).map(|touched| touched.row()).collect();
            if parents.is_empty() || (!acts && (self.is_observed || child.storage.hides_rows)) {
                continue;
            }
            if child.storage.hides_rows || link.pairs.is_empty() {
                return Err(UndoError::Unseen);
            }
            for batch in parents.chunks(batch_size(link.pairs.len())) {
                self.transaction.run(&self.sql.referring(link, batch)?, &mut |row| {
                    if !own.contains(&identity(child, row)) {
                        obstacles.push(format!("{} now depends on one of them.", label(child, row)));
                    }
                    Ok(())
                })?;
            }
        }
        let is_risky = |touched: &&Touched<'_>| touched.before.is_none() && touched.of.table.storage.hides_dependants;
        match obstacles.is_empty() {
            false => Err(UndoError::changed_since(obstacles)),
            true if by_table.values().flatten().any(is_risky) => Err(UndoError::Unseen),
            true => Ok(()),
        }
    }

    /// Returns the changes still to be made to rows that were added with some columns postponed.
    fn put_back<'t>(&mut self, alike: &[Placed<'t>]) -> Result<Vec<Touched<'t>>, Failure> {
        let Some(of) = alike.first().map(|row| row.touched.of) else { return Ok(Vec::new()) };
        let (mut rows, mut unfinished): (Vec<Row>, _) = (Vec::new(), Vec::new());
        for Placed { touched, postponed, .. } in alike {
            let cells = touched.row().iter().enumerate();
            rows.push(
                cells.map(|(place, cell)| if postponed.contains(&place) { Cell::Null } else { cell.clone() }).collect(),
            );
            if !postponed.is_empty() {
                unfinished.push(Touched { of, before: touched.before.clone(), after: rows.last().cloned() });
            }
        }
        let renumbered = self.give_up_taken_rowids(of.table, &mut rows)?;
        if renumbered && of.table.primary_key.is_empty() && !unfinished.is_empty() {
            return Err(Fault::Duplicate.into());
        }
        let columns: Vec<&Column> = of.known.iter().filter_map(|&place| of.table.stored_at(place)).collect();
        let mut rest = rows.as_slice();
        while !rest.is_empty() {
            let count = insert_size(columns.len(), rest.iter().map(|row| row.iter().map(Cell::size).sum()));
            let batch = rest.split_off(..count).unwrap_or_default().iter();
            let insert =
                self.sql.insert(of.table, &columns, batch.map(|row| of.known.iter().map(|&place| at(row, place))))?;
            self.transaction.execute(&self.sql.overriding(insert))?;
        }
        Ok(unfinished)
    }

    /// SQLite hands a deleted row's number to the next that is added. Returns whether it has.
    fn give_up_taken_rowids(&mut self, table: &Table, rows: &mut [Row]) -> Result<bool, Failure> {
        let Some(rowid) = &table.storage.rowid else { return Ok(false) };
        let mut taken = HashSet::new();
        for batch in rows.chunks(batch_size(1)) {
            let batch: Vec<_> = batch.iter().map(Vec::as_slice).collect();
            self.transaction.run(&self.sql.select(table, among(table, &[rowid.place], &batch)), &mut |row| {
                taken.insert(hash_at(row, &[rowid.place]));
                Ok(())
            })?;
        }
        for row in rows.iter_mut().filter(|row| taken.contains(&hash_at(row, &[rowid.place]))) {
            row.get_mut(rowid.place).into_iter().for_each(|cell| *cell = Cell::Null);
        }
        // Last, so that the new numbers are not those of the others.
        rows.sort_by_key(|row| at(row, rowid.place).is_null());
        Ok(!taken.is_empty())
    }

    /// Rows that are to get the same values get them together.
    pub(super) fn change_back(&mut self, alike: &[&Touched<'_>]) -> Result<(), Failure> {
        let Some(of) = alike.first().map(|touched| touched.of) else { return Ok(()) };
        let (mut groups, mut numbers) = (Vec::new(), HashMap::new());
        for touched in alike {
            let (before, after) = (touched.row_before(), touched.row());
            let is_set =
                |column: &&Column| column.updates_itself || at(before, column.place) != at(after, column.place);
            let columns: Vec<&Column> =
                of.compared.iter().filter_map(|&place| of.table.stored_at(place)).filter(is_set).collect();
            let places: Vec<usize> = columns.iter().map(|column| column.place).collect();
            let number = *numbers.entry((hash_at(before, &places), places)).or_insert_with(|| {
                groups.push((columns, before, Vec::new()));
                groups.len() - 1
            });
            groups.get_mut(number).into_iter().for_each(|(_, _, rows)| rows.push(after));
        }
        for (columns, before, rows) in groups.iter().filter(|(columns, ..)| !columns.is_empty()) {
            let set = || columns.iter().map(|&column| (column, at(before, column.place)));
            self.write_each(of, rows, |sql, filter| sql.update(of.table, filter, set()))?;
        }
        Ok(())
    }

    /// A row that is not found has been put right by a cascade already.
    pub(super) fn write_each(
        &mut self,
        Fitted { table, known, .. }: &Fitted<'_>,
        rows: &[&[Cell<'_>]],
        write: impl Fn(Sql<'_>, Expr) -> Statement,
    ) -> Result<(), Failure> {
        let (sql, has_key) = (self.sql, !table.storage.key.is_empty());
        let by = if has_key { &table.storage.key } else { known };
        for batch in rows.chunks(if has_key { batch_size(by.len()) } else { 1 }) {
            let filter = among(table, by, batch);
            let statement =
                if has_key { write(sql, filter) } else { sql.just_one(table, filter, |one| write(sql, one)) };
            self.transaction.execute(&statement)?;
        }
        Ok(())
    }
}

fn is_alike(a: &Placed<'_>, b: &Placed<'_>) -> bool {
    a.level == b.level && a.touched.of.table.name == b.touched.of.table.name
}

fn loses_key(touched: &Touched<'_>, link: &Link) -> bool {
    let is_moved = |before: &Row| link.pairs.iter().any(|&(_, to)| at(before, to) != at(touched.row(), to));
    link.pairs.iter().all(|&(_, to)| !at(touched.row(), to).is_null()) && touched.before.as_ref().is_none_or(is_moved)
}
