//! One call's line in History, kept up to date as the call goes on.

use std::sync::Arc;

use keylend_policy::text::shorten;
use keylend_store::{Entry, EntryId, Outcome, Receipt, Recorder};

use crate::{Done, Failure, Reply};

const LONGEST_COMPLAINT: usize = 500;

pub(crate) struct Journal {
    recorder: Arc<Recorder>,
    /// Set once the line is on disk.
    id: Option<EntryId>,
    /// Boxed, since a call's futures hold several journals and are copied whole.
    pub entry: Box<Entry>,
    /// A line that is not yet on disk never goes there.
    pub is_quiet: bool,
}

impl Journal {
    pub fn new(recorder: Arc<Recorder>, entry: Entry) -> Self {
        Self { recorder, id: None, entry: entry.into(), is_quiet: false }
    }

    /// A line of its own, for the same call.
    pub fn another(&self) -> Self {
        Self::new(self.recorder.clone(), Entry { approved: false, answered_by: None, ..*self.entry.clone() })
    }

    pub fn receipt(&self) -> Option<Receipt> {
        self.id.map(|id| Receipt::of(id, &self.entry))
    }

    /// Returns once the line is on disk.
    pub async fn save(&mut self, outcome: Outcome) -> Result<(), Failure> {
        self.entry.outcome = outcome;
        let (recorder, id, entry) = (self.recorder.clone(), self.id, self.entry.clone());
        self.id = Some(tokio::task::spawn_blocking(move || recorder.save(id, &entry)).await??);
        Ok(())
    }

    pub async fn done(mut self, Done { reply, deed }: Done) -> Reply {
        self.entry.deed = deed;
        self.entry.detail = reply.complaint().map(|complaint| shorten(&complaint, LONGEST_COMPLAINT));
        let outcome = match (&self.entry.detail, self.entry.approved) {
            (Some(_), _) => Outcome::Failed,
            (None, true) => Outcome::Approved,
            (None, false) => Outcome::Done,
        };
        self.close(outcome).await;
        reply
    }

    pub async fn failed(mut self, failure: &Failure) {
        self.entry.detail = Some(failure.to_string());
        self.close(failure.outcome()).await;
    }

    async fn close(mut self, outcome: Outcome) {
        if self.id.is_none() {
            if !self.is_quiet {
                self.recorder.note(Entry { outcome, ..*self.entry });
            }
        } else if let Err(error) = self.save(outcome).await {
            tracing::error!("a call's outcome is missing from History: {error}");
        }
    }
}
