//! The ledger's rows, inside one transaction.

use std::ops::ControlFlow;
use std::path::Path;

use keylend_kernel::{Catalog, Instance};
use keylend_store::{Fault, json_at, to_json};
use rusqlite::{Connection, Params, Row, ToSql, params};

use crate::{Commit, Refusal};

const COMMITS: &str = "SELECT recording, decision, by_person, snapshot
    FROM commits JOIN definitions ON definitions.id = definition";

pub struct Books<'a> {
    pub(crate) connection: &'a Connection,
    pub(crate) path: &'a Path,
}

/// Which of an entity's records are meant.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    pub entity: &'a str,
    pub state: Option<&'a str>,
    /// What their ids start with.
    pub prefix: &'a str,
    pub after: &'a str,
}

/// How many records of one version are in one state.
pub(crate) struct Count {
    pub version: u32,
    pub state: String,
    pub records: i64,
}

impl Books<'_> {
    pub(crate) fn instance(&self, entity: &str, id: &str) -> Result<Option<Instance>, Refusal> {
        let sql = "SELECT instance FROM subjects WHERE entity = ? AND id = ?";
        Ok(self.query(sql, [entity, id], |row| json_at(row, "instance"))?.pop())
    }

    pub(crate) fn existing(&self, entity: &str, id: &str) -> Result<Instance, Refusal> {
        self.instance(entity, id)?.ok_or_else(|| Refusal::NotFound { entity: entity.into(), id: id.into() })
    }

    /// Among the entities that are mounted together. Those of other sources are none of the caller's business.
    pub(crate) fn recorded(&self, record_id: &str, catalog: &Catalog) -> Result<Option<Commit>, Refusal> {
        let commits = self.query(&format!("{COMMITS} WHERE record_id = ?"), [record_id], commit_from)?;
        Ok(commits.into_iter().find(|commit| catalog.versions(&commit.decision.entity).next().is_some()))
    }

    pub(crate) fn erase(&self, entity: &str) -> Result<usize, Refusal> {
        let erase = |table: &str| self.connection.execute(&format!("DELETE FROM {table} WHERE entity = ?"), [entity]);
        self.checked(self.connection.pragma_update(None, "secure_delete", true))?;
        self.checked(erase("commits").and_then(|_| erase("definitions")).and_then(|_| erase("subjects")))
    }

    pub(crate) fn save(&self, commit: Commit) -> Result<Commit, Refusal> {
        let Commit { recording, definition, decision, is_by_person } = &commit;
        let Instance { entity, version, id, lifecycle_state, revision, .. } = &decision.result;
        let execute = |sql: &str, values: &[&dyn ToSql]| self.connection.prepare_cached(sql)?.execute(values);
        let save = || {
            execute("INSERT OR IGNORE INTO definitions VALUES (NULL, ?, ?, ?)", params![entity, version, definition])?;
            execute(
                "INSERT INTO subjects VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET state = ?4, instance = ?5",
                params![entity, id, version, lifecycle_state, to_json(&decision.result)?],
            )?;
            let (record_id, texts) = (&recording.record_id, [to_json(recording)?, to_json(decision)?]);
            let [recording, decision] = texts;
            execute(
                "INSERT INTO commits VALUES (?, ?, ?, ?, (SELECT id FROM definitions WHERE snapshot = ?), ?, ?, ?)",
                params![record_id, entity, id, revision, definition, is_by_person, recording, decision],
            )
        };
        self.checked(save()).map(|_| commit)
    }

    /// In the order of their ids.
    pub(crate) fn ids(&self, selection: Selection<'_>, limit: i64) -> Result<Vec<String>, Refusal> {
        self.select("id", selection, &format!("ORDER BY id LIMIT {limit}"), |row| row.get(0))
    }

    pub(crate) fn count(&self, selection: Selection<'_>) -> Result<i64, Refusal> {
        Ok(self.select("count(*)", selection, "", |row| row.get(0))?.pop().unwrap_or(0))
    }

    fn select<T>(
        &self,
        columns: &str,
        Selection { entity, state, prefix, after }: Selection<'_>,
        ending: &str,
        convert: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Refusal> {
        let in_state = if state.is_some() { "state = ?2" } else { "?2 IS NULL" };
        // One lower bound, since an index is searched by only one. No byte of UTF-8 is FF.
        let (start, from) = if prefix > after { (">=", prefix) } else { (">", after) };
        let range = format!("id {start} ?3 AND id < ?4 || CAST(x'FF' AS TEXT)");
        let sql = format!("SELECT {columns} FROM subjects WHERE entity = ?1 AND {in_state} AND {range} {ending}");
        self.query(&sql, params![entity, state, from, prefix], convert)
    }

    /// Newest first, of those whose ids or fields hold `sought`. Each comes with its place in that order.
    pub(crate) fn newest(
        &self,
        Selection { entity, state, .. }: Selection<'_>,
        sought: &str,
        before: i64,
        limit: u32,
    ) -> Result<Vec<(i64, Instance)>, Refusal> {
        let sql = "SELECT rowid, instance FROM subjects NOT INDEXED
            WHERE rowid < ?1 AND entity = ?2 AND state = coalesce(?3, state) AND (?4 = '' OR instr(lower(id), lower(?4))
                OR EXISTS (SELECT 1 FROM json_each(instance, '$.fields') WHERE instr(lower(value), lower(?4))))
            ORDER BY rowid DESC LIMIT ?5";
        self.query(sql, params![before, entity, state, sought, limit], |row| {
            Ok((row.get(0)?, json_at(row, "instance")?))
        })
    }

    pub(crate) fn counts(&self, entity: &str) -> Result<Vec<Count>, Refusal> {
        let sql = "SELECT version, state, count(*) FROM subjects WHERE entity = ? GROUP BY state, version";
        self.query(sql, [entity], |row| Ok(Count { version: row.get(0)?, state: row.get(1)?, records: row.get(2)? }))
    }

    /// The last definition of that version by which anything was decided.
    pub(crate) fn snapshot(&self, entity: &str, version: u32) -> Result<Option<String>, Refusal> {
        let sql = "SELECT snapshot FROM definitions WHERE entity = ? AND version = ? ORDER BY id DESC LIMIT 1";
        Ok(self.query(sql, params![entity, version], |row| row.get(0))?.pop())
    }

    /// Newest first.
    pub(crate) fn history(&self, entity: &str, id: &str, before: i64, limit: u32) -> Result<Vec<Commit>, Refusal> {
        let sql = format!(
            "{COMMITS} WHERE commits.entity = ? AND commits.id = ? AND revision < ? ORDER BY revision DESC LIMIT ?"
        );
        self.query(&sql, params![entity, id, before, limit], commit_from)
    }

    /// Gives each decision after that revision as JSON, oldest first, until `visit` has had enough.
    pub(crate) fn each_decision(
        &self,
        (entity, id): (&str, &str),
        after: i64,
        mut visit: impl FnMut(&str) -> serde_json::Result<ControlFlow<()>>,
    ) -> Result<(), Refusal> {
        let sql = "SELECT decision FROM commits WHERE entity = ? AND id = ? AND revision > ? ORDER BY revision";
        let mut statement = self.checked(self.connection.prepare_cached(sql))?;
        let mut rows = self.checked(statement.query(params![entity, id, after]))?;
        while let Some(row) = self.checked(rows.next())? {
            let decision = self.checked(row.get_ref(0).and_then(|text| Ok(text.as_str()?)))?;
            if visit(decision).map_err(|error| Fault::Damaged(error.to_string()).at(self.path))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn query<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        convert: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Refusal> {
        let statement = self.connection.prepare_cached(sql);
        self.checked(statement.and_then(|mut statement| statement.query_map(parameters, convert)?.collect()))
    }

    fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T, Refusal> {
        result.map_err(|error| Fault::from(error).at(self.path).into())
    }
}

fn commit_from(row: &Row<'_>) -> rusqlite::Result<Commit> {
    Ok(Commit {
        recording: json_at(row, "recording")?,
        definition: row.get("snapshot")?,
        decision: json_at(row, "decision")?,
        is_by_person: row.get("by_person")?,
    })
}
