//! Reading TOML, with the place of each table.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Item, TableLike};

use super::{Block, Flaw, Member, Mistake};

pub(super) fn parse(text: &str) -> Result<(Value, Block), Flaw> {
    let document = toml_edit::Document::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        match error.message() {
            said if said.contains("duplicate key") => Flaw::at(text, offset, Mistake::RepeatedInToml),
            said if said.contains("escape") || said.contains("unicode value") => {
                Flaw::at(text, offset, Mistake::SingleBackslash)
            }
            _ => Flaw::near(text, offset, "TOML"),
        }
    })?;
    Ok((value_of(document.as_item()), block(document.as_table(), None)))
}

fn value_of(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => plain(value),
        Item::Table(table) => members_of(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| members_of(table)).collect(),
    }
}

fn plain(value: &toml_edit::Value) -> Value {
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(number) => (*number.value()).into(),
        toml_edit::Value::Float(number) => (*number.value()).into(),
        toml_edit::Value::Boolean(truth) => (*truth.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(plain).collect(),
        toml_edit::Value::InlineTable(table) => members_of(table),
    }
}

fn members_of(table: &dyn TableLike) -> Value {
    table.iter().map(|(name, item)| (name, value_of(item))).collect()
}

fn block(table: &dyn TableLike, braces: Option<Range<usize>>) -> Block {
    let member = |(name, item): (&str, &Item)| {
        let mut parts = Vec::new();
        collect_parts(item, &mut parts);
        let value = match item {
            Item::Value(value) if !is_dotted(item) => value.span().unwrap_or_default(),
            _ => parts.iter().max_by_key(|part| part.end).cloned().unwrap_or_default(),
        };
        let start = table.key(name).and_then(toml_edit::Key::span).map_or(value.start, |key| key.start);
        let braces = (item.is_inline_table() && !is_dotted(item)).then(|| value.clone());
        Member { parts, ..Member::new(name, start, value, item.as_table_like().map(|table| block(table, braces))) }
    };
    Block { braces, members: table.iter().map(member).collect() }
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(TableLike::is_dotted)
}

/// A table's part runs from its header to its last value, so it takes in the comments between them.
fn collect_parts(item: &Item, parts: &mut Vec<Range<usize>>) {
    let tables: Vec<&toml_edit::Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        Item::Value(_) | Item::None => return parts.extend(item.span()),
    };
    for table in tables {
        if let Some(header) = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()) {
            let ends = table.get_values().into_iter().filter_map(|(_, value)| value.span()).map(|span| span.end);
            parts.push(header.start..ends.fold(header.end, usize::max));
        }
        table.iter().for_each(|(_, item)| collect_parts(item, parts));
    }
}
