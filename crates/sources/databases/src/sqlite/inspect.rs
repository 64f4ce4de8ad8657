//! Reading a database's schema.

use rusqlite::{Connection, ErrorCode, Row};

use crate::schema::{Column, ForeignKey, Table, TableKind};

/// SQLite's own tables, and those in which a virtual table keeps its index, are left out.
const TABLES: &str = r"
    SELECT list.name, list.type, stored.sql,
           list.name COLLATE NOCASE IN (SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger')
    FROM sqlite_schema AS stored JOIN pragma_table_list(stored.name) AS list
    WHERE stored.type IN ('table', 'view') AND list.type != 'shadow' AND stored.name NOT LIKE 'sqlite\_%' ESCAPE '\'
    ORDER BY stored.rowid";
const COLUMNS: &str =
    r#"SELECT name, type, "notnull", dflt_value, hidden, pk FROM pragma_table_xinfo(?) WHERE hidden != 1"#;
const FOREIGN_KEYS: &str = r#"SELECT seq, "table", "from", "to", on_delete FROM pragma_foreign_key_list(?)"#;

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
    // A foreign key that names no columns means its parent's primary key.
    let primary_keys: Vec<_> = tables.iter().map(|table| (table.name.clone(), table.primary_key.clone())).collect();
    for key in tables.iter_mut().flat_map(|table| &mut table.foreign_keys).filter(|key| key.references.is_empty()) {
        let parent = primary_keys.iter().find(|(name, _)| name.eq_ignore_ascii_case(&key.table));
        key.references = parent.map(|(_, columns)| columns.clone()).unwrap_or_default();
    }
    Ok(tables)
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
    Ok(Table {
        name: text(row, 0)?.unwrap_or_default(),
        kind,
        columns: Vec::new(),
        primary_key: Vec::new(),
        foreign_keys: Vec::new(),
        definition: text(row, 2)?
            .filter(has_checks)
            .map(|sql| sql.lines().map(str::trim).collect::<Vec<_>>().join("\n")),
        has_triggers: row.get(3)?,
        unreadable: None,
    })
}

fn read_columns(connection: &Connection, table: &mut Table) -> rusqlite::Result<()> {
    let mut key: Vec<(u32, String)> = Vec::new();
    let mut statement = connection.prepare_cached(COLUMNS)?;
    let mut rows = statement.query([&table.name])?;
    while let Some(row) = rows.next()? {
        let column = Column {
            name: text(row, 0)?.unwrap_or_default(),
            declared_type: text(row, 1)?.unwrap_or_default(),
            not_null: row.get(2)?,
            default: text(row, 3)?,
            generated: row.get(4)?,
        };
        if let place @ 1.. = row.get(5)? {
            key.push((place, column.name.clone()));
        }
        table.columns.push(column);
    }
    key.sort();
    table.primary_key = key.into_iter().map(|(_, name)| name).collect();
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
                on_delete: text(row, 4)?.unwrap_or_default().to_lowercase(),
            });
        }
        if let Some(key) = table.foreign_keys.last_mut() {
            key.columns.extend(text(row, 2)?);
            key.references.extend(text(row, 3)?);
        }
    }
    Ok(())
}
