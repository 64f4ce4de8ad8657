//! `insert`, `update`, `delete` and `upsert`, as steps to take in one transaction.

use keylend_gate::Failure;
use sea_query::{BinOper, Expr, ExprTrait};
use serde_json::Value;

use super::condition::{self, joined};
use super::scope::Scope;
use super::value::bound;
use super::{Fields, Query, QueryVerb};
use crate::cell::Cell;
use crate::form::Kind;
use crate::schema::{Column, Schema, Table};

const MOST_ROWS: usize = 10_000;
const MOST_KEY_COLUMNS: usize = 32;

pub(crate) type Cells<'a> = Vec<(&'a Column, Cell<'static>)>;

pub(crate) enum Step<'a> {
    Insert(Vec<Cells<'a>>),
    Update {
        filter: Expr,
        set: Cells<'a>,
    },
    Delete {
        filter: Expr,
    },
    /// Updates the one row that has this key, or else inserts.
    Upsert {
        filter: Expr,
        key: Cells<'a>,
        set: Cells<'a>,
    },
}

pub(crate) struct Writing<'a> {
    pub verb: QueryVerb,
    pub table: &'a Table,
    pub steps: Vec<Step<'a>>,
}

impl<'a> Writing<'a> {
    pub fn plan(query: &Query, schema: &'a Schema) -> Result<Self, Failure> {
        let (what, table_key, keys): (_, _, &[&str]) = match query.verb {
            QueryVerb::Insert => ("insert", "into", &["into", "rows"]),
            QueryVerb::Update => ("update", "table", &["table", "set", "where"]),
            QueryVerb::Delete => ("delete", "from", &["from", "where"]),
            QueryVerb::Upsert => ("upsert", "into", &["into", "rows", "key"]),
            QueryVerb::Select => return Err(Failure::invalid("a select changes nothing.")),
        };
        let fields = Fields::of(&query.body, what, keys)?;
        let table = schema.table(fields.text(table_key)?)?;
        let scope = Scope::of(table, None);
        let steps = match query.verb {
            QueryVerb::Update => {
                let set = fields.get("set").map(|set| cells(set, &scope)).transpose()?.filter(|set| !set.is_empty());
                let set = set.ok_or_else(|| fields.needs("set", "an object of columns and their new values"))?;
                vec![Step::Update { filter: filter(fields, &scope)?, set }]
            }
            QueryVerb::Delete => vec![Step::Delete { filter: filter(fields, &scope)? }],
            QueryVerb::Upsert => upserts(fields, table, &scope)?,
            QueryVerb::Insert | QueryVerb::Select => vec![Step::Insert(rows(fields, &scope)?)],
        };
        Ok(Self { verb: query.verb, table, steps })
    }
}

fn filter(fields: Fields<'_>, scope: &Scope<'_>) -> Result<Expr, Failure> {
    // A null is more likely a condition that went missing than a wish for every row.
    let filter = condition::parse(fields.even_null("where"), &|name| Ok(scope.find(name)?.operand()))?;
    Ok(filter.unwrap_or_else(|| Expr::cust("TRUE")))
}

fn rows<'a>(fields: Fields<'_>, scope: &Scope<'a>) -> Result<Vec<Cells<'a>>, Failure> {
    match fields.list("rows", MOST_ROWS)? {
        [] => Err(fields.needs("rows", "an array of one or more objects")),
        rows => rows.iter().map(|row| cells(row, scope)).collect(),
    }
}

fn cells<'a>(row: &Value, scope: &Scope<'a>) -> Result<Cells<'a>, Failure> {
    let members =
        row.as_object().ok_or_else(|| Failure::invalid("a row must be an object of columns and their values."))?;
    let mut cells: Cells<'a> = Vec::with_capacity(members.len());
    for (name, value) in members {
        let column = scope.find(name)?.column;
        if cells.iter().any(|(earlier, _)| std::ptr::eq(*earlier, column)) {
            return Err(Failure::invalid(format!("the column {:?} is given twice.", column.name)));
        }
        let cell = bound(value, column.form, name)?;
        // MySQL would round it without a word.
        if column.form.kind == Kind::Integer && cell.as_str().is_some_and(|text| text.contains('.')) {
            return Err(Failure::invalid(format!("the value for {:?} must be a whole number.", column.name)));
        }
        cells.push((column, cell));
    }
    Ok(cells)
}

fn upserts<'a>(fields: Fields<'_>, table: &Table, scope: &Scope<'a>) -> Result<Vec<Step<'a>>, Failure> {
    let mut names = fields.names("key", MOST_KEY_COLUMNS)?;
    if names.is_empty() {
        names.extend(table.primary_key.iter().map(String::as_str));
    }
    let key_columns: Vec<_> = names.iter().map(|name| scope.find(name)).collect::<Result<_, _>>()?;
    let step = |row: Cells<'a>| {
        let is_key = |column: &Column| key_columns.iter().any(|found| std::ptr::eq(found.column, column));
        let (key, set): (Cells<'a>, Cells<'a>) = row.into_iter().partition(|(column, _)| is_key(column));
        let equalities = key_columns.iter().map(|found| {
            let given = key.iter().find(|(column, value)| std::ptr::eq(*column, found.column) && !value.is_null());
            let missing = || {
                Failure::invalid(format!("each row of an upsert needs a value for its key, {:?}.", found.column.name))
            };
            Ok(found.operand().comparable().eq(found.column.form.compared(&given.ok_or_else(missing)?.1)))
        });
        let filter = joined(equalities.collect::<Result<_, Failure>>()?, BinOper::And);
        let filter = filter.ok_or_else(|| fields.needs("key", "given, because this table has no primary key"))?;
        Ok(Step::Upsert { filter, key, set })
    };
    rows(fields, scope)?.into_iter().map(step).collect()
}
