//! A new database, as `db_create_database` describes it.

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Verb, checked_name};
use sea_query::{ColumnDef, ForeignKey, Index, SqliteQueryBuilder, TableCreateStatement};
use serde_json::Value;

use crate::query::Fields;

const LONGEST_NAME: usize = 64;
const MOST_TABLES: usize = 100;
const MOST_COLUMNS: usize = 500;
const TYPES: &[(&str, &str)] =
    &[("text", "TEXT"), ("integer", "INTEGER"), ("real", "REAL"), ("boolean", "BOOLEAN"), ("blob", "BLOB")];

pub struct Layout {
    pub name: String,
    pub statements: Vec<String>,
}

struct NewTable<'a> {
    name: String,
    columns: Vec<(String, Fields<'a>)>,
    key: Vec<String>,
}

/// The "name" that a model gives a database. It stands in the owner's questions, so it is kept plain.
pub(crate) fn database_name(fields: Fields<'_>) -> Result<&str, Failure> {
    let name = fields.text("name")?.trim();
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    if !is_plain || name.chars().count() > LONGEST_NAME || checked_name(name).is_err() {
        return Err(fields.needs("name", &format!("1 to {LONGEST_NAME} letters, digits, spaces, - or _")));
    }
    Ok(name)
}

impl Layout {
    pub fn parse(arguments: &Value) -> Result<Self, Failure> {
        let fields = Fields::of(arguments, "the arguments", &["name", "engine", "tables"])?;
        fields.word("engine", &[("sqlite", ())])?;
        let name = database_name(fields)?;
        let tables: Vec<_> =
            fields.list("tables", MOST_TABLES)?.iter().map(NewTable::parse).collect::<Result<_, _>>()?;
        let statements = tables.iter().map(|table| table.statement(&tables)).collect::<Result<_, _>>()?;
        Ok(Self { name: name.to_owned(), statements })
    }

    pub fn deed(&self) -> Deed {
        Deed::new(Verb::Create, format!("the database “{}”", self.name))
    }
}

impl<'a> NewTable<'a> {
    fn parse(table: &'a Value) -> Result<Self, Failure> {
        const KEYS: &[&str] = &["name", "type", "primaryKey", "notNull", "unique", "references"];
        let fields = Fields::of(table, "a table", &["name", "columns"])?;
        let mut new = Self { name: name(fields)?, columns: Vec::new(), key: Vec::new() };
        for column in fields.list("columns", MOST_COLUMNS)? {
            let column = Fields::of(column, "a column", KEYS)?;
            if column.flag("primaryKey")? {
                new.key.push(name(column)?);
            }
            new.columns.push((name(column)?, column));
        }
        if new.columns.is_empty() { Err(fields.needs("columns", "an array of one or more columns")) } else { Ok(new) }
    }

    fn statement(&self, all: &[Self]) -> Result<String, Failure> {
        let mut create = TableCreateStatement::new();
        create.table(self.name.clone());
        for (name, fields) in &self.columns {
            let mut column = ColumnDef::new(name.clone());
            fields.text("type")?;
            column.custom(fields.word("type", TYPES)?.unwrap_or_default());
            if fields.flag("notNull")? || self.key.contains(name) {
                column.not_null();
            }
            if fields.flag("unique")? {
                column.unique_key();
            }
            create.col(column);
            if let Some(parent) = fields.optional_text("references")? {
                let found = all.iter().find(|table| table.name.eq_ignore_ascii_case(parent));
                let Some((parent, [key])) = found.map(|table| (&table.name, table.key.as_slice())) else {
                    let parent = shorten(parent, 80);
                    return Err(Failure::invalid(format!(
                        "{name:?} references {parent:?}, which must be a table here with a one-column primary key."
                    )));
                };
                create.foreign_key(ForeignKey::create().from_col(name.clone()).to(parent.clone(), key.clone()));
            }
        }
        if !self.key.is_empty() {
            create.primary_key(self.key.iter().fold(&mut Index::create(), |index, name| index.col(name.clone())));
        }
        Ok(create.build(SqliteQueryBuilder))
    }
}

fn name(fields: Fields<'_>) -> Result<String, Failure> {
    checked_name(fields.text("name")?).map_err(|error| Failure::invalid(error.to_string()))
}
