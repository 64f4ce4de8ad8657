//! Running a select, straight into its answer's JSON.

use keylend_gate::Failure;
use sea_query::{Asterisk, Expr, ExprTrait, SelectStatement, SqliteQueryBuilder};

use super::statement::Cell;
use super::{Session, failure};
use crate::query::Selection;
use crate::schema::Table;

/// Escaped into a message, an answer may double, and MCP clients drop a connection at 10 MiB.
const LARGEST_ANSWER: usize = 4 << 20;

pub(crate) struct Page {
    pub json: String,
    pub rows: u64,
}

impl Session {
    pub fn select(&self, selection: &Selection<'_>) -> Result<Page, Failure> {
        let mut statement = self.prepare(selection.statement.build(SqliteQueryBuilder))?;
        let mut json = Vec::with_capacity(1024);
        json.extend(br#"{"columns":"#);
        let _ = serde_json::to_writer(&mut json, &selection.labels);
        json.extend(br#","rows":["#);

        let (mut count, mut more) = (0, false);
        let mut rows = statement.raw_query();
        'rows: while let Some(row) = rows.next().map_err(failure)? {
            more = count == selection.limit;
            if more {
                break;
            }
            let start = json.len();
            json.extend_from_slice(if count == 0 { b"[" } else { b",[" });
            for (index, label) in selection.labels.iter().enumerate() {
                let cell = Cell(row.get_ref(index).map_err(failure)?);
                if index > 0 {
                    json.push(b',');
                }
                if cell.size() <= LARGEST_ANSWER {
                    cell.write_json(&mut json);
                }
                if json.len().max(cell.size()) > LARGEST_ANSWER {
                    if count == 0 {
                        let message = format!(
                            "one row is over the 4 MiB that an answer may hold. Leave {label:?} out of \"columns\"."
                        );
                        return Err(Failure::new("result_too_large", message));
                    }
                    json.truncate(start);
                    more = true;
                    break 'rows;
                }
            }
            json.push(b']');
            count += 1;
        }
        json.extend_from_slice(if more { br#"],"more":true}"# } else { br#"],"more":false}"# });
        let json = String::from_utf8(json).map_err(|error| Failure::new("internal_error", error.to_string()))?;
        Ok(Page { json, rows: count })
    }

    pub fn count(&self, table: &Table) -> Result<u64, Failure> {
        let count =
            SelectStatement::new().expr(Expr::col(Asterisk).count()).from(table.name.clone()).build(SqliteQueryBuilder);
        let mut statement = self.prepare(count)?;
        let counted = statement.raw_query().next().and_then(|row| row.map_or(Ok(0), |row| row.get::<_, i64>(0)));
        Ok(counted.map_err(failure)?.unsigned_abs())
    }
}
