//! `GET /` and `GET /health`. They are made from the registry alone, so they tell nothing of the owner's sources.

use axum::http::StatusCode;
use axum::response::Response;
use keylend_policy::Capability;
use keylend_policy::registry::{self, ToolRules};
use keylend_wire::rpc;
use serde_json::{Value, json};

use crate::answers;
use crate::server::Served;

/// Whether one of these asks depends on the call.
const MAY_ASK: [ToolRules; 3] = [registry::RUN_QUERY, registry::APPLY_CHANGES, registry::UPDATE_DATABASE];

pub(crate) async fn root() -> Response {
    let description = json!({
        "name": "keylend",
        "version": env!("CARGO_PKG_VERSION"),
        "description": "An MCP server that lends narrow, expiring access, and asks a person before anything is destroyed.",
        "transport": "streamable-http",
        "protocolVersions": Value::from_iter(rpc::LEGACY.into_iter().chain([rpc::MODERN])),
        "endpoints": {"all": "/mcp", "docs": "/mcp/docs", "account": "/mcp/account"},
        "tools": tools(),
    });
    answers::value(StatusCode::OK, &description)
}

pub(crate) async fn health(hall: Served) -> Response {
    let (ok, tools) = (hall.runtime.is_ready(), tools());
    let (status, word) = if ok { (StatusCode::OK, "ok") } else { (StatusCode::SERVICE_UNAVAILABLE, "unavailable") };
    answers::value(status, &json!({"ok": ok, "status": word, "tools": tools}))
}

fn tools() -> Value {
    let databases =
        registry::LOCAL.iter().map(|rules| (if *rules == registry::WHOAMI { "keylend" } else { "db" }, rules));
    let all = databases.chain(registry::DOCS.iter().map(|rules| ("docs", rules)));
    let all = all.chain(registry::OVERSIGHT.iter().map(|rules| ("keylend", rules)));
    Value::from_iter(all.map(|(prefix, rules)| {
        json!({
            "name": format!("{prefix}_{}", rules.suffix),
            "needs": Value::from_iter(rules.needs.iter().map(Capability::id)),
            "destructive": rules.destructive,
            "confirms": if rules.destructive { "always" } else if MAY_ASK.contains(rules) { "sometimes" } else { "never" },
            "stepUp": rules.step_up,
        })
    }))
}
