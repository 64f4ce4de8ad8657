//! `POST /mcp`, `/mcp/docs` and `/mcp/account`

use axum::extract::Request;
use keylend_gate::Principal;

use crate::answers::Answer;
use crate::callers::Visit;
use crate::server::Served;

pub(crate) async fn all(hall: Served, request: Request) -> Answer {
    post(hall.anyone(request, true).await?, false).await
}

pub(crate) async fn account(hall: Served, request: Request) -> Answer {
    post(hall.anyone(request, true).await?, true).await
}

/// A credential that is sent here is never looked at.
pub(crate) async fn docs(hall: Served, request: Request) -> Answer {
    post(hall.anyone(request, false).await?, false).await
}

pub(crate) async fn post(Visit { caller, head, body }: Visit, omits_docs: bool) -> Answer {
    let principal = Principal { omits_docs, ..caller.principal() };
    Ok(caller.desk.counter.post(principal, &caller.view, caller.arrived, head, body).await)
}
