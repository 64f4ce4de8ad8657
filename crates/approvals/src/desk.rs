//! The desktop app's end: the queue of requests, and the person's answers to them.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::tokio::{Listener, Stream};
use keylend_gate::{Answer, Caller, Decision, Prompt};
use keylend_store::Home;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::mpsc;
use ts_rs::TS;

use crate::channel::{self, Channel, FromDesk, FromGate};
use crate::launch;

const ACCEPT_RETRY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Request {
    pub id: u64,
    pub prompt: Prompt,
    /// The person said yes, and no call has collected that yet.
    pub approved: bool,
    /// False once the call has been handed a ticket, until it is repeated.
    pub caller_waiting: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum DeskError {
    #[error("Keylend is already running for this folder")]
    AlreadyOpen,
    #[error("requests for approval can't be received: {0}")]
    Io(#[from] io::Error),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnswerError {
    #[error("That request is no longer waiting.")]
    Gone,
    #[error("Type the name exactly as it is shown.")]
    WrongName,
}

#[derive(Clone)]
pub struct Desk(Arc<Shared>);

struct Shared {
    queue: Mutex<Vec<Seat>>,
    on_change: Box<dyn Fn() + Send + Sync>,
}

struct Seat {
    request: Request,
    decisions: mpsc::UnboundedSender<Decision>,
}

impl Desk {
    /// Listens for as long as the current tokio runtime lives.
    pub fn open(home: &Home, on_change: impl Fn() + Send + Sync + 'static) -> Result<Self, DeskError> {
        let lock = File::create(home.path().join("approvals.lock"))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => DeskError::AlreadyOpen,
            TryLockError::Error(error) => error.into(),
        })?;
        let listener = channel::listen(home)?;
        if let Err(error) = launch::save_display(home) {
            tracing::warn!("a request may not be able to open Keylend while it is closed: {error}");
        }
        let desk = Self(Arc::new(Shared { queue: Mutex::default(), on_change: Box::new(on_change) }));
        tokio::spawn(desk.clone().listen(listener, lock));
        Ok(desk)
    }

    /// Oldest first.
    pub fn queue(&self) -> Vec<Request> {
        self.0.queue.lock().iter().map(|seat| seat.request.clone()).collect()
    }

    /// `digest` is that of the prompt which the person saw.
    pub fn answer(
        &self,
        id: u64,
        digest: &str,
        decision: Decision,
        typed_name: Option<&str>,
    ) -> Result<(), AnswerError> {
        self.change(|queue| {
            let is_meant = |seat: &&mut Seat| seat.request.id == id && seat.request.prompt.digest == digest;
            let seat = queue.iter_mut().find(is_meant).ok_or(AnswerError::Gone)?;
            let name = seat.request.prompt.name_to_type.as_deref().filter(|_| decision == Decision::Approve);
            let folded = |name: &str| name.trim().to_lowercase();
            if name.is_some_and(|name| typed_name.map(folded) != Some(folded(name))) {
                return Err(AnswerError::WrongName);
            }
            seat.decisions.send(decision).map_err(|_| AnswerError::Gone)?;
            match decision {
                Decision::Approve => seat.request.approved = true,
                Decision::Decline => queue.retain(|seat| seat.request.id != id),
            }
            Ok(())
        })
    }

    pub fn decline_all(&self) {
        for seat in self.change(std::mem::take) {
            let _ = seat.decisions.send(Decision::Decline);
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Seat>) -> T) -> T {
        let outcome = change(&mut self.0.queue.lock());
        (self.0.on_change)();
        outcome
    }

    async fn listen(self, listener: Listener, _lock: File) {
        for id in 1.. {
            match listener.accept().await {
                Ok(stream) => drop(tokio::spawn(self.clone().attend(id, stream))),
                Err(error) => {
                    tracing::warn!("a request for approval was lost: {error}");
                    tokio::time::sleep(ACCEPT_RETRY).await;
                }
            }
        }
    }

    async fn attend(self, id: u64, stream: Stream) {
        let Ok(mut channel) = Channel::checked(stream) else { return };
        let Some(FromGate::Ask(prompt)) = channel.receive().await else { return };
        let digest = prompt.digest.clone();
        let (decisions, mut decided) = mpsc::unbounded_channel();
        let request = Request { id, prompt: *prompt, approved: false, caller_waiting: true };
        self.change(|queue| queue.push(Seat { request, decisions }));

        let mut connected = channel.send(&FromDesk::Queued).await.is_ok();
        while connected {
            connected = tokio::select! {
                Some(decision) = decided.recv() => {
                    channel.send(&FromDesk::Answer(Answer { digest: digest.clone(), decision, by: None })).await.is_ok()
                }
                message = channel.receive() => match message {
                    Some(FromGate::Caller(caller)) => {
                        self.note_caller(id, caller);
                        true
                    }
                    Some(FromGate::Ask(_)) | None => false,
                },
            };
        }
        self.change(|queue| queue.retain(|seat| seat.request.id != id));
    }

    fn note_caller(&self, id: u64, caller: Caller) {
        self.change(|queue| {
            if let Some(seat) = queue.iter_mut().find(|seat| seat.request.id == id) {
                seat.request.caller_waiting = caller == Caller::Waiting;
            }
        });
    }
}
