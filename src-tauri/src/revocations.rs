//! Telling prorm of tokens that were revoked while it was out of reach. This runs with the window closed too.

use std::time::Duration;

use tokio::sync::watch::Receiver;
use tokio::time::{sleep, timeout};

use crate::backend::Backend;

const INTERVAL: Duration = Duration::from_secs(30);
/// With nothing owed, and nothing changing.
const REST: Duration = Duration::from_secs(10 * 60);

pub fn keep_retrying(backend: Backend, mut changes: Receiver<()>) {
    tauri::async_runtime::spawn(async move {
        loop {
            if let Err(problem) = backend.call(|owner| owner.settle()).await {
                tracing::debug!(%problem, "revocations are still waiting");
            } else {
                let _ = timeout(REST, changes.changed()).await;
            }
            sleep(INTERVAL).await;
        }
    });
}
