//! The AI app, whose token has the id "t".

use std::sync::Arc;

use jiff::Timestamp;
use keylend_gate::{Call, Gate, Principal, Reply, Routes};
use keylend_policy::{Capabilities, Lifetime, Token, TokenKind};
use keylend_store::{Recorder, SourceRecord, State};

use crate::person::Person;

/// Gives it a token that can do everything to `source`, and returns the gate that it calls.
pub fn admit(state: &Arc<State>, source: &SourceRecord, routes: Routes, person: &Person) -> Gate {
    let token = Token::new("t".into(), "Claude".into(), TokenKind::Pasted, Lifetime::DAY, Timestamp::now());
    let token = Token { capabilities: Capabilities::DELEGABLE, sources: vec![source.id.clone()], ..token };
    state.write(|records| records.save_token(&token)).unwrap();
    let recorder = Arc::new(Recorder::new(state.home()));
    Gate::new(state.clone(), recorder, routes, person.clone(), Arc::new(Timestamp::now)).unwrap()
}

/// It fails for a tool that is hidden.
pub async fn send(gate: &Gate, call: Call) -> Result<Reply, String> {
    let reply = gate.call(&Principal::new("t"), call).await;
    // A read lets go of its file in a task of its own, which a test that blocks would keep from running.
    for _ in 0..3 {
        tokio::task::yield_now().await;
    }
    reply.map_err(|hidden| hidden.to_string())
}
