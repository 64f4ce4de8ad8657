//! One server as this process sees it: started when first needed, watched, and started again with back-off.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use keylend_gate::{Herald, News};
use keylend_mcp_client::{Client, ClientError, Era, Notice, Options, Target};
use keylend_store::{Pinned, ServerRecord, State, StoreError};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::ServerError;
use crate::offers::{self, Offered};
use crate::pinning::{self, Look};
use crate::reach::Sealed;
use crate::updates::Updates;
use crate::uris::Naming;

const START_PATIENCE: Duration = Duration::from_secs(45);
/// For a server that changes its tools without saying so.
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(60);
/// However often a server announces a change, it is acted on once in this long.
const SETTLING: Duration = Duration::from_millis(100);
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(60);
/// A call sits out a back-off this short. It is told of a longer one.
const LONGEST_SAT_OUT: Duration = Duration::from_secs(1);

pub(crate) type Digests = HashMap<(Pinned, String), [u8; 32]>;

/// What all the servers of one gate have in common.
pub(crate) struct Commons {
    pub state: Arc<State>,
    pub herald: Herald,
    /// Rises when a running server's offers change.
    pub generation: AtomicU64,
}

pub(crate) struct Upstream {
    pub source_id: String,
    pub record: ServerRecord,
    pub naming: Mutex<Arc<Naming>>,
    /// Asked for again after a restart.
    pub subscriptions: Mutex<BTreeSet<String>>,
    commons: Arc<Commons>,
    updates: Arc<Updates>,
    status: Mutex<Status>,
    /// Held while starting it or asking for its lists.
    busy: tokio::sync::Mutex<()>,
    has_new_offers: AtomicBool,
    has_new_resources: AtomicBool,
}

#[derive(Default)]
struct Status {
    connection: Option<Arc<Connection>>,
    /// What it last offered, and when.
    offered: Option<(Arc<Digests>, Instant)>,
    /// Since it last answered a call.
    starts: u32,
    last_start: Option<Instant>,
    fault: Option<ServerError>,
}

pub(crate) struct Connection {
    pub client: Client,
    target: Target,
}

/// A running server, and what it offers.
pub(crate) struct Ready {
    pub connection: Arc<Connection>,
    pub offered: Arc<Digests>,
}

pub(crate) struct NotReady {
    pub fault: ServerError,
    /// Until it may be started again.
    pub back_off: Option<Duration>,
}

impl Upstream {
    pub fn new(commons: &Arc<Commons>, source_id: &str, record: &ServerRecord) -> Arc<Self> {
        let (naming, subscriptions, status, busy, has_new_offers, has_new_resources) = Default::default();
        let (commons, source_id, record) = (commons.clone(), source_id.to_owned(), record.clone());
        Arc::new(Self {
            updates: Updates::new(&commons.herald, &source_id),
            source_id,
            record,
            naming,
            subscriptions,
            commons,
            status,
            busy,
            has_new_offers,
            has_new_resources,
        })
    }

    /// `None` until it has been started.
    pub fn offered(&self) -> Option<Arc<Digests>> {
        self.status.lock().offered.as_ref().map(|(digests, _)| digests.clone())
    }

    pub fn fault(&self) -> Option<ServerError> {
        self.status.lock().fault.clone()
    }

    /// With `afresh`, the server is asked what it offers even if that is known.
    pub async fn ready(self: &Arc<Self>, elicitation: Option<&str>, afresh: bool) -> Result<Ready, NotReady> {
        let asked_at = Instant::now();
        let known_since = if afresh { Some(asked_at) } else { asked_at.checked_sub(LOOK_AGAIN_AFTER) };
        if let Some(ready) = self.ready_since(known_since) {
            return Ok(ready);
        }
        // In a task of its own, so that a slow start is not wasted when its call is given up.
        let (this, elicitation) = (self.clone(), elicitation.map(str::to_owned));
        let preparing = tokio::spawn(async move { this.prepare(elicitation, asked_at, known_since).await });
        preparing.await.unwrap_or(Err(NotReady { fault: ClientError::Dropped.into(), back_off: None }))
    }

    /// Notes how a request ended. An answer of any kind ends the back-off.
    pub fn note<T>(&self, outcome: &Result<T, ClientError>) {
        let mut status = self.status.lock();
        match outcome {
            Ok(_) | Err(ClientError::Rpc(_)) => (status.starts, status.fault) = (0, None),
            Err(error) => status.fault = Some(error.clone().into()),
        }
    }

    /// Calls in flight finish on the old process, and the next one starts a new one.
    pub fn retire(&self) -> Option<Arc<Connection>> {
        let mut status = self.status.lock();
        status.offered = None;
        status.connection.take()
    }

    fn ready_since(&self, since: Option<Instant>) -> Option<Ready> {
        let status = self.status.lock();
        let connection = status.connection.clone().filter(|connection| connection.client.is_open())?;
        let (offered, at) = status.offered.clone()?;
        (Some(at) >= since && !self.has_new_offers.load(Ordering::Relaxed)).then_some(Ready { connection, offered })
    }

    async fn prepare(
        self: Arc<Self>,
        elicitation: Option<String>,
        asked_at: Instant,
        since: Option<Instant>,
    ) -> Result<Ready, NotReady> {
        let _busy = self.busy.lock().await;
        if let Some(ready) = self.ready_since(since) {
            return Ok(ready);
        }
        let mut outcome = Err(ClientError::Ended.into());
        let running = self.status.lock().connection.clone().filter(|connection| connection.client.is_open());
        if let Some(connection) = running {
            outcome = self.look(connection, false).await;
        }
        if matches!(outcome, Err(ServerError::Client(ClientError::Ended))) {
            self.back_off(asked_at).await?;
            outcome = self.start(elicitation).await;
            let mut status = self.status.lock();
            (status.starts, status.last_start) = (status.starts.saturating_add(1), Some(Instant::now()));
        }
        self.status.lock().fault = outcome.as_ref().err().cloned();
        outcome.map_err(|fault| NotReady { fault, back_off: None })
    }

    async fn back_off(&self, asked_at: Instant) -> Result<(), NotReady> {
        let (starts, last_start, fault) = {
            let status = self.status.lock();
            (status.starts, status.last_start, status.fault.clone())
        };
        let Some(last_start) = last_start.filter(|_| starts > 0) else { return Ok(()) };
        let allowed_at =
            last_start + FIRST_BACK_OFF.saturating_mul(2_u32.saturating_pow(starts - 1)).min(LONGEST_BACK_OFF);
        let left = allowed_at.saturating_duration_since(Instant::now());
        // Calls that were waiting on a start share its failure.
        if left > LONGEST_SAT_OUT || asked_at < last_start {
            return Err(NotReady { fault: fault.unwrap_or(ClientError::Dropped.into()), back_off: Some(left) });
        }
        sleep_until(allowed_at).await;
        Ok(())
    }

    async fn start(self: &Arc<Self>, elicitation: Option<String>) -> Result<Ready, ServerError> {
        let sealed = Sealed::of(&self.record).await?;
        let target = sealed.target(self.commons.state.home(), &self.record)?;
        let this = Arc::downgrade(self);
        let options = Options {
            era: Some(if self.record.is_modern { Era::Modern } else { Era::Legacy }),
            patience: START_PATIENCE,
            elicitation,
            secrets: sealed.secrets(),
            on_notice: Arc::new(move |notice| this.upgrade().into_iter().for_each(|this| this.noticed(notice.clone()))),
        };
        let connection = Arc::new(Connection { client: Client::start(&target, &options).await?, target });
        let ready = self.look(connection, true).await?;
        let subscriptions = self.subscriptions.lock().clone();
        for uri in subscriptions {
            let _ = ready.connection.client.subscribe(&uri, true).await;
        }
        Ok(ready)
    }

    /// Asks what it offers, and has anything that differs from its pins withheld.
    async fn look(&self, connection: Arc<Connection>, is_new: bool) -> Result<Ready, ServerError> {
        let asked_at = Instant::now();
        self.has_new_offers.store(false, Ordering::Relaxed);
        let listed = timeout(START_PATIENCE, offers::read(&connection.client, &connection.target)).await;
        let listed = listed.unwrap_or(Err(ClientError::Silent(START_PATIENCE.as_secs())));
        let offers = listed.inspect_err(|_| self.has_new_offers.store(true, Ordering::Relaxed))?;
        let offered: Arc<Digests> =
            Arc::new(offers.iter().map(|it| ((it.offer, it.name.clone()), it.digest)).collect());
        let before = self.offered();
        // A process that still runs an old version has nothing new to say of pins that were accepted since.
        let is_as_pinned = (!is_new && before.as_ref() == Some(&offered)) || self.compare(&offers, &offered)?;
        let mut status = self.status.lock();
        (status.connection, status.offered) = (Some(connection.clone()), Some((offered.clone(), asked_at)));
        if !is_as_pinned || before.is_some_and(|before| before != offered) {
            self.commons.generation.fetch_add(1, Ordering::Relaxed);
        }
        Ok(Ready { connection, offered })
    }

    /// Returns whether it offers just what is listed.
    fn compare(&self, offers: &[Offered], offered: &Digests) -> Result<bool, StoreError> {
        let (state, id) = (&self.commons.state, &*self.source_id);
        let listed = state.read(|records| records.pin_heads(id))?.into_iter().filter(|head| head.listed.is_some());
        if *offered == listed.filter_map(|head| Some(((head.offer, head.name), head.digest?))).collect() {
            return Ok(true);
        }
        state.write(|records| {
            pinning::update(records, id, |server, pins| match server.launch_id == self.record.launch_id {
                true => pinning::compare_stored(records, (id, &server.prefix), pins, offers, Look::Gate),
                false => Ok(()),
            })
        })?;
        Ok(false)
    }

    fn noticed(self: Arc<Self>, notice: Notice) {
        let flag = match notice {
            Notice::ResourceUpdated(uri) => {
                let uri = self.naming.lock().outward(&uri).unwrap_or(uri);
                return self.updates.add(uri);
            }
            Notice::VisitFinished(id) => return self.commons.herald.announce(&self.source_id, News::VisitFinished(id)),
            Notice::OffersChanged => &self.has_new_offers,
            Notice::ResourcesChanged => &self.has_new_resources,
        };
        if !flag.swap(true, Ordering::Relaxed) {
            tokio::spawn(Self::catch_up(Arc::downgrade(&self)));
        }
    }

    async fn catch_up(this: Weak<Self>) {
        sleep(SETTLING).await;
        let Some(this) = this.upgrade() else { return };
        if this.has_new_resources.swap(false, Ordering::Relaxed) {
            this.commons.herald.announce(&this.source_id, News::ResourcesChanged);
        }
        let _busy = this.busy.lock().await;
        let running = this.status.lock().connection.clone();
        if let Some(connection) = running.filter(|_| this.has_new_offers.load(Ordering::Relaxed)) {
            let _ = this.look(connection, false).await;
            this.commons.herald.announce(&this.source_id, News::OffersChanged);
        }
    }
}
