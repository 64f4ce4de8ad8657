//! How long work may go on.

use std::time::{Duration, Instant};

use keylend_gate::Failure;
use tokio_util::sync::CancellationToken;

use crate::fault::Fault;

pub(crate) const LONGEST_QUERY: Duration = Duration::from_secs(30);
pub(crate) const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Budget {
    deadline: Instant,
    pub lock_wait: Duration,
    cancel: CancellationToken,
}

impl Budget {
    pub fn full(cancel: &CancellationToken) -> Self {
        Self::of(LONGEST_QUERY, cancel)
    }

    pub fn of(time: Duration, cancel: &CancellationToken) -> Self {
        Self { deadline: Instant::now() + time, lock_wait: LONGEST_LOCK_WAIT, cancel: cancel.clone() }
    }

    pub fn brief(time: Duration, cancel: &CancellationToken) -> Self {
        Self { lock_wait: Duration::ZERO, ..Self::of(time, cancel) }
    }

    pub fn is_spent(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() > self.deadline
    }

    pub fn check(&self) -> Result<(), Failure> {
        if self.is_spent() { Err(self.explain(Fault::Timeout.into())) } else { Ok(()) }
    }

    /// Tells a cancellation from the timeout that an engine takes it for.
    pub fn explain(&self, failure: Failure) -> Failure {
        if self.cancel.is_cancelled() { Failure::Cancelled } else { failure }
    }

    /// Drops `work` when the budget is spent.
    pub async fn allow<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Failure::Cancelled),
            outcome = work => outcome,
            () = tokio::time::sleep_until(self.deadline.into()) => Err(Fault::Timeout.into()),
        }
    }
}
