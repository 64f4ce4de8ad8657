//! Finding the rows that a query would overwrite or delete, by selecting them first.

use std::collections::BTreeMap;

use keylend_gate::Sample;
use keylend_policy::rows::some_of;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::call::{self, array_in};
use crate::http::Errand;
use crate::{Account, Fault};

const PAGE: usize = 1000;
const MOST_PAGES: usize = 10;
const SAMPLE_ROWS: usize = 5;
const SAMPLE_COLUMNS: usize = 12;

pub(crate) struct Matches {
    rows: Vec<Value>,
    /// For rows that are arrays.
    columns: Vec<String>,
    /// Otherwise there are at least this many.
    pub is_all: bool,
}

/// The member at `path`, exactly as it was written.
pub(crate) fn raw_at<'a>(json: &'a str, path: &[&str]) -> Option<&'a str> {
    path.iter().try_fold(json, |json, key| {
        Some(serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok()?.get(*key)?.get())
    })
}

impl Matches {
    /// `database` and `condition` are JSON. `None` if the answer is not recognisable as rows.
    pub async fn find(
        account: &Account,
        database: &str,
        table: &str,
        condition: Option<&str>,
    ) -> Result<Option<Self>, Fault> {
        let mut found = Self { rows: Vec::new(), columns: Vec::new(), is_all: false };
        let condition = condition.map(|condition| format!(r#","where":{condition}"#)).unwrap_or_default();
        for _ in 0..MOST_PAGES {
            let offset =
                if found.rows.is_empty() { String::new() } else { format!(r#","offset":{}"#, found.rows.len()) };
            let select = format!(r#"{{"from":{}{condition},"limit":{PAGE}{offset}}}"#, Value::from(table));
            let arguments = format!(r#"{{"id":{database},"query":{{"select":{select}}}}}"#);
            let data = match call::account_tool(
                &account.http,
                &account.credential,
                Errand::Read,
                "prorm_run_query",
                &arguments,
            )
            .await
            {
                // The service may know no offset.
                Err(Fault::Refused { .. }) if !found.rows.is_empty() => break,
                answer => answer?.data().unwrap_or_default(),
            };
            let Some((holder, page)) = array_in(&data, &["rows", "results"]) else { return Ok(None) };
            if !page.is_empty() && found.rows.starts_with(page) {
                break;
            }
            found.columns = holder
                .get("columns")
                .and_then(|names| serde_json::from_value(names.clone()).ok())
                .unwrap_or(found.columns);
            found.rows.extend_from_slice(page);
            // A round number may be a limit of the service's own.
            let may_be_cut = page.len() >= 20 && page.len() % 5 == 0;
            found.is_all = !["more", "hasMore", "truncated"]
                .iter()
                .find_map(|key| holder.get(key)?.as_bool())
                .unwrap_or(may_be_cut);
            if found.is_all || page.is_empty() {
                break;
            }
        }
        Ok(Some(found))
    }

    pub fn count(&self) -> u64 {
        self.rows.len() as u64
    }

    /// The same in whatever order the rows came.
    pub fn digest(&self) -> [u8; 32] {
        let mut rows: Vec<_> = self.rows.iter().map(|row| Sha256::digest(row.to_string())).collect();
        rows.sort_unstable();
        rows.iter().fold(Sha256::new(), Digest::chain_update).finalize().into()
    }

    pub fn sample(&self) -> Option<Sample> {
        let shown = self.rows.len().min(SAMPLE_ROWS);
        let caption = if self.is_all { some_of(shown, self.count()) } else { format!("{shown} of the rows") };
        sample(caption, &self.rows, &self.columns)
    }
}

/// `rows` are objects, or arrays whose cells are `columns`.
pub(crate) fn sample(mut caption: String, rows: &[Value], columns: &[String]) -> Option<Sample> {
    let rows = rows.get(..SAMPLE_ROWS).unwrap_or(rows);
    let mut columns = columns.to_vec();
    for key in rows.iter().filter_map(Value::as_object).flat_map(|row| row.keys()) {
        if !columns.contains(key) {
            columns.push(key.clone());
        }
    }
    if rows.first()?.is_object() {
        columns.sort_by_key(|name| name != "id");
    }
    if columns.len() > SAMPLE_COLUMNS {
        caption += &format!(" ({SAMPLE_COLUMNS} of {} columns)", columns.len());
        columns.truncate(SAMPLE_COLUMNS);
    }
    let cell = |row: &Value, (index, name): (usize, &String)| match row.get(name).or_else(|| row.get(index)) {
        None => Some("(not given)".to_owned()),
        Some(Value::Null) => None,
        Some(Value::String(text)) => Some(text.clone()),
        Some(other) => Some(other.to_string()),
    };
    let rows = rows.iter().map(|row| columns.iter().enumerate().map(|column| cell(row, column)).collect()).collect();
    (!columns.is_empty()).then_some(Sample { caption, columns, rows, ..Sample::default() })
}
