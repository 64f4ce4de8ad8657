//! A gate for each token that is in use.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use jiff::Timestamp;
use keylend_mcp_server::http::Counter;
use keylend_policy::Standing;
use keylend_runtime::{Opened, Shared};
use parking_lot::Mutex;
use tokio::task::JoinSet;

use crate::answers::Refused;

/// Longer than a prompt stays up and its approval lasts.
const LONGEST_IDLE: Duration = Duration::from_secs(20 * 60);

pub(crate) struct Desk {
    pub counter: Counter,
    opened: Opened,
    seen: Mutex<(Instant, Timestamp)>,
}

/// By token id. `None` once the server is stopping.
pub(crate) struct Desks(Mutex<Option<HashMap<String, Arc<Desk>>>>);

impl Desks {
    pub fn new() -> Self {
        Self(Mutex::new(Some(HashMap::new())))
    }

    pub fn of(&self, runtime: &Shared, token_id: &str, now: Timestamp) -> Result<Arc<Desk>, Refused> {
        let mut desks = self.0.lock();
        let stopping = || Refused::new(StatusCode::SERVICE_UNAVAILABLE, "stopping", "The server is stopping.");
        let desks = desks.as_mut().ok_or_else(stopping)?;
        if let Some(desk) = desks.get(token_id) {
            *desk.seen.lock() = (Instant::now(), now);
            return Ok(desk.clone());
        }
        let opened = runtime.open(token_id).map_err(Refused::unavailable)?;
        let desk = Desk { counter: Counter::new(opened.gate.clone()), opened, seen: Mutex::new((Instant::now(), now)) };
        Ok(desks.entry(token_id.into()).or_insert(Arc::new(desk)).clone())
    }

    pub fn has(&self, token_id: &str) -> bool {
        self.0.lock().as_ref().is_some_and(|desks| desks.contains_key(token_id))
    }

    /// When each token was last presented.
    pub fn seen(&self) -> HashMap<String, Timestamp> {
        self.0.lock().iter().flatten().map(|(id, desk)| (id.clone(), desk.seen.lock().1)).collect()
    }

    /// Closes those that are idle or whose token has ended, with their streams, connections and servers.
    pub async fn sweep(&self, runtime: &Shared) {
        let is_over = |id: &String, desk: &mut Arc<Desk>| {
            let standing = runtime.state.view(id).map(|view| view.map(|view| view.token.standing(Timestamp::now())));
            let is_unused = Arc::strong_count(desk) == 1 && !desk.counter.is_busy();
            !matches!(standing, Err(_) | Ok(Some(Standing::Live | Standing::Paused)))
                || (is_unused && desk.seen.lock().0.elapsed() > LONGEST_IDLE)
        };
        let over = self.0.lock().as_mut().map(|desks| desks.extract_if(is_over).collect());
        close(over.unwrap_or_default()).await;
    }

    pub async fn close(&self) {
        let all = self.0.lock().take();
        close(all.unwrap_or_default()).await;
    }
}

async fn close(desks: HashMap<String, Arc<Desk>>) {
    let closing = desks.into_values().map(async |desk| {
        desk.counter.close().await;
        desk.opened.stop().await;
    });
    JoinSet::from_iter(closing).join_all().await;
}
