//! The server's keys as they are on disk now, the grants that it signs, and the nonces that it has seen.

use std::sync::{Arc, OnceLock, mpsc};

use axum::http::StatusCode;
use jiff::Timestamp;
use keylend_klock::{Authority, Checked, Confirmation, Denial, Grant, PublicKey, Trust};
use keylend_policy::{Capabilities, Device, Token};
use keylend_store::{FileStamp, Home, Nonces, StoreError};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;

use crate::answers::{self, Refused};

/// In seconds.
const CHECK_IN_EVERY: i64 = 60 * 60;

type Claim = ([u8; 16], oneshot::Sender<Result<bool, StoreError>>);

pub(crate) struct Notary {
    home: Home,
    keys: Mutex<Option<(FileStamp, Arc<Keys>)>>,
    claims: OnceLock<mpsc::Sender<Claim>>,
}

pub(crate) struct Keys {
    pub authority: Authority,
    pub keyset: String,
    pub trust: Trust,
}

impl Notary {
    pub fn new(home: &Home) -> Self {
        Self { home: home.clone(), keys: Mutex::default(), claims: OnceLock::new() }
    }

    pub fn keys(&self) -> Result<Arc<Keys>, Refused> {
        let unavailable = |code, message| Refused::new(StatusCode::SERVICE_UNAVAILABLE, code, message);
        let absent = || unavailable("no_keyset", "No device has been enrolled at this server.");
        let (stamp, mut known) = (FileStamp::of(&self.home.signing_keys()).map_err(|_| absent())?, self.keys.lock());
        if let Some((_, keys)) = known.as_ref().filter(|(read, _)| *read == stamp) {
            return Ok(keys.clone());
        }
        let invalid = || unavailable("keyset_invalid", "The server's signing keys can't be read.");
        let authority = Authority::load(&self.home).map_err(|_| invalid())?.ok_or_else(absent)?;
        let keyset = authority.keyset().map_err(|_| invalid())?;
        let trust = Trust::new(authority.root(), &keyset).ok_or_else(invalid)?;
        Ok(known.insert((stamp, Arc::new(Keys { authority, keyset, trust }))).1.clone())
    }

    pub fn grant(&self, session: &Token) -> Result<Checked, Refused> {
        let (keys, now) = (self.keys()?, Timestamp::now());
        let (device, dormant) = (session.kind.device().ok_or(Denial::GrantInvalid)?, dormant(session));
        let ids = |capabilities| answers::ids(capabilities).into_iter().map(Into::into).collect();
        let grant = Grant {
            iss: keys.authority.root(),
            aud: vec!["api".into(), "mcp".into()],
            sub: session.name.clone(),
            sid: session.id.clone(),
            did: device.id.clone(),
            cnf: Confirmation { jwk: key_of(session, |keys| &keys.signing)?.into() },
            caps: ids(session.capabilities.without(dormant)),
            dormant: ids(dormant),
            approves: device.approves,
            iat: now.as_second(),
            exp: session.expires_at().as_second(),
            check_in_by: device.stepped_up_until(now).map_or(now.as_second() + CHECK_IN_EVERY, Timestamp::as_second),
        };
        Ok(Checked { grant: keys.authority.seal(&grant).map_err(Refused::unavailable)?, keyset: keys.keyset.clone() })
    }

    /// Returns once the nonce is on disk.
    pub async fn claim(&self, key: &PublicKey, nonce: &str) -> Result<(), Refused> {
        let digest: [u8; 32] = Sha256::new_with_prefix(key.to_string()).chain_update(nonce).finalize().into();
        let (reply, replied) = oneshot::channel();
        let _ = self
            .claims
            .get_or_init(|| keep_nonces(&self.home))
            .send((digest.first_chunk().copied().unwrap_or_default(), reply));
        replied.await.map_err(Refused::unavailable)??.then_some(()).ok_or_else(|| Denial::NonceReplayed.into())
    }
}

/// Claims that arrive together share one commit.
fn keep_nonces(home: &Home) -> mpsc::Sender<Claim> {
    let ((claims, arriving), mut nonces) = (mpsc::channel::<Claim>(), Nonces::new(home));
    let keep = move || {
        while let Ok(first) = arriving.recv() {
            let (ids, replies): (Vec<_>, Vec<_>) = [first].into_iter().chain(arriving.try_iter()).unzip();
            let claimed = nonces.claim(&ids, Timestamp::now());
            for (place, reply) in replies.into_iter().enumerate() {
                let _ = reply.send(claimed.as_ref().map(|fresh| fresh.get(place) == Some(&true)).map_err(Clone::clone));
            }
        }
    };
    // Without the thread, every claim fails.
    let _ = std::thread::Builder::new().name("nonces".into()).spawn(keep);
    claims
}

pub(crate) fn key_of(session: &Token, pick: fn(&keylend_policy::DeviceKeys) -> &String) -> Result<PublicKey, Denial> {
    let keys = session.kind.device().and_then(|device| device.keys.as_ref());
    keys.and_then(|keys| pick(keys).parse().ok()).ok_or(Denial::GrantInvalid)
}

/// What it holds, but can't use without a step-up.
pub(crate) fn dormant(token: &Token) -> Capabilities {
    let sleeps = token.kind.device().is_some_and(|device| device.stepped_up_until(Timestamp::now()).is_none());
    if sleeps { token.capabilities.within(Device::DORMANT) } else { Capabilities::NONE }
}
