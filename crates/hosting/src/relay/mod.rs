//! `keylend relay`: a front for a server that holds no data and no secret, so that there can be any number of them.

mod lists;
mod upstream;
mod watch;

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{get, post};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keylend_klock::{Denial, PublicKey, signing};
use lists::Lists;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;
use upstream::Upstream;
use watch::Watch;

use crate::answers::{Answer, Refused};
use crate::callers::bearer_in;
use crate::forwarding::{self, Forward, LARGEST_FORWARDED};
use crate::listening::Peer;
use crate::origins::Origins;
use crate::signed::{self, Proof};
use crate::strikes::Strikes;
use crate::{CannotStart, Listener, Origin, bodies, server};

pub struct Relay {
    upstream: Arc<Upstream>,
    root: PublicKey,
}

struct Post {
    upstream: Arc<Upstream>,
    watch: Watch,
    lists: Lists,
    strikes: Strikes,
    origins: Arc<Origins>,
}

type Served = State<Arc<Post>>;

impl Relay {
    pub fn new(api: &Origin, root: PublicKey) -> Result<Self, CannotStart> {
        Ok(Self { upstream: Arc::new(Upstream::new(api)?), root })
    }

    pub async fn run(self, listener: Listener, stop: impl Future<Output = ()>) {
        let (watch, stopping) = (Watch::new(self.upstream.clone(), self.root), CancellationToken::new());
        let shared = Arc::new(Post {
            upstream: self.upstream,
            watch,
            lists: Lists::default(),
            strikes: Strikes::default(),
            origins: listener.origins(),
        });
        let routes = Router::new()
            .route("/", get(public))
            .route("/health", get(health))
            .route("/mcp", post(mcp))
            .route("/mcp/account", post(mcp))
            .route("/mcp/docs", post(public))
            .method_not_allowed_fallback(server::wrong_method)
            .fallback(server::nothing_here);
        let life = async {
            tokio::select! {
                () = stop => {}
                () = shared.watch.keep_reading() => {}
            }
            stopping.cancel();
        };
        tokio::join!(listener.serve(routes.with_state(shared.clone()), stopping.clone()), life);
    }
}

/// A credential goes no further.
async fn public(relay: Served, request: Request) -> Answer {
    let (mut head, body) = request.into_parts();
    head.headers.remove(AUTHORIZATION);
    let body = bodies::read(&head.headers, body, bodies::SMALL).await?;
    relay.upstream.pass(&head, body).await
}

async fn health(relay: Served, request: Request) -> Answer {
    relay.watch.trust().await?;
    relay.watch.revoked().await?;
    public(relay, request).await
}

async fn mcp(relay: Served, request: Request) -> Answer {
    if !request.headers().contains_key(AUTHORIZATION) {
        return public(relay, request).await;
    }
    let (head, body) = request.into_parts();
    if signing::grant_in(&head.headers).is_some() {
        let url = relay.origins.url_of(&head);
        relay.verify(&head, &url).await?;
        let body = bodies::read(&head.headers, body, LARGEST_FORWARDED).await?;
        signing::check_digest(&head.headers, &body)?;
        return relay.upstream.forward(&head, &forward(&head, url, &body)?).await;
    }
    let (holder, body) = (bearer_in(&head).hash(), bodies::read(&head.headers, body, LARGEST_FORWARDED).await?);
    match Lists::asked_in(holder, &head, &body) {
        Some(asked) => relay.lists.answer(asked, &relay.watch, relay.upstream.pass(&head, body)).await,
        None => relay.upstream.pass(&head, body).await,
    }
}

impl Post {
    /// Offline, but for the keyset and the feed. The nonce is the server's to claim.
    async fn verify(&self, head: &Parts, url: &str) -> Result<(), Refused> {
        let message = signed::message(head, url);
        let proof = match Proof::of(&*self.watch.trust().await?, &message, "mcp") {
            Err(Denial::UnknownKey) => Proof::of(&*self.watch.trust_afresh().await?, &message, "mcp"),
            proof => proof,
        };
        let proof = proof.map_err(|denial| self.strikes.count(Peer::of(head), denial.into()))?;
        let revoked = self.watch.revoked().await?;
        match (revoked.has_device(&proof.grant.did), revoked.has_session(&proof.grant.sid)) {
            (true, _) => Err(Denial::DeviceRevoked.into()),
            (_, true) => Err(Denial::SessionRevoked.into()),
            _ => Ok(()),
        }
    }
}

fn forward(head: &Parts, url: String, body: &Bytes) -> Result<Forward, Refused> {
    if body.trim_ascii_start().starts_with(b"[") {
        return Err(Refused::new(
            StatusCode::BAD_REQUEST,
            "invalid_request",
            "A signed call must be sent on its own, not in a batch.",
        ));
    }
    let (tool, arguments) = forwarding::intent(body);
    let arguments = arguments.and_then(|json| RawValue::from_string(json).ok());
    Ok(Forward {
        method: head.method.to_string(),
        url,
        headers: joined(&head.headers),
        body: STANDARD.encode(body),
        tool,
        arguments,
    })
}

/// All of them, since a signature may cover any.
fn joined(headers: &HeaderMap) -> std::collections::BTreeMap<String, String> {
    let lines = |name| Vec::from_iter(headers.get_all(name).iter().filter_map(|line| line.to_str().ok())).join(", ");
    headers.keys().map(|name| (name.to_string(), lines(name))).collect()
}
