//! Finding every row that a delete or an update reaches, by following foreign keys as the engine will.

use std::collections::{BTreeSet, HashMap};

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_store::{Engine, Home};

use super::plan::{Plan, is_moved};
use super::spool::Spool;
use super::sql::{Sql, batch_size};
use super::trail::{Trail, identity};
use crate::cell::{Cell, Row, at, owned};
use crate::fault::Fault;
use crate::schema::{Action, Column, Knock, Link, Table};
use crate::statement::{Statement, Transaction};

/// New values by column. A value is absent where only the engine knows it, as for a default.
pub(super) type Set<'a> = Vec<(&'a Column, Option<Cell<'static>>)>;

/// Rows of one table that are deleted, or else given the same new values.
pub(super) struct Wave<'a> {
    pub table: &'a Table,
    pub set: Option<Set<'a>>,
    pub count: u64,
    /// As they are before. Empty where nothing more depends on them.
    pub rows: Spool,
}

pub(super) struct Walk<'a> {
    pub plan: &'a Plan<'a>,
    pub home: &'a Home,
    pub sql: Sql<'a>,
    pub transaction: &'a mut dyn Transaction,
    pub trail: Trail,
    /// Tables that a foreign key reaches and Keylend can't. `None` stands for those that it can't even name.
    pub unseen: BTreeSet<Option<usize>>,
    pub met: Met,
}

/// The rows that have been found already, each with the number of the statement that found it.
#[derive(Default)]
pub(super) struct Met {
    /// In every table, and not only in those that two ways lead to.
    pub is_for_all: bool,
    pub deleted: HashMap<u128, u64>,
    pub changed: HashMap<u128, u64>,
    pub statements: u64,
}

impl<'a> Wave<'a> {
    pub fn new(table: &'a Table, set: Option<Set<'a>>, home: &Home) -> Self {
        Self { table, set, count: 0, rows: Spool::new(home) }
    }

    pub fn knock(&self) -> Knock {
        if self.set.is_some() { Knock::Changed } else { Knock::Deleted }
    }

    /// Gives those rows whose dependants `link` concerns, if there are any.
    fn parents(
        &mut self,
        link: &Link,
        mut each: impl FnMut(&[&[Cell<'_>]]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let set = self.set.as_ref();
        let is_concerned = |row: &&Row| {
            let differs = |(column, cell): &(&Column, Option<Cell<'_>>)| {
                link.pairs.iter().any(|&(_, to)| to == column.place) && cell.as_ref() != Some(at(row, column.place))
            };
            link.pairs.iter().all(|&(_, to)| !at(row, to).is_null()) && set.is_none_or(|set| set.iter().any(differs))
        };
        self.rows.batches(batch_size(link.pairs.len()), |batch| {
            let rows: Vec<&[Cell<'_>]> = batch.iter().filter(is_concerned).map(Vec::as_slice).collect();
            if rows.is_empty() { Ok(()) } else { each(&rows) }
        })
    }

    fn links(&self, plan: &'a Plan<'a>) -> Vec<&'a Link> {
        let is_set = |set: &Set<'_>, place| set.iter().any(|(column, _)| column.place == place);
        let links = plan.schema.links_to(self.table);
        links.filter(|link| self.set.as_ref().is_none_or(|set| is_moved(link, |place| is_set(set, place)))).collect()
    }
}

impl<'a> Walk<'a> {
    /// Adds the rows that `select` gives to `wave` and to the trail. With `may_repeat`, it may give one a second time.
    pub fn gather(&mut self, wave: &mut Wave<'a>, select: &Statement, may_repeat: bool) -> Result<(), Failure> {
        let Self { plan, transaction, trail, met, .. } = self;
        let (table, knock) = (wave.table, wave.knock());
        let is_tracked = may_repeat || met.is_for_all || plan.revisited.contains(&table.storage.place);
        let is_needed_again = knock == Knock::Changed || !wave.links(plan).is_empty();
        let growth = wave.set.iter().flatten().filter_map(|(_, cell)| cell.as_ref()).map(Cell::size).sum();
        met.statements += 1;
        let each = &mut |row: &[Cell<'_>]| {
            if is_tracked && !met.is_new(table, knock, row) {
                return Ok(());
            }
            wave.count += 1;
            trail.note(table, knock, row, growth)?;
            if knock == Knock::Deleted {
                trail.record(table, Some(owned(row)), None)?;
            }
            if is_needed_again { wave.rows.add(row) } else { Ok(()) }
        };
        transaction.run(select, each).map(drop)
    }

    /// Deletions are followed first: a row that one way deletes and another changes is only deleted.
    pub fn spread(&mut self, root: Wave<'a>) -> Result<Vec<Wave<'a>>, Failure> {
        let mut waves = vec![root];
        for is_deleting in [true, false] {
            let mut next = 0;
            while let Some(wave) = waves.get_mut(next) {
                let mut found = Vec::new();
                for link in wave.links(self.plan) {
                    let action = link.action_on(wave.knock());
                    if action.changes_rows() && is_deleting == (action == Action::Cascade && wave.set.is_none()) {
                        found.push(self.follow(wave, link, action)?);
                    }
                }
                waves.extend(found.into_iter().filter(|wave| wave.count > 0));
                next += 1;
            }
        }
        let may_move_a_key = |wave: &Wave<'_>| {
            wave.set.is_none()
                || wave.set.iter().flatten().any(|(column, _)| wave.table.storage.key.contains(&column.place))
        };
        if waves.iter().any(|wave| wave.table.storage.hides_dependants && may_move_a_key(wave)) {
            self.unseen.insert(None);
        }
        Ok(waves)
    }

    fn follow(&mut self, parents: &mut Wave<'a>, link: &Link, action: Action) -> Result<Wave<'a>, Failure> {
        let child = self.plan.schema.at(link.child)?;
        let columns = link.pairs.iter().filter_map(|&(from, to)| Some((child.stored_at(from)?, to)));
        let set = match (action, &parents.set) {
            (Action::Cascade, None) => None,
            (Action::Cascade, Some(set)) => {
                let value = |to| set.iter().find(|(column, _)| column.place == to).map(|(_, cell)| cell.clone());
                Some(columns.filter_map(|(column, to)| Some((column, value(to)?))).collect())
            }
            // Postgres can be told to leave some of a key's columns alone, which is for those that can't be null.
            (Action::SetNull, _) => Some(
                columns.filter(|(column, _)| !column.not_null).map(|(column, _)| (column, Some(Cell::Null))).collect(),
            ),
            _ => Some(columns.map(|(column, _)| (column, None)).collect()),
        };
        let mut wave = Wave::new(child, set, self.home);
        if child.storage.hides_rows || link.pairs.is_empty() {
            self.unseen.insert(Some(link.child));
            return Ok(wave);
        }
        // MySQL lets a foreign key lead to columns that are not unique.
        let may_repeat = self.plan.schema.engine == Engine::Mysql && link.parent_columns() != parents.table.storage.key;
        parents.parents(link, |rows| self.gather(&mut wave, &self.sql.referring(link, rows)?, may_repeat))?;
        Ok(wave)
    }

    /// Fails as deleting these rows would, if one that stays refers to them.
    pub fn check_dependants(&mut self, waves: &mut [Wave<'a>]) -> Result<(), Failure> {
        for wave in waves.iter_mut().filter(|wave| wave.set.is_none()) {
            for link in wave.links(self.plan) {
                let (child, parent) = (self.plan.schema.at(link.child)?, wave.table);
                if link.on_delete.changes_rows() || child.storage.hides_rows || link.pairs.is_empty() {
                    continue;
                }
                let mut stays = |row: &[Cell<'_>]| match self.met.deleted.contains_key(&identity(child, row)) {
                    true => Ok(()),
                    false => Err(Fault::Reference.quoting(refers(link, child, parent))),
                };
                wave.parents(link, |rows| {
                    self.transaction.run(&self.sql.referring(link, rows)?, &mut stays).map(drop)
                })?;
            }
        }
        Ok(())
    }
}

impl Met {
    fn is_new(&mut self, table: &Table, knock: Knock, row: &[Cell<'_>]) -> bool {
        let identity = identity(table, row);
        if knock == Knock::Changed && self.deleted.contains_key(&identity) {
            return false;
        }
        let met = if knock == Knock::Deleted { &mut self.deleted } else { &mut self.changed };
        // Twins always come in the same statement.
        *met.entry(identity).or_insert(self.statements) == self.statements
    }
}

/// "orders.customer_id refers to customers"
pub(super) fn refers(link: &Link, child: &Table, parent: &Table) -> String {
    let columns: Vec<_> =
        link.pairs.iter().filter_map(|&(from, _)| Some(child.stored_at(from)?.name.as_str())).collect();
    shorten(&format!("{}.{} refers to {}", child.name, columns.join("+"), parent.name), 200)
}
