//! Listings kept on disk. They are only ever a convenience, so a bad or unwritable one is ignored.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use keylend_store::Home;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

const FRESH_FOR: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Listing {
    pub tools: Vec<Value>,
    pub prompts: Vec<Value>,
}

pub(crate) struct Cache {
    folder: PathBuf,
    path: PathBuf,
}

impl Cache {
    pub fn of(home: &Home, endpoint: &Url) -> Self {
        let name = format!("prorm-{:.16}.json", hex::encode(Sha256::digest(endpoint.as_str())));
        Self { path: home.cache().join(name), folder: home.cache() }
    }

    pub fn read(&self) -> Option<Listing> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    pub fn is_fresh(&self) -> bool {
        let age = fs::metadata(&self.path).and_then(|file| file.modified()).ok().and_then(|saved| saved.elapsed().ok());
        age.is_some_and(|age| age < FRESH_FOR)
    }

    pub fn write(&self, listing: &Listing) {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let draft = tempfile::NamedTempFile::new_in(&self.folder)?;
            fs::write(&draft, serde_json::to_vec(listing)?)?;
            draft.persist(&self.path).map(drop).map_err(|failed| failed.error)
        };
        if let Err(error) = write() {
            tracing::warn!("{} was not saved: {error}", self.path.display());
        }
    }
}
