//! Holding a request to the lockdown and the access rules.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use jiff::Timestamp;
use keylend_policy::{Deed, Token, TokenKind, Verb};
use keylend_store::{Admission, Entry, Guard, Outcome};
use parking_lot::Mutex;

use crate::answers::Refused;
use crate::listening::Peer;
use crate::server::Hall;

/// One token can't fill History with the same line.
const REPORTED_EVERY: Duration = Duration::from_secs(10 * 60);

/// When each token was last in History for each outcome, and for what.
#[derive(Default)]
pub(crate) struct Reports(Mutex<HashMap<(String, &'static str), Instant>>);

impl Hall {
    pub fn pass_guard(
        &self,
        guard: &Guard,
        token: &Token,
        Peer { address }: Peer,
        now: Timestamp,
    ) -> Result<(), Refused> {
        if guard.is_locked_down && token.kind != TokenKind::Guest {
            let message = "This server is locked down. Only its owner can lift that, on the server itself.";
            return Err(Refused::new(StatusCode::LOCKED, "locked_down", message));
        }
        let deed = |more: &str| Deed::new(Verb::Use, format!("the server from {address}{more}"));
        match guard.admission(address, now) {
            Admission::Admitted => {}
            Admission::Reported => {
                self.report(
                    token,
                    "reported",
                    Outcome::Done,
                    deed(", which the access rules would refuse if enforced"),
                );
            }
            Admission::Refused => {
                self.report(token, "refused", Outcome::Refused, deed(", against the access rules"));
                let message = format!("This server's access rules don't allow a request from {address} now.");
                return Err(Refused::new(StatusCode::FORBIDDEN, "access_rule_denied", message));
            }
        }
        Ok(())
    }

    pub fn report(&self, token: &Token, topic: &'static str, outcome: Outcome, deed: Deed) {
        let (mut reports, key) = (self.reports.0.lock(), (token.id.clone(), topic));
        if token.kind != TokenKind::Guest && reports.get(&key).is_none_or(|last| last.elapsed() > REPORTED_EVERY) {
            reports.insert(key, Instant::now());
            let entry = Entry::by_owner(deed, Some(token.id.clone()), Timestamp::now());
            self.runtime.recorder.note(Entry { asker: Some(token.name.clone()), outcome, ..entry });
        }
    }
}
