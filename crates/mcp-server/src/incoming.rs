//! A line from the AI app, as a message or as a reason to refuse it.

use keylend_policy::text::shorten;
use keylend_wire::rpc::{RpcError, code};
use keylend_wire::{Members, quoted};
use rmcp::model::ClientJsonRpcMessage;
use serde::de::IgnoredAny;

use crate::methods::Method;

pub(crate) enum Incoming {
    ForGate(Request),
    /// One for rmcp.
    Request {
        method: String,
        params: Members<'static>,
        message: Box<ClientJsonRpcMessage>,
    },
    Notification {
        cancels: Option<String>,
        message: Option<Box<ClientJsonRpcMessage>>,
    },
    /// To a question of ours.
    Answer {
        id: String,
        result: Option<String>,
    },
}

pub(crate) struct Request {
    /// JSON.
    pub id: String,
    pub method: Method,
    pub params: Members<'static>,
}

pub(crate) struct Rejection {
    pub id: String,
    pub error: RpcError,
}

impl Rejection {
    fn new(id: Option<&str>, code: i64, message: &str) -> Self {
        Self { id: id.unwrap_or("null").into(), error: RpcError::new(code, shorten(message, 300)) }
    }

    fn invalid(id: Option<&str>, why: &str) -> Self {
        Self::new(id, code::INVALID_REQUEST, &format!("Invalid request: {why}"))
    }

    pub fn too_long() -> Self {
        Self::invalid(None, "the message is over the limit of 16 MiB")
    }
}

pub(crate) fn read(line: &[u8]) -> Result<Incoming, Rejection> {
    let message = envelope(line)?;
    let id = message.get("id").and_then(plain_id);
    if message.get("method").is_none() && message.get("result").or(message.get("error")).is_some() {
        return Ok(Incoming::Answer { id: id.unwrap_or_default(), result: message.get("result").map(str::to_owned) });
    }
    if message.text("jsonrpc").as_deref() != Some("2.0") {
        return Err(Rejection::invalid(id.as_deref(), "\"jsonrpc\" must be \"2.0\""));
    }
    let Some(name) = message.text("method") else {
        return Err(Rejection::invalid(id.as_deref(), "\"method\" must be a string"));
    };
    let params = message.get("params").filter(|params| *params != "null").map_or(Some(Members::default()), Members::of);
    let id = match (id, message.get("id")) {
        (Some(id), _) => id,
        (None, Some(_)) => return Err(Rejection::invalid(None, "\"id\" must be a string or a whole number")),
        (None, None) => {
            let cancelled = params.filter(|_| name == "notifications/cancelled");
            let cancels = cancelled.and_then(|params| plain_id(params.get("requestId")?));
            return Ok(Incoming::Notification { cancels, message: serde_json::from_slice(line).ok() });
        }
    };
    let bad_params =
        |why: &str| Rejection::new(Some(&id), code::INVALID_PARAMS, &format!("Invalid params for {name}: {why}"));
    let params = params.ok_or_else(|| bad_params("they must be an object"))?.into_owned();
    if let Some(key) = params.repeated_key() {
        return Err(bad_params(&format!("duplicate key {key:?}")));
    }
    match Method::named(&name) {
        Some(method) => Ok(Incoming::ForGate(Request { id, method, params })),
        None => {
            let request = serde_json::from_slice(line).map_err(|error| bad_params(&error.to_string()))?;
            Ok(Incoming::Request { method: name, params, message: Box::new(ClientJsonRpcMessage::Request(request)) })
        }
    }
}

/// One spelling for each id, so that a cancellation finds its request.
fn plain_id(json: &str) -> Option<String> {
    let is_whole = json.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    if is_whole { Some(json.to_owned()) } else { serde_json::from_str(json).ok().map(|text: String| quoted(&text)) }
}

fn envelope(line: &[u8]) -> Result<Members<'_>, Rejection> {
    let unreadable = |error: serde_json::Error| Rejection::new(None, code::PARSE, &format!("Parse error: {error}"));
    if line.starts_with(b"{") {
        let message: Members<'_> = serde_json::from_slice(line).map_err(unreadable)?;
        return match message.repeated_key() {
            Some(key) => Err(Rejection::invalid(None, &format!("duplicate key {key:?}"))),
            None => Ok(message),
        };
    }
    serde_json::from_slice::<IgnoredAny>(line).map_err(unreadable)?;
    let why = if line.starts_with(b"[") {
        "batches are not supported; send one message at a time"
    } else {
        "a message must be an object"
    };
    Err(Rejection::invalid(None, why))
}
