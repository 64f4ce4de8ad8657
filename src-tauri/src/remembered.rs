//! What the app has already told the person, so that a restart doesn't say it again, and whether it was sharing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Told {
    pub login_offer: bool,
    pub still_running: bool,
    pub sharing: bool,
    /// The address and port at which it last did.
    pub shared_at: Option<String>,
    /// By the id of the access.
    pub endings: BTreeMap<String, Timestamp>,
}

pub struct Remembered {
    path: PathBuf,
    told: Mutex<Told>,
}

impl Remembered {
    /// Losing the file costs only a repeated notice, and leaves sharing off.
    pub fn load(home: &Path) -> Self {
        let path = home.join("told.json");
        let told = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { path, told: Mutex::new(told) }
    }

    /// Saves whatever `work` changes.
    pub fn with<T>(&self, work: impl FnOnce(&mut Told) -> T) -> T {
        let mut told = self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let before = told.clone();
        let result = work(&mut told);
        if *told != before
            && let Err(error) = self.save(&told)
        {
            tracing::warn!(%error, "a notice may be repeated after a restart");
        }
        result
    }

    fn save(&self, told: &Told) -> std::io::Result<()> {
        let draft = self.path.with_extension("new");
        fs::write(&draft, serde_json::to_vec(told)?)?;
        fs::rename(draft, &self.path)
    }
}
