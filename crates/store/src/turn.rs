//! Lets one process at a time do something that takes several steps at a service.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use crate::{Fault, Home, StoreError};

const ASKED_EVERY: Duration = Duration::from_millis(10);

/// Ends when it is dropped, or however its process ends.
pub struct Turn {
    _lock: File,
}

impl Turn {
    /// `None` if others kept it for all of `patience`.
    pub async fn wait(home: &Home, name: &str, patience: Duration) -> Result<Option<Self>, StoreError> {
        let (path, began) = (home.path().join(format!("{name}.lock")), Instant::now());
        let file = File::create(&path).map_err(|error| Fault::from(error).at(&path))?;
        while began.elapsed() < patience {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self { _lock: file })),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(ASKED_EVERY).await,
                Err(TryLockError::Error(error)) => return Err(Fault::from(error).at(&path)),
            }
        }
        Ok(None)
    }
}
