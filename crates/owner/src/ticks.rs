//! Checking the tables and columns that the owner has named against those that a database has.

use keylend_policy::Shown;
use keylend_policy::text::{listed, reveal, shorten};

use crate::{Owner, Problem, TableOutline};

const MOST_NAMED: usize = 30;

pub struct CheckedTicks {
    /// As the database spells them.
    pub shown: Shown,
    /// A sentence for each way in which what is hidden may still be learned.
    pub exposures: Vec<String>,
}

impl Owner {
    /// Each tick is a table, or else one of its columns, which hides the table's others.
    pub fn check_ticks(&self, database: &str, ticks: &[(&str, Option<&str>)]) -> Result<CheckedTicks, Problem> {
        let tables = self.tables(database).map_err(|problem| match problem {
            Problem::Failed { message, .. } => {
                Problem::failed(format!("The tables of “{}” can't be checked. {message}", reveal(database)))
            }
            problem => problem,
        })?;
        let mut shown = Shown::default();
        for &(table, column) in ticks {
            let table = find_named(&tables, |table| &table.name, table, database, "table")?;
            let columns = shown.0.entry(table.name.clone()).or_default();
            if let Some(column) = column {
                let column = find_named(&table.columns, |column| &column.name, column, &table.name, "column")?;
                columns.get_or_insert_default().insert(column.name.clone());
            }
        }
        Ok(CheckedTicks { exposures: exposures(&tables, &shown), shown })
    }
}

/// Case is ignored, unless two differ in nothing else.
pub fn find_named<'a, T>(
    all: &'a [T],
    name_of: fn(&T) -> &String,
    name: &str,
    whose: &str,
    what: &str,
) -> Result<&'a T, Problem> {
    let alike: Vec<&T> = all.iter().filter(|one| name_of(one).to_lowercase() == name.to_lowercase()).collect();
    if let Some(one) = alike.iter().find(|one| alike.len() == 1 || name_of(one) == name) {
        return Ok(one);
    }
    let near = if alike.is_empty() { all.iter().collect() } else { alike };
    let named = near.iter().take(MOST_NAMED).map(|one| format!("“{}”", name_of(one)));
    let known = match listed(named.chain((near.len() > MOST_NAMED).then(|| "more".into()))) {
        none if none.is_empty() => "none".into(),
        known => known,
    };
    Err(Problem::invalid(reveal(&format!("“{whose}” has no {what} “{}”. It has {known}.", shorten(name, 80)))))
}

fn exposures(tables: &[TableOutline], shown: &Shown) -> Vec<String> {
    let hides_some =
        |table: &TableOutline| table.columns.iter().any(|column| !shown.has_column(&table.name, &column.name));
    let (hides_any, mut sentences) = (tables.iter().any(hides_some), Vec::new());
    for table @ TableOutline { name, is_view, columns } in tables.iter().filter(|table| shown.has_table(&table.name)) {
        if *is_view && hides_any {
            sentences.push(format!(
                "“{name}” is a view: it shows whatever it was made to, even from tables and columns that are hidden."
            ));
        }
        let computed = columns.iter().filter(|column| column.is_computed && shown.has_column(name, &column.name));
        sentences.extend(computed.filter(|_| hides_some(table)).map(|column| {
            format!("“{}” is worked out from other columns of “{name}”, so it may give away hidden ones.", column.name)
        }));
    }
    sentences.iter().map(|sentence| reveal(sentence)).collect()
}
