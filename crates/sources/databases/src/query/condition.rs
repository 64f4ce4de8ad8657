//! `where` and `having`. Nothing in one is ever ignored, since ignoring a part would match more rows.

use keylend_gate::Failure;
use keylend_policy::text::{grouped, shorten};
use keylend_store::Engine;
use sea_query::extension::postgres::PgExpr;
use sea_query::{BinOper, Expr, ExprTrait, Func, LikeExpr};
use serde_json::Value;

use super::scope::Operand;
use super::value::{bound, sole_text};
use super::{choices, dates};

const DEEPEST: usize = 32;
const MOST_COMPARISONS: usize = 2000;
/// SQLite binds 32,766 at most.
const MOST_VALUES: usize = 25_000;
const OPERATORS: [&str; 11] = ["eq", "ne", "gt", "gte", "lt", "lte", "in", "notIn", "between", "like", "isNull"];

pub(super) type Resolve<'a> = &'a dyn Fn(&str) -> Result<Operand, Failure>;

/// `None` when there is no condition at all.
pub(super) fn parse(condition: Option<&Value>, resolve: Resolve<'_>) -> Result<Option<Expr>, Failure> {
    let given = condition.filter(|condition| condition.as_object().is_none_or(|entries| !entries.is_empty()));
    given.map(|condition| Reader { resolve, comparisons: 0, values: 0 }.condition(condition, 1)).transpose()
}

/// Balanced, so that a long list is not also a deep expression.
pub(crate) fn joined(mut parts: Vec<Expr>, operator: BinOper) -> Option<Expr> {
    if parts.len() < 2 {
        return parts.pop();
    }
    let right = parts.split_off(parts.len() / 2);
    Some(joined(parts, operator)?.binary(operator, joined(right, operator)?))
}

struct Reader<'a> {
    resolve: Resolve<'a>,
    comparisons: usize,
    values: usize,
}

impl Reader<'_> {
    fn condition(&mut self, condition: &Value, depth: usize) -> Result<Expr, Failure> {
        const SHAPE: &str = "a condition must be an object with at least one entry, such as {\"status\": \"paid\"}.";
        if depth > DEEPEST {
            return Err(Failure::invalid(format!(
                "the query is nested too deeply: it may nest {DEEPEST} levels at most."
            )));
        }
        let entries = condition.as_object().ok_or_else(|| Failure::invalid(SHAPE))?;
        let parts = entries.iter().map(|(key, value)| match key.as_str() {
            "and" => self.list(key, value, BinOper::And, depth),
            "or" => self.list(key, value, BinOper::Or, depth),
            "not" => Ok(self.condition(value, depth + 1)?.not()),
            column => self.column(column, value),
        });
        joined(parts.collect::<Result<_, _>>()?, BinOper::And).ok_or_else(|| Failure::invalid(SHAPE))
    }

    fn list(&mut self, key: &str, list: &Value, operator: BinOper, depth: usize) -> Result<Expr, Failure> {
        let parts = list.as_array().into_iter().flatten().map(|item| self.condition(item, depth + 1));
        joined(parts.collect::<Result<_, _>>()?, operator)
            .ok_or_else(|| Failure::invalid(format!("{key:?} must be an array of one or more conditions.")))
    }

    fn column(&mut self, name: &str, test: &Value) -> Result<Expr, Failure> {
        let column = (self.resolve)(name)?;
        let is_operand = ["base64", "column"].iter().any(|key| sole_text(test, key).is_some());
        let Some(tests) = test.as_object().filter(|_| !is_operand) else {
            return self.compare(name, column, "eq", test);
        };
        let parts = tests.iter().map(|(operator, operand)| self.compare(name, column.clone(), operator, operand));
        joined(parts.collect::<Result<_, _>>()?, BinOper::And).ok_or_else(|| {
            Failure::invalid(format!("{name:?} has no operator. Choose from: {}.", OPERATORS.join(", ")))
        })
    }

    fn compare(&mut self, name: &str, subject: Operand, operator: &str, operand: &Value) -> Result<Expr, Failure> {
        let is_ranged = matches!(operator, "gt" | "gte" | "lt" | "lte" | "between");
        let subject = if is_ranged { subject.settled(name)? } else { subject };
        let form = subject.form;
        let is_dated = form.engine == Engine::Sqlite && operator != "like" && dates::are_compared(&subject, operand);
        let column = match operator {
            "like" => subject.expr,
            _ if is_dated => dates::seconds(subject.expr),
            _ => subject.comparable(),
        };
        self.comparisons += 1;
        self.values += operand.as_array().map_or(1, Vec::len);
        if self.comparisons > MOST_COMPARISONS || self.values > MOST_VALUES {
            let (comparisons, values) = (grouped(MOST_COMPARISONS as u64), grouped(MOST_VALUES as u64));
            return Err(Failure::invalid(format!(
                "a condition may hold {comparisons} comparisons and {values} values at most."
            )));
        }
        let takes = |kind: &str| Err(Failure::invalid(format!("{operator:?} on {name:?} takes {kind}.")));
        let value = |operand: &Value| match sole_text(operand, "column") {
            Some(other) if is_ranged => (self.resolve)(other)?.settled(other).map(Operand::comparable),
            Some(other) => (self.resolve)(other).map(Operand::comparable),
            None if operand.is_null() => takes("no null: use isNull"),
            None if is_dated && let Some((seconds, _)) = dates::given(operand) => Ok(seconds.into()),
            None => bound(operand, form, name).map(|cell| form.compared(&cell)),
        };
        Ok(match (operator, operand) {
            ("eq", Value::Null) | ("isNull", Value::Bool(true)) => column.is_null(),
            ("ne", Value::Null) | ("isNull", Value::Bool(false)) => column.is_not_null(),
            ("eq", _) => column.eq(value(operand)?),
            ("ne", _) => column.ne(value(operand)?),
            ("gt", _) => column.gt(value(operand)?),
            ("gte", _) => column.gte(value(operand)?),
            ("lt", _) => column.lt(value(operand)?),
            ("lte", _) => column.lte(value(operand)?),
            ("in" | "notIn", Value::Array(items)) => {
                let values: Vec<Expr> =
                    items.iter().filter(|item| !item.is_null()).map(value).collect::<Result<_, _>>()?;
                // In SQL a null in the list matches nothing, and makes NOT IN match nothing at all.
                let or_null = (values.len() < items.len()).then(|| column.clone().is_null());
                let within = or_null.into_iter().fold(column.is_in(values), Expr::or);
                if operator == "in" { within } else { within.not() }
            }
            ("between", Value::Array(ends)) if let [low, high] = ends.as_slice() => {
                column.between(value(low)?, value(high)?)
            }
            ("like", Value::String(pattern)) => like(column, like_pattern(pattern), form.engine),
            ("in" | "notIn", _) => return takes("an array"),
            ("between", _) => return takes("[low, high]"),
            ("like", _) => return takes("a string"),
            ("isNull", _) => return takes("true or false"),
            _ => {
                let known = choices(operator, OPERATORS);
                return Err(Failure::invalid(format!(
                    "unknown operator {:?} on {name:?}. {known}",
                    shorten(operator, 80)
                )));
            }
        })
    }
}

/// Ignores case on every engine. On the servers, a backslash escapes without being named.
fn like(column: Expr, pattern: String, engine: Engine) -> Expr {
    match engine {
        Engine::Sqlite => column.like(LikeExpr::new(pattern).escape('\\')),
        Engine::Postgres => column.cast_as("text").ilike(pattern),
        Engine::Mysql => Func::lower(column).binary(BinOper::Like, Func::lower(pattern)),
    }
}

/// A backslash that escapes nothing stands for itself, as in a Windows path.
fn like_pattern(pattern: &str) -> String {
    let (mut escaped, mut characters) = (String::with_capacity(pattern.len()), pattern.chars().peekable());
    while let Some(character) = characters.next() {
        escaped.push(character);
        if character == '\\' {
            escaped.push(characters.next_if(|next| matches!(next, '%' | '_' | '\\')).unwrap_or('\\'));
        }
    }
    escaped
}
