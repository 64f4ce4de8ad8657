//! Telling an AI app how long work is getting on.

use std::sync::Arc;
use std::time::Duration;

use keylend_wire::{Members, Requester};

pub(crate) const REPORTED_EVERY: Duration = Duration::from_millis(100);

pub(crate) struct Reporter {
    requester: Option<Arc<dyn Requester>>,
    last: Option<u64>,
}

impl Reporter {
    pub fn new(requester: Option<Arc<dyn Requester>>) -> Self {
        Self { requester: requester.filter(|requester| requester.wants_progress()), last: None }
    }

    /// MCP wants each report to be higher than the last.
    pub fn tell(&mut self, percent: u64) {
        if let Some(requester) = self.requester.as_ref().filter(|_| self.last < Some(percent)) {
            self.last = Some(percent);
            requester.progress(Members::default().with("progress", percent.to_string()).with("total", "100"));
        }
    }
}
