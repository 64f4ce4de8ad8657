//! What History lets go of. A flood of reads or refusals can push out only others of its kind.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, params};

use super::{Activity, EntryId};
use crate::StoreError;
use crate::database::Survives;

/// Lines.
pub(super) const THINNED_EVERY: i64 = 10_000;
const KEPT_WHOLE: i64 = 1_000_000;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(366 * 24);
/// However old they look, since the clock may be wrong.
const ALWAYS_KEPT: i64 = 10_000;
const BATCH: i64 = 2 * THINNED_EVERY;
const ROUTINE: &str = r#"asker IS NOT NULL AND NOT approved AND outcome != '"declined"' AND (
    outcome IN ('"refused"', '"failed"', '"withdrawn"', '"unanswered"')
    OR coalesce(is_read, verb IN ('"read"', '"list"', '"check"')))"#;

impl Activity {
    /// Recording does this too, a little at a time.
    pub fn thin(&self, now: Timestamp) -> Result<(), StoreError> {
        while !self.database.lock().read(|connection| due(connection, now))?.is_empty()
            && self.write(Survives::Crash, |connection| thin(connection, now))?
        {}
        Ok(())
    }
}

/// A range of ids, and which of its lines go.
struct Stretch {
    after: EntryId,
    through: EntryId,
    condition: String,
}

fn due(connection: &Connection, now: Timestamp) -> rusqlite::Result<Vec<Stretch>> {
    let sql = "SELECT id, (SELECT max(id) FROM entries), (SELECT thinned FROM marks) FROM entries ORDER BY id LIMIT 1";
    let ends = connection.query_row(sql, [], |row| <(EntryId, EntryId, EntryId)>::try_from(row)).optional()?;
    let Some((oldest, newest, thinned)) = ends else { return Ok(Vec::new()) };
    let cutoff = now.as_millisecond() - KEPT_FOR.as_secs() * 1000;
    let stretch = |after: EntryId, last: EntryId, condition| {
        (after < last).then(|| Stretch { after, through: last.min(after + BATCH), condition })
    };
    // A line that a wrong clock dated ahead must not shield those after it.
    let first_old = "SELECT id FROM (SELECT id, at FROM entries WHERE id >= ? ORDER BY id LIMIT 1000) WHERE at < ?";
    let first_old: Option<EntryId> = connection.query_row(first_old, [oldest, cutoff], |row| row.get(0)).optional()?;
    let old = first_old.and_then(|first| stretch(first - 1, newest - ALWAYS_KEPT, format!("at < {cutoff}")));
    Ok(old.into_iter().chain(stretch(thinned, newest - KEPT_WHOLE, ROUTINE.into())).collect())
}

/// Returns whether anything was due.
pub(super) fn thin(connection: &Connection, now: Timestamp) -> rusqlite::Result<bool> {
    let due = due(connection, now)?;
    for Stretch { after, through, condition } in &due {
        let lines = format!("FROM entries WHERE id > ?1 AND id <= ?2 AND ({condition})");
        let indexed =
            format!("DELETE FROM search WHERE rowid IN (SELECT id {lines} AND id <= (SELECT indexed FROM marks))");
        connection.execute(&indexed, [after, through])?;
        connection.execute(&format!("DELETE {lines}"), [after, through])?;
        connection.execute("UPDATE marks SET thinned = ?1 WHERE ?2", params![through, condition == ROUTINE])?;
    }
    Ok(!due.is_empty())
}
