//! A bearer's lists of tools and prompts, kept for a minute under its token's hash. Calls are never answered from here.

use std::collections::HashMap;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use jiff::{SignedDuration, Timestamp};
use keylend_policy::SecretHash;
use keylend_wire::{Members, rpc};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::watch::{Watch, is_within};
use crate::answers::{self, Answer, Refused};
use crate::bodies;
use crate::listening::Peer;

const KEPT: SignedDuration = SignedDuration::from_secs(60);
const MOST_BYTES: usize = 32 << 20;

/// Whose it is, and a digest of whatever else its answer depends on.
type Key = (SecretHash, [u8; 32]);

#[derive(Default)]
pub(super) struct Lists(Mutex<HashMap<Key, (Timestamp, String)>>);

pub(super) struct Asked {
    key: Key,
    id: String,
}

impl Lists {
    /// `None` unless the request is for a list.
    pub fn asked_in(holder: SecretHash, head: &Parts, body: &[u8]) -> Option<Asked> {
        let mut message = Members::of(str::from_utf8(body).ok().filter(|_| body.len() <= bodies::SMALL)?)?;
        message.text("method").filter(|method| ["tools/list", "prompts/list"].contains(&method.as_str()))?;
        let id = message.take("id")?.into_owned();
        let headers = ["mcp-protocol-version", "mcp-method"].map(|name| head.headers.get(name));
        let rest = format!("{} {} {headers:?} {}", Peer::of(head).address, head.uri.path(), message.json());
        Some(Asked { key: (holder, Sha256::digest(rest).into()), id })
    }

    pub async fn answer(
        &self,
        Asked { key, id }: Asked,
        watch: &Watch,
        ask_server: impl Future<Output = Answer>,
    ) -> Answer {
        let is_revoked = watch.last_revoked().is_some_and(|revoked| revoked.has_token(key.0));
        let kept = self.0.lock().get(&key).filter(|(at, _)| !is_revoked && is_within(KEPT, Some(*at))).cloned();
        if let Some((_, result)) = kept {
            return Ok(answers::raw(StatusCode::OK, rpc::result(&id, Members::of(&result).unwrap_or_default())));
        }
        let (head, body) = ask_server.await?.into_parts();
        let body = axum::body::to_bytes(body, bodies::CALL).await.map_err(Refused::unavailable)?;
        let message = str::from_utf8(&body).ok().filter(|_| head.status == StatusCode::OK).and_then(Members::of);
        let mut lists = self.0.lock();
        lists.retain(|other, (at, _)| *other != key && is_within(KEPT, Some(*at)));
        if let Some(result) = message.as_ref().and_then(|message| message.get("result"))
            && lists.values().map(|(_, result)| result.len() + 128).sum::<usize>() < MOST_BYTES
        {
            lists.insert(key, (Timestamp::now(), result.into()));
        }
        drop(message);
        Ok(Response::from_parts(head, Body::from(body)))
    }
}
