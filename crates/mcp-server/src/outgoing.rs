//! A message for the AI app, as a line.

use rmcp::model::{MetaObject, RequestId, ServerJsonRpcMessage, ServerResult};
use serde_json::{Value, json};

use crate::incoming::Rejection;

const RAW: &str = "keylend/raw";
const MODERN: &str = concat!(
    r#","resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":{"name":"keylend","version":""#,
    env!("CARGO_PKG_VERSION"),
    r#""}}"#
);
/// A list belongs to one token, and may change at any moment.
const NEVER_CACHED: &str = r#","ttlMs":0,"cacheScope":"private""#;

/// Carries a result that is already a JSON object past rmcp, in an empty result's `_meta`.
pub(crate) fn raw(json: String) -> Option<MetaObject> {
    Some(MetaObject([(RAW.to_owned(), Value::String(json))].into_iter().collect()))
}

pub(crate) fn line(mut message: ServerJsonRpcMessage) -> serde_json::Result<Vec<u8>> {
    if let ServerJsonRpcMessage::Response(response) = &mut message {
        // rmcp gives a result a type only in the modern era.
        let (meta, is_modern, cache_hints) = match &mut response.result {
            ServerResult::CallToolResult(result) => (result.meta.as_ref(), result.result_type.is_some(), ""),
            ServerResult::ListToolsResult(result) => (result.meta.as_ref(), result.result_type.is_some(), NEVER_CACHED),
            ServerResult::GetPromptResult(result) => (result.meta.as_ref(), result.result_type.is_some(), ""),
            ServerResult::ListPromptsResult(result) => {
                (result.meta.as_ref(), result.result_type.is_some(), NEVER_CACHED)
            }
            _ => (None, false, ""),
        };
        if let Some(open) = meta.and_then(|meta| meta.0.get(RAW)?.as_str()?.strip_suffix('}')) {
            return response_line(&response.id, if is_modern { [open, cache_hints, MODERN] } else { [open, "", ""] });
        }
    }
    let mut line = serde_json::to_vec(&message)?;
    line.push(b'\n');
    Ok(line)
}

fn response_line(id: &RequestId, result: [&str; 3]) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(result.iter().map(|part| part.len()).sum::<usize>() + 100);
    line.extend(br#"{"jsonrpc":"2.0","id":"#);
    serde_json::to_writer(&mut line, id)?;
    line.extend(br#","result":"#);
    result.iter().for_each(|part| line.extend(part.as_bytes()));
    line.extend(b"}}\n");
    Ok(line)
}

pub(crate) fn rejection(Rejection { id, code, message }: &Rejection) -> Vec<u8> {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})).into_bytes()
}
