//! Several of a spreadsheet's tables read as one, such as a month of daily exports.

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_store::Engine;
use sea_query::{Asterisk, Expr, ExprTrait, SelectStatement, UnionType};
use serde_json::Value;

use super::Fields;
use crate::form::{Form, Kind};
use crate::schema::{Column, Note, Schema, Table};

/// The column that names each row's own table.
const WHENCE: &str = "_table";
/// What they are called together, as in "all.total".
const ALIAS: &str = "all";
const MOST_TABLES: usize = 2000;
/// SQLite joins 500 selects at most.
const MOST_IN_A_UNION: usize = 100;

pub(super) struct Together<'a> {
    /// It has the columns that they all have.
    pub table: Table,
    pub parts: Vec<&'a Table>,
    pub select: SelectStatement,
    pub is_by_pattern: bool,
}

/// `None` when "from" is an ordinary name.
pub(super) fn from<'a>(fields: Fields<'_>, schema: &'a Schema) -> Result<Option<Together<'a>>, Failure> {
    let is_spreadsheet = schema.tables.first().is_some_and(|table| table.storage.origin.is_some());
    let names: Vec<&str> = match fields.get("from").filter(|_| is_spreadsheet) {
        Some(Value::Array(_)) => fields.names("from", MOST_TABLES)?,
        Some(Value::String(pattern))
            if pattern.contains('*') && schema.listed().all(|table| table.name != *pattern) =>
        {
            let names: Vec<&str> =
                schema.listed().map(|table| table.name.as_str()).filter(|name| matches(pattern, name)).collect();
            if names.is_empty() {
                return Ok(None);
            }
            names
        }
        _ => return Ok(None),
    };
    let mut parts: Vec<&Table> = names.into_iter().map(|name| schema.table(name)).collect::<Result<_, _>>()?;
    parts.sort_by_key(|part| part.storage.place);
    parts.dedup_by_key(|part| part.storage.place);
    let first = parts.first().ok_or_else(|| fields.needs("from", "one or more tables"))?;
    let mut columns: Vec<Column> = first.columns.iter().filter_map(|column| shared(&column.name, &parts)).collect();
    columns.retain(|column| !column.name.eq_ignore_ascii_case(WHENCE));
    if columns.is_empty() {
        return Err(Failure::invalid("those tables have no column in common, so they can't be read as one."));
    }
    let selects: Vec<SelectStatement> = parts.iter().map(|part| select(part, &columns)).collect();
    let batches = selects.chunks(MOST_IN_A_UNION).map(|batch| {
        SelectStatement::new().column(Asterisk).from_subquery(union(batch.iter().cloned()), "part").take()
    });
    columns.push(Column::new(WHENCE.into(), "text".into(), Form { engine: Engine::Sqlite, kind: Kind::Text }));
    let mut table = Table { name: ALIAS.into(), columns, ..Table::default() };
    table.storage.is_narrowed = parts.iter().any(|part| part.storage.is_narrowed);
    let is_by_pattern = fields.get("from").is_some_and(Value::is_string);
    Ok(Some(Together { table, select: union(batches), parts, is_by_pattern }))
}

/// A star stands for anything, and case is ignored.
fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut pieces = pattern.split('*');
    let middle =
        pieces.next().zip(pieces.next_back()).and_then(|(start, end)| name.strip_prefix(start)?.strip_suffix(end));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// It is text unless every table agrees on its type, and a doubt in one table is a doubt about them all.
fn shared(name: &str, parts: &[&Table]) -> Option<Column> {
    let all: Vec<(&Table, &Column)> =
        parts.iter().map(|&part| Some((part, part.column(name)?))).collect::<Option<_>>()?;
    let mut typed = all.iter().filter(|(_, column)| column.form.kind != Kind::Loose);
    let (first_table, first) = typed.next().or(all.first())?;
    let mut column = Column { name: name.into(), note: None, ..(*first).clone() };
    let noted = all
        .iter()
        .filter_map(|(part, column)| Some((part, column.note.as_ref()?)))
        .min_by_key(|(_, note)| !note.is_question);
    column.note = noted.map(|(part, note)| Note { text: format!("In {:?}: {}", part.name, note.text).into(), ..*note });
    let differs = |other: &Column| {
        other.form.kind != first.form.kind || other.unit.as_ref().zip(first.unit.as_ref()).is_some_and(|(a, b)| a != b)
    };
    if let Some((other, _)) = typed.find(|(_, other)| differs(other)) {
        (column.declared_type, column.form.kind) = ("text".into(), Kind::Text);
        let names = [first_table, other].map(|table| shorten(&table.name, 80));
        let text = format!("Its type or unit in {:?} is not that in {:?}, so it is taken as text.", names[0], names[1]);
        column.note =
            column.note.filter(|note| note.is_question).or(Some(Note { text: text.into(), is_question: true }));
    }
    Some(column)
}

fn select(part: &Table, columns: &[Column]) -> SelectStatement {
    let mut select = SelectStatement::new();
    for (column, own) in columns.iter().filter_map(|column| Some((column, part.column(&column.name)?))) {
        let is_retyped = column.form.kind == Kind::Text && own.form.kind != Kind::Text;
        select.expr_as(if is_retyped { own.expr().cast_as("TEXT") } else { own.expr() }, column.name.clone());
    }
    select.expr_as(Expr::val(part.name.clone()), WHENCE).from(part.reference()).take()
}

fn union(mut selects: impl Iterator<Item = SelectStatement>) -> SelectStatement {
    selects.next().unwrap_or_default().unions(selects.map(|select| (UnionType::All, select))).take()
}
