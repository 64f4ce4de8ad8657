//! The tables and columns of a database that a token may see.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The ticked tables, each with its ticked columns, or with none named for all of them. What is not ticked is hidden,
/// so a table that is made or renamed later is too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Shown(pub BTreeMap<String, Option<BTreeSet<String>>>);

impl Shown {
    pub fn has_table(&self, table: &str) -> bool {
        self.0.contains_key(table)
    }

    pub fn has_whole(&self, table: &str) -> bool {
        self.0.get(table) == Some(&None)
    }

    pub fn has_column(&self, table: &str, column: &str) -> bool {
        self.0.get(table).is_some_and(|columns| columns.as_ref().is_none_or(|columns| columns.contains(column)))
    }

    /// What both show.
    pub(crate) fn within(&self, other: &Self) -> Self {
        let shared = self.0.iter().filter_map(|(table, ours)| {
            let columns = match (ours, other.0.get(table)?) {
                (Some(ours), Some(theirs)) => Some(ours & theirs),
                (ours, theirs) => ours.clone().or_else(|| theirs.clone()),
            };
            Some((table.clone(), columns))
        });
        Self(shared.collect())
    }
}
