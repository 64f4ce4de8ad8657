//! `select`.

use std::borrow::Cow;

use keylend_gate::Failure;
use keylend_policy::text::{counted, grouped};
use keylend_store::Engine;
use sea_query::{BinOper, Expr, ExprTrait, Func, JoinType, NullOrdering, Order, SelectStatement};
use serde_json::Value;

use super::condition::{self, joined};
use super::outputs::{self, MOST_COLUMNS, Output};
use super::scope::{Named, Operand, Scope};
use super::together::{self, Together};
use super::{Fields, Query};
use crate::form::Kind;
use crate::schema::{Schema, TableKind};
use crate::spreadsheets::Origin;
use crate::statement::Statement;

const DEFAULT_LIMIT: u64 = 100;
const MOST_ROWS: u64 = 10_000;
const MOST_JOINS: usize = 20;
const FIRST_TAG: &str = "t";
const JOIN_TAGS: [&str; MOST_JOINS] = [
    "j1", "j2", "j3", "j4", "j5", "j6", "j7", "j8", "j9", "j10", "j11", "j12", "j13", "j14", "j15", "j16", "j17",
    "j18", "j19", "j20",
];
const KEYS: &[&str] =
    &["from", "columns", "distinct", "joins", "where", "groupBy", "aggregates", "having", "order", "limit", "offset"];

pub(crate) struct Selection<'a> {
    /// What History says was read.
    pub subject: Cow<'a, str>,
    /// The spreadsheets that it reads.
    pub origins: Vec<Origin>,
    /// A new file could be among those.
    pub is_by_pattern: bool,
    /// SQLite counts a whole table in one step, which can't be interrupted, and a view may hide such a count.
    pub can_be_cut_short: bool,
    /// What is odd about the columns that it uses.
    pub notes: Vec<String>,
    pub labels: Vec<String>,
    pub kinds: Vec<Kind>,
    /// Asks for one row beyond `limit`, which tells whether there are more.
    pub statement: Statement,
    pub limit: u64,
    /// Its rows are totals, not the table's own.
    pub summarises: bool,
}

impl<'a> Selection<'a> {
    pub fn plan(query: &'a Query, schema: &'a Schema) -> Result<Self, Failure> {
        let fields = Fields::of(&query.body, "select", KEYS)?;
        let (mut statement, mut together) = (SelectStatement::new(), together::from(fields, schema)?);
        let (table, subject) = match &mut together {
            Some(Together { table, parts, select, .. }) => {
                statement.from_subquery(select.take(), FIRST_TAG);
                (&*table, Cow::Owned(counted(parts.len() as u64, "table")))
            }
            None => {
                let table = schema.table(fields.text("from")?)?;
                statement.from_as(table.reference(), FIRST_TAG);
                (table, Cow::Borrowed(table.name.as_str()))
            }
        };
        let mut scope = Scope::of(table, Some(FIRST_TAG));
        for (joining, tag) in fields.list("joins", MOST_JOINS)?.iter().zip(JOIN_TAGS) {
            join(joining, tag, schema, &mut scope, &mut statement)?;
        }
        statement.and_where_option(condition::parse(fields.get("where"), &|name| Ok(scope.find(name)?.operand()))?);

        let mut groups = Vec::new();
        for group in fields.list("groupBy", MOST_COLUMNS)? {
            groups.extend(outputs::group(group, &scope)?);
            if groups.len() > MOST_COLUMNS {
                return Err(fields.needs("groupBy", &format!("{MOST_COLUMNS} columns at most")));
            }
        }
        let aggregates = fields.list("aggregates", MOST_COLUMNS)?.iter();
        let aggregates: Vec<Output> =
            aggregates.map(|one| outputs::aggregate(one, &scope, schema.engine)).collect::<Result<_, _>>()?;
        let summarises = !groups.is_empty() || !aggregates.is_empty();
        let labelled = |name: &str| aggregates.iter().chain(&groups).find(|(label, _)| label == name).cloned();
        // SQLite and MySQL would answer with the value from an arbitrary row of the group.
        let in_group = |(label, operand): Output| {
            if summarises && !groups.iter().any(|(_, grouped)| grouped.expr == operand.expr) {
                return Err(Failure::invalid(format!(
                    "{label:?} must be in \"groupBy\", or be the name of an aggregate."
                )));
            }
            Ok((label, operand))
        };
        let resolve = |name: &str| match labelled(name) {
            Some((_, operand)) => Ok::<_, Failure>(operand),
            None => Ok(in_group((name.to_owned(), scope.find(name)?.operand()))?.1),
        };

        let mut names = fields.names("columns", MOST_COLUMNS)?;
        names.retain(|name| aggregates.iter().all(|(label, _)| label != name));
        let columns = match (names.is_empty(), summarises) {
            (true, true) => groups.clone(),
            (true, false) => outputs::columns(&["*"], &scope)?,
            (false, false) => outputs::columns(&names, &scope)?,
            (false, true) => {
                let each = names.iter().map(|&name| match labelled(name) {
                    Some(group) => Ok(vec![group]),
                    None => outputs::columns(&[name], &scope)?.into_iter().map(in_group).collect(),
                });
                each.collect::<Result<Vec<_>, _>>()?.concat()
            }
        };
        // MySQL's HAVING can't work out a group's period again, so it is taken as a total of that group.
        let is_period =
            |expr: &Expr| !matches!(expr, Expr::Column(_)) && groups.iter().any(|(_, group)| group.expr == *expr);
        let having = condition::parse(fields.get("having"), &|name| {
            let operand = resolve(name)?;
            Ok(if is_period(&operand.expr) {
                Operand { expr: ExprTrait::min(operand.expr), ..operand }
            } else {
                operand
            })
        })?;
        if let Some(having) = having {
            if !summarises {
                return Err(Failure::invalid(
                    "\"having\" needs \"groupBy\" or \"aggregates\". To filter rows, use \"where\".",
                ));
            }
            statement.and_having(having);
        }
        for key in fields.list("order", MOST_COLUMNS)? {
            let (name, direction) = order(key).ok_or_else(|| fields.needs("order", "like [[\"id\", \"desc\"]]"))?;
            let Operand { expr, may_be_null, .. } = resolve(name)?.settled(name)?;
            // Postgres alone puts nulls highest, which would head a top ten with those who bought nothing.
            if schema.engine == Engine::Postgres && (may_be_null || scope.0.len() > 1) {
                let nulls = if direction == Order::Asc { NullOrdering::First } else { NullOrdering::Last };
                statement.order_by_expr_with_nulls(expr, direction, nulls);
            } else {
                statement.order_by_expr(expr, direction);
            }
        }
        let is_distinct = fields.flag("distinct")?;
        if is_distinct {
            statement.distinct();
        }
        // Left to itself, an engine may give rows in the order of an index on a hidden column.
        let is_narrowed = scope.0.iter().any(|named| named.table.storage.is_narrowed);
        if is_narrowed {
            let keys = visible_keys(&scope).filter(|_| !summarises && !is_distinct);
            let shown = || {
                if summarises { &groups } else { &columns }
                    .iter()
                    .map(|(_, operand)| sortable(operand.clone()))
                    .collect()
            };
            for expr in keys.unwrap_or_else(shown) {
                statement.order_by_expr(expr, Order::Asc);
            }
        }
        let limit = page(fields, &mut statement)?;
        let (labels, operands): (Vec<String>, Vec<Operand>) = columns.into_iter().chain(aggregates).unzip();
        let notes = scope.notes();
        let kinds = operands.iter().map(|operand| operand.form.kind).collect();
        // Postgres insists that distinct rows are sorted by the very things that they give.
        statement.exprs(operands.into_iter().map(if is_distinct && is_narrowed { sortable } else { answered }));
        statement.add_group_by(groups.into_iter().map(|(_, operand)| operand.expr));
        let can_be_cut_short = !summarises && table.kind == TableKind::Table;
        let mut origins: Vec<Origin> = scope.0.iter().filter_map(|named| named.table.storage.origin.clone()).collect();
        origins.extend(
            together.iter().flat_map(|together| &together.parts).filter_map(|part| part.storage.origin.clone()),
        );
        let (is_by_pattern, statement) =
            (together.is_some_and(|together| together.is_by_pattern), Statement::of(schema.engine, &statement));
        Ok(Self {
            subject,
            origins,
            is_by_pattern,
            can_be_cut_short,
            notes,
            labels,
            kinds,
            statement,
            limit,
            summarises,
        })
    }
}

fn page(fields: Fields<'_>, statement: &mut SelectStatement) -> Result<u64, Failure> {
    let range = || format!("a whole number from 0 to {}; use \"offset\" for the rest", grouped(MOST_ROWS));
    let limit = fields.get("limit").map_or(Some(DEFAULT_LIMIT), Value::as_u64).filter(|&limit| limit <= MOST_ROWS);
    let limit = limit.ok_or_else(|| fields.needs("limit", &range()))?;
    statement.limit(limit + 1);
    if let Some(offset) = fields.typed("offset", "a whole number, 0 or more", |n| u64::try_from(n.as_i64()?).ok())? {
        statement.offset(offset);
    }
    Ok(limit)
}

/// The columns that tell each row from every other, if the token sees them.
fn visible_keys(scope: &Scope<'_>) -> Option<Vec<Expr>> {
    let key = |named: &Named<'_>| -> Option<Vec<Expr>> {
        let names = Some(&named.table.primary_key).filter(|names| !names.is_empty())?;
        names.iter().map(|name| Some(named.column(name)?.expr())).collect()
    };
    Some(scope.0.iter().map(key).collect::<Option<Vec<_>>>()?.concat())
}

/// Not every type of Postgres's has an order of its own.
fn sortable(operand: Operand) -> Expr {
    match (operand.form.engine, operand.form.kind) {
        (Engine::Postgres, Kind::Json | Kind::Other) => operand.expr.cast_as("text"),
        _ => answered(operand),
    }
}

fn answered(operand: Operand) -> Expr {
    match operand.form.kind {
        Kind::Array | Kind::JsonArray => Func::cust("to_jsonb").arg(operand.expr).into(),
        _ => operand.form.read(operand.expr),
    }
}

fn order(key: &Value) -> Option<(&str, Order)> {
    match key.as_array().map_or(std::slice::from_ref(key), Vec::as_slice) {
        [Value::String(name)] => Some((name, Order::Asc)),
        [Value::String(name), Value::String(way)] if way.eq_ignore_ascii_case("asc") => Some((name, Order::Asc)),
        [Value::String(name), Value::String(way)] if way.eq_ignore_ascii_case("desc") => Some((name, Order::Desc)),
        _ => None,
    }
}

fn join<'a>(
    joining: &'a Value,
    tag: &'static str,
    schema: &'a Schema,
    scope: &mut Scope<'a>,
    statement: &mut SelectStatement,
) -> Result<(), Failure> {
    const PAIRS: &str = "pairs of equal columns, like {\"orders.customer_id\": \"customers.id\"}";
    let fields = Fields::of(joining, "a join", &["table", "as", "type", "on"])?;
    let table = schema.table(fields.text("table")?)?;
    let alias = fields.optional_text("as")?.unwrap_or(&table.name);
    if alias.is_empty() || scope.0.iter().any(|named| named.alias == alias) {
        return Err(Failure::invalid(format!("give the join of {:?} a name of its own, with \"as\".", table.name)));
    }
    let kind = fields.word("type", &[("inner", JoinType::InnerJoin), ("left", JoinType::LeftJoin)])?;
    let new = Named { alias, table, tag: Some(tag) };
    let by_foreign_key = sole_link(scope, new);
    scope.0.push(new);

    let pairs = match fields.typed("on", PAIRS, |on| on.as_object().filter(|pairs| pairs.len() <= MOST_JOINS))? {
        Some(pairs) => pairs
            .iter()
            .map(|(left, right)| {
                let right = right.as_str().ok_or_else(|| fields.needs("on", PAIRS))?;
                Ok(scope.find(left)?.expr().eq(scope.find(right)?.expr()))
            })
            .collect::<Result<_, Failure>>()?,
        None => by_foreign_key.unwrap_or_default(),
    };
    let on = joined(pairs, BinOper::And).ok_or_else(|| fields.needs("on", PAIRS))?;
    statement.join_as(kind.unwrap_or(JoinType::InnerJoin), table.reference(), tag, on);
    Ok(())
}

/// The equalities of the foreign key between `new` and the tables before it, if there is exactly one.
fn sole_link(scope: &Scope<'_>, new: Named<'_>) -> Option<Vec<Expr>> {
    let directions = scope.0.iter().flat_map(|&old| [(old, new), (new, old)]);
    let mut links = directions.flat_map(|(child, parent)| {
        let keys = child.table.foreign_keys.iter().filter(move |key| parent.table.name == key.table);
        keys.map(move |key| (child, parent, key))
    });
    let (Some((child, parent, key)), None) = (links.next(), links.next()) else { return None };
    let pairs = key.columns.iter().zip(&key.references);
    pairs.map(|(from, to)| Some(child.column(from)?.expr().eq(parent.column(to)?.expr()))).collect()
}
