//! Reading a PostgreSQL database's schema.

use std::collections::{HashMap, HashSet};

use keylend_gate::Failure;
use keylend_store::Engine;
use serde::Deserialize;
use tokio_postgres::{Client, SimpleQueryMessage};

use super::errors::failure;
use crate::form::{Form, Kind};
use crate::schema::{Action, Column, ForeignKey, Knock, Schema, Storage, Table, TableKind};

/// Altering anything writes a row of the catalog afresh, under a new transaction's number.
pub(super) const FINGERPRINT: &str = "
    SELECT count(*), sum(written::text::int8)::text FROM (
        SELECT xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't'
        UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0
        UNION ALL SELECT xmin FROM pg_constraint WHERE oid >= 16384
        UNION ALL SELECT xmin FROM pg_trigger
        UNION ALL SELECT xmin FROM pg_rewrite WHERE oid >= 16384
        UNION ALL SELECT xmin FROM pg_inherits
        UNION ALL SELECT xmin FROM pg_enum
        UNION ALL SELECT xmin FROM pg_namespace
        UNION ALL SELECT xmin FROM pg_auth_members
    ) AS catalog (written)";
/// Compiling so large a query would take far longer than running it.
const TABLES: &str =
    concat!("SET LOCAL jit = off; SET LOCAL standard_conforming_strings = on;\n", include_str!("tables.sql"));
const TRIGGER_BITS: [(Knock, u8); 3] = [(Knock::Added, 4), (Knock::Deleted, 8), (Knock::Changed, 16)];

#[derive(Deserialize)]
struct Relation {
    oid: i64,
    schema: String,
    name: String,
    kind: TableKind,
    is_whole: bool,
    may_add: bool,
    may_delete: bool,
    may_change: bool,
    is_filtered: bool,
    is_inherited: bool,
    triggers: u8,
    has_partition_keys: bool,
    columns: Vec<Attribute>,
    unique: Vec<Unique>,
    keys: Vec<Key>,
    checks: Option<String>,
}

#[derive(Deserialize)]
struct Attribute {
    number: i16,
    name: String,
    declared: String,
    is_readable: bool,
    not_null: bool,
    generated: bool,
    is_identity: bool,
    default: Option<String>,
    values: Vec<String>,
    kind: Kind,
}

#[derive(Deserialize)]
struct Unique {
    is_primary: bool,
    columns: Vec<i16>,
}

#[derive(Deserialize)]
struct Key {
    columns: Vec<i16>,
    parent: i64,
    references: Vec<i16>,
    on_delete: char,
    on_update: char,
}

pub(super) async fn schema(client: &Client) -> Result<Schema, Failure> {
    // Statements that are sent as one string are one transaction.
    let answer = client.simple_query(TABLES).await.map_err(failure)?;
    let json = answer.iter().find_map(|message| match message {
        SimpleQueryMessage::Row(row) => row.try_get(0).ok()?,
        _ => None,
    });
    let json = hex::decode::<&str>(json.unwrap_or_default()).unwrap_or_default();
    let relations: Vec<Relation> = serde_json::from_str(&String::from_utf8_lossy(&json)).map_err(|_| {
        Failure::new("database_unreadable", "the server's list of tables is not in a form that Keylend knows.")
    })?;

    let dotted: HashSet<String> = relations.iter().map(Relation::dotted).collect();
    // A table of "public" goes by its own name, unless that reads as another's.
    let name_of = |table: &Relation| match table.schema == "public" && !dotted.contains(&table.name) {
        true => table.name.clone(),
        false => table.dotted(),
    };
    let by_oid: HashMap<i64, &Relation> = relations.iter().map(|relation| (relation.oid, relation)).collect();
    let tables = relations.iter().map(|relation| {
        let foreign_keys = relation.keys.iter().filter_map(|key| {
            let parent = by_oid.get(&key.parent)?;
            Some(ForeignKey {
                columns: relation.names(&key.columns),
                table: name_of(parent),
                references: parent.names(&key.references),
                on_delete: action(key.on_delete),
                on_update: action(key.on_update),
            })
        });
        Table { name: name_of(relation), foreign_keys: foreign_keys.collect(), ..relation.table() }
    });
    Ok(Schema::new(Engine::Postgres, tables.collect()))
}

impl Relation {
    fn dotted(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }

    fn attributes(&self, numbers: &[i16]) -> impl Iterator<Item = &Attribute> {
        numbers.iter().filter_map(|&number| self.columns.iter().find(|column| column.number == number))
    }

    fn names(&self, numbers: &[i16]) -> Vec<String> {
        self.attributes(numbers).map(|column| column.name.clone()).collect()
    }

    fn table(&self) -> Table {
        let columns: Vec<Column> =
            self.columns.iter().filter(|column| column.is_readable).map(Attribute::column).collect();
        let mut keys = self.unique.iter().filter(|key| self.attributes(&key.columns).all(|column| column.not_null));
        let names = |key: Option<&Unique>| key.map(|key| self.names(&key.columns)).unwrap_or_default();
        let ignored = TRIGGER_BITS.iter().filter(|(_, bit)| self.kind == TableKind::Table && self.triggers & bit == 0);
        let rights =
            [(Knock::Added, self.may_add), (Knock::Deleted, self.may_delete), (Knock::Changed, self.may_change)];
        Table {
            kind: self.kind,
            primary_key: names(self.unique.iter().find(|key| key.is_primary)),
            definition: self.checks.clone(),
            has_triggers: self.triggers != 0,
            storage: Storage {
                qualified: Some((self.schema.clone(), self.name.clone())),
                unique_key: names(keys.next()),
                is_unlisted: columns.is_empty(),
                hides_rows: self.is_filtered || !self.is_whole,
                hides_dependants: self.has_partition_keys,
                hides_columns: self.is_inherited || columns.len() < self.columns.len(),
                triggers_ignore: ignored.map(|&(knock, _)| knock).collect(),
                forbids: rights.into_iter().filter(|(_, may)| !may).map(|(knock, _)| knock).collect(),
                ..Storage::default()
            },
            columns,
            ..Table::default()
        }
    }
}

impl Attribute {
    fn column(&self) -> Column {
        let is_serial = self.default.as_ref().is_some_and(|default| default.starts_with("nextval("));
        Column {
            values: self.values.clone(),
            not_null: self.not_null,
            default: self.default.clone().filter(|_| !is_serial && !self.generated),
            generated: self.generated,
            numbers_itself: self.is_identity || is_serial,
            ..Column::new(self.name.clone(), self.declared.clone(), Form { engine: Engine::Postgres, kind: self.kind })
        }
    }
}

const fn action(letter: char) -> Action {
    match letter {
        'c' => Action::Cascade,
        'n' => Action::SetNull,
        'd' => Action::SetDefault,
        'r' => Action::Restrict,
        _ => Action::Nothing,
    }
}
