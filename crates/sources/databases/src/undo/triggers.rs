//! A server's triggers fire for an undo as for any write, so what they make of it is checked, and put right.

use std::collections::{BTreeMap, HashMap, HashSet};

use keylend_gate::Failure;
use keylend_store::Engine;

use super::UndoError;
use super::past::{Fitted, Touched, label};
use super::revert::Reverter;
use crate::cell::{Cell, Row, at, owned};
use crate::change::sql::{all_of, among, batch_size};
use crate::change::trail::{hash_at, identity};
use crate::form::Kind;
use crate::schema::{Knock, Table};
use crate::statement::Statement;

impl Reverter<'_> {
    fn fires(&self, table: &Table, knock: Knock) -> bool {
        !self.is_observed && table.reacts_to(knock)
    }

    /// Deletes added rows, and fails if a trigger takes any other with them.
    pub(super) fn take_away(&mut self, of: &Fitted<'_>, rows: &[&[Cell<'_>]]) -> Result<(), UndoError> {
        let before = self.deleted_so_far(of.table)?;
        self.write_each(of, rows, |sql, filter| sql.delete(of.table, filter))?;
        if self.deleted_so_far(of.table)? > before + rows.len() as u64 {
            return Err(UndoError::Triggers("They would delete other rows too.".into()));
        }
        Ok(())
    }

    fn deleted_so_far(&mut self, table: &Table) -> Result<u64, Failure> {
        let count = Statement::fixed(match self.sql.schema.engine {
            _ if !self.fires(table, Knock::Deleted) => return Ok(0),
            Engine::Sqlite => "SELECT CAST(total_changes() AS TEXT)",
            Engine::Postgres => "SELECT sum(n_tup_del)::text FROM pg_stat_xact_user_tables",
            Engine::Mysql => "SHOW SESSION STATUS LIKE 'Handler_delete'",
        });
        let mut deleted = 0;
        self.transaction.run(&count, &mut |row| {
            deleted = row.last().and_then(|cell| cell.as_str()?.parse().ok()).unwrap_or(0);
            Ok(())
        })?;
        Ok(deleted)
    }

    /// A trigger may give a row that has just come back a new dependant, such as a user's profile, which is in the
    /// way of its old one. Nothing else can refer to such a row yet.
    pub(super) fn clear_new_dependants(&mut self, back: &[&Touched<'_>], step: &[Touched<'_>]) -> Result<(), Failure> {
        let Some(table) = back.first().map(|touched| touched.of.table) else { return Ok(()) };
        if !self.fires(table, Knock::Added) {
            return Ok(());
        }
        let (sql, parents): (_, Vec<_>) = (self.sql, back.iter().map(|touched| touched.row()).collect());
        for link in sql.schema.links_to(table).filter(|link| link.child != link.parent && !link.pairs.is_empty()) {
            let is_child =
                |touched: &&Touched<'_>| touched.after.is_none() && touched.of.table.storage.place == link.child;
            let Some(Touched { of, .. }) = step.iter().find(is_child) else { continue };
            for batch in parents.chunks(batch_size(link.pairs.len())) {
                let made = self.transaction.rows(&sql.referring(link, batch)?)?;
                let made: Vec<_> = made.iter().map(Vec::as_slice).collect();
                self.write_each(of, &made, |sql, filter| sql.delete(of.table, filter))?;
            }
        }
        Ok(())
    }

    /// Fails unless the step's rows are as they were before it, but for the stamps that a trigger insists on.
    pub(super) fn correct(&mut self, step: &[Touched<'_>]) -> Result<(), UndoError> {
        if self.is_observed || step.iter().all(|touched| !touched.of.table.has_triggers) {
            return Ok(());
        }
        let mut by_table: BTreeMap<usize, Vec<&Touched<'_>>> = BTreeMap::new();
        for touched in step.iter().filter(|touched| touched.before.is_some()) {
            by_table.entry(touched.of.table.storage.place).or_default().push(touched);
        }
        for rows in by_table.values() {
            let bent = self.bent(rows)?;
            if bent.is_empty() {
                continue;
            }
            // A changed row has just been given its old stamps, and would only refuse them again.
            let worth_trying =
                bent.iter().filter(|(touched, now)| touched.after.is_none() || !is_only_stamped(touched, now, now));
            let corrections: Vec<_> = worth_trying
                .map(|(touched, now)| Touched {
                    of: touched.of,
                    before: touched.before.clone(),
                    after: Some(now.clone()),
                })
                .collect();
            self.change_back(&corrections.iter().collect::<Vec<_>>())?;

            let earlier: HashMap<u128, &Row> =
                bent.iter().map(|(touched, now)| (identity(touched.of.table, now), now)).collect();
            for (touched, now) in self.bent(rows)? {
                let Fitted { table, compared, .. } = touched.of;
                if !is_only_stamped(touched, earlier.get(&identity(table, &now)).unwrap_or(&&now), &now) {
                    return Err(unrestored(touched));
                }
                self.stamped.push((hash_at(&now, compared), hash_at(touched.row_before(), compared)));
            }
        }
        Ok(())
    }

    /// Those of one table's rows that are not as they were, each with how it is now.
    fn bent<'t>(&mut self, rows: &[&'t Touched<'t>]) -> Result<Vec<(&'t Touched<'t>, Row)>, UndoError> {
        let Some(Fitted { table, compared, .. }) = rows.first().map(|touched| touched.of) else {
            return Ok(Vec::new());
        };
        let key = &table.storage.key;
        let by = if key.is_empty() { compared } else { key };
        let wanted: Vec<_> = rows.iter().map(|touched| touched.row_before()).collect();
        let (sought, mut found): (HashSet<u128>, _) =
            (wanted.iter().map(|row| hash_at(row, by)).collect(), HashMap::new());
        for batch in wanted.chunks(if key.is_empty() { usize::MAX } else { batch_size(key.len()) }) {
            let filter = if key.is_empty() { all_of([]) } else { among(table, key, batch) };
            self.transaction.run(&self.sql.select(table, filter), &mut |row| {
                found
                    .extend(Some(hash_at(row, by)).filter(|hash| sought.contains(hash)).map(|hash| (hash, owned(row))));
                Ok(())
            })?;
        }
        let mut bent = Vec::new();
        for &touched in rows {
            let now = found.get(&hash_at(touched.row_before(), by)).ok_or_else(|| unrestored(touched))?;
            if hash_at(now, compared) != hash_at(touched.row_before(), compared) {
                bent.push((touched, now.clone()));
            }
        }
        Ok(bent)
    }
}

/// A stamp is a time, or a version number that the last write raised from what it was `earlier`.
fn is_only_stamped(touched: &Touched<'_>, earlier: &Row, now: &Row) -> bool {
    let columns = touched.of.compared.iter().filter_map(|&place| touched.of.table.stored_at(place));
    columns.into_iter().all(|column| match (at(earlier, column.place), at(now, column.place)) {
        (_, now) if now == at(touched.row_before(), column.place) => true,
        (Cell::Integer(earlier), Cell::Integer(now)) => earlier.checked_add(1) == Some(*now),
        _ => matches!(column.form.kind, Kind::Local | Kind::Instant),
    })
}

fn unrestored(touched: &Touched<'_>) -> UndoError {
    UndoError::Triggers(format!("{} would not be as it was.", label(touched.of.table, touched.row_before())))
}
