//! A database as one token sees it. Queries are planned against this, so what is hidden can't even be named.

use keylend_gate::Failure;
use keylend_policy::Shown;
use keylend_store::SourceRecord;
use serde::Serialize;
use serde_json::{Value, json};

use crate::schema::{Schema, Table};

/// Beyond this, a description would crowd out the conversation that it is meant to serve.
const LONGEST_DESCRIPTION: usize = 100_000;

pub(crate) struct Lens<'a> {
    whole: &'a Schema,
    narrowed: Option<Schema>,
}

impl<'a> Lens<'a> {
    pub fn new(whole: &'a Schema, shown: Option<&Shown>) -> Self {
        let narrowed = shown.map(|shown| {
            let tables = whole.listed().filter(|table| shown.has_table(&table.name)).map(|table| narrow(table, shown));
            let tables = tables.filter(|table| !table.columns.is_empty() || table.unreadable.is_some()).collect();
            Schema { tables, links: Vec::new(), ..*whole }
        });
        Self { whole, narrowed }
    }

    pub fn schema(&self) -> &Schema {
        self.narrowed.as_ref().unwrap_or(self.whole)
    }

    pub fn describe(&self, database: &SourceRecord, only: Option<&str>) -> Result<String, Failure> {
        #[derive(Serialize)]
        struct Description<T> {
            #[serde(flatten)]
            heading: Value,
            tables: Vec<T>,
            #[serde(skip_serializing_if = "Option::is_none")]
            note: Option<&'static str>,
        }
        fn text<T: Serialize>(database: &SourceRecord, tables: Vec<T>, note: Option<&'static str>) -> String {
            serde_json::to_string(&Description { heading: heading(database), tables, note }).unwrap_or_default()
        }
        if let Some(name) = only {
            return Ok(text(database, vec![self.schema().table(name)?], None));
        }
        let whole = text(database, self.schema().listed().collect(), None);
        if whole.len() <= LONGEST_DESCRIPTION {
            return Ok(whole);
        }
        let names = self.schema().listed().map(|table| json!({"name": table.name})).collect();
        let note = "Too many columns to give at once. Call again with \"table\" for each one that you need.";
        Ok(text(database, names, Some(note)))
    }
}

/// What is known of a database without opening it.
pub(crate) fn heading(database: &SourceRecord) -> Value {
    let paused = database.upkeep.paused_by.map(|_| ("paused", true.into()));
    let description = database.upkeep.description.as_deref().map(|text| ("description", text.into()));
    let always = [("id", database.name.as_str().into()), ("engine", engine(database))];
    always.into_iter().chain(description).chain(paused).collect::<Vec<(_, Value)>>().into_iter().collect()
}

pub(crate) fn engine(database: &SourceRecord) -> Value {
    if database.spreadsheet().is_some() { "spreadsheet".into() } else { json!(database.engine()) }
}

/// Keeps each column's place, by which a change finds it in the whole table.
fn narrow(table: &Table, shown: &Shown) -> Table {
    let has_all = |table: &str, columns: &[String]| columns.iter().all(|column| shown.has_column(table, column));
    let mut narrowed = table.clone();
    narrowed.columns.retain(|column| shown.has_column(&table.name, &column.name));
    narrowed.storage.is_narrowed = narrowed.columns.len() < table.columns.len();
    narrowed.foreign_keys.retain(|key| {
        has_all(&table.name, &key.columns) && shown.has_table(&key.table) && has_all(&key.table, &key.references)
    });
    if !has_all(&table.name, &table.primary_key) {
        narrowed.primary_key.clear();
    }
    // These are the engine's own text, which may name any table or column.
    narrowed.definition = None;
    narrowed.unreadable = table.unreadable.as_ref().map(|_| "the owner can see why".into());
    for column in &mut narrowed.columns {
        column.default =
            column.default.take().map(|default| if is_literal(&default) { default } else { "(computed)".into() });
    }
    narrowed
}

fn is_literal(default: &str) -> bool {
    default.parse::<f64>().is_ok() || (default.starts_with('\'') && !default.contains(['(', '`']))
}
