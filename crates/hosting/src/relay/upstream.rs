//! A relay's line to its server.

use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{self, HeaderName};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use keylend_mcp_client::web;
use reqwest::{Client, RequestBuilder};
use serde_json::Value;

use crate::answers::{Answer, Refused};
use crate::forwarding::{self, Forward};
use crate::listening::{FORWARDED_FOR, Peer};
use crate::{CannotStart, Origin};

const LONGEST_LOOKUP: Duration = Duration::from_secs(5);
/// A call may wait 45 s for a person, and then take as long to run.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const PASSED_ON: [HeaderName; 5] =
    [header::AUTHORIZATION, header::ACCEPT, header::CONTENT_TYPE, header::WWW_AUTHENTICATE, header::RETRY_AFTER];

pub(super) struct Upstream {
    api: String,
    client: Client,
}

impl Upstream {
    pub fn new(api: &Origin) -> Result<Self, CannotStart> {
        let url = web::checked(api.as_str()).map_err(CannotStart)?;
        let client = web::client_for(&url).read_timeout(LONGEST_SILENCE).build().map_err(CannotStart::because)?;
        Ok(Self { api: api.as_str().into(), client })
    }

    /// One member of what the server publishes at `path`.
    pub async fn published(&self, path: &str, member: &str) -> Option<String> {
        let response = self.client.get([&self.api, path].concat()).timeout(LONGEST_LOOKUP).send().await.ok()?;
        let answer: Value = serde_json::from_slice(&response.error_for_status().ok()?.bytes().await.ok()?).ok()?;
        Some(answer.get(member).and_then(Value::as_str).unwrap_or_default().into())
    }

    pub async fn pass(&self, head: &Parts, body: Bytes) -> Answer {
        let request = self.client.request(head.method.clone(), [&self.api, head.uri.path()].concat());
        send(request.headers(passed_on(&head.headers)).body(body), head).await
    }

    pub async fn forward(&self, head: &Parts, forward: &Forward) -> Answer {
        let request =
            self.client.post([&self.api, forwarding::PATH].concat()).header(header::CONTENT_TYPE, "application/json");
        send(request.body(serde_json::to_vec(forward).map_err(Refused::invalid)?), head).await
    }
}

async fn send(request: RequestBuilder, head: &Parts) -> Answer {
    let sent = request.header(FORWARDED_FOR, Peer::of(head).address.to_string()).send().await;
    let response = sent.map_err(|error| match error.is_connect() {
        true => Refused::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "capabilities_unavailable",
            "The server can't be reached. Nothing was done.",
        ),
        false => Refused::new(
            StatusCode::BAD_GATEWAY,
            "outcome_unknown",
            "The server did not answer. The call may or may not have been done.",
        ),
    })?;
    let mut response = Response::<reqwest::Body>::from(response).map(Body::new);
    *response.headers_mut() = passed_on(response.headers());
    response.extensions_mut().clear();
    Ok(response)
}

fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let wanted = headers.iter().filter(|(name, _)| PASSED_ON.contains(name) || name.as_str().starts_with("mcp-"));
    wanted.map(|(name, value)| (name.clone(), value.clone())).collect()
}
