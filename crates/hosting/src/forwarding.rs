//! `POST /internal/mcp/forward`: a signed request that a relay passes on. Nothing that the relay says is trusted.

use std::collections::BTreeMap;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keylend_klock::signing::{self, Message};
use keylend_policy::{Deed, Verb};
use keylend_store::Outcome;
use keylend_wire::{Members, canonical, check_strictly};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::answers::{Answer, Refused};
use crate::callers::{Caller, Visit};
use crate::listening::Peer;
use crate::server::{Hall, Served};
use crate::{bodies, mcp};

pub(crate) const PATH: &str = "/internal/mcp/forward";
/// Anyone can send one, and it has to be read before its signature can be checked.
pub(crate) const LARGEST_FORWARDED: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Forward {
    pub method: String,
    pub url: String,
    pub headers: BTreeMap<String, String>,
    /// The signed bytes, in base64.
    pub body: String,
    /// The relay's own reading of those bytes.
    pub tool: Option<String>,
    pub arguments: Option<Box<RawValue>>,
}

/// The tool that a message calls, and its arguments.
pub(crate) fn intent(body: &[u8]) -> (Option<String>, Option<String>) {
    let message = str::from_utf8(body).ok().and_then(Members::of).unwrap_or_default();
    let params = message
        .object("params")
        .filter(|_| message.text("method").as_deref() == Some("tools/call"))
        .unwrap_or_default();
    (params.text("name"), params.get("arguments").map(Into::into))
}

pub(crate) async fn forward(hall: Served, request: Request) -> Answer {
    let (mut head, body) = request.into_parts();
    // Room for the bytes in base64, and the arguments beside them.
    let envelope = bodies::read(&head.headers, body, 3 * LARGEST_FORWARDED).await?;
    let forward: Forward =
        serde_json::from_slice(&envelope).map_err(|why| Refused::invalid(format!("It is not a forward: {why}.")))?;
    let header = |(name, value): (&String, &String)| Some((name.parse().ok()?, value.parse().ok()?));
    let headers: Option<HeaderMap> = forward.headers.iter().map(header).collect();
    let (headers, body) = headers
        .zip(STANDARD.decode(&forward.body).ok())
        .ok_or_else(|| Refused::invalid("Its headers or body can't be read."))?;
    if signing::grant_in(&headers).is_none() || forward.method != "POST" {
        return Err(Refused::unauthorised("unauthenticated", "Only a device's signed POST is forwarded.").of_a_device());
    }

    let (peer, omits_docs) = (Peer::of(&head), hall.require_endpoint(&forward.url)?);
    let proof = hall.prove(&Message { method: &forward.method, url: &forward.url, headers: &headers }, "mcp", peer)?;
    signing::check_digest(&headers, &body)?;
    if !forward.agrees_with(&body) {
        let session = hall.admit(&proof.grant.sid, peer)?.view;
        tracing::warn!(
            "keylend serve: a relay described a call of {} otherwise than it was signed.",
            session.token.name
        );
        hall.report(
            &session.token,
            "mismatch",
            Outcome::Refused,
            Deed::new(Verb::Use, "a relay that misreported its call"),
        );
        return Err(Refused::new(
            StatusCode::BAD_REQUEST,
            "intent_mismatch",
            "The call is not the one that was signed.",
        ));
    }
    let caller = hall.use_proof(&proof, peer).await?;
    let caller = if caller.is_guest() { caller } else { as_forwarded(&hall, caller, peer).await? };
    let host = head.headers.remove(axum::http::header::HOST);
    head.headers = headers;
    head.headers.extend(host.map(|host| (axum::http::header::HOST, host)));
    mcp::post(Visit { caller, head, body: Bytes::from(body) }, omits_docs).await
}

impl Forward {
    fn agrees_with(&self, body: &[u8]) -> bool {
        let (tool, arguments) = intent(body);
        let is_same = |theirs: &str, signed: &str| {
            let is_plain = |json| check_strictly(json, None).is_ok();
            theirs == signed || (is_plain(theirs) && is_plain(signed) && canonical(theirs) == canonical(signed))
        };
        (self.tool.is_none() || self.tool == tool)
            && self.arguments.as_ref().is_none_or(|theirs| is_same(theirs.get(), arguments.as_deref().unwrap_or("{}")))
    }
}

async fn as_forwarded(hall: &Hall, Caller { view, arrived, .. }: Caller, peer: Peer) -> Result<Caller, Refused> {
    let id = format!("{}-forward", view.token.id);
    if !hall.desks.has(&id) {
        let known = id.clone();
        hall.as_owner(move |owner| owner.add_forwarded(&id, &view.token)).await?;
        return hall.admit(&known, peer);
    }
    hall.admit_since(&id, peer, arrived)
}
