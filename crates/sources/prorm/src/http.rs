//! One request to the service, and the meaning of its status.

use std::sync::OnceLock;
use std::time::Duration;

use keylend_mcp_client::web;
use keylend_policy::mask_secrets;
use keylend_policy::text::{root_cause, shorten};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, RETRY_AFTER, WWW_AUTHENTICATE};
use reqwest::{Client, Method, Url};
use serde_json::Value;

use crate::fault::Confirmation;
use crate::{Credential, Fault};

const LARGEST_ANSWER: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Errand {
    /// Somebody is waiting to start or to see a list.
    Lookup,
    Read,
    /// Never sent twice.
    Change,
    /// A change that is part of starting, stopping or managing tokens.
    Manage,
    /// A change at a Keylend server, which may wait for its owner.
    Relay,
}

impl Errand {
    const fn patience(self) -> Duration {
        Duration::from_secs(match self {
            Self::Lookup => 5,
            Self::Manage => 10,
            Self::Read | Self::Change => 30,
            Self::Relay => 55,
        })
    }
}

pub(crate) struct Request<'a> {
    pub errand: Errand,
    pub method: Method,
    pub url: Url,
    pub credential: Option<&'a Credential>,
    pub body: Option<String>,
    pub is_mcp: bool,
}

/// Its connections belong to the tokio runtime in which it was first used.
#[derive(Default)]
pub(crate) struct Http {
    loopback: OnceLock<Result<Client, Fault>>,
    secure: OnceLock<Result<Client, Fault>>,
}

impl Http {
    /// Returns the body of a successful answer.
    pub async fn send(&self, request: &Request<'_>) -> Result<String, Fault> {
        match self.send_once(request).await {
            Err(Fault::Dropped) if matches!(request.errand, Errand::Lookup | Errand::Read) => {
                self.send_once(request).await
            }
            outcome => outcome,
        }
    }

    async fn send_once(&self, request: &Request<'_>) -> Result<String, Fault> {
        let patience = request.errand.patience();
        let mut builder =
            self.client(&request.url)?.request(request.method.clone(), request.url.clone()).timeout(patience);
        builder = match request.is_mcp {
            true => builder
                .header(ACCEPT, "application/json, text/event-stream")
                .header("mcp-protocol-version", "2025-06-18"),
            false => builder.header(ACCEPT, "application/json"),
        };
        if let Some(credential) = request.credential {
            builder = builder.bearer_auth(credential.expose());
        }
        if let Some(body) = &request.body {
            builder = builder.header(CONTENT_TYPE, "application/json").body(body.clone());
        }

        let lost = |error: reqwest::Error| match error {
            _ if error.is_connect() || error.is_builder() => Fault::Unreachable(root_cause(&error)),
            _ if error.is_timeout() => Fault::Timeout(patience.as_secs()),
            _ => Fault::Dropped,
        };
        let (mut response, mut bytes) = (builder.send().await.map_err(lost)?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            if bytes.len() + chunk.len() > LARGEST_ANSWER {
                return Err(Fault::TooLarge);
            }
            bytes.extend_from_slice(&chunk);
        }
        let mut body = String::from_utf8_lossy(&bytes).into_owned();
        // An answer that echoes the request must not carry its credential on to a model.
        if let Some(secret) =
            request.credential.map(Credential::expose).filter(|secret| secret.len() > 8 && body.contains(secret))
        {
            body = body.replace(secret, "…");
        }
        match response.status().as_u16() {
            200..300 => Ok(body),
            status => {
                Err(fault(status, response.headers(), &body, request.credential.is_some_and(Credential::is_delegated)))
            }
        }
    }

    fn client(&self, url: &Url) -> Result<&Client, Fault> {
        let build = || web::client_for(url).build().map_err(|error| Fault::Unreachable(root_cause(&error)));
        if url.scheme() == "https" { &self.secure } else { &self.loopback }
            .get_or_init(build)
            .as_ref()
            .map_err(Clone::clone)
    }
}

fn fault(status: u16, headers: &HeaderMap, body: &str, delegated: bool) -> Fault {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let json: Option<Value> = serde_json::from_str(body).ok();
    let text = |pointers: &[&str]| pointers.iter().find_map(|pointer| json.as_ref()?.pointer(pointer)?.as_str());
    let message = text(&["/message", "/error/message"]).unwrap_or_default();
    let challenged = || header(WWW_AUTHENTICATE)?.split_once("error=\"")?.1.split('"').next();
    match status {
        300..400 => Fault::Redirected,
        428 => {
            let token = text(&["/confirm", "/error/data/confirm"]).map(|token| Confirmation(token.into()));
            token.or_else(|| confirmation_in(message)).map_or(Fault::Garbled, Fault::Confirm)
        }
        429 => Fault::RateLimited(header(RETRY_AFTER).map(|wait| match wait.parse::<u64>() {
            Ok(seconds) => format!("in {}", keylend_policy::text::counted(seconds, "second")),
            Err(_) => format!("after {}", shorten(wait, 40)),
        })),
        500.. => Fault::Unavailable(status),
        // A missing route is how an older service is recognised, whatever page comes with it.
        _ if json.is_none() && !matches!(status, 401 | 404 | 405 | 423) => Fault::Garbled,
        _ => refused(status, text(&["/error"]).or_else(challenged).unwrap_or_default(), message, delegated),
    }
}

pub(crate) fn refused(status: u16, code: &str, message: &str, delegated: bool) -> Fault {
    match confirmation_in(message) {
        Some(token) => Fault::Confirm(token),
        None => Fault::Refused {
            status,
            code: shorten(code, 80),
            message: shorten(&mask_secrets(message), 2000),
            delegated,
        },
    }
}

/// The MCP endpoint asks for confirmation in words.
pub(crate) fn confirmation_in(message: &str) -> Option<Confirmation> {
    let (token, _) = message.split_once("call again with confirm \"")?.1.split_once('"')?;
    Some(Confirmation(token.into()))
}
