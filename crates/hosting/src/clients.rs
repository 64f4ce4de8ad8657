//! `POST`, `GET` and `DELETE /security/mcp/clients`

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use jiff::Timestamp;
use keylend_owner::{ClientOrder, MintError, MintedClient};
use keylend_policy::{Capability, CapabilityError, TokenKind};
use keylend_store::View;
use serde_json::{Value, json};

use crate::answers::{self, Answer, Refused, time};
use crate::bodies;
use crate::callers::Visit;
use crate::server::{Hall, Served};

pub(crate) async fn create(hall: Served, request: Request) -> Answer {
    let (session, body) = manager(&hall, request).await?;
    let (order, seen): (ClientOrder, _) = (bodies::parse(&body)?, hall.desks.seen());
    let (client, secret) = hall.as_owner(move |owner| owner.mint(&session.token.id, &order, &seen)).await?;
    let created = json!({"token": secret.expose(), "client": described(&client, &HashMap::new())});
    Ok(answers::value(StatusCode::CREATED, &created))
}

pub(crate) async fn list(hall: Served, request: Request) -> Answer {
    let (session, _) = manager(&hall, request).await?;
    let (clients, seen) = (hall.as_owner(move |owner| owner.minted(&session.token)).await?, hall.desks.seen());
    let clients = Value::from_iter(clients.iter().map(|client| described(client, &seen)));
    Ok(answers::value(StatusCode::OK, &json!({"clients": clients})))
}

pub(crate) async fn revoke(hall: Served, Path(id): Path<String>, request: Request) -> Answer {
    let (session, _) = manager(&hall, request).await?;
    let client = hall.as_owner(move |owner| owner.revoke_minted(&session.token, &id)).await?;
    Ok(answers::value(StatusCode::OK, &json!({"client": described(&client, &hall.desks.seen())})))
}

async fn manager(hall: &Hall, request: Request) -> Result<(Arc<View>, Bytes), Refused> {
    let Visit { caller, body, .. } = hall.session(request).await?;
    caller.desk.counter.gate.greet(&caller.principal());
    let may = caller.view.token.capabilities.contains(Capability::McpClients);
    may.then_some((caller.view, body)).ok_or_else(|| Refused::lacking(Capability::McpClients))
}

fn described(MintedClient { token, resource, expires_at }: &MintedClient, seen: &HashMap<String, Timestamp>) -> Value {
    let TokenKind::Minted { client_id, client_name, label, .. } = &token.kind else { return Value::Null };
    json!({
        "id": token.id,
        "clientId": client_id,
        "clientName": client_name,
        "label": label,
        "caps": answers::ids(token.capabilities),
        "resource": resource,
        "teamId": null,
        "createdAt": time(token.created_at),
        "expiresAt": time(*expires_at),
        "lastSeenAt": seen.get(&token.id).copied().max(token.last_contact_at).map(time),
        "revokedAt": token.revoked_at.map(time),
        "revokedReason": token.revoked_reason,
    })
}

impl From<MintError> for Refused {
    fn from(error: MintError) -> Self {
        let (status, code) = match &error {
            MintError::Invalid(_) | MintError::Capability(CapabilityError::Empty) => return Self::invalid(error),
            MintError::Capability(CapabilityError::Unknown(_)) => (StatusCode::BAD_REQUEST, "unknown_capability"),
            MintError::Capability(CapabilityError::NotDelegable(_)) => (StatusCode::BAD_REQUEST, "not_delegable"),
            MintError::Capability(CapabilityError::Admin(_)) => (StatusCode::BAD_REQUEST, "admin_not_delegable"),
            MintError::NotHeld(_) => (StatusCode::FORBIDDEN, "capability_missing"),
            MintError::TooMany => (StatusCode::TOO_MANY_REQUESTS, "too_many_requests"),
            MintError::Team => (StatusCode::BAD_REQUEST, "teams_not_supported"),
            MintError::NoResource(_) => (StatusCode::NOT_FOUND, "resource_not_found"),
            MintError::NoClient => (StatusCode::NOT_FOUND, "client_not_found"),
            MintError::Problem(_) => return Self::unavailable(error),
        };
        Self::new(status, code, error)
    }
}
