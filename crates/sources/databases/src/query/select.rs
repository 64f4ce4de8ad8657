//! `select`.

use keylend_gate::Failure;
use keylend_policy::text::grouped;
use sea_query::{BinOper, Expr, ExprTrait, JoinType, Order, SelectStatement};
use serde_json::Value;

use super::condition::{self, joined};
use super::scope::{Found, Named, Scope};
use super::{Fields, Query};
use crate::schema::{Schema, Table, TableKind};

const DEFAULT_LIMIT: u64 = 100;
const MOST_ROWS: u64 = 10_000;
const MOST_COLUMNS: usize = 2000;
const MOST_JOINS: usize = 20;
const KEYS: &[&str] =
    &["from", "columns", "distinct", "joins", "where", "groupBy", "aggregates", "having", "order", "limit", "offset"];

pub(crate) struct Selection<'a> {
    pub table: &'a Table,
    pub labels: Vec<String>,
    /// Asks for one row beyond `limit`, which tells whether there are more.
    pub statement: SelectStatement,
    pub limit: u64,
    /// Its rows are totals, not the table's own.
    pub summarises: bool,
}

type Output = (String, Expr);

impl<'a> Selection<'a> {
    pub fn plan(query: &'a Query, schema: &'a Schema) -> Result<Self, Failure> {
        let fields = Fields::of(&query.body, "select", KEYS)?;
        let table = schema.table(fields.text("from")?)?;
        let mut statement = SelectStatement::new();
        statement.from(table.name.clone());
        let mut scope = Scope::of(table);
        for joining in fields.list("joins", MOST_JOINS)? {
            join(joining, schema, &mut scope, &mut statement)?;
        }
        statement.and_where_option(condition::parse(fields.get("where"), &|name| Ok(scope.find(name)?.expr()))?);

        let groups = outputs(&fields.names("groupBy", MOST_COLUMNS)?, &scope)?;
        let aggregates = fields.list("aggregates", MOST_COLUMNS)?.iter().map(|one| aggregate(one, &scope));
        let aggregates: Vec<Output> = aggregates.collect::<Result<_, _>>()?;
        let summarises = !groups.is_empty() || !aggregates.is_empty();
        let total = |name: &str| aggregates.iter().find(|(label, _)| label == name);
        // SQLite would answer with the value from an arbitrary row of the group.
        let in_group = |(label, expr): Output| {
            if summarises && !groups.iter().any(|(_, grouped)| *grouped == expr) {
                return Err(Failure::invalid(format!(
                    "{label:?} must be in \"groupBy\", or be the name of an aggregate."
                )));
            }
            Ok((label, expr))
        };
        let resolve = |name: &str| match total(name) {
            Some((_, expr)) => Ok(expr.clone()),
            None => Ok(in_group((name.to_owned(), scope.find(name)?.expr()))?.1),
        };

        let mut names = fields.names("columns", MOST_COLUMNS)?;
        names.retain(|name| total(name).is_none());
        let columns = match (names.is_empty(), summarises) {
            (true, true) => groups.clone(),
            (true, false) => outputs(&["*"], &scope)?,
            (false, _) => outputs(&names, &scope)?.into_iter().map(in_group).collect::<Result<_, _>>()?,
        };
        let having = condition::parse(fields.get("having"), &resolve)?;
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
            statement.order_by_expr(resolve(name)?, direction);
        }
        if fields.flag("distinct")? {
            statement.distinct();
        }
        let limit = page(fields, &mut statement)?;
        let (labels, exprs): (_, Vec<Expr>) = columns.into_iter().chain(aggregates).unzip();
        statement.exprs(exprs).add_group_by(groups.into_iter().map(|(_, expr)| expr));
        Ok(Self { table, labels, statement, limit, summarises })
    }

    /// SQLite counts a whole table in one step, which can't be interrupted, and a view may hide such a count.
    pub fn can_be_cut_short(&self) -> bool {
        !self.summarises && self.table.kind == TableKind::Table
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

fn outputs(names: &[&str], scope: &Scope<'_>) -> Result<Vec<Output>, Failure> {
    let labelled = |found: Found<'_>| (scope.label(found), found.expr());
    let mut outputs = Vec::new();
    for &name in names {
        match scope.0.iter().find(|named| named.unqualified(name) == Some("*")) {
            Some(named) => outputs.extend(named.columns().map(labelled)),
            None if name == "*" => outputs.extend(scope.columns().map(labelled)),
            None => outputs.push((name.to_owned(), scope.find(name)?.expr())),
        }
        if outputs.len() > MOST_COLUMNS {
            return Err(Failure::invalid(format!("a select may give {MOST_COLUMNS} columns at most.")));
        }
    }
    Ok(outputs)
}

fn aggregate(aggregate: &Value, scope: &Scope<'_>) -> Result<Output, Failure> {
    type Function = fn(Expr) -> Expr;
    const FUNCTIONS: &[(&str, Function)] = &[
        ("count", Expr::count),
        ("countDistinct", Expr::count_distinct),
        ("sum", Expr::sum),
        ("avg", Expr::avg),
        ("min", ExprTrait::min),
        ("max", ExprTrait::max),
    ];
    let fields = Fields::of(aggregate, "an aggregate", &["fn", "column", "as"])?;
    let (name, function) = (fields.text("fn")?, fields.word("fn", FUNCTIONS)?.unwrap_or(Expr::count));
    let (label, operand) = match fields.optional_text("column")? {
        None | Some("*") if name.eq_ignore_ascii_case("count") => (name.to_owned(), Expr::col(sea_query::Asterisk)),
        _ => (format!("{name}_{}", fields.text("column")?), scope.find(fields.text("column")?)?.expr()),
    };
    Ok((fields.optional_text("as")?.map_or(label, Into::into), function(operand)))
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
    schema: &'a Schema,
    scope: &mut Scope<'a>,
    statement: &mut SelectStatement,
) -> Result<(), Failure> {
    const PAIRS: &str = "pairs of equal columns, like {\"orders.customer_id\": \"customers.id\"}";
    let fields = Fields::of(joining, "a join", &["table", "as", "type", "on"])?;
    let table = schema.table(fields.text("table")?)?;
    let alias = fields.optional_text("as")?.unwrap_or(&table.name);
    if alias.is_empty() || alias.contains('\0') || scope.0.iter().any(|named| named.alias.eq_ignore_ascii_case(alias)) {
        return Err(Failure::invalid(format!("give the join of {:?} a name of its own, with \"as\".", table.name)));
    }
    let kind = fields.word("type", &[("inner", JoinType::InnerJoin), ("left", JoinType::LeftJoin)])?;
    let new = Named { alias, table };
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
    statement.join_as(kind.unwrap_or(JoinType::InnerJoin), table.name.clone(), alias.to_owned(), on);
    Ok(())
}

/// The equalities of the foreign key between `new` and the tables before it, if there is exactly one.
fn sole_link(scope: &Scope<'_>, new: Named<'_>) -> Option<Vec<Expr>> {
    let directions = scope.0.iter().flat_map(|&old| [(old, new), (new, old)]);
    let mut links = directions.flat_map(|(child, parent)| {
        let keys = child.table.foreign_keys.iter().filter(move |key| parent.table.is_named(&key.table));
        keys.map(move |key| (child, parent, key))
    });
    let (Some((child, parent, key)), None) = (links.next(), links.next()) else { return None };
    let pairs = key.columns.iter().zip(&key.references);
    pairs.map(|(from, to)| Some(child.column(from)?.expr().eq(parent.column(to)?.expr()))).collect()
}
