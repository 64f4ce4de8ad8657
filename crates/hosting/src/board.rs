//! Putting one prompt before the server's own window and every approver's. The first answer wins.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use keylend_approvals::Window;
use keylend_gate::{Answer, Answerer, Approver, BoxFuture, Caller, Conversation, Decision, NoWindow, Prompt};
use keylend_policy::{Capabilities, Capability, Token};
use keylend_store::State;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, watch};

/// A device asks again as soon as it is answered, so one that hasn't for this long has gone.
const GONE_AFTER: Duration = Duration::from_secs(5);
const RECHECK: Duration = Duration::from_millis(250);
/// Who answered, when it was the server's own window.
const HERE: &str = "";
/// For a prompt that is about the server itself.
const MANAGING: Capabilities = Capabilities::of(&[Capability::SessionManage, Capability::DeviceManage]);

pub(crate) struct Board {
    state: Arc<State>,
    posted: Mutex<Vec<Posted>>,
    /// By session id: how many of its requests are waiting for news, and when the last one ended.
    listeners: Mutex<HashMap<String, (usize, Instant)>>,
    pub changed: watch::Sender<()>,
}

struct Posted {
    prompt: Arc<Prompt>,
    caller: Caller,
    /// The id of the session that answered first.
    taken_by: Option<String>,
    answers: mpsc::UnboundedSender<Answer>,
}

/// While one is held, that session counts as able to answer.
pub(crate) struct Listening<'a>(&'a Board, String);

impl Drop for Listening<'_> {
    fn drop(&mut self) {
        if let Some((count, ended_at)) = self.0.listeners.lock().get_mut(&self.1) {
            (*count, *ended_at) = (count.saturating_sub(1), Instant::now());
        }
    }
}

/// A prompt shows rows, so it goes only to somebody who may read all of that source.
fn may_answer(session: &Token, prompt: &Prompt) -> bool {
    let sees = |source: &String| {
        session.capabilities.contains(Capability::DataRead)
            && session.reaches(source)
            && session.lock.as_ref().is_none_or(|lock| lock == source)
            && !session.shown.contains_key(source)
    };
    session.kind.device().is_some_and(|device| device.approves)
        && session.ended(Timestamp::now()).is_none()
        && prompt.source.as_ref().map_or_else(|| session.capabilities.overlaps(MANAGING), sees)
}

fn answerer(session: &Token) -> Answerer {
    Answerer { name: session.name.clone(), token_id: session.id.clone() }
}

impl Board {
    pub fn new(state: Arc<State>) -> Self {
        Self { state, posted: Mutex::default(), listeners: Mutex::default(), changed: watch::Sender::new(()) }
    }

    pub fn listen(&self, session: &Token) -> Listening<'_> {
        self.listeners.lock().entry(session.id.clone()).or_insert((0, Instant::now())).0 += 1;
        Listening(self, session.id.clone())
    }

    /// Oldest first.
    pub fn waiting_for(&self, session: &Token) -> Vec<(Arc<Prompt>, Caller)> {
        let is_open = |posted: &&Posted| posted.taken_by.as_ref().is_none_or(|id| *id == session.id);
        let posted = self.posted.lock();
        let theirs = posted.iter().filter(is_open).filter(|posted| may_answer(session, &posted.prompt));
        theirs.map(|posted| (posted.prompt.clone(), posted.caller)).collect()
    }

    /// With no session, it is the server's own window that answers. False if the request is not theirs to answer.
    pub fn answer(&self, session: Option<&Token>, digest: &str, decision: Decision) -> bool {
        let (mut posted, who) = (self.posted.lock(), session.map_or(HERE, |session| &session.id));
        let Some(place) = posted.iter().position(|posted| posted.prompt.digest == digest) else { return false };
        let is_taken = posted.get_mut(place).is_some_and(|posted| {
            session.is_none_or(|session| may_answer(session, &posted.prompt))
                && *posted.taken_by.get_or_insert_with(|| who.into()) == who
                && posted.answers.send(Answer { digest: digest.into(), decision, by: session.map(answerer) }).is_ok()
        });
        if is_taken && decision == Decision::Decline {
            posted.remove(place);
        }
        self.changed.send_replace(());
        is_taken
    }

    fn could_answer(&self, session_id: &str, prompt: &Prompt) -> bool {
        self.state.view(session_id).ok().flatten().is_some_and(|view| may_answer(&view.token, prompt))
    }

    fn has_listener(&self, prompt: &Prompt) -> bool {
        self.listeners().keys().any(|id| self.could_answer(id, prompt))
    }

    fn listeners(&self) -> MutexGuard<'_, HashMap<String, (usize, Instant)>> {
        let mut listeners = self.listeners.lock();
        listeners.retain(|_, (count, ended_at)| *count > 0 || ended_at.elapsed() < GONE_AFTER);
        listeners
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Posted>) -> T) -> T {
        let outcome = change(&mut self.posted.lock());
        self.changed.send_replace(());
        outcome
    }

    fn taken_by(&self, prompt: &Prompt) -> Option<String> {
        self.posted.lock().iter().find(|posted| posted.prompt.digest == prompt.digest)?.taken_by.clone()
    }

    /// Until the gate has no more use for the prompt, or nobody is left who could answer it.
    async fn mediate(
        &self,
        prompt: &Prompt,
        mut changes: mpsc::UnboundedReceiver<Caller>,
        opening: BoxFuture<'_, Option<Conversation>>,
    ) {
        let (mut opening, mut window, mut recheck) =
            (Some(opening), None::<Conversation>, tokio::time::interval(RECHECK));
        let mut caller = Caller::Waiting;
        loop {
            tokio::select! {
                biased;
                Some(answer) = async { Some(window.as_mut()?.answers.recv().await) } => match answer {
                    Some(Answer { digest, decision, .. }) if digest == prompt.digest => _ = self.answer(None, &digest, decision),
                    _ => window = None,
                },
                change = changes.recv() => {
                    let Some(now) = change else { return };
                    caller = now;
                    window.iter().for_each(|window| _ = window.caller.send(now));
                    let is_this = |posted: &&mut Posted| posted.prompt.digest == prompt.digest;
                    self.change(|posted| posted.iter_mut().filter(is_this).for_each(|posted| posted.caller = now));
                }
                Some(opened) = async { Some(opening.as_mut()?.await) } => {
                    (opening, window) = (None, opened);
                    window.iter().for_each(|window| _ = window.caller.send(caller));
                }
                _ = recheck.tick() => {}
            }
            let stands = match self.taken_by(prompt).as_deref() {
                None => window.is_some() || opening.is_some() || self.has_listener(prompt),
                Some(HERE) => window.is_some(),
                Some(session_id) => {
                    (opening, window) = (None, None);
                    // Somebody who has gone could not take their approval back.
                    self.listeners().contains_key(session_id) && self.could_answer(session_id, prompt)
                }
            };
            if !stands {
                return;
            }
        }
    }
}

pub(crate) struct Approvers {
    pub window: Arc<Window>,
    pub board: Arc<Board>,
}

impl Approver for Approvers {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        Box::pin(async move {
            let (board, window, copy) = (self.board.clone(), self.window.clone(), prompt.clone());
            let opening: BoxFuture<'static, _> = if board.has_listener(&prompt) {
                Box::pin(async move { window.show(copy).await.ok() })
            } else {
                let alone = |why| NoWindow(format!("{why}, and no approver's computer is connected"));
                Box::pin(std::future::ready(Some(window.show(copy).await.map_err(alone)?)))
            };
            let ((answered, answers), (caller, changes)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
            let prompt = Arc::new(prompt);
            let posting = Posted { prompt: prompt.clone(), caller: Caller::Waiting, taken_by: None, answers: answered };
            board.change(|posted| posted.push(posting));
            tokio::spawn(async move {
                board.mediate(&prompt, changes, opening).await;
                board.change(|posted| posted.retain(|posted| posted.prompt.digest != prompt.digest));
            });
            Ok(Conversation { answers, caller })
        })
    }
}
