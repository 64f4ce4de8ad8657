//! Letting in a request that a device has signed.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::Request;
use axum::http::request::Parts;
use jiff::{SignedDuration, Timestamp};
use keylend_klock::signing::{self, Message};
use keylend_klock::{Denial, Grant, Trust};
use keylend_policy::Token;

use crate::answers::Refused;
use crate::bodies;
use crate::callers::{Caller, Visit};
use crate::listening::Peer;
use crate::server::Hall;

/// From a request's head to the spending of its nonce. After much longer, an earlier use could have been forgotten.
const LONGEST_ARRIVAL: SignedDuration = SignedDuration::from_mins(2);

/// A request's head was signed by the device that its grant names.
pub(crate) struct Proof {
    pub grant: Arc<Grant>,
    nonce: String,
    made_at: Timestamp,
}

impl Proof {
    /// It needs only public keys, so a relay can do it too.
    pub fn of(trust: &Trust, message: &Message<'_>, audience: &str) -> Result<Self, Denial> {
        let now = Timestamp::now();
        let grant = trust.grant(signing::grant_in(message.headers).ok_or(Denial::GrantInvalid)?, audience, now)?;
        Ok(Self { nonce: message.verify(&grant.cnf.jwk.x, now)?, grant, made_at: now })
    }

    pub fn is_overdue(&self) -> bool {
        Timestamp::now().as_second() > self.grant.check_in_by
    }
}

pub(crate) fn message<'a>(head: &'a Parts, url: &'a str) -> Message<'a> {
    Message { method: head.method.as_str(), url, headers: &head.headers }
}

impl Hall {
    /// For the routes that only a device may use.
    pub async fn device(&self, request: Request) -> Result<Visit, Refused> {
        if signing::grant_in(request.headers()).is_none() {
            return Err(Refused::unauthorised("unauthenticated", "This needs a device's signed request.").of_a_device());
        }
        let Visit { caller, head, body } = self.signed_visit(request, "api", bodies::SMALL).await?;
        if caller.is_guest() {
            return Err(
                Refused::unauthorised("grant_expired", "The grant is past its checkInBy. Check in.").of_a_device()
            );
        }
        Ok(Visit { caller: caller.unless_paused()?, head, body })
    }

    pub async fn signed_visit(&self, request: Request, audience: &str, limit: usize) -> Result<Visit, Refused> {
        let (head, body) = request.into_parts();
        let (url, peer) = (self.origins.url_of(&head), Peer::of(&head));
        if audience == "mcp" {
            self.require_endpoint(&url)?;
        }
        let proof = self.prove(&message(&head, &url), audience, peer)?;
        let body = bodies::read(&head.headers, body, limit).await?;
        signing::check_digest(&head.headers, &body)?;
        Ok(Visit { caller: self.use_proof(&proof, peer).await?, head, body })
    }

    /// Returns whether that endpoint omits the documentation.
    pub fn require_endpoint(&self, url: &str) -> Result<bool, Denial> {
        let elsewhere = "it must be for /mcp or /mcp/account, with no query, at an address given with --origin";
        self.origins.endpoint(url).ok_or(Denial::SignatureInvalid(elsewhere))
    }

    pub fn prove(&self, message: &Message<'_>, audience: &str, peer: Peer) -> Result<Proof, Refused> {
        let proof = match self.notary.keys() {
            // This server has never signed a grant.
            Err(refused) if refused.code == "no_keyset" => Err(Denial::GrantInvalid),
            keys => Proof::of(&keys?.trust, message, audience),
        };
        proof.map_err(|denial| self.strikes.count(peer, denial.into()))
    }

    /// Spends its nonce. A device that is late in checking in is only a guest.
    pub async fn use_proof(&self, proof: &Proof, peer: Peer) -> Result<Caller, Refused> {
        let arrived = Instant::now();
        self.notary.claim(&proof.grant.cnf.jwk.x, &proof.nonce).await?;
        // The body's own time limit stands still while a computer sleeps.
        if Timestamp::now().duration_since(proof.made_at) > LONGEST_ARRIVAL {
            return Err(Denial::ClockSkew.into());
        }
        let caller = self.admit_since(&proof.grant.sid, peer, arrived).map_err(Refused::of_a_device)?;
        if proof.is_overdue() { self.admit(Token::GUEST, peer) } else { Ok(caller) }
    }
}
