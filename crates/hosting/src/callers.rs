//! Who is calling. A credential that is not accepted is refused: it never makes its sender a guest.

use std::sync::Arc;

use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use jiff::Timestamp;
use keylend_gate::Principal;
use keylend_policy::{Ended, Token, TokenKind, TokenSecret};
use keylend_store::View;

use crate::answers::Refused;
use crate::desks::Desk;
use crate::listening::Peer;
use crate::server::Hall;

/// Its token has not ended, but it may be paused.
pub(crate) struct Caller {
    pub view: Arc<View>,
    pub desk: Arc<Desk>,
}

impl Caller {
    pub fn principal(&self) -> Principal {
        Principal::new(&self.view.token.id)
    }

    pub fn is_guest(&self) -> bool {
        self.view.token.kind == TokenKind::Guest
    }

    fn unless_paused(self) -> Result<Self, Refused> {
        if self.view.token.paused { Err(Ended::Paused.into()) } else { Ok(self) }
    }
}

impl Hall {
    pub fn guest(&self) -> Result<Caller, Refused> {
        self.caller_with(Token::GUEST)
    }

    pub fn anyone(&self, head: &Parts) -> Result<Caller, Refused> {
        let mut given = head.headers.get_all(AUTHORIZATION).iter();
        let Some(first) = given.next() else { return self.guest() };
        let credential = first.to_str().ok().filter(|_| given.next().is_none()).and_then(|text| text.split_once(' '));
        let bearer = credential.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let secret = TokenSecret::pasted(bearer.map_or("", |(_, secret)| secret));
        // One that has signed in before is still let in, so that one bad client can't shut out all those behind a proxy.
        let known = self.holders.lock().get(&secret.hash()).cloned();
        self.caller_with(&known.map_or_else(|| self.look_up(head, &secret), Ok)?)
    }

    /// For the routes that only a person's own session may use.
    pub fn session(&self, head: &Parts) -> Result<Caller, Refused> {
        let caller = Some(self.anyone(head)?).filter(|caller| caller.view.token.kind.is_session());
        let message = "This needs a session, from `keylend sessions create`. A delegated token can't be used here.";
        caller.ok_or_else(|| Refused::unauthorised("unauthenticated", message))?.unless_paused()
    }

    pub fn delegate(&self, head: &Parts) -> Result<Caller, Refused> {
        let refusal =
            || Refused::unauthorised("token_invalid", "This needs a delegated token, which starts with keylend_dt_.");
        match self.anyone(head) {
            Ok(caller) if caller.is_guest() || caller.view.token.kind.is_session() => Err(refusal()),
            Err(refused) if refused.code == "unauthenticated" => Err(refusal()),
            caller => caller?.unless_paused(),
        }
    }

    fn look_up(&self, head: &Parts, secret: &TokenSecret) -> Result<String, Refused> {
        let address = Peer::of(head).address;
        self.strikes.check(address)?;
        let Some(token) = self.runtime.state.read(|records| records.token_with_secret(secret.hash()))? else {
            self.strikes.add(address);
            let code = if TokenSecret::is_delegated(secret.expose()) { "token_invalid" } else { "unauthenticated" };
            let message = "This server did not issue that credential. Send it as Authorization: Bearer <token>.";
            return Err(Refused::unauthorised(code, message));
        };
        self.holders.lock().insert(secret.hash(), token.id.clone());
        Ok(token.id)
    }

    fn caller_with(&self, token_id: &str) -> Result<Caller, Refused> {
        let (view, now) = (self.runtime.state.view(token_id)?.ok_or(Ended::Revoked)?, Timestamp::now());
        match view.token.ended(now) {
            None | Some(Ended::Paused) => Ok(Caller { desk: self.desks.of(&self.runtime, token_id, now)?, view }),
            Some(Ended::Revoked) if view.token.kind.is_session() => {
                Err(Refused::unauthorised("session_revoked", "This session was revoked. Ask the owner for another."))
            }
            Some(ended) => Err(ended.into()),
        }
    }
}
