//! Passing on which resources a server has updated, at a pace that loses none in a burst and floods nobody.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use keylend_gate::{Herald, News};
use parking_lot::Mutex;
use tokio::time::sleep;

/// As many as can be followed.
pub(crate) const MOST_URIS: usize = 1000;
const LONGEST_URI: usize = 16 << 10;
/// Lets listeners keep up: one that falls far behind loses news, other servers' too.
const BETWEEN_URIS: Duration = Duration::from_millis(1);
/// However often a resource is updated, it is announced once in this long.
const BETWEEN_ROUNDS: Duration = Duration::from_millis(100);

pub(crate) struct Updates {
    herald: Herald,
    source_id: String,
    /// `None` while no task is passing them on.
    waiting: Mutex<Option<BTreeSet<String>>>,
}

impl Updates {
    pub fn new(herald: &Herald, source_id: &str) -> Arc<Self> {
        Arc::new(Self { herald: herald.clone(), source_id: source_id.into(), waiting: Mutex::default() })
    }

    pub fn add(self: &Arc<Self>, uri: String) {
        let mut waiting = self.waiting.lock();
        if waiting.is_none() {
            tokio::spawn(self.clone().pass_on());
        }
        let uris = waiting.get_or_insert_default();
        if uris.len() < MOST_URIS && uri.len() <= LONGEST_URI {
            uris.insert(uri);
        }
    }

    async fn pass_on(self: Arc<Self>) {
        while let Some(uris) = self.next_round() {
            for uri in uris {
                self.herald.announce(&self.source_id, News::ResourceUpdated(uri));
                sleep(BETWEEN_URIS).await;
            }
            sleep(BETWEEN_ROUNDS).await;
        }
    }

    fn next_round(&self) -> Option<BTreeSet<String>> {
        let mut waiting = self.waiting.lock();
        waiting.take().filter(|uris| !uris.is_empty()).inspect(|_| *waiting = Some(BTreeSet::new()))
    }
}
