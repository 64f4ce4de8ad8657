//! Telling a slow server from one that has hung.

use std::sync::Weak;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use crate::ClientError;
use crate::client::Link;
use crate::inbox::{Ledger, Pending, Weight};

/// For each beat. A server that asks without reading must not fill our memory with replies.
pub(crate) const MOST_REPLIES: u32 = 1000;
const BEAT: Duration = Duration::from_secs(5);
const PING_AFTER: Duration = Duration::from_secs(15);
/// With a beat added, still under the minute after which AI apps give up.
const HUNG_AFTER: Duration = Duration::from_secs(45);
/// Stopping a server in the middle of a change could damage what it keeps.
const HUNG_IN_CHANGE_AFTER: Duration = Duration::from_secs(10 * 60);
const LONGEST_REQUEST: Duration = Duration::from_secs(60 * 60);

/// The server has been asked something, and has given no sign of life since. Cancelling doesn't clear that.
#[derive(Clone, Copy)]
pub(crate) struct Debt {
    since: Instant,
    is_change: bool,
}

impl Ledger {
    pub fn owe(&mut self, weight: Weight, since: Instant) {
        if matches!(weight, Weight::Read | Weight::Change) {
            self.debt.get_or_insert(Debt { since, is_change: false }).is_change |= weight == Weight::Change;
        }
    }

    pub fn heard(&mut self) {
        let weights = || self.pending.values().map(|pending| pending.weight);
        let is_change = weights().any(|weight| weight == Weight::Change);
        let is_owed = is_change || weights().any(|weight| weight == Weight::Read);
        self.debt = is_owed.then(|| Debt { since: Instant::now(), is_change });
    }

    /// Returns whether there was one left.
    pub fn spend_reply(&mut self) -> bool {
        self.replies_left.checked_sub(1).map(|left| self.replies_left = left).is_some()
    }

    fn beat(&mut self) -> Option<Debt> {
        self.replies_left = MOST_REPLIES;
        let is_overdue = |it: &&mut Pending| it.weight != Weight::Standing && it.since.elapsed() > LONGEST_REQUEST;
        for pending in self.pending.values_mut().filter(is_overdue) {
            // It stays in the ledger for its caller to withdraw, which tells the server.
            let answer = std::mem::replace(&mut pending.answer, oneshot::channel().0);
            let _ = answer.send(Err(ClientError::Silent(LONGEST_REQUEST.as_secs())));
        }
        if self.pending.values().any(|pending| pending.waits_on_user()) {
            self.heard();
        }
        self.debt
    }
}

pub(crate) async fn watch(link: Weak<Link>) {
    loop {
        sleep(BEAT).await;
        let Some(link) = link.upgrade().filter(|link| !link.inbox.is_over()) else { return };
        let Some(Debt { since, is_change }) = link.inbox.ledger.lock().beat() else { continue };
        let limit = if is_change { HUNG_IN_CHANGE_AFTER } else { HUNG_AFTER };
        if since.elapsed() >= limit {
            return link.inbox.close(&ClientError::Silent(limit.as_secs()));
        }
        if since.elapsed() >= PING_AFTER {
            tokio::spawn(tokio::time::timeout(HUNG_AFTER, async move { link.ping().await }));
        }
    }
}
