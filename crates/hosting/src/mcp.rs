//! `POST /mcp`, `/mcp/docs` and `/mcp/account`

use axum::extract::Request;
use keylend_gate::Principal;

use crate::answers::Answer;
use crate::bodies;
use crate::callers::Caller;
use crate::server::Served;

pub(crate) async fn all(hall: Served, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    post(hall.anyone(&head)?, false, Request::from_parts(head, body)).await
}

pub(crate) async fn account(hall: Served, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    post(hall.anyone(&head)?, true, Request::from_parts(head, body)).await
}

/// A credential that is sent here is never looked at.
pub(crate) async fn docs(hall: Served, request: Request) -> Answer {
    post(hall.guest()?, false, request).await
}

async fn post(caller: Caller, omits_docs: bool, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    let body = bodies::read(&head.headers, body, if caller.is_guest() { bodies::SMALL } else { bodies::CALL }).await?;
    let principal = Principal { omits_docs, ..caller.principal() };
    Ok(caller.desk.counter.post(principal, &caller.view, head, body).await)
}
