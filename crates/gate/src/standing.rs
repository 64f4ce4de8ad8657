//! What has to stay true for a change to go ahead, right up to the moment that it is sent or committed.

use std::sync::Arc;

use keylend_policy::Intent;

use crate::Failure;
use crate::gate::Witness;
use crate::request::{Approval, Subject};

pub(crate) struct Standing {
    pub witness: Witness,
    pub subject: Arc<Subject>,
    pub intent: Intent,
    pub approval: Option<Approval>,
}

impl Standing {
    pub fn check(&self) -> Result<(), Failure> {
        self.witness.still_allows(&self.subject, &self.intent)?;
        let has_lapsed = self.approval.as_ref().is_some_and(|approval| !approval.stands(&self.witness));
        if has_lapsed { Err(Failure::Lapsed) } else { Ok(()) }
    }
}
