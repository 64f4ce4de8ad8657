//! What is common to queries on any source: their verbs, and the owner's words for rows.

use crate::text::{counted, grouped, shorten};
use crate::{Capability, Deed, Effect, Verb};

/// What a described query does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryVerb {
    Select,
    Insert,
    Update,
    Delete,
    Upsert,
}

impl QueryVerb {
    pub const NAMED: [(&str, Self); 5] = [
        ("select", Self::Select),
        ("insert", Self::Insert),
        ("update", Self::Update),
        ("delete", Self::Delete),
        ("upsert", Self::Upsert),
    ];
    /// The keys under which a verb names its table.
    pub const TABLE_KEYS: [&str; 3] = ["from", "into", "table"];

    pub const fn demands(self) -> (Capability, Effect) {
        match self {
            Self::Select => (Capability::DataRead, Effect::Reads),
            Self::Insert => (Capability::DataWrite, Effect::Adds),
            Self::Update | Self::Delete | Self::Upsert => (Capability::DataWrite, Effect::Destroys),
        }
    }
}

/// Whether deleting this many rows takes a typed name as well as a click.
pub const fn is_bulk(deleted: u64, empties_table: bool) -> bool {
    deleted >= 1000 || (empties_table && deleted > 1)
}

/// "5 of the 41 rows"
pub fn some_of(shown: usize, all: u64) -> String {
    match all {
        1 => "The row".to_owned(),
        _ if shown as u64 >= all => format!("All {all} rows"),
        _ => format!("{shown} of the {} rows", grouped(all)),
    }
}

/// "delete 41 orders from Shop". Without a count: "delete orders from Shop".
pub fn deed(verb: QueryVerb, count: Option<u64>, table: &str, database: &str) -> Deed {
    let (verb, preposition) = match verb {
        QueryVerb::Select => (Verb::Read, "from"),
        QueryVerb::Insert => (Verb::Add, "to"),
        QueryVerb::Update => (Verb::Change, "in"),
        QueryVerb::Delete => (Verb::Delete, "from"),
        QueryVerb::Upsert => (Verb::Save, "in"),
    };
    Deed::new(verb, format!("{} {preposition} {database}", rows(count, table)))
}

/// "41 orders" where the table's name reads as a plural noun, and otherwise "41 rows of “stock”".
pub fn rows(count: Option<u64>, table: &str) -> String {
    let quoted = || format!("“{}”", shorten(table, 60));
    match (count, plural_noun(table)) {
        (None, Some(noun)) => noun,
        (None, None) => format!("rows of {}", quoted()),
        // After "es", dropping the "s" may not leave the singular.
        (Some(1), Some(noun)) if !noun.ends_with("es") => format!("1 {}", noun.trim_end_matches('s')),
        (Some(count @ (0 | 2..)), Some(noun)) => format!("{} {noun}", grouped(count)),
        (Some(count), _) => format!("{} of {}", counted(count, "row"), quoted()),
    }
}

/// Short and plain, so that a table's name can't rewrite the sentence that it stands in.
fn plural_noun(table: &str) -> Option<String> {
    let noun = table.to_ascii_lowercase().replace('_', " ");
    let is_word = |word: &str| (3..=14).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_plural = noun.ends_with('s') && !["ss", "us", "is"].iter().any(|ending| noun.ends_with(ending));
    (is_plural && noun.split(' ').count() <= 2 && noun.split(' ').all(is_word)).then_some(noun)
}

#[cfg(test)]
mod tests {
    use super::rows;

    #[test]
    fn a_table_is_a_noun_only_when_it_reads_as_one() {
        for (count, table, words) in [
            (41, "orders", "41 orders"),
            (1, "Orders", "1 order"),
            (1200, "order_items", "1,200 order items"),
            (1, "categories", "1 row of “categories”"),
            (2, "status", "2 rows of “status”"),
            (2, "nothing_but_harmless_copies", "2 rows of “nothing_but_harmless_copies”"),
        ] {
            assert_eq!(rows(Some(count), table), words);
        }
    }
}
