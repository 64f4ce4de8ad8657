//! A database's tables as they are now. No name reaches a statement without being found here.

use std::collections::HashMap;
use std::ops::Not;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_store::Engine;
use sea_query::{Expr, IntoTableRef, TableRef};
use serde::{Deserialize, Serialize};

use crate::form::Form;
use crate::query::choices;
use crate::spreadsheets::Origin;

pub(crate) struct Schema {
    pub engine: Engine,
    pub tables: Vec<Table>,
    pub links: Vec<Link>,
    /// An insert can give back its rows, which MySQL's can't, though MariaDB's can.
    pub has_returning: bool,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Table {
    /// With its schema, outside Postgres's "public".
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
    /// Or it may have: not every user is told.
    #[serde(skip_serializing_if = "Not::not")]
    pub has_triggers: bool,
    /// Why it can't be used: a view of a table that has gone, or a table that needs an extension.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreadable: Option<String>,
    /// This and the next two are only for a spreadsheet's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    /// Why it can't be changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read_only: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub storage: Storage,
}

/// What a model is not told of a table.
#[derive(Clone, Default)]
pub(crate) struct Storage {
    /// Among all of the schema's tables.
    pub place: usize,
    /// Postgres's schema, and the name in it.
    pub qualified: Option<(String, String)>,
    /// SQLite's own number for each row, unless a column holds it. It follows the columns in a stored row.
    pub rowid: Option<Column>,
    /// Columns that are never null and never alike, for a table with no primary key.
    pub unique_key: Vec<String>,
    /// The places in a stored row that tell it from every other. Empty if none do.
    pub key: Vec<usize>,
    /// It can't be named in a query, though a foreign key may lead to it.
    pub is_unlisted: bool,
    /// A foreign key can reach rows of it that Keylend can't.
    pub hides_rows: bool,
    /// It may have dependants that Keylend can't find.
    pub hides_dependants: bool,
    /// Its rows hold more than Keylend can read.
    pub hides_columns: bool,
    pub lacks_transactions: bool,
    /// Some of its columns are hidden from the token.
    pub is_narrowed: bool,
    /// What its triggers are known not to fire on.
    pub triggers_ignore: Vec<Knock>,
    /// What Keylend's user is known to have no right to do to its rows.
    pub forbids: Vec<Knock>,
    /// The spreadsheet that it is a copy of.
    pub origin: Option<Origin>,
}

/// What is done to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize)]
pub(crate) enum Knock {
    Deleted,
    Changed,
    Added,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TableKind {
    #[default]
    Table,
    View,
    /// Its rows are kept by an extension, or on another server.
    Virtual,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub declared_type: String,
    /// Those of an enum.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub not_null: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub generated: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub numbers_itself: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
    /// MySQL gives it the time whenever its row changes.
    #[serde(skip)]
    pub updates_itself: bool,
    #[serde(skip)]
    pub form: Form,
    /// In a stored row.
    #[serde(skip)]
    pub place: usize,
}

/// What a spreadsheet's column would mislead about, if it went unsaid.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub(crate) struct Note {
    pub text: Arc<str>,
    /// It may be of numbers or dates, so its order as text means nothing.
    #[serde(skip)]
    pub is_question: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ForeignKey {
    pub columns: Vec<String>,
    pub table: String,
    pub references: Vec<String>,
    pub on_delete: Action,
    #[serde(skip_serializing)]
    pub on_update: Action,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Action {
    Cascade,
    #[serde(rename = "set null")]
    SetNull,
    #[serde(rename = "set default")]
    SetDefault,
    Restrict,
    #[serde(rename = "no action")]
    Nothing,
}

/// A foreign key, by places.
pub(crate) struct Link {
    pub child: usize,
    pub parent: usize,
    /// Each column of the child, with the parent's. Empty if Keylend can't read them all.
    pub pairs: Vec<(usize, usize)>,
    pub on_delete: Action,
    pub on_update: Action,
}

impl Schema {
    pub fn new(engine: Engine, mut tables: Vec<Table>) -> Self {
        for (place, table) in tables.iter_mut().enumerate() {
            table.number(place);
        }
        let places: HashMap<&str, &Table> = tables.iter().map(|table| (table.name.as_str(), table)).collect();
        let keys = tables.iter().flat_map(|child| child.foreign_keys.iter().map(move |key| (child, key)));
        let links = keys.filter_map(|(child, key)| {
            let parent = places.get(key.table.as_str())?;
            let pairs = key.columns.iter().zip(&key.references);
            let pairs: Option<_> =
                pairs.map(|(from, to)| Some((child.column(from)?.place, parent.column(to)?.place))).collect();
            let (child, parent, pairs) = (child.storage.place, parent.storage.place, pairs.unwrap_or_default());
            Some(Link { child, parent, pairs, on_delete: key.on_delete, on_update: key.on_update })
        });
        let links = links.collect();
        Self { engine, tables, links, has_returning: true }
    }

    pub fn listed(&self) -> impl Iterator<Item = &Table> + Clone {
        self.tables.iter().filter(|table| !table.storage.is_unlisted)
    }

    pub fn table(&self, name: &str) -> Result<&Table, Failure> {
        let in_schema =
            |table: &&Table| table.storage.qualified.as_ref().is_some_and(|(of, own)| [of, ".", own].concat() == name);
        match named(self.listed(), name, |table| &table.name).or_else(|| self.listed().find(in_schema)) {
            Some(Table { name, unreadable: Some(why), .. }) => {
                Err(Failure::new("table_unreadable", format!("{name:?} can't be used: {why}.")))
            }
            Some(table) => Ok(table),
            None => {
                let known = choices(name, self.listed().map(|table| table.name.as_str()));
                Err(Failure::new("unknown_table", format!("there is no table {:?}. {known}", shorten(name, 80))))
            }
        }
    }

    pub fn at(&self, place: usize) -> Result<&Table, Failure> {
        self.tables.get(place).ok_or_else(|| Failure::new("internal_error", "a table went missing. Nothing was done."))
    }

    /// The foreign keys that lead to this table.
    pub fn links_to(&self, table: &Table) -> impl Iterator<Item = &Link> + use<'_> {
        let place = table.storage.place;
        self.links.iter().filter(move |link| link.parent == place)
    }
}

impl Table {
    fn number(&mut self, place: usize) {
        self.storage.place = place;
        for (place, column) in self.columns.iter_mut().chain(&mut self.storage.rowid).enumerate() {
            column.place = place;
        }
        let key = if self.primary_key.is_empty() { &self.storage.unique_key } else { &self.primary_key };
        self.storage.key = self.places(key);
        if self.storage.key.is_empty() {
            self.storage.key.extend(self.storage.rowid.as_ref().map(|rowid| rowid.place));
        }
    }

    /// Empty unless it has them all.
    pub fn places(&self, names: &[String]) -> Vec<usize> {
        names.iter().map(|name| Some(self.column(name)?.place)).collect::<Option<_>>().unwrap_or_default()
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        named(self.columns.iter(), name, |column| &column.name)
    }

    /// What a stored row holds.
    pub fn stored(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().chain(&self.storage.rowid)
    }

    pub fn stored_at(&self, place: usize) -> Option<&Column> {
        self.columns.get(place).or(self.storage.rowid.as_ref())
    }

    /// Adding a row to it does nothing else.
    pub fn is_plain(&self) -> bool {
        self.kind == TableKind::Table && !self.has_triggers
    }

    /// Doing this to its rows may do more than the schema tells.
    pub fn reacts_to(&self, knock: Knock) -> bool {
        !self.is_plain() && !self.storage.triggers_ignore.contains(&knock)
    }

    pub fn reference(&self) -> TableRef {
        self.storage.qualified.clone().map_or_else(|| self.name.clone().into_table_ref(), IntoTableRef::into_table_ref)
    }
}

impl Column {
    pub fn new(name: String, declared_type: String, form: Form) -> Self {
        Self {
            name,
            declared_type,
            values: Vec::new(),
            not_null: false,
            default: None,
            generated: false,
            numbers_itself: false,
            unit: None,
            note: None,
            updates_itself: false,
            form,
            place: 0,
        }
    }

    pub fn expr(&self) -> Expr {
        Expr::col(self.name.clone())
    }

    pub fn expr_in(&self, alias: &'static str) -> Expr {
        Expr::col((alias, self.name.clone()))
    }
}

impl Link {
    pub fn parent_columns(&self) -> Vec<usize> {
        self.pairs.iter().map(|&(_, parent)| parent).collect()
    }

    pub fn action_on(&self, knock: Knock) -> Action {
        if knock == Knock::Deleted { self.on_delete } else { self.on_update }
    }
}

impl Action {
    /// From SQL's own words.
    pub fn named(words: &str) -> Self {
        match words.to_ascii_lowercase().as_str() {
            "cascade" => Self::Cascade,
            "set null" => Self::SetNull,
            "set default" => Self::SetDefault,
            "restrict" => Self::Restrict,
            _ => Self::Nothing,
        }
    }

    pub const fn changes_rows(self) -> bool {
        !matches!(self, Self::Restrict | Self::Nothing)
    }
}

/// Case is ignored, unless two differ in nothing else.
fn named<'a, T>(all: impl Iterator<Item = &'a T> + Clone, name: &str, name_of: fn(&T) -> &String) -> Option<&'a T> {
    all.clone().find(|one| name_of(one) == name).or_else(|| {
        let mut alike = all.filter(|one| name_of(one).eq_ignore_ascii_case(name));
        alike.next().filter(|_| alike.next().is_none())
    })
}
