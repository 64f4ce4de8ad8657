//! What a server sends, and who is waiting for it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use keylend_wire::rpc::{self, RpcError, code};
use keylend_wire::{Members, Outbox, Requester};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::ClientError;
use crate::pulse::Debt;
use crate::secrets::Secrets;

const MOST_QUESTIONS: usize = 64;

pub(crate) type Answer = Result<Members<'static>, ClientError>;

/// Something that a server announced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Its tools or its prompts.
    OffersChanged,
    ResourcesChanged,
    ResourceUpdated(String),
    /// The user is done at the page of the question that has this `elicitationId`.
    VisitFinished(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weight {
    /// A subscription, which is never answered.
    Standing,
    /// Never cancelled: a server that has not been greeted takes no notification.
    Greeting,
    Read,
    Change,
}

pub(crate) struct Inbox {
    pub outbox: Outbox,
    pub closed: CancellationToken,
    pub ledger: Mutex<Ledger>,
    pub secrets: Mutex<Secrets>,
    on_notice: Arc<dyn Fn(Notice) + Send + Sync>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub pending: BTreeMap<u64, Pending>,
    pub debt: Option<Debt>,
    /// How many more of the server's own requests are answered before the next pulse.
    pub replies_left: u32,
    last_id: u64,
}

pub(crate) struct Pending {
    pub weight: Weight,
    pub since: Instant,
    pub answer: oneshot::Sender<Answer>,
    requester: Option<Arc<dyn Requester>>,
    /// Each with the id under which the server asked.
    questions: Vec<(String, AbortOnDropHandle<()>)>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: Option<Cow<'a, str>>,
    params: Option<Members<'a>>,
    result: Option<Members<'a>>,
    error: Option<Members<'a>>,
}

impl Inbox {
    pub fn new(outbox: Outbox, secrets: Secrets, on_notice: Arc<dyn Fn(Notice) + Send + Sync>) -> Self {
        let ledger = Mutex::new(Ledger { replies_left: crate::pulse::MOST_REPLIES, ..Ledger::default() });
        Self { outbox, closed: CancellationToken::new(), ledger, secrets: secrets.into(), on_notice }
    }

    pub fn expect(
        &self,
        weight: Weight,
        requester: Option<Arc<dyn Requester>>,
    ) -> Result<(u64, oneshot::Receiver<Answer>), ClientError> {
        let (mut ledger, (answer, answered), since) = (self.ledger.lock(), oneshot::channel(), Instant::now());
        if self.closed.is_cancelled() {
            return Err(ClientError::Ended);
        }
        ledger.last_id += 1;
        let id = ledger.last_id;
        ledger.pending.insert(id, Pending { weight, since, answer, requester, questions: Vec::new() });
        ledger.owe(weight, since);
        Ok((id, answered))
    }

    pub fn is_awaited(&self, id: u64) -> bool {
        self.ledger.lock().pending.contains_key(&id)
    }

    /// It takes no more requests, and has none left to answer.
    pub fn is_over(&self) -> bool {
        self.closed.is_cancelled() && self.ledger.lock().pending.is_empty()
    }

    pub fn close(&self, why: &ClientError) {
        let mut ledger = self.ledger.lock();
        self.closed.cancel();
        for pending in std::mem::take(&mut ledger.pending).into_values() {
            let _ = pending.answer.send(Err(why.clone()));
        }
    }

    /// Returns whether it answered a request. `during` is the request on whose stream it came.
    pub fn receive(&self, message: &[u8], during: Option<u64>) -> bool {
        if !message.starts_with(b"{") {
            return false;
        }
        let text = str::from_utf8(message).map_or_else(|_| String::from_utf8_lossy(message), Cow::from);
        let text = self.secrets.lock().blank_message(&text);
        let Ok(Message { id, method, params, result, error }) = serde_json::from_str(&text) else {
            return self.settle_garbled(&text);
        };
        let ours = || id.map_or(during, |id| id.get().trim_matches('"').parse().ok());
        match (method, id, result, error) {
            (Some(method), None, ..) => self.notified(&method, params.unwrap_or_default()),
            (Some(method), Some(id), ..) => self.asked(id.get(), &method, params.unwrap_or_default(), during),
            (None, _, _, Some(error)) => {
                return self.settle(ours(), self.discreet(&error).and_then(|error| Err(RpcError::read(&error).into())));
            }
            (None, _, Some(result), None) if result.get("isError") == Some("true") => {
                return self.settle(ours(), self.discreet(&result));
            }
            (None, _, Some(result), None) => return self.settle(ours(), Ok(result.into_owned())),
            (None, _, None, None) => return self.settle_garbled(&text),
        }
        false
    }

    fn discreet(&self, complaint: &Members<'_>) -> Answer {
        let blanked = self.secrets.lock().blank_complaint(&complaint.json());
        Members::of(&blanked).map(Members::into_owned).ok_or(ClientError::Garbled)
    }

    /// What is meant as an answer ends its request, even if it can't be read: no other will come.
    fn settle_garbled(&self, message: &str) -> bool {
        let answer = Members::of(message).filter(|message| message.get("result").or(message.get("error")).is_some());
        self.settle(answer.and_then(|answer| answer.read("id")), Err(ClientError::Garbled))
    }

    fn settle(&self, id: Option<u64>, answer: Answer) -> bool {
        let mut ledger = self.ledger.lock();
        let Some(id) = id.filter(|id| *id <= ledger.last_id) else { return false };
        let pending = ledger.pending.remove(&id);
        ledger.heard();
        pending.is_some_and(|pending| pending.answer.send(answer).is_ok())
    }

    fn notified(&self, method: &str, params: Members<'_>) {
        match method.strip_prefix("notifications/").unwrap_or_default() {
            "tools/list_changed" | "prompts/list_changed" => (self.on_notice)(Notice::OffersChanged),
            "resources/list_changed" => (self.on_notice)(Notice::ResourcesChanged),
            "resources/updated" => {
                params.text("uri").into_iter().map(Notice::ResourceUpdated).for_each(&*self.on_notice)
            }
            "elicitation/complete" if self.ledger.lock().spend_reply() => {
                params.text("elicitationId").into_iter().map(Notice::VisitFinished).for_each(&*self.on_notice);
            }
            "progress" => {
                let mut ledger = self.ledger.lock();
                let pending = params.read("progressToken").and_then(|id: u64| ledger.pending.get(&id));
                if let Some(requester) = pending.and_then(|pending| pending.requester.clone()) {
                    ledger.heard();
                    requester.progress(params);
                }
            }
            "cancelled" => {
                for pending in self.ledger.lock().pending.values_mut() {
                    pending.questions.retain(|(id, _)| Some(&**id) != params.get("requestId"));
                }
            }
            _ => {}
        }
    }

    fn asked(&self, id: &str, method: &str, params: Members<'_>, during: Option<u64>) {
        let mut ledger = self.ledger.lock();
        if !ledger.spend_reply() {
            return;
        }
        // A pipe doesn't say which request a question belongs to. They all come from one AI app, so any will do.
        let can_ask = |(key, pending): &(&u64, &mut Pending)| {
            during.is_none_or(|during| during == **key)
                && pending.questions.len() < MOST_QUESTIONS
                && pending.requester.as_ref().is_some_and(|requester| requester.elicitation().is_some())
        };
        let reply = match (method, ledger.pending.iter_mut().rev().find(can_ask)) {
            ("ping", _) => rpc::result(id, Members::default()),
            ("elicitation/create", Some((_, Pending { requester: Some(requester), questions, .. }))) => {
                let asking = relay_question(requester.clone(), id.to_owned(), params.json(), self.outbox.clone());
                return questions.push((id.to_owned(), AbortOnDropHandle::new(tokio::spawn(asking))));
            }
            _ => rpc::error(id, &RpcError::new(code::NO_METHOD, "Keylend can't pass that on to the AI app.")),
        };
        let _ = self.outbox.send(reply);
    }
}

impl Pending {
    pub fn waits_on_user(&self) -> bool {
        self.questions.iter().any(|(_, asking)| !asking.is_finished())
    }
}

async fn relay_question(requester: Arc<dyn Requester>, id: String, params: String, outbox: Outbox) {
    let answers = requester.elicit(Members::default().with("question", params)).await.unwrap_or_default();
    let cancelled = || Members::default().with("action", r#""cancel""#);
    let _ = outbox.send(rpc::result(&id, answers.object("question").unwrap_or_else(cancelled)));
}
