//! The documentation, reference and scaffolding tools, and the prompts. No credential is ever within reach here.

use std::sync::Arc;

use keylend_store::Home;
use parking_lot::Mutex;
use reqwest::Url;

use crate::cache::{Cache, Listing};
use crate::http::Http;
use crate::worker::Endpoint;

pub(crate) struct Published {
    http: Http,
    url: Url,
    cache: Cache,
    listing: Mutex<Option<Arc<Listing>>>,
}

impl Published {
    pub fn new(home: &Home, url: Url) -> Arc<Self> {
        let cache = Cache::of(home, &url);
        Arc::new(Self { http: Http::default(), url, listing: Mutex::new(cache.read().map(Arc::new)), cache })
    }

    pub fn endpoint(&self) -> Endpoint<'_> {
        Endpoint { http: &self.http, url: self.url.clone(), credential: None }
    }

    pub fn listing(&self) -> Option<Arc<Listing>> {
        self.listing.lock().clone()
    }

    /// Waits for the service only when there is nothing at all to show.
    pub async fn refresh(self: &Arc<Self>) {
        if self.listing().is_none() {
            self.clone().fetch().await;
        } else if !self.cache.is_fresh() {
            tokio::spawn(self.clone().fetch());
        }
    }

    async fn fetch(self: Arc<Self>) {
        let endpoint = self.endpoint();
        match tokio::try_join!(endpoint.list("tools"), endpoint.list("prompts")) {
            Ok((tools, prompts)) => {
                let listing = Listing { tools, prompts };
                self.cache.write(&listing);
                *self.listing.lock() = Some(Arc::new(listing));
            }
            Err(fault) => tracing::warn!("prorm's documentation tools were not fetched. {fault}"),
        }
    }
}
