//! What a credential may do now, and `POST /security/mcp/call`.

use axum::extract::Request;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use keylend_gate::{Call, Failure, Offer, Reply, Ticketing, Tool};
use keylend_owner::MintedClient;
use keylend_policy::text::shorten;
use keylend_policy::{Refusal, Token, TokenKind, registry};
use keylend_wire::{Members, quoted};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::answers::{self, Answer, Refused};
use crate::callers::Caller;
use crate::server::Served;
use crate::{bodies, notary};

/// An approval is good for at least this many seconds.
const APPROVAL_LASTS: u32 = 120;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Order<'a> {
    tool: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    /// It may also come among the arguments.
    confirm: Option<String>,
}

/// `GET /me/capabilities`
pub(crate) async fn own_capabilities(hall: Served, request: Request) -> Answer {
    let caller = hall.session(request).await?.caller;
    caller.desk.counter.gate.greet(&caller.principal());
    Ok(answers::raw(StatusCode::OK, powers(&caller.view.token, "session").json()))
}

/// `GET /security/mcp/capabilities`
pub(crate) async fn capabilities(hall: Served, head: Parts) -> Answer {
    let caller = hall.delegate(&head)?;
    let (gate, principal, token) = (&caller.desk.counter.gate, caller.principal(), &caller.view.token);
    gate.greet(&principal);
    gate.refresh(&principal).await;
    let tools = gate.tools(&principal).map_err(Refused::unavailable)?;
    let client = match &token.kind {
        TokenKind::Minted { client_id, client_name, .. } => json!({"id": client_id, "name": client_name}),
        _ => json!({"id": token.id, "name": token.name}),
    };
    let answer = powers(token, "delegated")
        .with("client", client.to_string())
        .with("resource", json!(MintedClient::resource_of(token, &caller.view.sources)).to_string())
        .with("tools", Value::from_iter(tools.iter().map(|tool| tool.name.as_str())).to_string());
    Ok(answers::raw(StatusCode::OK, answer.json()))
}

fn powers(token: &Token, kind: &str) -> Members<'static> {
    let (binding, dormant) = (if token.kind.device().is_some() { "device" } else { "bearer" }, notary::dormant(token));
    let session = json!({"kind": kind, "binding": binding, "expiresAt": answers::time(token.expires_at())});
    let members = [
        ("tier", json!("user")),
        ("caps", json!(answers::ids(token.capabilities.without(dormant)))),
        ("dormant", json!(answers::ids(dormant))),
        ("session", session),
        ("capabilitiesVersion", json!(1)),
    ];
    members.into_iter().map(|(key, value)| (key, value.to_string())).collect()
}

pub(crate) async fn call(hall: Served, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    hall.delegate(&head)?;
    let body = bodies::read(&head.headers, body, bodies::CALL).await?;
    // The body may have been slow to come.
    let caller = hall.delegate(&head)?;
    let order: Order<'_> = bodies::parse(&body)?;
    let tool = find(&caller, &order.tool).await;
    let mut arguments = order.arguments.map(|arguments| arguments.get().to_owned());
    if let (Some(ticket), Some(key)) = (&order.confirm, tool.as_ref().and_then(|tool| tool.confirm_key))
        && let Some(given) = Members::of(arguments.as_deref().unwrap_or("{}"))
    {
        arguments = Some(given.with(key, quoted(ticket)).json());
    }

    let cancel = CancellationToken::new();
    let mut call = Call::new(tool.as_ref().map_or(&order.tool, |tool| &tool.name).clone(), arguments, cancel.clone());
    call.ticketing = Ticketing::AtOnce;
    let hung_up = cancel.drop_guard();
    let outcome = caller.desk.counter.pass(caller.principal(), Offer::Tool, call).await;
    hung_up.disarm();
    outcome.map_or_else(|failure| refusal(failure, &order.tool), |reply| Ok(answer(reply, tool.as_deref())))
}

/// A script that was written for prorm names the built-in tools as prorm does.
async fn find(caller: &Caller, name: &str) -> Option<std::sync::Arc<Tool>> {
    let gate = &caller.desk.counter.gate;
    if let Some(tool) = gate.tool(&caller.view, name) {
        return Some(tool);
    }
    gate.refresh(&caller.principal()).await;
    let twin = |suffix| {
        let named = |prefix| gate.tool(&caller.view, &format!("{prefix}_{suffix}"));
        named("db").or_else(|| named("keylend")).filter(|tool| tool.rules.suffix == suffix)
    };
    gate.tool(&caller.view, name).or_else(|| twin(name.strip_prefix("prorm_")?))
}

/// A built-in tool answers in JSON, which is given as it is. Any other's answer is a whole MCP result.
fn answer(reply: Reply, tool: Option<&Tool>) -> Response {
    let is_built_in = tool.is_some_and(|tool| {
        ["db_", "docs_", "keylend_"].iter().any(|prefix| tool.name.strip_prefix(prefix) == Some(tool.rules.suffix))
            && tool.rules != registry::PUBLISHED
    });
    let words = Some(&reply).filter(|_| is_built_in).map(Reply::words).filter(|words| words.starts_with('{'));
    answers::raw(StatusCode::OK, words.unwrap_or_else(|| reply.into_json()))
}

fn refusal(failure: Failure, tool: &str) -> Answer {
    let (status, code) = match &failure {
        Failure::Unconfirmed { ticket, message } => {
            let asking = json!({
                "error": "confirmation_required",
                "message": message,
                "tool": tool,
                "confirm": ticket,
                "expiresIn": APPROVAL_LASTS,
            });
            return Ok(answers::value(StatusCode::PRECONDITION_REQUIRED, &asking));
        }
        Failure::Refused(Refusal::NoSuchTool) => {
            return Err(Refused::new(
                StatusCode::NOT_FOUND,
                "tool_not_found",
                format!("No such tool: {}", shorten(tool, 128)),
            ));
        }
        Failure::Refused(Refusal::Ended(ended)) => return Err((*ended).into()),
        Failure::Failed { code: "state_unreadable", .. } => return Err(Refused::unavailable(failure)),
        Failure::Refused(Refusal::CapabilityMissing(_)) => (StatusCode::FORBIDDEN, "capability_missing"),
        Failure::Refused(Refusal::StepUpRequired) => (StatusCode::UNAUTHORIZED, "step_up_required"),
        Failure::Declined => (StatusCode::FORBIDDEN, "declined"),
        Failure::Failed { code: code @ "invalid_arguments", .. } => (StatusCode::BAD_REQUEST, *code),
        Failure::Failed { code: code @ "not_found", .. } => (StatusCode::NOT_FOUND, *code),
        Failure::Failed { code: code @ "too_many_requests", .. } => (StatusCode::TOO_MANY_REQUESTS, *code),
        Failure::Failed { code, .. } | Failure::Quoting { code, .. } => (StatusCode::UNPROCESSABLE_ENTITY, *code),
        Failure::Relayed(_) => (StatusCode::BAD_GATEWAY, "server_error"),
        Failure::OutcomeUnknown(_) => (StatusCode::BAD_GATEWAY, "outcome_unknown"),
        Failure::EffectChanged => (StatusCode::CONFLICT, "effect_changed"),
        Failure::BadTicket => (StatusCode::CONFLICT, "confirmation_invalid"),
        Failure::Lapsed => (StatusCode::CONFLICT, "approval_expired"),
        Failure::NoWindow(_) | Failure::ApprovalRequired => (StatusCode::CONFLICT, "approval_unavailable"),
        Failure::Cancelled => (StatusCode::CONFLICT, "cancelled"),
    };
    Err(Refused::new(status, code, failure))
}
