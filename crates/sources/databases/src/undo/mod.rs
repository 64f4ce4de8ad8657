//! Saving each change's reverse, and making it when the owner asks. No tool leads here.

mod check;
mod order;
mod past;
mod patches;
mod revert;
mod shelf;
mod triggers;

use std::time::Duration;

use jiff::Timestamp;
use keylend_gate::Failure;
use keylend_policy::text::{counted, reveal};
use keylend_store::{Engine, Home, Receipt, SourceRecord};
use past::{Recorded, Touched};
use revert::Reverter;
pub use shelf::{DAYS_KEPT, UndoStanding, standing, sweep};
use shelf::{Held, Stamped};
use tokio_util::sync::CancellationToken;

use crate::backends::Backends;
use crate::budget::Budget;
use crate::cell::Cell;
use crate::change::record::{Draft, Ending, Entry};
use crate::change::sql::Sql;
use crate::fault::{Fault, unsaved};
use crate::spreadsheets::Sheets;
use crate::statement::{LastWord, Staged, Statement, Transaction};

const LONGEST_UNDO: Duration = Duration::from_secs(10 * 60);
const MOST_ROWS_NAMED: usize = 20;

#[derive(Debug, thiserror::Error)]
pub enum UndoError {
    #[error(
        "That can't be undone: it has been already, it is over {DAYS_KEPT} days old, or it changed nothing that Keylend keeps."
    )]
    Unavailable,
    #[error(
        "Keylend can't yet tell whether that was saved: its database is out of reach, or still at it. Try again later."
    )]
    Unsettled,
    #[error("That database is no longer in Keylend, so the change can't be undone.")]
    NoDatabase,
    /// A sentence for each of the first rows, and one for the rest.
    #[error("Some of those rows have changed since, so nothing was undone. {}", .0.join(" "))]
    ChangedSince(Vec<String>),
    #[error("The table “{}” has been removed or has lost a column since, so nothing was undone.", reveal(.0))]
    LaidOutAnew(String),
    #[error("The headings or the delimiter of “{}” have changed since, so nothing was undone.", reveal(.0))]
    NewHeadings(String),
    #[error("Undoing this might reach rows that Keylend isn't allowed to see, so nothing was undone.")]
    Unseen,
    #[error("The database's automatic rules (triggers) are in the way, so nothing was undone. {}", reveal(.0))]
    Triggers(String),
    #[error(transparent)]
    Failed(#[from] Failure),
}

impl UndoError {
    fn changed_since(mut rows: Vec<String>) -> Self {
        let rest = rows.split_off(rows.len().min(MOST_ROWS_NAMED)).len() as u64;
        rows.extend((rest > 0).then(|| format!("And {}.", counted(rest, "more row"))));
        Self::ChangedSince(rows.iter().map(|row| reveal(row)).collect())
    }
}

impl From<UndoError> for Failure {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::Failed(failure) => failure,
            error => Self::new("internal_error", error.to_string()),
        }
    }
}

/// The record of a change that has been made, and not yet committed.
pub(crate) struct Reverse {
    pub draft: Draft,
    pub is_observed: bool,
    /// It added rows to a table with no key.
    pub may_have_twins: bool,
}

impl Reverse {
    /// The reverse is on disk before the change is, so there is never a change without one.
    pub fn commit_with(
        mut self,
        transaction: &mut dyn Transaction,
        home: &Home,
        source_id: &str,
        receipt: Receipt,
        last_word: LastWord<'_>,
    ) -> Result<(), Failure> {
        let schema = transaction.schema();
        let witness = if let Some(Staged { patch, witness }) = transaction.stage()? {
            self.draft = Draft::new(home).map_err(unsaved)?;
            self.draft.add(&Entry::Patch(patch)).map_err(unsaved)?;
            Some(witness)
        } else if self.may_have_twins && schema.engine == Engine::Mysql {
            let recorded = Recorded::read_draft(&mut self.draft, self.is_observed);
            recorded.and_then(|recorded| recorded.fitted(&schema, |steps| Ok(witness(steps, transaction)?)))?
        } else {
            witness(&[], transaction)?
        };
        let ending = Ending { source_id: source_id.into(), is_observed: self.is_observed, witness };
        let file = self.draft.add(&Entry::End(ending)).and_then(|()| self.draft.finish());
        let held = file.and_then(|file| Held::pending(home, file, source_id, receipt)).map_err(unsaved)?;
        let committed = transaction.commit(last_word);
        match committed {
            Ok(()) => held.keep(),
            Err(Failure::OutcomeUnknown(_)) => {}
            Err(_) => held.discard(),
        }
        committed
    }
}

/// Undoes a preview's own writes, and returns whether the database let it. It may not: an old row can break a
/// rule that was made after it.
pub(crate) fn rehearse(
    draft: &mut Draft,
    is_observed: bool,
    transaction: &mut dyn Transaction,
) -> Result<bool, Failure> {
    let schema = transaction.schema();
    let sql = Sql { schema: &schema, is_for_update: false };
    let undone = Recorded::read_draft(draft, is_observed).and_then(|recorded| {
        recorded.fitted(&schema, |steps| {
            Reverter::new(sql, transaction, is_observed).revert_all(steps)?;
            Ok(transaction.check_deferred()?)
        })
    });
    let is_refusal = |failure| {
        [Fault::Rule, Fault::BadValue, Fault::Forbidden, Fault::Other].iter().any(|fault| fault.caused(failure))
    };
    match &undone {
        Err(UndoError::Failed(failure)) if !is_refusal(failure) => Err(failure.clone()),
        undone => Ok(undone.is_ok()),
    }
}

/// The number by which the database later tells whether this transaction was committed. Postgres has one for each.
/// MySQL keeps no word of them, so there the rows tell, and twins by their count.
fn witness(steps: &[Vec<Touched<'_>>], transaction: &mut dyn Transaction) -> Result<Option<i64>, Failure> {
    let schema = transaction.schema();
    match schema.engine {
        Engine::Postgres => Ok(match transaction.value(&Statement::fixed("SELECT txid_current()"))? {
            Some(Cell::Integer(number)) => Some(number),
            _ => None,
        }),
        Engine::Mysql => check::twins(steps, Sql { schema: &schema, is_for_update: false }, transaction),
        Engine::Sqlite => Ok(None),
    }
}

/// Finds out whether the changes that a killed process was committing were made, and keeps or drops their reverses.
pub(crate) async fn settle(backends: &Backends, database: &SourceRecord, cancel: &CancellationToken) {
    let sheets = Sheets::of(backends.home(), database).ok();
    for held in Held::abandoned(backends.home(), &database.id) {
        let settled = match &sheets {
            Some(sheets) => patches::settle(held, sheets).map_err(Failure::from),
            None => {
                backends.transact(database, Budget::full(cancel), |transaction| settle_one(held, transaction)).await
            }
        };
        if let Err(error) = settled {
            tracing::warn!("whether an interrupted change was made will be checked again: {}", error.unquoted());
        }
    }
    if let Some(sheets) = sheets {
        sheets.sweep_drafts(|| shelf::has_pending(backends.home(), &database.id));
    }
}

fn settle_one(held: Held, transaction: &mut dyn Transaction) -> Result<(), Failure> {
    match is_in_effect(&held, transaction) {
        Ok(Some(true)) | Err(UndoError::LaidOutAnew(_)) => held.keep(),
        Ok(Some(false)) if held.witness.is_some() => held.mark_undone(&[]),
        Ok(Some(false)) => held.discard(),
        Ok(None) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Whether the change was committed, and its undoing was not. `None` while the server is still at it.
fn is_in_effect(held: &Held, transaction: &mut dyn Transaction) -> Result<Option<bool>, UndoError> {
    let (recorded, schema) = (Recorded::read(&held.file)?, transaction.schema());
    let witness = held.witness.or(recorded.ending.witness);
    if let (Engine::Postgres, Some(number)) = (schema.engine, witness) {
        let status = Statement { values: vec![number.into()], ..Statement::fixed("SELECT txid_status($1)") };
        match transaction.value(&status)?.as_ref().and_then(Cell::as_str) {
            Some("in progress") => return Ok(None),
            Some(status) => return Ok(Some((status == "committed") == held.witness.is_none())),
            None => {}
        }
    }
    let sql = Sql { schema: &schema, is_for_update: true };
    recorded.fitted(&schema, |steps| {
        let since = check::since(steps, &Stamped::new(), sql, transaction)?;
        let has_lost_a_twin = schema.engine == Engine::Mysql
            && (since.obstacles.is_empty() || held.witness.is_none())
            && check::twins(steps, sql, transaction)?.zip(witness).is_some_and(|(now, then)| now < then);
        Ok(Some(!(since.is_as_before || since.has_all_back || has_lost_a_twin)))
    })
}

/// Puts every row of a change back as it was, or none.
pub(crate) async fn undo(backends: &Backends, sources: &[SourceRecord], receipt: Receipt) -> Result<(), UndoError> {
    if shelf::is_pending(backends.home(), receipt) {
        return Err(UndoError::Unsettled);
    }
    let is_available = standing(backends.home(), receipt, Timestamp::now()) == Some(UndoStanding::Available);
    let held = Held::kept(backends.home(), receipt).filter(|_| is_available).ok_or(UndoError::Unavailable)?;
    let recorded = Recorded::read(&held.file)?;
    let database = sources.iter().find(|source| source.id == recorded.ending.source_id).ok_or(UndoError::NoDatabase)?;
    if let Some(patch) = recorded.patch {
        let (sheets, source_id) = (Sheets::of(backends.home(), database)?, database.id.clone());
        let reversing = tokio::task::spawn_blocking(move || patches::reverse(held, &patch, &source_id, &sheets));
        return reversing.await.map_err(Failure::from)?;
    }
    let budget = Budget::of(LONGEST_UNDO, &CancellationToken::new());
    let stamped = shelf::stamped(backends.home());
    backends.transact(database, budget, move |transaction| Ok(reverse(held, recorded, &stamped, transaction))).await?
}

fn reverse(
    mut held: Held,
    recorded: Recorded,
    stamped: &Stamped,
    transaction: &mut dyn Transaction,
) -> Result<(), UndoError> {
    let source_id = recorded.ending.source_id.clone();
    let (schema, is_observed) = (transaction.schema(), recorded.ending.is_observed);
    let sql = Sql { schema: &schema, is_for_update: true };
    recorded.fitted(&schema, |steps| {
        if schema.engine == Engine::Mysql {
            // The one zone in which every instant can be written. No AI app's call shares this connection.
            transaction.execute(&Statement::fixed("SET time_zone = '+00:00'"))?;
        }
        let since = check::since(steps, stamped, sql, transaction)?;
        // Added rows that have gone may only have been changed, or may yet be brought back.
        if since.is_as_before && steps.iter().flatten().any(|touched| touched.before.is_some()) {
            held.mark_undone(&[]);
            return Ok(());
        }
        if !since.obstacles.is_empty() {
            return Err(UndoError::changed_since(since.obstacles));
        }
        let witness = witness(steps, transaction)?.unwrap_or_default();
        let reverter = Reverter { survivors: since.survivors, ..Reverter::new(sql, transaction, is_observed) };
        let stamped = reverter.revert_all(steps)?;
        held.begin_undoing(&source_id, witness).map_err(unsaved)?;
        let committed = transaction.commit(&|| Ok(()));
        match committed {
            Ok(()) => held.mark_undone(&stamped),
            Err(Failure::OutcomeUnknown(_)) => {}
            Err(_) => held.keep(),
        }
        Ok(committed?)
    })
}
