//! Going through a change, step by step. A preview and the real thing are this same work.

use std::collections::{BTreeMap, BTreeSet};

use keylend_gate::Failure;
use keylend_store::{Engine, Home};
use sea_query::Expr;

use super::after::as_given;
use super::effect::{Effect, Tally};
use super::observe::Observer;
use super::plan::{Plan, numbered};
use super::sql::{Sql, among, batch_size, insert_size};
use super::trail::Trail;
use super::walk::{Met, Walk, Wave, refers};
use crate::cell::{Cell, Row, owned};
use crate::fault::Fault;
use crate::query::{Cells, QueryVerb, Step, Writing};
use crate::schema::{Action, Knock, Link, Table, TableKind};
use crate::statement::{Ran, Sink, Statement, Transaction};

/// Beyond this, a preview does not really delete: reading has told it all, in a fraction of the time and memory.
pub(super) const MOST_DELETED_IN_REHEARSAL: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Nothing is written.
    Look,
    /// To be rolled back.
    Rehearsal,
    Real,
}

struct Performer<'a> {
    walk: Walk<'a>,
    pass: Pass,
    observer: Option<Observer<'a>>,
    /// By table, the rows that are still there though they count as deleted.
    spared: BTreeMap<usize, u64>,
}

pub(super) fn perform<'a>(
    plan: &'a Plan<'a>,
    pass: Pass,
    transaction: &'a mut dyn Transaction,
    home: &'a Home,
) -> Result<Effect, Failure> {
    let trail = Trail::new(home, pass != Pass::Look && (plan.has_many_steps() || plan.is_observed()))?;
    let met = Met { is_for_all: pass == Pass::Look && plan.has_many_steps(), ..Met::default() };
    let sql = Sql { schema: plan.schema, is_for_update: pass == Pass::Real };
    let walk = Walk { plan, home, sql, transaction, trail, unseen: BTreeSet::new(), met };
    let observer = plan.is_observed().then(|| Observer::new(plan.schema));
    let mut performer = Performer { walk, pass, observer, spared: BTreeMap::new() };

    let (mut tallies, count) = (Vec::new(), plan.writings.len());
    for (number, writing) in plan.writings.iter().enumerate() {
        let tally = performer.write(writing, number + 1 == count);
        tallies.push(tally.map_err(|failure| numbered(with_key_advice(failure, plan, &[writing]), number, count))?);
    }
    if performer.spared.is_empty() {
        let all: Vec<_> = plan.writings.iter().collect();
        performer.walk.transaction.check_deferred().map_err(|failure| with_key_advice(failure, plan, &all))?;
    }
    performer.conclude(tallies)
}

impl<'a> Performer<'a> {
    fn write(&mut self, writing: &'a Writing<'a>, is_last: bool) -> Result<Tally, Failure> {
        let (table, mut tally) = (writing.table, Tally::default());
        for step in &writing.steps {
            self.walk.trail.begin_step()?;
            self.walk.met.changed.clear();
            if self.pass != Pass::Look {
                self.walk.met.deleted.clear();
            }
            match step {
                Step::Insert(rows) => self.insert(table, rows, &mut tally)?,
                Step::Delete { filter } => {
                    let root = self.look(table, filter, None)?;
                    self.touch(root, self.walk.sql.delete(table, filter.clone()), is_last, &mut tally)?;
                }
                Step::Update { filter, set } => {
                    let root = self.look(table, filter, Some(set))?;
                    self.touch(root, self.update(table, filter, set), is_last, &mut tally)?;
                }
                Step::Upsert { filter, key, set } => {
                    let root = self.look(table, filter, Some(set))?;
                    match root.count {
                        0 => self.insert(table, &[[key.as_slice(), set].concat()], &mut tally)?,
                        1 if set.is_empty() => {}
                        1 => self.touch(root, self.update(table, filter, set), false, &mut tally)?,
                        _ => {
                            let message =
                                "the upsert's \"key\" matches more than one row. Choose columns that identify one.";
                            return Err(Failure::invalid(message));
                        }
                    }
                }
            }
        }
        Ok(tally)
    }

    fn update(&self, table: &Table, filter: &Expr, set: &Cells<'_>) -> Statement {
        self.walk.sql.update(table, filter.clone(), set.iter().map(|(column, cell)| (*column, cell)))
    }

    fn look(&mut self, table: &'a Table, filter: &Expr, set: Option<&Cells<'a>>) -> Result<Wave<'a>, Failure> {
        let new_values = set.map(|set| set.iter().map(|(column, cell)| (*column, Some(cell.clone()))).collect());
        let (mut root, select) =
            (Wave::new(table, new_values, self.walk.home), self.walk.sql.select(table, filter.clone()));
        if self.is_reported(table) || set.is_some_and(Vec::is_empty) {
            self.walk.transaction.run(&select, &mut |_| {
                root.count += 1;
                Ok(())
            })?;
        } else {
            self.walk.gather(&mut root, &select, false)?;
        }
        Ok(root)
    }

    /// Whether its rows reach the trail through the observer.
    fn is_reported(&self, table: &Table) -> bool {
        self.observer.is_some() && table.kind == TableKind::Table
    }

    fn touch(&mut self, root: Wave<'a>, write: Statement, is_last: bool, tally: &mut Tally) -> Result<(), Failure> {
        let (table, knock, matched) = (root.table, root.knock(), root.count);
        if matched == 0 {
            return Ok(());
        }
        let mut waves = if self.observer.is_some() { vec![root] } else { self.walk.spread(root)? };
        let is_large = waves.iter().map(|wave| wave.count).sum::<u64>() > MOST_DELETED_IN_REHEARSAL;
        let is_spared = self.pass == Pass::Rehearsal
            && knock == Knock::Deleted
            && is_last
            && is_large
            && self.observer.is_none()
            && table.storage.origin.is_none();
        if is_spared {
            self.walk.check_dependants(&mut waves)?;
        }
        let is_run = self.pass != Pass::Look && !is_spared;
        let mut touched = matched;
        if is_run {
            let changed = match waves.first_mut().filter(|root| self.alters_its_own_filter(root)) {
                Some(root) => self.delete_by_key(root)?,
                None => self.run(table, &write, knock == Knock::Deleted, &mut |_| Ok(()))?.changed,
            };
            // A trigger can skip rows. Otherwise an engine's own count is no better: it leaves out a view's rows,
            // and those that a cascade got to first.
            if table.kind == TableKind::Table && table.reacts_to(knock) {
                touched = changed;
            } else if changed < matched && table.storage.hides_rows && self.walk.plan.schema.engine == Engine::Postgres
            {
                let why = "row-level security lets it read some of these rows, but not write them";
                return Err(Fault::Forbidden.quoting(why));
            }
            // A Postgres rule reports the rows of whatever it does instead.
            if changed > matched && (!table.reacts_to(knock) || self.walk.plan.schema.engine == Engine::Mysql) {
                return Err(Failure::EffectChanged);
            }
        } else {
            self.check(table, write)?;
            for wave in waves.iter().filter(|wave| wave.set.is_none()) {
                *self.spared.entry(wave.table.storage.place).or_default() += wave.count;
            }
        }
        tally.touched += touched;
        tally.in_trail += if self.is_reported(table) { touched } else { matched };
        if self.is_reported(table) {
            return Ok(());
        }
        waves.iter_mut().try_for_each(|wave| self.walk.record_changed(wave, is_run))
    }

    /// MySQL tests each row just before deleting it, by when a foreign key may have set one of its columns to null.
    fn alters_its_own_filter(&self, root: &Wave<'_>) -> bool {
        let (schema, storage) = (self.walk.plan.schema, &root.table.storage);
        let is_blanked =
            |link: &Link| link.child == storage.place && matches!(link.on_delete, Action::SetNull | Action::SetDefault);
        schema.engine == Engine::Mysql
            && root.set.is_none()
            && !storage.key.is_empty()
            && schema.links_to(root.table).next().is_some()
            && schema.links.iter().any(is_blanked)
    }

    fn delete_by_key(&mut self, Wave { table, rows, .. }: &mut Wave<'_>) -> Result<u64, Failure> {
        let (Walk { sql, transaction, .. }, key, mut deleted) = (&mut self.walk, &table.storage.key, 0);
        rows.batches(batch_size(key.len()), |batch| {
            let batch: Vec<_> = batch.iter().map(Vec::as_slice).collect();
            deleted += transaction.execute(&sql.delete(table, among(table, key, &batch)))?.changed;
            Ok(())
        })?;
        Ok(deleted)
    }

    fn insert(&mut self, table: &Table, mut rows: &[Cells<'_>], tally: &mut Tally) -> Result<(), Failure> {
        let sql = self.walk.sql;
        while let Some(first) = rows.first() {
            let columns: Vec<_> = first.iter().map(|(column, _)| *column).collect();
            let alike = rows.iter().take_while(|row| {
                row.iter().map(|(column, _)| column.place).eq(columns.iter().map(|column| column.place))
            });
            let sizes = alike.map(|row| row.iter().map(|(_, cell)| cell.size()).sum());
            let count = if sql.schema.has_returning { insert_size(columns.len(), sizes) } else { 1 };
            let batch = rows.split_off(..count).unwrap_or_default();
            let mut insert = sql.insert(table, &columns, batch.iter().map(|row| row.iter().map(|(_, cell)| cell)))?;

            let mut added: Vec<Row> = Vec::new();
            let mut are_exact = self.pass != Pass::Look && sql.returning(table, &mut insert);
            if self.pass == Pass::Look {
                self.check(table, insert)?;
            } else {
                let ran = self.run(table, &insert, false, &mut |row: &[Cell<'_>]| {
                    added.push(owned(row));
                    Ok(())
                })?;
                if !are_exact && table.kind == TableKind::Table {
                    added.extend(self.walk.find_added(table, first, ran.new_id)?);
                    are_exact = !added.is_empty();
                }
            }
            if are_exact {
                tally.note_ids(table, &added);
            } else {
                added = batch.iter().map(|given| as_given(table, given)).collect();
            }
            tally.added += added.len() as u64;
            if !self.is_reported(table) {
                self.walk.trail.section(table, Knock::Added)?.1.count += added.len() as u64;
                if are_exact && table.reacts_to(Knock::Added) {
                    self.walk.record_made_by_triggers(table, &added)?;
                }
                added.into_iter().try_for_each(|row| self.walk.trail.record(table, None, Some(row)))?;
            }
        }
        Ok(())
    }

    fn run(&mut self, table: &Table, write: &Statement, deletes: bool, each: Sink<'_>) -> Result<Ran, Failure> {
        let Walk { transaction, trail, .. } = &mut self.walk;
        let Some(observer) = &mut self.observer else { return transaction.run(write, each) };
        let mut taken = Ok(());
        let ran = transaction.run_observed(write, each, &mut |seen| {
            if taken.is_ok() {
                taken = observer.take(seen, table, deletes, trail);
            }
        })?;
        taken.map(|()| ran)
    }

    /// Has the engine check a statement's values and the user's rights, without running it.
    fn check(&mut self, table: &Table, mut write: Statement) -> Result<(), Failure> {
        // MySQL explains a view only to those who may read its definition.
        if table.kind != TableKind::Table {
            return Ok(());
        }
        write.sql.insert_str(0, "EXPLAIN ");
        self.walk.transaction.execute(&write).map(drop)
    }

    fn conclude(self, tallies: Vec<Tally>) -> Result<Effect, Failure> {
        let Walk { plan, sql, transaction, mut trail, unseen, .. } = self.walk;
        if let Some(observer) = self.observer {
            observer.finish(&mut trail)?;
        }
        let count_of = |place, knock| {
            let sections = trail.sections.iter();
            sections
                .filter(|section| section.place == place && section.heading.knock == knock)
                .map(|section| section.count)
                .sum()
        };
        let mut whole_tables = BTreeSet::new();
        for section in &trail.sections {
            let (place, knock) = (section.place, section.heading.knock);
            let rows = match (knock, plan.writings.as_slice()) {
                (Knock::Deleted, _) => {
                    let added = if self.pass == Pass::Look { 0 } else { count_of(place, Knock::Added) };
                    self.spared.get(&place).copied().unwrap_or_default() + added
                }
                (Knock::Changed, [only]) if only.verb == QueryVerb::Update && only.table.storage.place == place => {
                    section.count
                }
                _ => continue,
            };
            if transaction.value(&sql.beyond(plan.schema.at(place)?, rows))?.is_none() {
                whole_tables.insert((place, knock));
            }
        }
        Effect::new(plan, trail, tallies, whole_tables, unseen)
    }
}

/// SQLite does not say which foreign key failed.
fn with_key_advice(mut failure: Failure, plan: &Plan<'_>, writings: &[&Writing<'_>]) -> Failure {
    let Failure::Quoting { quote, .. } = &mut failure else { return failure };
    if plan.schema.engine == Engine::Sqlite && quote.starts_with("FOREIGN KEY") {
        let involved = plan.schema.links.iter().filter(|link| {
            writings.iter().any(|writing| {
                let place = writing.table.storage.place;
                (link.parent == place && writing.verb != QueryVerb::Insert)
                    || (link.child == place && writing.verb != QueryVerb::Delete)
            })
        });
        let named = involved
            .filter_map(|link| Some(refers(link, plan.schema.at(link.child).ok()?, plan.schema.at(link.parent).ok()?)));
        *quote = ["FOREIGN KEY constraint failed".to_owned()].into_iter().chain(named).collect::<Vec<_>>().join("; ");
    }
    failure
}
