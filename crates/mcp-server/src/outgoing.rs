//! A reply, as a line in the era in which it was asked for.

use keylend_gate::Reply;
use keylend_wire::Members;
use keylend_wire::rpc::{self, RpcError, code, meta};

use crate::methods::Method;

pub(crate) fn line(id: &str, method: Method, is_modern: bool, outcome: Result<Reply, RpcError>) -> String {
    match outcome {
        Ok(Reply(mut result)) if is_modern => {
            if method.is_cacheable() {
                // It belongs to one token, and may change at any moment.
                result = result.with("ttlMs", "0").with("cacheScope", r#""private""#);
            }
            modern(id, result.with("resultType", r#""complete""#))
        }
        Ok(Reply(mut result)) => {
            // Only the modern era allows other values. A tool gives the same as text.
            result.retain(|key, json| key != "structuredContent" || json.starts_with('{'));
            rpc::result(id, result)
        }
        Err(error) => rpc::error(id, &RpcError { code: code_for(error.code, is_modern), ..error }),
    }
}

pub(crate) fn modern(id: &str, result: Members<'_>) -> String {
    let meta = result.object("_meta").unwrap_or_default().with(meta::SERVER, rpc::KEYLEND).json();
    rpc::result(id, result.with("_meta", meta))
}

const fn code_for(given: i64, is_modern: bool) -> i64 {
    match given {
        code::NO_RESOURCE if is_modern => code::INVALID_PARAMS,
        code::VISIT_URL if is_modern => code::INTERNAL,
        // From a server, these are about what Keylend sent. The AI app would take them to be about its own request.
        code::PARSE | code::BAD_HEADER | code::BAD_VERSION => code::INTERNAL,
        other => other,
    }
}
