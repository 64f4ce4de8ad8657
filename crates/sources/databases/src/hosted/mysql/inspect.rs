//! Reading a MySQL or MariaDB database's schema.

use std::collections::BTreeMap;

use keylend_gate::Failure;
use keylend_store::Engine;
use mysql_async::prelude::Queryable;

use super::{Mysql, failure};
use crate::cell::{Cell, Row, at};
use crate::form::{Form, Kind};
use crate::hosted::connection::Connection;
use crate::schema::{Action, Column, ForeignKey, Knock, Schema, Table, TableKind};

pub(super) const FINGERPRINT: &str = "
    SELECT count(*), sum(crc32(concat_ws(' ', table_name, column_name, data_type, ordinal_position)))
    FROM information_schema.columns WHERE table_schema = database()";
// Each of these gives a table's name first.
const TABLES: &str = "
    SELECT table_name, table_type, engine IN (SELECT engine FROM information_schema.engines WHERE transactions = 'YES')
    FROM information_schema.tables WHERE table_schema = database() AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')";
const COLUMNS: &str = "
    SELECT table_name, column_name, data_type, column_type, is_nullable, column_default, extra, privileges
    FROM information_schema.columns WHERE table_schema = database() ORDER BY ordinal_position";
const UNIQUE: &str = "
    SELECT table_name, index_name, column_name
    FROM information_schema.statistics WHERE table_schema = database() AND non_unique = 0 ORDER BY seq_in_index";
const KEY_COLUMNS: &str = "
    SELECT table_name, constraint_name, column_name, referenced_column_name,
           if(referenced_table_schema = database(), referenced_table_name,
              concat(referenced_table_schema, '.', referenced_table_name))
    FROM information_schema.key_column_usage
    WHERE table_schema = database() AND referenced_table_name IS NOT NULL ORDER BY ordinal_position";
const KEY_RULES: &str = "
    SELECT table_name, constraint_name, delete_rule, update_rule
    FROM information_schema.referential_constraints WHERE constraint_schema = database()";
const KEYS_FROM_ELSEWHERE: &str = "
    SELECT referenced_table_name FROM information_schema.referential_constraints
    WHERE constraint_schema NOT IN (database(), 'mysql', 'sys', 'information_schema', 'performance_schema')
      AND unique_constraint_schema = database()
      AND (delete_rule NOT IN ('RESTRICT', 'NO ACTION') OR update_rule NOT IN ('RESTRICT', 'NO ACTION'))";
const TRIGGERS: &str = "SELECT event_object_table, event_manipulation FROM information_schema.triggers WHERE event_object_schema = database()";
const MARIADB_CHECKS: &str =
    "SELECT table_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema = database()";
const EVENTS: [(Knock, &str); 3] = [(Knock::Added, "INSERT"), (Knock::Deleted, "DELETE"), (Knock::Changed, "UPDATE")];

/// A query's rows, by table.
struct Facts(BTreeMap<String, Vec<Row>>);

fn text<'r>(row: &'r [Cell<'_>], place: usize) -> &'r str {
    at(row, place).as_str().unwrap_or_default()
}

impl Facts {
    async fn ask(connection: &mut dyn Connection, sql: &'static str) -> Result<Self, Failure> {
        let mut facts: BTreeMap<String, Vec<Row>> = BTreeMap::new();
        for row in connection.all(sql).await? {
            facts.entry(text(&row, 0).to_owned()).or_default().push(row);
        }
        Ok(Self(facts))
    }

    fn of(&self, table: &str) -> &[Row] {
        self.0.get(table).map_or(&[], Vec::as_slice)
    }

    /// By the name that comes second.
    fn grouped(&self, table: &str) -> BTreeMap<&str, Vec<&Row>> {
        let mut groups: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
        self.of(table).iter().for_each(|row| groups.entry(text(row, 1)).or_default().push(row));
        groups
    }
}

pub(super) async fn schema(mysql: &mut Mysql) -> Result<Schema, Failure> {
    let rights = database_wide_rights(mysql).await?;
    // The server leaves out the tables on which a user has no right, and the triggers that they may not alter.
    let sees_triggers = ["ALL PRIVILEGES", "TRIGGER"].iter().any(|right| rights.contains(right));
    let sees_tables = sees_triggers || ["INSERT", "UPDATE", "DELETE"].iter().any(|right| rights.contains(right));
    let checks = if mysql.is_mariadb { Facts::ask(mysql, MARIADB_CHECKS).await? } else { Facts(BTreeMap::new()) };
    let (columns, unique) = (Facts::ask(mysql, COLUMNS).await?, Facts::ask(mysql, UNIQUE).await?);
    let (key_columns, key_rules) = (Facts::ask(mysql, KEY_COLUMNS).await?, Facts::ask(mysql, KEY_RULES).await?);
    let (triggers, elsewhere) = (Facts::ask(mysql, TRIGGERS).await?, Facts::ask(mysql, KEYS_FROM_ELSEWHERE).await?);

    let tables = Facts::ask(mysql, TABLES).await?;
    let tables = tables.0.values().flatten().map(|row| {
        let name = text(row, 0);
        let kind = if text(row, 1).contains("VIEW") { TableKind::View } else { TableKind::Table };
        let checks: Vec<&str> = checks.of(name).iter().map(|check| text(check, 1)).collect();
        let readable = columns.of(name).iter().filter(|column| text(column, 7).contains("select"));
        let mut table = Table {
            name: name.to_owned(),
            kind,
            columns: readable.map(|facts| column(facts, &checks)).collect(),
            foreign_keys: foreign_keys(&key_columns, &key_rules, name),
            definition: Some(checks.join("\n")).filter(|checks| !checks.is_empty()),
            has_triggers: kind == TableKind::Table && (!sees_triggers || !triggers.of(name).is_empty()),
            unreadable: columns
                .of(name)
                .is_empty()
                .then(|| "it refers to something that has gone, or does more than read".into()),
            ..Table::default()
        };
        set_keys(&mut table, &unique);
        let ignored =
            EVENTS.iter().filter(|(_, event)| triggers.of(name).iter().all(|trigger| text(trigger, 1) != *event));
        let storage = &mut table.storage;
        storage.triggers_ignore =
            ignored.filter(|_| sees_triggers && kind == TableKind::Table).map(|&(knock, _)| knock).collect();
        let granted = |right| columns.of(name).iter().filter(|column| text(column, 7).contains(right)).count();
        storage.forbids.extend((granted("insert") < columns.of(name).len()).then_some(Knock::Added));
        storage.forbids.extend((granted("update") == 0).then_some(Knock::Changed));
        storage.lacks_transactions = kind == TableKind::Table && *at(row, 2) != Cell::Integer(1);
        storage.hides_dependants = !sees_tables || !elsewhere.of(name).is_empty();
        storage.hides_columns = table.columns.len() < columns.of(name).len();
        storage.hides_rows = storage.hides_columns;
        storage.is_unlisted = table.columns.is_empty() && table.unreadable.is_none();
        table
    });
    let has_returning = mysql.is_mariadb && mysql.conn.server_version() >= (10, 5, 0);
    Ok(Schema { has_returning, ..Schema::new(Engine::Mysql, tables.collect()) })
}

/// As `SHOW GRANTS` words them.
async fn database_wide_rights(mysql: &mut Mysql) -> Result<String, Failure> {
    let mut rights = String::new();
    for row in mysql.conn.query::<mysql_async::Row, _>("SHOW GRANTS").await.map_err(failure)? {
        let line: String = row.get_opt(0).and_then(Result::ok).unwrap_or_default();
        let Some((granted, scope)) =
            line.split_once(" ON ").and_then(|(granted, rest)| Some((granted, rest.split_once(".* TO ")?.0)))
        else {
            continue;
        };
        let pattern = if scope == "*" { "%" } else { scope.trim_matches('`') };
        let matches =
            mysql.conn.exec_first::<mysql_async::Row, _, _>("SELECT 1 FROM DUAL WHERE database() LIKE ?", (pattern,));
        if granted.starts_with("GRANT") && matches.await.map_err(failure)?.is_some() {
            rights += granted;
        }
    }
    Ok(rights)
}

fn column(facts: &Row, checks: &[&str]) -> Column {
    let (name, extra) = (text(facts, 1), text(facts, 6).to_ascii_lowercase());
    // MariaDB's JSON is text with this check.
    let is_json = checks.contains(&format!("json_valid(`{}`)", name.replace('`', "``")).as_str());
    let kind = match text(facts, 2) {
        "json" => Kind::Json,
        _ if is_json => Kind::Json,
        "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "year" | "bit" => Kind::Integer,
        "decimal" => Kind::Decimal,
        "double" => Kind::Real,
        "float" => Kind::Float,
        "date" | "datetime" => Kind::Local,
        "time" => Kind::Time,
        "timestamp" => Kind::Instant,
        "char" | "varchar" | "enum" | "set" => Kind::Text,
        other if other.ends_with("text") => Kind::Text,
        other
            if ["blob", "binary", "geom", "point", "linestring", "polygon"].iter().any(|part| other.contains(part)) =>
        {
            Kind::Bytes
        }
        _ => Kind::Other,
    };
    Column {
        not_null: text(facts, 4) == "NO",
        default: at(facts, 5).as_str().filter(|default| *default != "NULL").map(Into::into),
        generated: extra.split_whitespace().any(|word| word.trim_end_matches(',') == "generated"),
        numbers_itself: extra.contains("auto_increment"),
        updates_itself: extra.contains("on update"),
        ..Column::new(name.into(), text(facts, 3).into(), Form { engine: Engine::Mysql, kind })
    }
}

fn set_keys(table: &mut Table, unique: &Facts) {
    for (index, rows) in unique.grouped(&table.name) {
        let names: Vec<String> = rows.iter().map(|row| text(row, 2).to_owned()).collect();
        if index == "PRIMARY" {
            table.primary_key = names;
        } else if names.iter().all(|name| table.column(name).is_some_and(|column| column.not_null)) {
            table.storage.unique_key = names;
        }
    }
}

fn foreign_keys(columns: &Facts, rules: &Facts, table: &str) -> Vec<ForeignKey> {
    let key = |(name, rows): (&str, Vec<&Row>)| {
        let all = |place| rows.iter().map(|row| text(row, place).to_owned()).collect::<Vec<_>>();
        let rule = rules.of(table).iter().find(|rule| text(rule, 1) == name);
        let action = |place| Action::named(rule.map_or("", |rule| text(rule, place)));
        ForeignKey {
            columns: all(2),
            references: all(3),
            table: all(4).pop().unwrap_or_default(),
            on_delete: action(2),
            on_update: action(3),
        }
    };
    columns.grouped(table).into_iter().map(key).collect()
}
