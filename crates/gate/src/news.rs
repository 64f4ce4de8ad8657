//! What sources announce of their own accord.

use tokio::sync::broadcast;

/// A listener that falls further behind loses the oldest.
const KEPT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum News {
    /// Its tools or prompts may have, so the lists are worth comparing now.
    OffersChanged,
    ResourcesChanged,
    /// With the URI by which the AI app knows it.
    ResourceUpdated(String),
    /// The user is done at the page of the question that has this `elicitationId`.
    VisitFinished(String),
}

#[derive(Clone)]
pub struct Herald(broadcast::Sender<(String, News)>);

/// Only the gate can read from it, so that news too is held to the token.
pub struct Listener(pub(crate) broadcast::Receiver<(String, News)>);

impl Default for Herald {
    fn default() -> Self {
        Self(broadcast::Sender::new(KEPT))
    }
}

impl Herald {
    pub fn announce(&self, source_id: &str, news: News) {
        let _ = self.0.send((source_id.to_owned(), news));
    }

    pub(crate) fn listener(&self) -> Listener {
        Listener(self.0.subscribe())
    }
}
