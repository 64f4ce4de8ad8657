//! A line from the AI app, as a message for rmcp or as a reason to refuse it.

use std::borrow::Cow;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientRequest, ErrorCode, RequestId,
    RequestMetaObject,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A call's arguments, carried past rmcp in the request's extensions.
#[derive(Clone)]
pub(crate) struct RawArguments(pub Box<RawValue>);

pub(crate) struct Rejection {
    pub id: Option<RequestId>,
    pub code: ErrorCode,
    pub message: String,
}

impl Rejection {
    fn invalid(id: Option<RequestId>, why: impl std::fmt::Display) -> Self {
        Self { id, code: ErrorCode::INVALID_REQUEST, message: format!("Invalid request: {why}") }
    }

    pub fn too_long() -> Self {
        Self::invalid(None, "the message is over the limit of 16 MiB")
    }
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_null")]
    result: Option<&'a RawValue>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with the tool's name and arguments")]
struct CallParams {
    name: String,
    arguments: Option<Box<RawValue>>,
    #[serde(rename = "_meta")]
    meta: Option<RequestMetaObject>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

fn parsed<'a, T: Deserialize<'a>>(value: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(value?.get()).ok()
}

/// `None` for a line that needs no answer.
pub(crate) fn read(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Rejection> {
    let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let envelope = envelope(line)?;
    let id: Option<RequestId> = parsed(envelope.id);
    // We send no requests, so an answer is to nothing.
    if envelope.method.is_none() && (envelope.result.is_some() || envelope.error.is_some()) {
        return Ok(None);
    }
    if parsed::<Cow<'_, str>>(envelope.jsonrpc).as_deref() != Some("2.0") {
        return Err(Rejection::invalid(id, "\"jsonrpc\" must be \"2.0\""));
    }
    let Some(method) = parsed::<Cow<'_, str>>(envelope.method) else {
        return Err(Rejection::invalid(id, "\"method\" must be a string"));
    };
    let message = match (&id, envelope.id) {
        (None, None) => return Ok(serde_json::from_slice(line).ok()),
        (None, Some(_)) => return Err(Rejection::invalid(None, "\"id\" must be a string or a whole number")),
        (Some(id), _) if method == "tools/call" => call(id.clone(), envelope.params),
        (Some(_), _) => serde_json::from_slice(line).map(ClientJsonRpcMessage::Request),
    };
    message.map(Some).map_err(|error| Rejection {
        id,
        code: ErrorCode::INVALID_PARAMS,
        message: keylend_policy::text::shorten(&format!("Invalid params for {method}: {error}"), 300),
    })
}

fn envelope(line: &[u8]) -> Result<Envelope<'_>, Rejection> {
    let unusable = |error: serde_json::Error| match error.is_data() {
        true => Rejection::invalid(None, error),
        false => Rejection { id: None, code: ErrorCode::PARSE_ERROR, message: format!("Parse error: {error}") },
    };
    if line.starts_with(b"{") {
        return serde_json::from_slice(line).map_err(unusable);
    }
    serde_json::from_slice::<IgnoredAny>(line).map_err(unusable)?;
    let why = if line.starts_with(b"[") {
        "batches are not supported; send one message to a line"
    } else {
        "a message must be an object"
    };
    Err(Rejection::invalid(None, why))
}

fn call(id: RequestId, params: Option<&RawValue>) -> serde_json::Result<ClientJsonRpcMessage> {
    let CallParams { name, arguments, meta } = serde_json::from_str(params.map_or("{}", RawValue::get))?;
    let mut request = CallToolRequest::new(CallToolRequestParams::new(name));
    if let Some(arguments) = arguments {
        request.extensions.insert(RawArguments(arguments));
    }
    if let Some(meta) = meta {
        request.extensions.insert(meta);
    }
    Ok(ClientJsonRpcMessage::request(ClientRequest::CallToolRequest(request), id))
}
