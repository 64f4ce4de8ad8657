//! One database on a server: its connections, kept for a while between calls, and its schema, kept current.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use keylend_gate::{BoxFuture, Failure};
use keylend_store::{Engine, Hosted};
use parking_lot::Mutex;
use secrecy::SecretString;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::connection::{Connection, connect, leaves_it_sound};
use super::password;
use super::writer::Writer;
use crate::budget::Budget;
use crate::cell::Row;
use crate::fault::Fault;
use crate::schema::Schema;
use crate::statement::{Sink, Statement, Transaction};

/// Small plans allow about twenty in all, and the owner's own programs need theirs.
const MOST_CONNECTIONS: usize = 6;
const KEPT_OPEN: Duration = Duration::from_secs(60);
const LONGEST_STOPPING: Duration = Duration::from_secs(10);

pub(crate) struct Server {
    pub hosted: Hosted,
    /// For trying a password that has not been stored.
    given_password: Option<SecretString>,
    idle: Mutex<Idle>,
    turns: Arc<Semaphore>,
    known: tokio::sync::Mutex<Option<Known>>,
    generation: AtomicU64,
    /// Two previews of the same rows would only wait for each other's locks.
    writing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Idle {
    connections: Vec<Box<dyn Connection>>,
    /// A task is waiting to close them.
    is_timed: bool,
}

struct Known {
    schema: Arc<Schema>,
    fingerprint: Vec<Row>,
    /// When the last check began.
    checked_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freshness {
    /// Its tables and their columns.
    Names,
    /// Its keys and triggers too.
    Whole,
}

/// A connection in use. Dropped in the middle of a statement, it stops that statement.
pub(super) struct Lease {
    connection: Option<Box<dyn Connection>>,
    pub is_sound: bool,
    pub runtime: Handle,
    server: Arc<Server>,
    _turn: OwnedSemaphorePermit,
}

impl Server {
    pub fn new(hosted: Hosted, given_password: Option<SecretString>) -> Arc<Self> {
        Arc::new(Self {
            hosted,
            given_password,
            idle: Mutex::default(),
            turns: Arc::new(Semaphore::new(MOST_CONNECTIONS)),
            known: tokio::sync::Mutex::default(),
            generation: AtomicU64::new(0),
            writing: tokio::sync::Mutex::default(),
        })
    }

    /// Holds every change made before this call. Calls that come together share one check.
    pub async fn schema(self: &Arc<Self>, freshness: Freshness) -> Result<Arc<Schema>, Failure> {
        let asked_at = Instant::now();
        let mut known = self.known.lock().await;
        if freshness == Freshness::Whole && self.hosted.engine == Engine::Mysql {
            *known = None;
        }
        if let Some(known) = known.as_ref().filter(|known| known.checked_at > asked_at) {
            return Ok(known.schema.clone());
        }
        let checked_at = Instant::now();
        let may_be_stale = !self.idle.lock().connections.is_empty();
        let fingerprint = match self.fingerprint().await {
            // The server has been restarted since these were opened.
            Err(failure) if may_be_stale && Fault::Unreachable.caused(&failure) => {
                self.idle.lock().connections.clear();
                self.fingerprint().await?
            }
            outcome => outcome?,
        };
        let schema = match known.take().filter(|known| known.fingerprint == fingerprint) {
            Some(known) => known.schema,
            None => {
                self.generation.fetch_add(1, Ordering::Relaxed);
                Arc::new(self.lease().await?.with(|connection| connection.inspect()).await?)
            }
        };
        *known = Some(Known { schema: schema.clone(), fingerprint, checked_at });
        Ok(schema)
    }

    async fn fingerprint(self: &Arc<Self>) -> Result<Vec<Row>, Failure> {
        self.lease().await?.with(|connection| connection.fingerprint()).await
    }

    pub async fn read(self: &Arc<Self>, statement: &Statement, each: Sink<'_>) -> Result<(), Failure> {
        self.lease().await?.with(|connection| connection.read(statement, each)).await.map(drop)
    }

    /// `work` blocks, so it has a thread of its own.
    pub async fn transact<T: Send + 'static>(
        self: &Arc<Self>,
        budget: Budget,
        work: impl FnOnce(&mut dyn Transaction) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let begin = async {
            let turn = self.writing.lock().await;
            let (schema, mut lease) = (self.schema(Freshness::Whole).await?, self.lease().await?);
            let begun = lease.with(|connection| connection.begin()).await;
            lease.is_sound &= begun.is_ok();
            begun.map(|()| (turn, schema, lease))
        };
        let (_turn, schema, lease) = budget.allow(begin).await?;
        tokio::task::spawn_blocking(move || work(&mut Writer::new(lease, schema, budget))).await?
    }

    async fn lease(self: &Arc<Self>) -> Result<Lease, Failure> {
        let turn = self.turns.clone().acquire_owned().await.map_err(|_| Failure::Cancelled)?;
        let kept = self.idle.lock().connections.pop();
        let mut connection = match kept {
            Some(connection) => connection,
            None => Box::pin(self.connect()).await?,
        };
        connection.keep_to(self.generation.load(Ordering::Relaxed));
        Ok(Lease {
            connection: Some(connection),
            is_sound: true,
            runtime: Handle::current(),
            server: self.clone(),
            _turn: turn,
        })
    }

    async fn connect(&self) -> Result<Box<dyn Connection>, Failure> {
        let hosted = self.hosted.clone();
        let password = match &self.given_password {
            Some(given) => Some(given.clone()),
            None => tokio::task::spawn_blocking(move || password::find(&hosted)).await??,
        };
        connect(&self.hosted, password.as_ref()).await
    }

    fn put_back(self: &Arc<Self>, connection: Box<dyn Connection>, runtime: &Handle) {
        let mut idle = self.idle.lock();
        idle.connections.push(connection);
        if !std::mem::replace(&mut idle.is_timed, true) {
            let server = Arc::downgrade(self);
            runtime.spawn(async move {
                tokio::time::sleep(KEPT_OPEN).await;
                server.upgrade().map(|server| std::mem::take(&mut *server.idle.lock()))
            });
        }
    }
}

impl Lease {
    pub async fn with<'a, T>(
        &'a mut self,
        work: impl FnOnce(&'a mut dyn Connection) -> BoxFuture<'a, Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let connection = self.connection.as_deref_mut().filter(|_| self.is_sound).ok_or(Fault::Unreachable)?;
        self.is_sound = false;
        let outcome = work(connection).await;
        self.is_sound = leaves_it_sound(&outcome);
        outcome
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        match self.connection.take() {
            Some(connection) if self.is_sound => self.server.put_back(connection, &self.runtime),
            Some(connection) => {
                self.runtime.spawn(async { tokio::time::timeout(LONGEST_STOPPING, connection.abandon()).await });
            }
            None => {}
        }
    }
}
