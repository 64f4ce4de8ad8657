//! Taking back what an AI app did.

use jiff::Timestamp;
use keylend_databases::undo::{self, UndoError, UndoStanding};
use keylend_databases::{Keeper, library};
use keylend_gate::Sample;
use keylend_policy::{Verb, registry};
use keylend_store::{Entry, EntryId, Outcome, Receipt};

use crate::{Owner, Problem, online};

impl Owner {
    /// Puts back every row that this line of History changed, or none, or the database that it deleted.
    pub fn undo_change(&self, id: EntryId) -> Result<(), Problem> {
        let entry =
            self.activity()?.entry(id)?.ok_or_else(|| Problem::invalid(format!("History has no line {id}.")))?;
        let receipt = Receipt::of(id, &entry);
        if removed_a_database(&entry) && library::can_bring_back(&self.state, receipt) {
            library::bring_back(&self.state, receipt)?;
        } else {
            self.settle_changes()?;
            let sources = self.state.read(|records| records.sources())?;
            online(Keeper::new(self.state.home()).undo(&sources, receipt))?;
        }
        let who = entry.asker.as_deref().unwrap_or("you");
        self.record(Verb::Undo, format!("this: {who} {}", entry.deed.past()), None);
        Ok(())
    }

    /// Erases undo records that are past their time, and finds out what became of any change that was being saved
    /// when its process died, which may take a database's server to tell.
    pub fn settle_changes(&self) -> Result<(), Problem> {
        undo::sweep(self.state.home(), Timestamp::now());
        let sources = self.state.read(|records| records.sources())?;
        online(async {
            Keeper::new(self.state.home()).settle(&sources).await;
            Ok::<_, Problem>(())
        })
    }

    /// Up to 100 more of the rows behind one of a prompt's samples.
    pub fn listed_rows(&self, listing: &str, sample: usize, offset: usize) -> Result<Sample, Problem> {
        let page = keylend_databases::listed_rows(self.state.home(), listing, sample, offset);
        page.map_err(|error| Problem::failed(format!("Those rows can't be shown: {}.", error.kind())))
    }

    pub(crate) fn undo_standing(&self, id: EntryId, entry: &Entry) -> Option<UndoStanding> {
        let is_by_a_tool = entry.tool.as_ref().is_some_and(|tool| tool.starts_with("db_"));
        // A process that was killed may have got as far as the commit.
        let may_be_done = matches!(entry.outcome, Outcome::Done | Outcome::Approved | Outcome::Unknown);
        let receipt =
            Some(Receipt::of(id, entry)).filter(|_| is_by_a_tool && may_be_done && entry.deed.verb != Verb::Read)?;
        if removed_a_database(entry) {
            return library::can_bring_back(&self.state, receipt).then_some(UndoStanding::Available);
        }
        undo::standing(self.state.home(), receipt, Timestamp::now())
    }
}

fn removed_a_database(entry: &Entry) -> bool {
    entry.tool.as_ref().and_then(|tool| tool.strip_prefix("db_")) == Some(registry::DELETE_DATABASE.suffix)
}

impl From<UndoError> for Problem {
    fn from(error: UndoError) -> Self {
        match error {
            UndoError::ChangedSince(rows) => {
                Self::ChangedSince { message: UndoError::ChangedSince(rows.clone()).to_string(), rows }
            }
            UndoError::Failed(failure) => failure.into(),
            error => Self::failed(error),
        }
    }
}
