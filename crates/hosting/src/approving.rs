//! `/klock/approvals`: what an approver's desktop asks, and answers.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::StatusCode;
use keylend_gate::{Caller, Decision};
use keylend_klock::{Denial, Verdict};
use keylend_store::View;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use crate::answers::{self, Answer, Refused};
use crate::bodies;
use crate::callers::Visit;
use crate::listening::Peer;
use crate::notary::key_of;
use crate::server::{Hall, Served};

/// Under the time after which proxies commonly give up.
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// How soon a device hears that it has been revoked.
const RECHECK: Duration = Duration::from_secs(1);

/// Answers as soon as what is waiting differs from what the device has `seen`.
pub(crate) async fn waiting(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct Polling {
        seen: Option<String>,
    }
    let (view, body, peer) = approver(&hall, request).await?;
    let (Polling { seen }, deadline) = (bodies::parse(&body)?, Instant::now() + LONGEST_POLL);
    let (_listening, mut changes) = (hall.board.listen(&view.token), hall.board.changed.subscribe());
    loop {
        // Afresh each time, so that a device that has been revoked meanwhile is shown nothing more.
        let waiting = hall.board.waiting_for(&hall.admit(&view.token.id, peer)?.view.token);
        let mark =
            |(prompt, caller): &(Arc<keylend_gate::Prompt>, Caller)| format!("{:.12}{}", prompt.digest, *caller as u8);
        let version = String::from_iter(waiting.iter().map(mark));
        if seen.as_ref() != Some(&version) || Instant::now() >= deadline || hall.stopping.is_cancelled() {
            let requests = waiting.iter().map(|(prompt, caller)| json!({"prompt": prompt, "caller": caller}));
            return Ok(answers::value(
                StatusCode::OK,
                &json!({"version": version, "requests": Value::from_iter(requests)}),
            ));
        }
        hall.stopping.run_until_cancelled(timeout_at(deadline.min(Instant::now() + RECHECK), changes.changed())).await;
    }
}

/// The device names a request and never a file, so it can read only rows that it is being asked about.
pub(crate) async fn rows(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct Paging {
        digest: String,
        sample: usize,
        offset: usize,
    }
    let (view, body, _) = approver(&hall, request).await?;
    let Paging { digest, sample, offset } = bodies::parse(&body)?;
    let found = hall.board.waiting_for(&view.token).into_iter().find(|(prompt, _)| prompt.digest == digest);
    let listing = found.and_then(|(prompt, _)| prompt.listing.clone()).ok_or_else(gone)?;
    Ok(answers::value(
        StatusCode::OK,
        &json!(hall.as_owner(move |owner| owner.listed_rows(&listing, sample, offset)).await?),
    ))
}

pub(crate) async fn answer(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct Answering {
        answer: String,
    }
    let (view, body, _) = approver(&hall, request).await?;
    let (Answering { answer }, session) = (bodies::parse(&body)?, &view.token);
    let verdict =
        key_of(session, |keys| &keys.approval)?.open::<Verdict>(&answer).filter(|verdict| verdict.sid == session.id);
    let Verdict { digest, approve, .. } =
        verdict.ok_or(Denial::SignatureInvalid("the approval key did not sign this answer"))?;
    let _listening = hall.board.listen(session);
    let is_taken =
        hall.board.answer(Some(session), &digest, if approve { Decision::Approve } else { Decision::Decline });
    is_taken.then(|| answers::value(StatusCode::OK, &json!({}))).ok_or_else(gone)
}

async fn approver(hall: &Hall, request: Request) -> Result<(Arc<View>, Bytes, Peer), Refused> {
    let Visit { caller, head, body } = hall.device(request).await?;
    let may = caller.view.token.kind.device().is_some_and(|device| device.approves);
    let refusal = || Refused::new(StatusCode::FORBIDDEN, "not_an_approver", "This device was not enrolled to approve.");
    may.then(|| (caller.view, body, Peer::of(&head))).ok_or_else(refusal)
}

fn gone() -> Refused {
    Refused::new(
        StatusCode::CONFLICT,
        "not_waiting",
        "That request is no longer waiting. Somebody else may have answered it.",
    )
}
