//! Stands in for the approval window and the person at it.

use std::collections::VecDeque;
use std::sync::Arc;

use keylend_gate::{Answer, Approver, BoxFuture, Caller, Conversation, Decision, NoWindow, Prompt};
use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockWriteGuard, RwLock, mpsc};

#[derive(Clone)]
pub struct Window {
    /// The prompts that the test has yet to look at, or nothing when there is no window.
    prompts: Arc<Mutex<Option<VecDeque<Shown>>>>,
    receipts: Arc<RwLock<()>>,
}

/// Dropping it is the window going away.
pub struct Shown {
    pub prompt: Prompt,
    pub answers: mpsc::UnboundedSender<Answer>,
    pub caller: mpsc::UnboundedReceiver<Caller>,
}

impl Window {
    pub fn open() -> Self {
        Self { prompts: Arc::new(Mutex::new(Some(VecDeque::new()))), receipts: Arc::default() }
    }

    pub fn quit(&self) {
        self.prompts.lock().take();
    }

    /// Prompts go up, but the gate hears that they have only once this is dropped.
    pub async fn hold_receipts(&self) -> OwnedRwLockWriteGuard<()> {
        self.receipts.clone().write_owned().await
    }

    pub fn next(&self) -> Option<Shown> {
        self.prompts.lock().as_mut()?.pop_front()
    }
}

impl Approver for Window {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        Box::pin(async move {
            let ((answer, answers), (caller, told)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
            let shown = Shown { prompt, answers: answer, caller: told };
            self.prompts.lock().as_mut().ok_or(NoWindow("there is no display".into()))?.push_back(shown);
            drop(self.receipts.read().await);
            Ok(Conversation { answers, caller })
        })
    }
}

impl Shown {
    pub fn approve(&self) {
        self.answer(Decision::Approve);
    }

    pub fn decline(&self) {
        self.answer(Decision::Decline);
    }

    pub fn is_up(&self) -> bool {
        !self.answers.is_closed()
    }

    /// As with a real click, it goes nowhere once the prompt is down.
    fn answer(&self, decision: Decision) {
        let _ = self.answers.send(Answer { digest: self.prompt.digest.clone(), decision, by: None });
    }
}
