//! The servers at which this computer is enrolled: their requests for approval, and looking after them.

mod approving;
mod managing;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use keylend_approvals::Window;
use keylend_klock::{Badge, Connection, SecretKey, Trouble};
use keylend_owner::Problem;
use keylend_store::{Enrolment, keychain};
pub use managing::{Errand, Oversight};
use secrecy::ExposeSecret;
use tauri::async_runtime::{JoinHandle, spawn, spawn_blocking};
use tauri::{AppHandle, Manager};
use tokio::sync::{Mutex, OnceCell};

use crate::backend::Backend;
use crate::changes::Changes;

/// History changes with every call, and enrolments seldom do.
const LOOKED_EVERY: Duration = Duration::from_secs(1);

/// By the enrolment's id.
#[derive(Default)]
pub struct Afar(Mutex<HashMap<String, Attended>>);

/// With the task that listens to it.
type Attended = (Arc<Server>, JoinHandle<()>);

pub struct Server {
    enrolment: Enrolment,
    window: Window,
    connection: OnceCell<Connection>,
}

impl Afar {
    pub fn keep_up(app: AppHandle) {
        spawn(async move {
            let mut changes = app.state::<Changes>().subscribe();
            loop {
                let _ = app.state::<Self>().catch_up(&app.state()).await;
                let _ = changes.changed().await;
                tokio::time::sleep(LOOKED_EVERY).await;
            }
        });
    }

    pub async fn catch_up(&self, backend: &Backend) -> Result<(), Problem> {
        let mut servers = self.0.lock().await;
        let enrolments = backend.call(|owner| owner.enrolments()).await?;
        for (_, (_, listening)) in servers.extract_if(|id, _| enrolments.iter().all(|enrolment| enrolment.id != *id)) {
            listening.abort();
        }
        for enrolment in enrolments {
            servers.entry(enrolment.id.clone()).or_insert_with(|| {
                let server = Arc::new(Server { enrolment, window: backend.window(), connection: OnceCell::new() });
                (server.clone(), spawn(server.keep_in_touch()))
            });
        }
        Ok(())
    }

    pub async fn server(&self, url: &str) -> Result<Arc<Server>, Problem> {
        let found =
            self.0.lock().await.values().map(|(server, _)| server).find(|server| server.enrolment.url == url).cloned();
        found.ok_or_else(|| Problem::invalid("This computer is no longer enrolled at that server."))
    }
}

impl Server {
    async fn connection(&self) -> Result<&Connection, Trouble> {
        let id = self.enrolment.id.clone();
        self.connection.get_or_try_init(async || Connection::new(off_thread(move || Badge::load(&id)).await?)).await
    }

    /// Only for what a person has just clicked in the approval window. It is kept no longer than their prompt.
    async fn approval_key(&self) -> Result<SecretKey, Trouble> {
        let entry = Badge::approval_entry(&self.enrolment.id);
        let text = off_thread(move || Ok(keychain::read(&entry)?)).await?;
        Ok(SecretKey::try_from(text.expose_secret().to_owned())?)
    }
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Trouble> + Send + 'static,
) -> Result<T, Trouble> {
    spawn_blocking(work).await.map_err(|error| Trouble::Other(error.to_string()))?
}
