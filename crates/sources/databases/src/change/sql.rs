//! The statements that find and write whole rows, for a change and for its undoing alike.

use keylend_gate::Failure;
use keylend_store::Engine;
use sea_query::{
    BinOper, DeleteStatement, Expr, ExprTrait, InsertStatement, JoinType, SelectStatement, UpdateStatement,
};

use crate::cell::{Cell, at};
use crate::query::joined;
use crate::schema::{Column, Link, Schema, Table, TableKind};
use crate::statement::Statement;

/// SQLite binds 32,766 at most, and the servers twice that.
const MOST_VALUES: usize = 5000;
/// Planning takes longer than running once there are more alternatives than these.
const MOST_ALTERNATIVES: usize = 200;
const MOST_INSERTED: usize = 1000;
/// Well under the packet that a MySQL server accepts by default.
const LARGEST_INSERT: usize = 2 << 20;

#[derive(Clone, Copy)]
pub(crate) struct Sql<'a> {
    pub schema: &'a Schema,
    /// The rows that are read are about to be written.
    pub is_for_update: bool,
}

/// How many rows can be sought at once by this many columns.
pub(crate) fn batch_size(columns: usize) -> usize {
    if columns == 1 { MOST_VALUES } else { (MOST_VALUES / columns.max(1)).clamp(1, MOST_ALTERNATIVES) }
}

/// How many of these rows, from the first, one insert can take.
pub(crate) fn insert_size(width: usize, sizes: impl Iterator<Item = usize>) -> usize {
    let most = (MOST_VALUES * 4).checked_div(width).map_or(1, |most| most.min(MOST_INSERTED));
    let mut total = 0;
    let fitting = sizes.take(most).take_while(|size| {
        total += size;
        total <= LARGEST_INSERT
    });
    fitting.count().max(1)
}

/// True of the rows that have the values of one of `rows` at `places`.
pub(crate) fn among(table: &Table, places: &[usize], rows: &[&[Cell<'_>]]) -> Expr {
    let columns = places.iter().filter_map(|&place| table.stored_at(place));
    let sought: Vec<_> = columns.map(|column| (column.expr(), column, column.place)).collect();
    one_of(&sought, rows, table.storage.key.is_empty())
}

/// Each of `sought` is a column as the statement names it, and the place in `rows` of its value.
fn one_of(sought: &[(Expr, &Column, usize)], rows: &[&[Cell<'_>]], is_exact: bool) -> Expr {
    if let ([(expr, column, place)], false) = (sought, is_exact) {
        return expr.clone().is_in(rows.iter().map(|row| column.form.stored(at(row, *place))));
    }
    let alternatives = rows.iter().map(|row| {
        let equalities = sought.iter().map(|(expr, column, place)| match is_exact {
            true => column.form.identical(expr.clone(), at(row, *place)),
            false => expr.clone().eq(column.form.stored(at(row, *place))),
        });
        all_of(equalities)
    });
    joined(alternatives.collect(), BinOper::Or).unwrap_or_else(|| Expr::cust("FALSE"))
}

pub(crate) fn all_of(conditions: impl IntoIterator<Item = Expr>) -> Expr {
    joined(conditions.into_iter().collect(), BinOper::And).unwrap_or_else(|| Expr::cust("TRUE"))
}

/// The columns by which a row is found again: its key, or else all that no rule of the table's changes.
pub(crate) fn finders(table: &Table) -> Vec<usize> {
    let steady = table.columns.iter().filter(|column| !column.generated && !column.updates_itself);
    if table.storage.key.is_empty() { steady.map(|column| column.place).collect() } else { table.storage.key.clone() }
}

fn whole_row(table: &Table) -> impl Iterator<Item = Expr> {
    table.stored().map(|column| column.form.read(column.expr()))
}

impl Sql<'_> {
    fn reading(self, select: &SelectStatement) -> Statement {
        let mut statement = Statement::of(self.schema.engine, select);
        // MySQL writes to the latest rows, not to those of the transaction's snapshot. The others refuse to.
        if self.is_for_update && self.schema.engine == Engine::Mysql {
            statement.sql += " FOR UPDATE";
        }
        statement
    }

    pub fn select(self, table: &Table, filter: Expr) -> Statement {
        self.reading(SelectStatement::new().exprs(whole_row(table)).from(table.reference()).and_where(filter))
    }

    /// Gives a row if the table has more than this many.
    pub fn beyond(self, table: &Table, rows: u64) -> Statement {
        let mut select = SelectStatement::new();
        Statement::of(self.schema.engine, select.expr(Expr::cust("1")).from(table.reference()).limit(1).offset(rows))
    }

    /// The rows that refer to one of `parents` through `link`.
    pub fn referring(self, link: &Link, parents: &[&[Cell<'_>]]) -> Result<Statement, Failure> {
        let (child, parent) = (self.schema.at(link.child)?, self.schema.at(link.parent)?);
        let pairs = link.pairs.iter().filter_map(|&(from, to)| child.stored_at(from).zip(parent.stored_at(to)));
        let pairs: Vec<(&Column, &Column)> = pairs.collect();
        let mut select = SelectStatement::new();
        select
            .exprs(child.stored().map(|column| column.form.read(column.expr_in("child"))))
            .from_as(child.reference(), "child");
        // A key is compared as the parent's column is. MySQL insists that the child's is alike.
        let is_alike = |(from, to): &(&Column, &Column)| {
            from.declared_type == to.declared_type
                && parents.iter().all(|row| matches!(at(row, to.place), Cell::Integer(_)))
        };
        let sought: Vec<_> = if self.schema.engine == Engine::Mysql || pairs.iter().all(is_alike) {
            pairs.iter().map(|&(from, to)| (from.expr_in("child"), from, to.place)).collect()
        } else {
            let on = all_of(pairs.iter().map(|(from, to)| to.expr_in("parent").eq(from.expr_in("child"))));
            select.join_as(JoinType::InnerJoin, parent.reference(), "parent", on);
            pairs.iter().map(|&(_, to)| (to.expr_in("parent"), to, to.place)).collect()
        };
        Ok(self.reading(select.and_where(one_of(&sought, parents, false))))
    }

    pub fn delete(self, table: &Table, filter: Expr) -> Statement {
        Statement::of(self.schema.engine, DeleteStatement::new().from_table(table.reference()).and_where(filter))
    }

    pub fn update<'c>(
        self,
        table: &Table,
        filter: Expr,
        set: impl IntoIterator<Item = (&'c Column, &'c Cell<'c>)>,
    ) -> Statement {
        let values = set.into_iter().map(|(column, cell)| (column.name.clone(), column.form.stored(cell)));
        let mut update = UpdateStatement::new();
        self.or_abort(
            table,
            Statement::of(self.schema.engine, update.table(table.reference()).values(values).and_where(filter)),
        )
    }

    pub fn insert<'c>(
        self,
        table: &Table,
        columns: &[&Column],
        rows: impl Iterator<Item = impl Iterator<Item = &'c Cell<'c>>>,
    ) -> Result<Statement, Failure> {
        let mut insert = InsertStatement::new();
        insert
            .into_table(table.reference())
            .or_default_values()
            .columns(columns.iter().map(|column| column.name.clone()));
        for row in rows {
            let values = columns.iter().zip(row).map(|(column, cell)| column.form.stored(cell));
            insert.values(values).map_err(|error| Failure::invalid(error.to_string()))?;
        }
        Ok(self.or_abort(table, Statement::of(self.schema.engine, &insert)))
    }

    /// Makes an insert give back its rows, if it can. sea-query leaves the clause out for MariaDB.
    pub fn returning(self, table: &Table, insert: &mut Statement) -> bool {
        let can = self.schema.has_returning && table.kind == TableKind::Table;
        if can {
            let columns = Statement::of(self.schema.engine, SelectStatement::new().exprs(whole_row(table)));
            insert.sql += &columns.sql.replacen("SELECT", " RETURNING", 1);
        }
        can
    }

    /// Lets an insert give a value to a column that numbers itself.
    pub fn overriding(self, mut insert: Statement) -> Statement {
        // Only parameters follow the last of these words, so it is not in a name.
        if let (Engine::Postgres, Some(at)) = (self.schema.engine, insert.sql.rfind(" VALUES (")) {
            insert.sql.insert_str(at, " OVERRIDING SYSTEM VALUE");
        }
        insert
    }

    /// Makes `write` touch only one of the twins that `filter` matches.
    pub fn just_one(self, table: &Table, filter: Expr, write: impl FnOnce(Expr) -> Statement) -> Statement {
        if self.schema.engine == Engine::Mysql {
            let mut statement = write(filter);
            statement.sql += " LIMIT 1";
            return statement;
        }
        let address = [Expr::col("tableoid"), Expr::col("ctid")];
        let one =
            SelectStatement::new().exprs(address.clone()).from(table.reference()).and_where(filter).limit(1).take();
        write(Expr::tuple(address).in_subquery(one))
    }

    /// A SQLite table may declare that a clash replaces the older row. The clause would also override those in a
    /// table's triggers, so there a replacement is caught as it is observed.
    fn or_abort(self, table: &Table, mut statement: Statement) -> Statement {
        if self.schema.engine == Engine::Sqlite && !table.has_triggers {
            statement.sql = statement.sql.replacen(' ', " OR ABORT ", 1);
        }
        statement
    }
}
