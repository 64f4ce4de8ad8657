//! Erasing old undo records and History, and settling changes that were cut short. This runs with the window closed too.

use std::time::Duration;

use tauri::{AppHandle, Manager};

use crate::backend::Backend;
use crate::main_window::Watcher;

const INTERVAL: Duration = Duration::from_secs(60 * 60);

pub fn keep_settling(app: AppHandle) {
    tauri::async_runtime::spawn(async move {
        loop {
            if let Err(problem) = app.state::<Backend>().call(|owner| owner.settle_changes()).await {
                tracing::debug!(%problem, "undo records were not settled");
            }
            if let Err(problem) = app.state::<Backend>().call(|owner| owner.tend_history()).await {
                tracing::debug!(%problem, "History was not tended");
            }
            app.state::<Watcher>().announce();
            tokio::time::sleep(INTERVAL).await;
        }
    });
}
