//! `POST`, `GET` and `DELETE /security/mcp/clients`

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use keylend_owner::{ClientOrder, MintError, MintedClient, Owner};
use keylend_policy::{Capability, CapabilityError, TokenKind};
use keylend_store::View;
use serde_json::{Value, json};

use crate::answers::{self, Answer, Refused, time};
use crate::bodies;
use crate::server::{Hall, Served};

pub(crate) async fn create(hall: Served, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    manager(&hall, &head)?;
    let order: ClientOrder = bodies::parse(&bodies::read(&head.headers, body, bodies::SMALL).await?)?;
    // The body may have been slow to come.
    let (session, seen) = (manager(&hall, &head)?, hall.desks.seen());
    let (client, secret) = as_owner(&hall, move |owner| owner.mint(&session.token.id, &order, &seen)).await?;
    let created = json!({"token": secret.expose(), "client": described(&client, &HashMap::new())});
    Ok(answers::value(StatusCode::CREATED, &created))
}

pub(crate) async fn list(hall: Served, head: Parts) -> Answer {
    let session = manager(&hall, &head)?;
    let (clients, seen) = (as_owner(&hall, move |owner| owner.minted(&session.token)).await?, hall.desks.seen());
    let clients = Value::from_iter(clients.iter().map(|client| described(client, &seen)));
    Ok(answers::value(StatusCode::OK, &json!({"clients": clients})))
}

pub(crate) async fn revoke(hall: Served, Path(id): Path<String>, head: Parts) -> Answer {
    let session = manager(&hall, &head)?;
    let client = as_owner(&hall, move |owner| owner.revoke_minted(&session.token, &id)).await?;
    Ok(answers::value(StatusCode::OK, &json!({"client": described(&client, &hall.desks.seen())})))
}

fn manager(hall: &Hall, head: &Parts) -> Result<Arc<View>, Refused> {
    let view = hall.session(head)?.view;
    let may = view.token.capabilities.contains(Capability::McpClients);
    may.then_some(view).ok_or_else(|| Refused::lacking(Capability::McpClients))
}

async fn as_owner<T: Send + 'static>(
    hall: &Hall,
    work: impl FnOnce(&Owner) -> Result<T, MintError> + Send + 'static,
) -> Result<T, Refused> {
    let owner = hall.owner.clone();
    Ok(tokio::task::spawn_blocking(move || work(&owner)).await.map_err(Refused::unavailable)??)
}

fn described(MintedClient { token, resource }: &MintedClient, seen: &HashMap<String, Timestamp>) -> Value {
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
        "expiresAt": time(token.expires_at()),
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
            MintError::Team => (StatusCode::BAD_REQUEST, "teams_not_supported"),
            MintError::NoResource(_) => (StatusCode::NOT_FOUND, "resource_not_found"),
            MintError::NoClient => (StatusCode::NOT_FOUND, "client_not_found"),
            MintError::Problem(_) => return Self::unavailable(error),
        };
        Self::new(status, code, error)
    }
}
