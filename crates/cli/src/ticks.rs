//! The options that say which tables and columns a token may see.

use std::collections::BTreeMap;
use std::io::{Write, stderr};

use clap::Args;
use keylend_owner::{Owner, Problem, Terms};
use keylend_policy::Shown;
use keylend_policy::text::{listed, reveal};

#[derive(Args)]
pub struct TickOptions {
    /// Show this table, and hide those of its database that are not named; repeat for more
    #[arg(long = "table", num_args = 2, value_names = ["DATABASE", "TABLE"])]
    tables: Vec<String>,
    /// Show this column, and hide those of its table that are not named; repeat for more
    #[arg(long = "column", num_args = 3, value_names = ["DATABASE", "TABLE", "COLUMN"])]
    columns: Vec<String>,
    /// Show the whole of this database again
    #[arg(long, value_name = "DATABASE")]
    all_tables: Vec<String>,
}

impl TickOptions {
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty() && self.columns.is_empty() && self.all_tables.is_empty()
    }

    /// A database that is named gets exactly these ticks. The others keep theirs, for as long as they are given.
    pub fn apply_to(&self, owner: &Owner, terms: &mut Terms) -> Result<(), Problem> {
        let given = |name: &str| terms.sources.iter().find(|source| source.to_lowercase() == name.to_lowercase());
        let require_given = |name: &str| {
            let refusal = || Problem::invalid(format!("“{}” is not among the data that it is given.", reveal(name)));
            given(name).cloned().ok_or_else(refusal)
        };
        let mut ticked: BTreeMap<String, Vec<(&str, Option<&str>)>> = BTreeMap::new();
        for [database, table] in self.tables.as_chunks().0 {
            ticked.entry(require_given(database)?).or_default().push((table, None));
        }
        for [database, table, column] in self.columns.as_chunks().0 {
            ticked.entry(require_given(database)?).or_default().push((table, Some(column)));
        }
        let still_given = |(name, shown): (&String, &Shown)| Some((given(name)?.clone(), shown.clone()));
        let mut shown: BTreeMap<_, _> = terms.shown.iter().filter_map(still_given).collect();
        for database in &self.all_tables {
            shown.remove(&require_given(database)?);
        }
        for (database, ticks) in ticked {
            let checked = owner.check_ticks(&database, &ticks)?;
            for exposure in checked.exposures {
                let _ = writeln!(stderr(), "keylend: In {database}, {exposure}");
            }
            shown.insert(database, checked.shown);
        }
        terms.shown = shown;
        Ok(())
    }
}

/// "In shop it sees only customers (city, id) and orders.", for each database that has ticks.
pub fn sentences(terms: &Terms) -> impl Iterator<Item = String> {
    terms.shown.iter().map(|(database, Shown(tables))| {
        let tables = tables.iter().map(|(table, columns)| match columns {
            Some(columns) => format!("{table} ({})", columns.iter().cloned().collect::<Vec<_>>().join(", ")),
            None => table.clone(),
        });
        match listed(tables) {
            none if none.is_empty() => format!("In {database} it sees no table."),
            tables => reveal(&format!("In {database} it sees only {tables}.")),
        }
    })
}
