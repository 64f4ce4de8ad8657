//! One call's line back to the AI app: progress, a server's questions, and the reply.
//!
//! A modern AI app is asked by ending its request, and answers by making another. The call waits, parked, in between.

use std::sync::Arc;
use std::time::{Duration, Instant};

use keylend_gate::Reply;
use keylend_store::new_id;
use keylend_wire::rpc::{self, RpcError};
use keylend_wire::{BoxFuture, Members, Outbox, Requester, quoted};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::methods::Method;
use crate::outgoing;
use crate::session::Session;

const ELICIT: &str = "elicitation/create";
const LONGEST_QUESTION: Duration = Duration::from_secs(15 * 60);
/// Past this many, progress is thinned out, so that a flood can't bury other servers' replies.
const FREE_PROGRESS: u32 = 1000;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct Exchange {
    pub cancel: CancellationToken,
    session: Arc<Session>,
    method: Method,
    manners: Manners,
    /// Absent while it is parked, and once it is over.
    reply_to: Mutex<Option<ReplyTo>>,
    asking: tokio::sync::Mutex<()>,
}

/// How a request was made.
pub(crate) struct Manners {
    pub is_modern: bool,
    pub elicitation: Option<String>,
    pub extras: Members<'static>,
    /// What a repeat has to match.
    pub subject: Option<String>,
}

pub(crate) struct ReplyTo {
    outbox: Outbox,
    /// Its place among the open requests.
    place: (u64, String),
    id: String,
    progress_token: Option<String>,
    progress_sent: u32,
    last_progress: Option<Instant>,
}

pub(crate) struct Parked {
    pub subject: String,
    pub answers: oneshot::Sender<(ReplyTo, Members<'static>)>,
}

impl ReplyTo {
    pub const fn new(outbox: Outbox, place: (u64, String), id: String, progress_token: Option<String>) -> Self {
        Self { outbox, place, id, progress_token, progress_sent: 0, last_progress: None }
    }
}

impl Exchange {
    pub fn open(session: Arc<Session>, method: Method, manners: Manners, reply_to: ReplyTo) -> Arc<Self> {
        let (cancel, empty, asking) = Default::default();
        let exchange = Self { cancel, session, method, manners, reply_to: empty, asking };
        exchange.attach(reply_to);
        Arc::new(exchange)
    }

    pub fn has_more_than_arguments(&self) -> bool {
        self.manners.elicitation.is_some() || !self.manners.extras.is_empty() || self.wants_progress()
    }

    /// A cancelled request gets no reply.
    pub fn finish(&self, outcome: Result<Reply, RpcError>) {
        if let Some(ReplyTo { outbox, id, .. }) = self.detach().filter(|_| !self.cancel.is_cancelled()) {
            let _ = outbox.send(outgoing::line(&id, self.method, self.manners.is_modern, outcome));
        }
    }

    fn attach(&self, mut reply_to: ReplyTo) {
        let (number, key) = &mut reply_to.place;
        self.session.open.lock().requests.insert(*number, (std::mem::take(key), self.cancel.clone()));
        *self.reply_to.lock() = Some(reply_to);
    }

    fn detach(&self) -> Option<ReplyTo> {
        let reply_to = self.reply_to.lock().take()?;
        self.session.open.lock().requests.remove(&reply_to.place.0);
        Some(reply_to)
    }

    fn can_show(&self, question: &str) -> bool {
        let mode = Members::of(question).and_then(|params| params.text("mode")).unwrap_or_else(|| "form".into());
        let modes = self.elicitation().and_then(Members::of);
        modes.is_some_and(|modes| modes.get(&mode).is_some() || (modes.is_empty() && mode == "form"))
    }

    async fn park(&self, questions: &Members<'_>) -> Option<Members<'static>> {
        let _one_at_a_time = self.asking.lock().await;
        let ReplyTo { outbox, id, .. } = self.detach()?;
        let (state, (answers, answered)) = (quoted(&new_id()), oneshot::channel());
        let subject = self.manners.subject.clone()?;
        self.session.open.lock().parked.insert(state.clone(), Parked { subject, answers });
        let _forgotten = Asked { session: &self.session, key: &state };
        let request = |params| Members::default().with("method", quoted(ELICIT)).with("params", params).json();
        let requests = Members::from_iter(questions.iter().map(|(key, params)| (key, request(params))));
        let result =
            Members::default().with("resultType", r#""input_required""#).with("inputRequests", requests.json());
        let _ = outbox.send(outgoing::modern(&id, result.with("requestState", &state)));
        let (reply_to, answers) = answered.await.ok()?;
        self.attach(reply_to);
        Some(answers)
    }

    async fn ask_each(&self, questions: &Members<'_>) -> Option<Members<'static>> {
        let mut answers = Members::default();
        for (key, params) in questions.iter() {
            let (id, mut params, (answer, answered)) = (quoted(&new_id()), Members::of(params)?, oneshot::channel());
            if params.get("url").is_some() && params.get("elicitationId").is_none() {
                params.set("elicitationId", id.clone());
            }
            self.session.open.lock().questions.insert(id.clone(), answer);
            let _withdrawn = Asked { session: &self.session, key: &id };
            self.session.send(rpc::request(&id, ELICIT, &params));
            answers.set(key.to_owned(), answered.await.ok()??);
        }
        Some(answers)
    }
}

/// Takes back a question that nobody is waiting on any longer.
struct Asked<'a> {
    session: &'a Session,
    key: &'a str,
}

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        let mut open = self.session.open.lock();
        open.parked.remove(self.key);
        if open.questions.remove(self.key).is_some() {
            self.session.send(rpc::cancellation(self.key));
        }
    }
}

impl Requester for Exchange {
    fn extras(&self) -> Members<'_> {
        self.manners.extras.iter().collect()
    }

    fn wants_progress(&self) -> bool {
        self.reply_to.lock().as_ref().is_some_and(|reply_to| reply_to.progress_token.is_some())
    }

    fn progress(&self, params: Members<'_>) {
        let mut reply_to = self.reply_to.lock();
        let Some(ReplyTo { outbox, progress_token: Some(token), progress_sent, last_progress, .. }) = &mut *reply_to
        else {
            return;
        };
        if *progress_sent < FREE_PROGRESS || last_progress.is_none_or(|last| last.elapsed() >= PROGRESS_INTERVAL) {
            (*progress_sent, *last_progress) = (progress_sent.saturating_add(1), Some(Instant::now()));
            let _ =
                outbox.send(rpc::notification("notifications/progress", &params.with("progressToken", token.clone())));
        }
    }

    fn elicitation(&self) -> Option<&str> {
        self.manners.elicitation.as_deref()
    }

    fn elicit(&self, questions: Members<'static>) -> BoxFuture<'_, Option<Members<'static>>> {
        Box::pin(async move {
            questions.iter().all(|(_, question)| self.can_show(question)).then_some(())?;
            let asking = async {
                if self.manners.is_modern { self.park(&questions).await } else { self.ask_each(&questions).await }
            };
            self.session.caller_gone.run_until_cancelled(tokio::time::timeout(LONGEST_QUESTION, asking)).await?.ok()?
        })
    }
}
