//! Stands in for the approval window and the person at it.

use std::collections::VecDeque;
use std::sync::Arc;

use keylend_gate::{Answer, Approver, BoxFuture, Caller, Conversation, Decision, NoWindow, Prompt};
use parking_lot::Mutex;
use tokio::sync::mpsc;

/// The prompts that the test has yet to look at, or nothing when there is no window.
#[derive(Clone)]
pub struct Window(Arc<Mutex<Option<VecDeque<Shown>>>>);

/// Dropping it is the window going away.
pub struct Shown {
    pub prompt: Prompt,
    pub answers: mpsc::UnboundedSender<Answer>,
    pub caller: mpsc::UnboundedReceiver<Caller>,
}

impl Window {
    pub fn open() -> Self {
        Self(Arc::new(Mutex::new(Some(VecDeque::new()))))
    }

    pub fn quit(&self) {
        self.0.lock().take();
    }

    pub fn next(&self) -> Option<Shown> {
        self.0.lock().as_mut()?.pop_front()
    }
}

impl Approver for Window {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        Box::pin(async move {
            let ((answer, answers), (caller, told)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
            let mut window = self.0.lock();
            let queue = window.as_mut().ok_or(NoWindow("there is no display".into()))?;
            queue.push_back(Shown { prompt, answers: answer, caller: told });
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
