//! Reading a database's schema.

use keylend_store::Engine;
use rusqlite::{Connection, ErrorCode, Row};

use crate::form::{Form, Kind};
use crate::schema::{Action, Column, ForeignKey, Table, TableKind};

/// SQLite's own tables, and those in which a virtual table keeps its index, are left out.
const TABLES: &str = r"
    SELECT list.name, list.type, stored.sql,
           list.name COLLATE NOCASE IN (SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger'),
           list.type = 'table' AND NOT list.wr
    FROM sqlite_schema AS stored JOIN pragma_table_list(stored.name) AS list
    WHERE stored.type IN ('table', 'view') AND list.type != 'shadow' AND stored.name NOT LIKE 'sqlite\_%' ESCAPE '\'
    ORDER BY stored.rowid";
const COLUMNS: &str =
    r#"SELECT name, type, "notnull", dflt_value, hidden, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"#;
const FOREIGN_KEYS: &str = r#"SELECT seq, "table", "from", "to", on_delete, on_update FROM pragma_foreign_key_list(?)"#;
/// A primary key that has no index of its own is the rowid.
const KEY_HAS_INDEX: &str = "SELECT count(*) > 0 FROM pragma_index_list(?) WHERE origin = 'pk'";
const ROWID_NAMES: [&str; 3] = ["rowid", "_rowid_", "oid"];

pub(super) fn tables(connection: &Connection) -> rusqlite::Result<Vec<Table>> {
    let mut tables: Vec<Table> = connection.prepare(TABLES)?.query_map([], table)?.collect::<Result<_, _>>()?;
    for table in &mut tables {
        match read_columns(connection, table).and_then(|()| read_foreign_keys(connection, table)) {
            // One broken view must not hide the rest of the database.
            Err(error) if matches!(error.sqlite_error_code(), Some(ErrorCode::Unknown) | None) => {
                table.unreadable = Some(error.to_string());
            }
            outcome => outcome?,
        }
    }
    let parents = tables.clone();
    for table in &mut tables {
        let mut keys = std::mem::take(&mut table.foreign_keys);
        for key in &mut keys {
            respell(&mut key.columns, table);
            let Some(parent) = parents.iter().find(|parent| parent.name.eq_ignore_ascii_case(&key.table)) else {
                continue;
            };
            key.table.clone_from(&parent.name);
            // A foreign key that names no columns means its parent's primary key.
            if key.references.is_empty() {
                key.references.clone_from(&parent.primary_key);
            }
            respell(&mut key.references, parent);
        }
        table.foreign_keys = keys;
    }
    Ok(tables)
}

/// A foreign key may spell a name in another case.
fn respell(names: &mut [String], table: &Table) {
    for name in names {
        if let Some(column) = table.column(name) {
            name.clone_from(&column.name);
        }
    }
}

/// A program that wrote its schema in a legacy code page has not made the whole file unreadable.
fn text(row: &Row<'_>, index: usize) -> rusqlite::Result<Option<String>> {
    Ok(row.get_ref(index)?.as_bytes_or_null()?.map(|bytes| String::from_utf8_lossy(bytes).into_owned()))
}

fn table(row: &Row<'_>) -> rusqlite::Result<Table> {
    let kind = match row.get_ref(1)?.as_str()? {
        "table" => TableKind::Table,
        "view" => TableKind::View,
        _ => TableKind::Virtual,
    };
    let has_checks = |sql: &String| {
        sql.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word.eq_ignore_ascii_case("check"))
    };
    let mut table = Table {
        name: text(row, 0)?.unwrap_or_default(),
        kind,
        definition: text(row, 2)?
            .filter(has_checks)
            .map(|sql| sql.lines().map(str::trim).collect::<Vec<_>>().join("\n")),
        has_triggers: row.get(3)?,
        ..Table::default()
    };
    table.storage.rowid = row.get::<_, bool>(4)?.then(|| column(String::new(), "INTEGER".into()));
    Ok(table)
}

fn column(name: String, declared_type: String) -> Column {
    let kind = if declared_type.to_ascii_uppercase().starts_with("JSON") { Kind::LooseJson } else { Kind::Loose };
    Column::new(name, declared_type, Form { engine: Engine::Sqlite, kind })
}

fn read_columns(connection: &Connection, table: &mut Table) -> rusqlite::Result<()> {
    let mut key: Vec<(u32, String)> = Vec::new();
    let mut statement = connection.prepare_cached(COLUMNS)?;
    let mut rows = statement.query([&table.name])?;
    while let Some(row) = rows.next()? {
        let column = Column {
            not_null: row.get(2)?,
            default: text(row, 3)?,
            generated: row.get(4)?,
            ..column(text(row, 0)?.unwrap_or_default(), text(row, 1)?.unwrap_or_default())
        };
        if let place @ 1.. = row.get(5)? {
            key.push((place, column.name.clone()));
        }
        table.columns.push(column);
    }
    key.sort();
    table.primary_key = key.into_iter().map(|(_, name)| name).collect();

    let mut key_has_index = connection.prepare_cached(KEY_HAS_INDEX)?;
    let is_rowid_a_column =
        table.primary_key.len() == 1 && !key_has_index.query_row([&table.name], |row| row.get::<_, bool>(0))?;
    let free_name = ROWID_NAMES.into_iter().find(|name| table.column(name).is_none()).filter(|_| !is_rowid_a_column);
    table.storage.rowid =
        table.storage.rowid.take().zip(free_name).map(|(rowid, name)| Column { name: name.into(), ..rowid });
    Ok(())
}

fn read_foreign_keys(connection: &Connection, table: &mut Table) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(FOREIGN_KEYS)?;
    let mut rows = statement.query([&table.name])?;
    while let Some(row) = rows.next()? {
        if row.get::<_, u32>(0)? == 0 {
            table.foreign_keys.push(ForeignKey {
                columns: Vec::new(),
                table: text(row, 1)?.unwrap_or_default(),
                references: Vec::new(),
                on_delete: Action::named(&text(row, 4)?.unwrap_or_default()),
                on_update: Action::named(&text(row, 5)?.unwrap_or_default()),
            });
        }
        if let Some(key) = table.foreign_keys.last_mut() {
            key.columns.extend(text(row, 2)?);
            key.references.extend(text(row, 3)?);
        }
    }
    Ok(())
}
