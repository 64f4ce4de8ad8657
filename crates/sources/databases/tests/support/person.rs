//! The one who is asked.

use std::sync::Arc;

use keylend_gate::{Answer, Approver, BoxFuture, Conversation, Decision, NoWindow, Prompt};
use parking_lot::Mutex;
use tokio::sync::mpsc;

type Script = Box<dyn FnMut(&Prompt) -> Decision + Send>;

#[derive(Clone)]
pub struct Person(Arc<Mutex<Mind>>);

struct Mind {
    shown: Vec<Prompt>,
    script: Script,
    open: Vec<mpsc::UnboundedSender<Answer>>,
}

impl Person {
    pub fn who_answers(decision: Decision) -> Self {
        Self(Arc::new(Mutex::new(Mind { shown: Vec::new(), script: Box::new(move |_| decision), open: Vec::new() })))
    }

    pub fn answer_with(&self, script: impl FnMut(&Prompt) -> Decision + Send + 'static) {
        self.0.lock().script = Box::new(script);
    }

    pub fn prompts(&self) -> Vec<Prompt> {
        self.0.lock().shown.clone()
    }
}

impl Approver for Person {
    fn show(&self, prompt: Prompt) -> BoxFuture<'_, Result<Conversation, NoWindow>> {
        let Mind { shown, script, open } = &mut *self.0.lock();
        let (answer, answers) = mpsc::unbounded_channel();
        answer.send(Answer { digest: prompt.digest.clone(), decision: script(&prompt), by: None }).unwrap();
        shown.push(prompt);
        open.push(answer);
        Box::pin(async { Ok(Conversation { answers, caller: mpsc::unbounded_channel().0 }) })
    }
}
