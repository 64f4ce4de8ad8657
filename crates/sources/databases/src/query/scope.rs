//! The tables that one query has in play, and which column a name means among them.

use std::cell::RefCell;

use keylend_gate::Failure;
use keylend_policy::text::shorten;
use sea_query::Expr;

use super::choices;
use crate::form::Form;
use crate::schema::{Column, Note, Table};

#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    /// The table's own name, unless a join gave it another.
    pub alias: &'a str,
    pub table: &'a Table,
    /// Its name in the statement, where no name of the model's goes. A write has only one table, and needs none.
    pub tag: Option<&'static str>,
}

#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub alias: &'a str,
    pub column: &'a Column,
    tag: Option<&'static str>,
}

/// A column, or something worked out from columns.
#[derive(Clone)]
pub(super) struct Operand {
    pub expr: Expr,
    pub form: Form,
    pub may_be_null: bool,
    /// Its type says nothing of dates or numbers.
    pub is_text: bool,
    pub note: Option<Note>,
}

impl Operand {
    /// For sorting, ranges and arithmetic, all of which would be wrong on numbers or dates that are kept as text.
    pub fn settled(self, name: &str) -> Result<Self, Failure> {
        match self.note.as_ref().filter(|note| note.is_question) {
            None => Ok(self),
            Some(Note { text, .. }) => Err(Failure::new(
                "column_unclear",
                format!("{:?} can't be sorted, compared by size or calculated with. {text}", shorten(name, 80)),
            )),
        }
    }

    pub fn comparable(self) -> Expr {
        self.form.comparable(self.expr)
    }
}

/// The tables, and the columns with notes that the query has used so far.
pub(super) struct Scope<'a>(pub Vec<Named<'a>>, RefCell<Vec<Found<'a>>>);

impl<'a> Named<'a> {
    pub fn columns(self) -> impl Iterator<Item = Found<'a>> {
        self.table.columns.iter().map(move |column| Found { alias: self.alias, column, tag: self.tag })
    }

    pub fn column(self, name: &str) -> Option<Found<'a>> {
        self.table.column(name).map(|column| Found { alias: self.alias, column, tag: self.tag })
    }

    /// What follows "<alias>." in `name`.
    pub fn unqualified(self, name: &str) -> Option<&str> {
        let without_schema = self.table.storage.qualified.as_ref().filter(|_| self.alias == self.table.name);
        [self.alias].into_iter().chain(without_schema.map(|(_, own)| own.as_str())).find_map(|known| {
            let (alias, rest) = name.split_at_checked(known.len())?;
            rest.strip_prefix('.').filter(|_| alias.eq_ignore_ascii_case(known))
        })
    }
}

impl Found<'_> {
    pub fn expr(self) -> Expr {
        self.tag.map_or_else(|| self.column.expr(), |tag| self.column.expr_in(tag))
    }

    pub fn operand(self) -> Operand {
        let declared = self.column.declared_type.as_bytes();
        let is_text = declared.is_empty()
            || declared
                .windows(4)
                .any(|word| [b"TEXT", b"CHAR", b"CLOB"].iter().any(|text| word.eq_ignore_ascii_case(*text)));
        Operand {
            expr: self.expr(),
            form: self.column.form,
            may_be_null: !self.column.not_null,
            is_text,
            note: self.column.note.clone(),
        }
    }

    pub fn qualified(self) -> String {
        format!("{}.{}", self.alias, self.column.name)
    }
}

impl<'a> Scope<'a> {
    pub fn of(table: &'a Table, tag: Option<&'static str>) -> Self {
        Self(vec![Named { alias: &table.name, table, tag }], RefCell::default())
    }

    pub fn columns(&self) -> impl Iterator<Item = Found<'a>> {
        self.0.iter().flat_map(|named| named.columns())
    }

    /// The shortest name that can only mean this column.
    pub fn label(&self, found: Found<'_>) -> String {
        if self.0.len() == 1 { found.column.name.clone() } else { found.qualified() }
    }

    /// Two tables' names may differ only in case or schema, so the one that is spelled out comes first.
    fn qualified(&self, name: &str) -> Option<Found<'a>> {
        let found = self.0.iter().filter_map(|named| named.column(named.unqualified(name)?));
        found.min_by_key(|found| !name.starts_with(found.alias))
    }

    pub fn used(&self, found: Found<'a>) -> Found<'a> {
        let mut noted = self.1.borrow_mut();
        if found.column.note.is_some() && noted.iter().all(|known| !std::ptr::eq(known.column, found.column)) {
            noted.push(found);
        }
        found
    }

    pub fn notes(&self) -> Vec<String> {
        let note = |found: &Found<'_>| Some(format!("{}: {}", self.label(*found), found.column.note.as_ref()?.text));
        self.1.borrow().iter().filter_map(note).collect()
    }

    pub fn find(&self, name: &str) -> Result<Found<'a>, Failure> {
        self.look_up(name).map(|found| self.used(found))
    }

    /// A column's own name may hold a dot, so the whole is tried before "table.column".
    fn look_up(&self, name: &str) -> Result<Found<'a>, Failure> {
        let mut bare = self.0.iter().filter_map(|named| named.column(name));
        match (bare.next(), bare.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => Err(Failure::invalid(format!(
                "more than one table has a column {name:?}. Write {:?} or {:?}.",
                first.qualified(),
                second.qualified()
            ))),
            (None, _) => self.qualified(name).ok_or_else(|| {
                let labels: Vec<String> = self.columns().map(|found| self.label(found)).collect();
                let known = choices(name, labels.iter().map(String::as_str));
                let hint = match name.to_ascii_lowercase().as_str() {
                    "asc" | "desc" => r#" An order is a list of pairs: [["id", "desc"]]."#,
                    _ if name.contains('(') => r#" For counts and sums, use "aggregates": [{"fn": "count"}]."#,
                    _ => "",
                };
                Failure::new("unknown_column", format!("there is no column {:?}.{hint} {known}", shorten(name, 80)))
            }),
        }
    }
}
