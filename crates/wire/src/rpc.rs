//! JSON-RPC messages, each as one line. An `id` is its own JSON text.

use crate::{Members, quoted};

pub const MODERN: &str = "2026-07-28";
/// Oldest first.
pub const LEGACY: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
pub const KEYLEND: &str = concat!(r#"{"name":"keylend","version":""#, env!("CARGO_PKG_VERSION"), r#""}"#);

/// No JSON text holds this.
const STAND_IN: &str = "\0";

/// Keys of a modern `_meta`.
pub mod meta {
    pub const PREFIX: &str = "io.modelcontextprotocol/";
    pub const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const CLIENT: &str = "io.modelcontextprotocol/clientInfo";
    pub const SERVER: &str = "io.modelcontextprotocol/serverInfo";
}

pub mod code {
    pub const PARSE: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const NO_METHOD: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL: i64 = -32603;
    pub const NO_RESOURCE: i64 = -32002;
    pub const BAD_HEADER: i64 = -32020;
    pub const NO_CAPABILITY: i64 = -32021;
    pub const BAD_VERSION: i64 = -32022;
    pub const VISIT_URL: i64 = -32042;
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    /// JSON.
    pub data: Option<String>,
}

impl RpcError {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn read(error: &Members<'_>) -> Self {
        Self {
            code: error.read("code").unwrap_or(code::INTERNAL),
            message: error.text("message").unwrap_or_default(),
            data: error.get("data").map(str::to_owned),
        }
    }
}

pub fn request(id: &str, method: &str, params: &Members<'_>) -> String {
    line(&[r#""id":"#, id, r#","method":"#, &quoted(method), r#","params":"#], params)
}

pub fn notification(method: &str, params: &Members<'_>) -> String {
    line(&[r#""method":"#, &quoted(method), r#","params":"#], params)
}

pub fn cancellation(id: &str) -> String {
    notification("notifications/cancelled", &Members::default().with("requestId", id))
}

pub fn result(id: &str, mut result: Members<'_>) -> String {
    // The line is built around a large value where it lies: fresh memory for a copy costs more than parsing it did.
    let bulk = result.swap_bulk(STAND_IN);
    let line = line(&[r#""id":"#, id, r#","result":"#], &result);
    let Some((mut bulk, (before, after))) = bulk.map(without_line_ends).zip(line.split_once(STAND_IN)) else {
        return line;
    };
    bulk.reserve_exact(line.len());
    bulk.insert_str(0, before);
    bulk + after
}

pub fn error(id: &str, RpcError { code, message, data }: &RpcError) -> String {
    let known = [("code", code.to_string()), ("message", quoted(message))];
    line(&[r#""id":"#, id, r#","error":"#], &known.into_iter().chain(data.clone().map(|data| ("data", data))).collect())
}

fn line(start: &[&str], last: &Members<'_>) -> String {
    let mut line = String::with_capacity(last.length() + 128);
    line.push_str(r#"{"jsonrpc":"2.0","#);
    line.extend(start.iter().copied());
    last.write(&mut line);
    without_line_ends(line) + "}\n"
}

/// In JSON these can only be spacing. Some readers end a line at either, and would take an object inside the arguments
/// for a message of its own.
fn without_line_ends(json: String) -> String {
    if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_some() { json.replace(['\n', '\r'], " ") } else { json }
}
