//! Telling prorm of tokens that were revoked while it was out of reach. This runs with the window closed too.

use std::time::Duration;

use crate::backend::Backend;

const INTERVAL: Duration = Duration::from_secs(30);

pub fn keep_retrying(backend: Backend) {
    tauri::async_runtime::spawn(async move {
        loop {
            if let Err(problem) = backend.call(|owner| owner.settle()).await {
                tracing::debug!(%problem, "revocations are still waiting");
            }
            tokio::time::sleep(INTERVAL).await;
        }
    });
}
