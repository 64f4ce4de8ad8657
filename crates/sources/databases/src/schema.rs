//! A database's tables as they are now. No name reaches a statement without being found here.

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use serde::Serialize;
use serde_json::json;

use crate::query::choices;

/// Beyond this, a description would crowd out the conversation that it is meant to serve.
const LONGEST_DESCRIPTION: usize = 100_000;

pub(crate) struct Schema {
    pub version: i64,
    pub tables: Vec<Table>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Table {
    pub name: String,
    pub kind: TableKind,
    pub columns: Vec<Column>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub primary_key: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub foreign_keys: Vec<ForeignKey>,
    /// Given only when it holds checks, since those name the values that a column accepts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_triggers: bool,
    /// Why it can't be used: a view of a table that has gone, or a table that needs an extension.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TableKind {
    Table,
    View,
    Virtual,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_null: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generated: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    pub table: String,
    pub references: Vec<String>,
    pub on_delete: String,
}

impl Schema {
    pub fn table(&self, name: &str) -> Result<&Table, Failure> {
        match self.tables.iter().find(|table| table.is_named(name)) {
            Some(Table { name, unreadable: Some(why), .. }) => {
                Err(Failure::new("table_unreadable", format!("{name:?} can't be used: {why}.")))
            }
            Some(table) => Ok(table),
            None => {
                let known = choices(name, self.tables.iter().map(|table| table.name.as_str()));
                Err(Failure::new("unknown_table", format!("there is no table {:?}. {known}", shorten(name, 80))))
            }
        }
    }

    pub fn describe(&self, id: &str, only: Option<&str>) -> Result<String, Failure> {
        #[derive(Serialize)]
        struct Description<'a> {
            id: &'a str,
            engine: &'a str,
            tables: &'a [Table],
        }
        let tables = only.map(|name| self.table(name)).transpose()?.map_or(&*self.tables, std::slice::from_ref);
        let whole = serde_json::to_string(&Description { id, engine: "sqlite", tables }).unwrap_or_default();
        if whole.len() <= LONGEST_DESCRIPTION || only.is_some() {
            return Ok(whole);
        }
        let names: Vec<_> = tables.iter().map(|table| json!({"name": table.name})).collect();
        let note = "Too many columns to give at once. Call again with \"table\" for each one that you need.";
        Ok(json!({"id": id, "engine": "sqlite", "tables": names, "note": note}).to_string())
    }
}

impl Table {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))
    }

    /// Adding a row to it does nothing else.
    pub fn is_plain(&self) -> bool {
        self.kind == TableKind::Table && !self.has_triggers
    }
}
