//! Who is calling. A credential that is not accepted is refused: it never makes its sender a guest.

use std::sync::Arc;
use std::time::Instant;

use axum::body::{Bytes, HttpBody};
use axum::extract::Request;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use jiff::Timestamp;
use keylend_gate::Principal;
use keylend_klock::{Denial, signing};
use keylend_policy::{Ended, Token, TokenKind, TokenSecret};
use keylend_store::View;

use crate::answers::Refused;
use crate::bodies;
use crate::desks::Desk;
use crate::listening::Peer;
use crate::server::Hall;

/// Its token has not ended, but it may be paused.
pub(crate) struct Caller {
    pub view: Arc<View>,
    pub desk: Arc<Desk>,
    pub arrived: Instant,
}

/// A request that has been read, from somebody who has been let in.
pub(crate) struct Visit {
    pub caller: Caller,
    pub head: Parts,
    pub body: Bytes,
}

impl Caller {
    pub fn principal(&self) -> Principal {
        Principal::new(&self.view.token.id)
    }

    pub fn is_guest(&self) -> bool {
        self.view.token.kind == TokenKind::Guest
    }

    pub fn unless_paused(self) -> Result<Self, Refused> {
        if self.view.token.paused { Err(Ended::Paused.into()) } else { Ok(self) }
    }
}

impl Hall {
    /// For the MCP endpoints. With `heeds_credential` false, everyone is a guest.
    pub async fn anyone(&self, request: Request, heeds_credential: bool) -> Result<Visit, Refused> {
        if heeds_credential && signing::grant_in(request.headers()).is_some() {
            return Box::pin(self.signed_visit(request, "mcp", bodies::CALL)).await;
        }
        let (head, body) = request.into_parts();
        let is_guest = !(heeds_credential && head.headers.contains_key(AUTHORIZATION));
        let (holder, peer) = (if is_guest { Token::GUEST.into() } else { self.holder(&head)? }, Peer::of(&head));
        if body.size_hint().upper().is_none_or(|length| length > bodies::SMALL as u64) {
            self.admit(&holder, peer)?;
        }
        let body = bodies::read(&head.headers, body, if is_guest { bodies::SMALL } else { bodies::CALL }).await?;
        let arrived = together().await;
        Ok(Visit { caller: self.admit_since(&holder, peer, arrived)?, head, body })
    }

    /// For the routes that only a person's own session may use.
    pub async fn session(&self, request: Request) -> Result<Visit, Refused> {
        if signing::grant_in(request.headers()).is_some() {
            return self.device(request).await;
        }
        let (head, body) = request.into_parts();
        let session = || {
            let caller = head.headers.contains_key(AUTHORIZATION).then(|| self.bearer(&head)).transpose()?;
            let message = "This needs a session, from `keylend sessions create`. A delegated token can't be used here.";
            let session = caller.filter(|caller| caller.view.token.kind.is_session());
            session.ok_or_else(|| Refused::unauthorised("unauthenticated", message))?.unless_paused()
        };
        session()?;
        let body = bodies::read(&head.headers, body, bodies::SMALL).await?;
        // The body may have been slow to come.
        Ok(Visit { caller: session()?, head, body })
    }

    pub fn delegate(&self, head: &Parts) -> Result<Caller, Refused> {
        let refusal =
            || Refused::unauthorised("token_invalid", "This needs a delegated token, which starts with keylend_dt_.");
        match head.headers.contains_key(AUTHORIZATION).then(|| self.bearer(head)).ok_or_else(refusal)? {
            Ok(caller) if caller.view.token.kind.is_session() => Err(refusal()),
            Err(refused) if refused.code == "unauthenticated" => Err(refusal()),
            caller => caller?.unless_paused(),
        }
    }

    fn bearer(&self, head: &Parts) -> Result<Caller, Refused> {
        self.admit(&self.holder(head)?, Peer::of(head))
    }

    /// The id of the token whose secret it holds, however that token stands.
    fn holder(&self, head: &Parts) -> Result<String, Refused> {
        let secret = bearer_in(head);
        // One that has signed in before is still let in, so that one bad client can't shut out all those behind a proxy.
        let known = self.holders.lock().get(&secret.hash()).cloned();
        known.map_or_else(|| self.look_up(head, &secret), Ok)
    }

    fn look_up(&self, head: &Parts, secret: &TokenSecret) -> Result<String, Refused> {
        let address = Peer::of(head).address;
        self.strikes.check(address)?;
        let found = self.runtime.state.read(|records| records.token_with_secret(secret.hash()))?;
        // A device's secret is its ticket, which is good for enrolling and nothing else.
        let Some(token) = found.filter(|token| token.kind.device().is_none()) else {
            self.strikes.add(address);
            let code = if TokenSecret::is_delegated(secret.expose()) { "token_invalid" } else { "unauthenticated" };
            let message = "This server did not issue that credential. Send it as Authorization: Bearer <token>.";
            return Err(Refused::unauthorised(code, message));
        };
        self.holders.lock().insert(secret.hash(), token.id.clone());
        Ok(token.id)
    }

    /// For a token whose holder has proved who they are.
    pub fn admit(&self, token_id: &str, peer: Peer) -> Result<Caller, Refused> {
        self.admit_since(token_id, peer, Instant::now())
    }

    /// As things stood at some time after `moment`.
    pub fn admit_since(&self, token_id: &str, peer: Peer, moment: Instant) -> Result<Caller, Refused> {
        let now = Timestamp::now();
        let view = self.runtime.state.view_since(token_id, moment)?.ok_or(Ended::Revoked)?;
        match (view.token.ended(now), view.token.kind.device()) {
            (None | Some(Ended::Paused), _) => {}
            (Some(Ended::Revoked), Some(device)) if device.is_revoked => return Err(Denial::DeviceRevoked.into()),
            (Some(Ended::Revoked), Some(_)) => return Err(Denial::SessionRevoked.into()),
            (Some(_), Some(_)) => return Err(Denial::GrantExpired.into()),
            (Some(Ended::Revoked), None) if view.token.kind.is_session() => {
                return Err(Refused::unauthorised("session_revoked", Denial::SessionRevoked));
            }
            (Some(ended), None) => return Err(ended.into()),
        }
        self.pass_guard(&*self.runtime.state.guard_since(moment)?, &view.token, peer, now)?;
        Ok(Caller { desk: self.desks.of(&self.runtime, token_id, now)?, view, arrived: moment })
    }
}

/// Returns the present moment once the other requests that are ready have had their turn, so that they can all share
/// one look at the state.
async fn together() -> Instant {
    let moment = Instant::now();
    tokio::task::yield_now().await;
    moment
}

/// Empty, and so nobody's, unless there is one `Authorization` and it holds a bearer.
pub(crate) fn bearer_in(head: &Parts) -> TokenSecret {
    let mut given = head.headers.get_all(AUTHORIZATION).iter();
    let credential =
        given.next().filter(|_| given.next().is_none()).and_then(|only| only.to_str().ok()?.split_once(' '));
    TokenSecret::pasted(
        credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, secret)| secret),
    )
}
