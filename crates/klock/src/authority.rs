//! A server's own keys. The root signs only the keyset; the newest of the rest signs grants and the feed.

use std::io::{self, Write};
use std::{fs, iter};

use keylend_store::{Fault, Home, StoreError};
use serde::{Deserialize, Serialize};

use crate::{Keyset, PublicKey, Sealed, SecretKey};

#[derive(Serialize, Deserialize)]
pub struct Authority {
    root: SecretKey,
    seq: u64,
    current: SecretKey,
    /// What it signed is still accepted.
    previous: Option<PublicKey>,
}

impl Authority {
    /// `None` until a device has been invited.
    pub fn load(home: &Home) -> Result<Option<Self>, StoreError> {
        let path = home.signing_keys();
        match fs::read(&path) {
            Ok(json) => {
                serde_json::from_slice(&json).map_err(|_| Fault::Damaged("its keys can't be read".into()).at(&path))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Fault::from(error).at(&path)),
        }
    }

    /// This and [`Self::rotate`] are for one process at a time.
    pub fn load_or_make(home: &Home) -> Result<Self, StoreError> {
        let make =
            || Ok(Self { root: SecretKey::generate()?, seq: 1, current: SecretKey::generate()?, previous: None });
        Self::load(home)?.map_or_else(|| save(home, make()), Ok)
    }

    pub fn rotate(home: &Home, keeps_previous: bool) -> Result<Self, StoreError> {
        let old = Self::load_or_make(home)?;
        let (previous, seq) = (keeps_previous.then(|| old.current.public()), old.seq + 1);
        save(home, SecretKey::generate().map(|current| Self { root: old.root, seq, current, previous }))
    }

    pub const fn root(&self) -> PublicKey {
        self.root.public()
    }

    pub const fn seq(&self) -> u64 {
        self.seq
    }

    pub fn keyset(&self) -> Result<String, &'static str> {
        let keys = iter::once(self.current.public()).chain(self.previous).map(Into::into).collect();
        self.root.seal(&Keyset { seq: self.seq, keys })
    }

    pub fn seal(&self, claims: &impl Sealed) -> Result<String, &'static str> {
        self.current.seal(claims)
    }
}

fn save(home: &Home, made: Result<Authority, &'static str>) -> Result<Authority, StoreError> {
    let write = || {
        let authority = made.map_err(io::Error::other)?;
        // Only its owner can read such a file.
        let mut draft = tempfile::NamedTempFile::new_in(home.path())?;
        draft.write_all(&serde_json::to_vec(&authority)?)?;
        draft.as_file().sync_all()?;
        draft.persist(home.signing_keys())?;
        Ok::<_, io::Error>(authority)
    };
    write().map_err(|error| Fault::from(error).at(&home.signing_keys()))
}
