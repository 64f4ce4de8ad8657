//! The way back to the AI app during a call, held to the same rules as the call.

use std::sync::Arc;

use keylend_policy::Intent;
use keylend_wire::{BoxFuture, Members, Requester};

use crate::gate::Witness;
use crate::request::Subject;

pub(crate) struct Escort {
    pub requester: Arc<dyn Requester>,
    pub witness: Witness,
    pub subject: Arc<Subject>,
    pub intent: Intent,
    pub is_approved: bool,
}

impl Requester for Escort {
    /// The window showed the arguments alone, so nothing else goes with an approved call.
    fn extras(&self) -> Members<'_> {
        if self.is_approved { Members::default() } else { self.requester.extras() }
    }

    fn wants_progress(&self) -> bool {
        self.requester.wants_progress()
    }

    fn progress(&self, params: Members<'_>) {
        self.requester.progress(params);
    }

    fn elicitation(&self) -> Option<&str> {
        self.requester.elicitation()
    }

    /// An answer may take minutes, and lets the server go on. Access that has ended meanwhile gives none.
    fn elicit(&self, questions: Members<'static>) -> BoxFuture<'_, Option<Members<'static>>> {
        Box::pin(async {
            let answers = self.requester.elicit(questions).await;
            answers.filter(|_| self.witness.still_allows(&self.subject, &self.intent).is_ok())
        })
    }
}
