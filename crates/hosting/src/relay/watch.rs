//! What a relay knows of its server: the keyset, and what has been revoked.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use jiff::{SignedDuration, Timestamp};
use keylend_klock::{Denial, Feed, PublicKey, Revoked, Trust, signing};
use keylend_policy::SecretHash;
use parking_lot::Mutex;

use super::upstream::Upstream;
use crate::answers::Refused;

const KEYSET_KEPT: SignedDuration = SignedDuration::from_hours(1);
const KEYSET_ASKED_EVERY: SignedDuration = SignedDuration::from_secs(60);
/// While there is none at all.
const RETRY: SignedDuration = SignedDuration::from_secs(1);
const FEED_READ_EVERY: SignedDuration = SignedDuration::from_secs(30);
const FEED_KEPT: SignedDuration = SignedDuration::from_mins(10);

pub(super) struct Watch {
    upstream: Arc<Upstream>,
    root: PublicKey,
    keyset: Mutex<Known<Arc<Trust>>>,
    feed: Mutex<Known<Arc<Revocations>>>,
    /// When an unknown key last sent us to the server.
    refetched_at: Mutex<Option<Timestamp>>,
    /// Each is held while its fetch is under way, so that a crowd of callers makes one.
    fetching_keyset: tokio::sync::Mutex<bool>,
    fetching_feed: tokio::sync::Mutex<()>,
}

struct Known<T> {
    /// With the time at which it was read.
    good: Option<(T, Timestamp)>,
    asked_at: Option<Timestamp>,
}

#[derive(Clone, Default)]
pub(super) struct Revocations {
    seq: i64,
    all: HashSet<Revoked>,
}

impl Revocations {
    pub fn has_device(&self, id: &str) -> bool {
        self.all.contains(&Revoked::Device(id.into()))
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.all.contains(&Revoked::Session(id.into()))
    }

    pub fn has_token(&self, hash: SecretHash) -> bool {
        self.all.contains(&Revoked::token(hash.0))
    }
}

/// A clock that was set back makes nothing younger.
pub(super) fn is_within(span: SignedDuration, since: Option<Timestamp>) -> bool {
    since.is_some_and(|since| (SignedDuration::ZERO..span).contains(&Timestamp::now().duration_since(since)))
}

impl<T: Clone> Known<T> {
    fn younger_than(&self, age: SignedDuration) -> Option<T> {
        self.good.as_ref().filter(|(_, read_at)| is_within(age, Some(*read_at))).map(|(good, _)| good.clone())
    }

    fn latest(&self) -> Option<T> {
        self.good.as_ref().map(|(good, _)| good.clone())
    }

    /// Notes the asking, if it is time to ask.
    fn take_turn(&mut self, interval: SignedDuration) -> bool {
        let is_due = !is_within(if self.good.is_some() { interval } else { RETRY }, self.asked_at);
        self.asked_at = if is_due { Some(Timestamp::now()) } else { self.asked_at };
        is_due
    }
}

impl Watch {
    pub fn new(upstream: Arc<Upstream>, root: PublicKey) -> Self {
        let (keyset, feed) =
            (Mutex::new(Known { good: None, asked_at: None }), Mutex::new(Known { good: None, asked_at: None }));
        let (refetched_at, fetching_keyset, fetching_feed) = Default::default();
        Self { upstream, root, keyset, feed, refetched_at, fetching_keyset, fetching_feed }
    }

    pub async fn trust(&self) -> Result<Arc<Trust>, Refused> {
        let fresh = self.keyset.lock().younger_than(KEYSET_KEPT);
        match fresh {
            Some(trust) => Ok(trust),
            None => self.fetch_keyset(|| self.keyset.lock().take_turn(KEYSET_ASKED_EVERY)).await,
        }
    }

    /// For when something names a key that the keyset lacks.
    pub async fn trust_afresh(&self) -> Result<Arc<Trust>, Refused> {
        let is_due = || {
            let mut last = self.refetched_at.lock();
            (!is_within(KEYSET_ASKED_EVERY, *last)).then(|| *last = Some(Timestamp::now())).is_some()
        };
        self.fetch_keyset(is_due).await
    }

    /// One that is forged, or older than the one in hand, is refused, and that one stays.
    async fn fetch_keyset(&self, is_due: impl FnOnce() -> bool) -> Result<Arc<Trust>, Refused> {
        let mut was_refused = self.fetching_keyset.lock().await;
        if is_due() {
            let (fetched, least) =
                (self.upstream.published("/klock/keyset", "keyset").await, self.keyset.lock().latest());
            let trust = fetched.as_ref().and_then(|keyset| Trust::new(self.root, keyset));
            let trust = trust.filter(|trust| least.is_none_or(|least| trust.seq() >= least.seq()));
            *was_refused = fetched.is_some() && trust.is_none();
            match trust {
                Some(trust) => self.keyset.lock().good = Some((Arc::new(trust), Timestamp::now())),
                None if *was_refused => {
                    tracing::warn!("keylend relay: the server's keyset is not signed by --root, or is an older one.")
                }
                None => tracing::warn!("keylend relay: the server's keyset could not be fetched."),
            }
        }
        let (code, message) = match *was_refused {
            true => {
                ("keyset_invalid", "The server's keyset is not signed by this relay's root key, or is an older one.")
            }
            false => ("no_keyset", "The server's keyset could not be fetched."),
        };
        self.keyset
            .lock()
            .younger_than(KEYSET_KEPT)
            .ok_or_else(|| Refused::new(StatusCode::SERVICE_UNAVAILABLE, code, message))
    }

    /// What is known, however old.
    pub fn last_revoked(&self) -> Option<Arc<Revocations>> {
        self.feed.lock().latest()
    }

    pub async fn revoked(&self) -> Result<Arc<Revocations>, Refused> {
        let known = || self.feed.lock().younger_than(FEED_KEPT);
        if known().is_none() {
            self.read_feed().await;
        }
        let message = "This relay has not heard what is revoked for ten minutes, so it trusts no device.";
        known().ok_or_else(|| Refused::new(StatusCode::SERVICE_UNAVAILABLE, "feed_invalid", message))
    }

    pub async fn keep_reading(&self) {
        loop {
            self.read_feed().await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    async fn read_feed(&self) -> Option<()> {
        let _turn = self.fetching_feed.lock().await;
        self.feed.lock().take_turn(FEED_READ_EVERY).then_some(())?;
        let (trust, known) = (self.trust().await.ok()?, self.last_revoked().unwrap_or_default());
        let jws = self.upstream.published(&format!("/klock/revocations/{}", known.seq), "feed").await?;
        let feed: Result<Feed, _> = match trust.open(&jws) {
            Err(Denial::UnknownKey) => self.trust_afresh().await.ok()?.open(&jws),
            feed => feed,
        };
        // An old answer that is played again must not pass for news.
        let is_news = |feed: &Feed| {
            feed.since == known.seq
                && feed.seq >= known.seq
                && feed.iat.abs_diff(Timestamp::now().as_second()) <= signing::MOST_SKEW
        };
        let Some(Feed { seq, revoked, .. }) = feed.ok().filter(is_news) else {
            tracing::warn!(
                "keylend relay: the server's revocation feed was refused: it is forged or old, or a clock is wrong."
            );
            return None;
        };
        let all = known.all.iter().cloned().chain(revoked).collect();
        self.feed.lock().good = Some((Arc::new(Revocations { seq, all }), Timestamp::now()));
        Some(())
    }
}
