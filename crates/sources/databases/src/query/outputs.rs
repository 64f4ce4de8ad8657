//! What a select gives: columns, groups and totals.

use keylend_gate::Failure;
use keylend_store::Engine;
use sea_query::{Asterisk, Expr, ExprTrait};
use serde_json::Value;

use super::scope::{Found, Operand, Scope};
use super::{Fields, dates};
use crate::form::{Form, Kind};

pub(super) const MOST_COLUMNS: usize = 2000;

/// Under its label.
pub(super) type Output = (String, Operand);

pub(super) fn columns<'a>(names: &[&str], scope: &Scope<'a>) -> Result<Vec<Output>, Failure> {
    let labelled = |found: Found<'a>| (scope.label(found), scope.used(found).operand());
    let mut outputs = Vec::new();
    for &name in names {
        match scope.0.iter().find(|named| named.unqualified(name) == Some("*")) {
            Some(named) => outputs.extend(named.columns().map(labelled)),
            None if name == "*" => outputs.extend(scope.columns().map(labelled)),
            None => outputs.push((name.to_owned(), scope.find(name)?.operand())),
        }
        if outputs.len() > MOST_COLUMNS {
            return Err(Failure::invalid(format!("a select may give {MOST_COLUMNS} columns at most.")));
        }
    }
    Ok(outputs)
}

/// A column's name, or the period that its date falls in.
pub(super) fn group(group: &Value, scope: &Scope<'_>) -> Result<Vec<Output>, Failure> {
    // In the words of SQLite, Postgres and MySQL. Each gives text that sorts in order of time.
    const PERIODS: &[(&str, [&str; 3])] = &[
        ("year", ["strftime('%Y', ?, 'unixepoch')", "to_char($1, 'YYYY')", "DATE_FORMAT(?, '%Y')"]),
        (
            "quarter",
            [
                "strftime('%Y-Q', ?, 'unixepoch') || ((strftime('%m', ?, 'unixepoch') + 2) / 3)",
                "to_char($1, 'YYYY-\"Q\"Q')",
                "CONCAT(DATE_FORMAT(?, '%Y-Q'), QUARTER(?))",
            ],
        ),
        ("month", ["strftime('%Y-%m', ?, 'unixepoch')", "to_char($1, 'YYYY-MM')", "DATE_FORMAT(?, '%Y-%m')"]),
        ("day", ["strftime('%Y-%m-%d', ?, 'unixepoch')", "to_char($1, 'YYYY-MM-DD')", "DATE_FORMAT(?, '%Y-%m-%d')"]),
    ];
    if let Some(name) = group.as_str() {
        return columns(&[name], scope);
    }
    let fields = Fields::of(group, "a group that is not a column's name", &["column", "by", "as"])?;
    let (period, words) = (fields.text("by")?, fields.word("by", PERIODS)?);
    let ([sqlite, postgres, mysql], date) = (words.unwrap_or_default(), scope.find(fields.text("column")?)?);
    let form = date.operand().settled(&date.column.name)?.form;
    let template = match (form.engine, form.kind) {
        (Engine::Sqlite, Kind::Loose | Kind::LooseJson | Kind::Local) => sqlite,
        (Engine::Postgres, Kind::Local | Kind::Instant) => postgres,
        (Engine::Mysql, Kind::Local | Kind::Instant) => mysql,
        _ => return Err(fields.needs("column", "a column of dates")),
    };
    let date = if form.engine == Engine::Sqlite { dates::seconds(date.expr()) } else { date.expr() };
    let expr = Expr::cust_with_exprs(template, vec![date; 2]);
    let label = fields.optional_text("as")?.unwrap_or(period).to_owned();
    Ok(vec![(label, Operand { expr, form: form.as_kind(Kind::Text), may_be_null: true, is_text: true, note: None })])
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Function {
    Count,
    CountDistinct,
    Sum,
    Avg,
    Min,
    Max,
}

pub(super) fn aggregate(aggregate: &Value, scope: &Scope<'_>, engine: Engine) -> Result<Output, Failure> {
    use Function::{Avg, Count, CountDistinct, Max, Min, Sum};
    const FUNCTIONS: &[(&str, Function)] =
        &[("count", Count), ("countDistinct", CountDistinct), ("sum", Sum), ("avg", Avg), ("min", Min), ("max", Max)];
    let fields = Fields::of(aggregate, "an aggregate", &["fn", "column", "times", "as"])?;
    let (name, function) = (fields.text("fn")?, fields.word("fn", FUNCTIONS)?.unwrap_or(Count));
    let number = |key: &str| {
        let operand = scope.find(fields.text(key)?)?.operand().settled(fields.text(key)?)?;
        match operand.form.kind {
            Kind::Loose | Kind::Integer | Kind::Decimal | Kind::Real | Kind::Float => Ok(operand),
            // Money and intervals add up too, and Postgres refuses what does not.
            Kind::Other if engine == Engine::Postgres => Ok(operand),
            _ => Err(fields.needs(key, "a column of numbers")),
        }
    };
    let (label, expr, kind) = match (fields.optional_text("column")?, fields.get("times")) {
        (None | Some("*"), None) if function == Count => (name.to_owned(), Expr::col(Asterisk), Kind::Integer),
        (_, times) => {
            let column = fields.text("column")?;
            let operand = match times {
                Some(_) => product(number("column")?, number("times")?),
                None if matches!(function, Sum | Avg) => number("column")?,
                None if matches!(function, Min | Max) => scope.find(column)?.operand().settled(column)?,
                None => scope.find(column)?.operand(),
            };
            (format!("{name}_{column}"), operand.expr, operand.form.kind)
        }
    };
    let (expr, kind) = match (function, kind) {
        (Count, _) => (expr.count(), Kind::Integer),
        (CountDistinct, _) => (expr.count_distinct(), Kind::Integer),
        (Sum, Kind::Real) if engine == Engine::Sqlite => (as_in_excel(expr.sum()), kind),
        (Avg, Kind::Real) if engine == Engine::Sqlite => (as_in_excel(expr.avg()), kind),
        (Sum, Kind::Float) => (expr.sum(), Kind::Real),
        (Sum, _) => (expr.sum(), kind),
        (Avg, Kind::Loose | Kind::Other) => (expr.avg(), kind),
        (Avg, _) => (expr.avg(), Kind::Real),
        (Min, _) => (ExprTrait::min(expr), kind),
        (Max, _) => (ExprTrait::max(expr), kind),
    };
    let label = fields.optional_text("as")?.map_or(label, Into::into);
    Ok((label, Operand { expr, form: Form { engine, kind }, may_be_null: true, is_text: false, note: None }))
}

/// For a spreadsheet's numbers, which are decimals kept as doubles: 0.1 and 0.2 should make 0.3.
fn as_in_excel(total: Expr) -> Expr {
    const TO_15_DIGITS: &str = "(CASE WHEN typeof(?) = 'real' THEN CAST(printf('%.15g', ?) AS NUMERIC) ELSE ? END)";
    Expr::cust_with_exprs(TO_15_DIGITS, vec![total; 3])
}

fn product(left: Operand, right: Operand) -> Operand {
    let (kind, is_whole) = match (left.form.kind, right.form.kind) {
        (Kind::Integer, Kind::Integer) => (Kind::Integer, true),
        (Kind::Integer | Kind::Decimal, Kind::Integer | Kind::Decimal) => (Kind::Decimal, false),
        (kind @ (Kind::Loose | Kind::Other), _) | (_, kind @ Kind::Other) => (kind, false),
        _ => (Kind::Real, false),
    };
    // Postgres multiplies whole numbers in their own width, which two modest ones overflow.
    let wide = if is_whole && left.form.engine == Engine::Postgres { left.expr.cast_as("numeric") } else { left.expr };
    Operand { expr: wide.mul(right.expr), form: left.form.as_kind(kind), may_be_null: true, is_text: false, note: None }
}
