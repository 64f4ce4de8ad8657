//! Checking what a server signed, against the keys that its root vouches for.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::{Denial, Grant, Keyset, PublicKey, Sealed};

const MOST_REMEMBERED: usize = 1024;

pub struct Trust {
    root: PublicKey,
    keyset: Keyset,
    /// Those whose signature has been checked, which would otherwise double the cost of each request.
    grants: Mutex<HashMap<String, Arc<Grant>>>,
}

impl Trust {
    /// `None` unless `root` signed the keyset.
    pub fn new(root: PublicKey, keyset: &str) -> Option<Self> {
        Some(Self { root, keyset: root.open(keyset)?, grants: Mutex::default() })
    }

    pub const fn seq(&self) -> u64 {
        self.keyset.seq
    }

    pub fn open<T: Sealed>(&self, jws: &str) -> Result<T, Denial> {
        let kid =
            jsonwebtoken::decode_header(jws).ok().and_then(|header| header.kid.clone()).ok_or(Denial::GrantInvalid)?;
        let key = self.keyset.keys.iter().find(|key| key.kid == kid).ok_or(Denial::UnknownKey)?;
        key.x.open(jws).ok_or(Denial::GrantInvalid)
    }

    pub fn grant(&self, jws: &str, audience: &str, now: Timestamp) -> Result<Arc<Grant>, Denial> {
        let known = self.grants.lock().get(jws).cloned();
        let grant = known.map_or_else(|| self.open(jws).map(|grant| self.remember(jws, grant)), Ok)?;
        if grant.iss != self.root || !grant.aud.iter().any(|named| named == audience) {
            return Err(Denial::GrantInvalid);
        }
        if now.as_second() >= grant.exp { Err(Denial::GrantExpired) } else { Ok(grant) }
    }

    fn remember(&self, jws: &str, grant: Grant) -> Arc<Grant> {
        let mut grants = self.grants.lock();
        if grants.len() >= MOST_REMEMBERED {
            grants.clear();
        }
        grants.entry(jws.into()).or_insert(Arc::new(grant)).clone()
    }
}
