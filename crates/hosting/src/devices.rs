//! `/klock/…`: a device's life, and what a relay reads.

use axum::body::Bytes;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use keylend_klock::{Denial, Enrolling, Feed, PublicKey, Revoked, StepUp, signing};
use keylend_owner::RuleChange;
use keylend_policy::{Capability, Refusal};
use keylend_store::Revocation;
use serde::Deserialize;
use serde_json::json;

use crate::answers::{self, Answer, Refused};
use crate::callers::Visit;
use crate::listening::Peer;
use crate::notary::key_of;
use crate::server::{Hall, Served};
use crate::{bodies, signed};

pub(crate) async fn keyset(hall: Served) -> Answer {
    Ok(answers::value(StatusCode::OK, &json!({"keyset": hall.notary.keys()?.keyset})))
}

pub(crate) async fn revocations(hall: Served, Path(since): Path<i64>) -> Answer {
    let (keys, (revocations, seq)) =
        (hall.notary.keys()?, hall.runtime.state.read(|records| records.revocations_since(since))?);
    let entry = |Revocation { token, secret }| match token.kind.device() {
        Some(device) if device.is_revoked => Revoked::Device(device.id.clone()),
        Some(_) => Revoked::Session(token.id),
        None => Revoked::token(secret.0),
    };
    let feed =
        Feed { iat: Timestamp::now().as_second(), since, seq, revoked: revocations.into_iter().map(entry).collect() };
    Ok(answers::value(StatusCode::OK, &json!({"feed": keys.authority.seal(&feed).map_err(Refused::unavailable)?})))
}

pub(crate) async fn enrol(hall: Served, request: Request) -> Answer {
    let (head, body) = read(request).await?;
    let (Enrolling { secret, key, approval_key, computer }, peer) = (bodies::parse(&body)?, Peer::of(&head));
    hall.strikes.check(peer.address)?;
    if key == approval_key {
        return Err(Refused::invalid("approvalKey must be a key of its own."));
    }
    prove_holding(&hall, &key, &head, &body).await?;
    let refused = || {
        let message = "That ticket has been used, has run out, or is not this server's. Ask for a new one.";
        hall.strikes.count(peer, Refused::unauthorised("ticket_invalid", message).of_a_device())
    };
    // The rules and the lockdown come first, so that a refusal does not cost the ticket.
    let hash = keylend_policy::TokenSecret::pasted(&secret).hash();
    let invited = hall.runtime.state.read(|records| records.token_with_secret(hash))?.ok_or_else(refused)?;
    hall.pass_guard(&*hall.runtime.state.guard_since(std::time::Instant::now())?, &invited, peer, Timestamp::now())?;
    let session = hall.as_owner(move |owner| owner.redeem(&secret, key, approval_key, &computer)).await?;
    granted(&hall, &session.ok_or_else(refused)?, peer, StatusCode::CREATED)
}

/// It needs no grant, so that a device can come back after its grant's key has been retired.
pub(crate) async fn check_in(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct CheckingIn {
        session: String,
    }
    let (head, body) = read(request).await?;
    let (CheckingIn { session }, peer) = (bodies::parse(&body)?, Peer::of(&head));
    let stored = hall.runtime.state.read(|records| records.token(&session))?;
    let key = stored.ok_or(Denial::GrantInvalid).and_then(|stored| key_of(&stored, |keys| &keys.signing));
    prove_holding(&hall, &key.map_err(|denial| hall.strikes.count(peer, denial.into()))?, &head, &body).await?;
    let view = hall.admit(&session, peer)?.view;
    hall.as_owner(move |owner| owner.check_in(&view.token)).await?;
    granted(&hall, &session, peer, StatusCode::OK)
}

pub(crate) async fn step_up(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct SteppingUp {
        confirmation: String,
    }
    let Visit { caller, head, body } = hall.device(request).await?;
    let (SteppingUp { confirmation }, view) = (bodies::parse(&body)?, caller.view);
    let (id, key) = (view.token.id.clone(), key_of(&view.token, |keys| &keys.approval)?);
    let confirmed = key.open::<StepUp>(&confirmation).filter(|confirmed| confirmed.sid == id);
    let StepUp { iat, jti, .. } = confirmed.ok_or(Denial::SignatureInvalid("the approval key did not confirm this"))?;
    if iat.abs_diff(Timestamp::now().as_second()) > signing::MOST_SKEW {
        return Err(Denial::ClockSkew.into());
    }
    hall.notary.claim(&key, &jti).await?;
    hall.as_owner(move |owner| owner.step_up(&view.token)).await?;
    granted(&hall, &id, Peer::of(&head), StatusCode::OK)
}

/// No tool leads here: only a person who has just stepped up can make a rule bite.
pub(crate) async fn change_rule(hall: Served, request: Request) -> Answer {
    #[derive(Deserialize)]
    struct Changing {
        id: String,
        change: RuleChange,
    }
    let Visit { caller, head, body } = hall.device(request).await?;
    let (Changing { id, change }, view) = (bodies::parse(&body)?, caller.view);
    if !view.token.capabilities.contains(Capability::AccessRuleWrite) {
        return Err(Refused::lacking(Capability::AccessRuleWrite));
    }
    if view.token.kind.device().and_then(|device| device.stepped_up_until(Timestamp::now())).is_none() {
        return Err(Refused::unauthorised("step_up_required", Refusal::StepUpRequired).of_a_device());
    }
    let address = Peer::of(&head).address;
    hall.as_owner(move |owner| owner.change_rule(&id, change, Some((&view.token, address)))).await?;
    Ok(answers::value(StatusCode::OK, &json!({})))
}

pub(crate) async fn leave(hall: Served, request: Request) -> Answer {
    let view = hall.device(request).await?.caller.view;
    let id = view.token.kind.device().ok_or(Denial::GrantInvalid)?.id.clone();
    hall.as_owner(move |owner| owner.revoke_device(&id, Some(&view.token))).await?;
    Ok(answers::value(StatusCode::OK, &json!({})))
}

async fn read(request: Request) -> Result<(Parts, Bytes), Refused> {
    let (head, body) = request.into_parts();
    let body = bodies::read(&head.headers, body, bodies::SMALL).await?;
    Ok((head, body))
}

async fn prove_holding(hall: &Hall, key: &PublicKey, head: &Parts, body: &[u8]) -> Result<(), Refused> {
    let nonce = signed::message(head, &hall.origins.url_of(head)).verify(key, Timestamp::now());
    let nonce = nonce.and_then(|nonce| signing::check_digest(&head.headers, body).map(|()| nonce));
    hall.notary.claim(key, &nonce.map_err(|denial| hall.strikes.count(Peer::of(head), denial.into()))?).await
}

fn granted(hall: &Hall, session: &str, peer: Peer, status: StatusCode) -> Answer {
    Ok(answers::value(status, &json!(hall.notary.grant(&hall.admit(session, peer)?.view.token)?)))
}
