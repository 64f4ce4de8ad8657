//! The gate's front: who is calling, what they may see, and where a call goes.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Ended, Intent, Refusal, Standing, Token, Verb, Verdict, decide};
use keylend_store::{Entry, Outcome, Recorder, Sighting, State, View};

use crate::journal::Journal;
use crate::passage::Arrival;
use crate::request::Subject;
use crate::waiting::WaitingRoom;
use crate::whoami::WhoAmI;
use crate::{Approver, Call, Failure, Offer, Reply, Routes, Tool};

/// Saving the time of last use makes every gate reload its view, so it is not done for each call.
const SIGHTING_INTERVAL: SignedDuration = SignedDuration::from_secs(60);
const LONGEST_TOOL_NAME: usize = 128;

pub type Clock = Arc<dyn Fn() -> Timestamp + Send + Sync>;

/// An authenticated caller.
#[derive(Clone, Debug)]
pub struct Principal {
    pub token_id: String,
    /// A connection test: held to the same rules, but it does not count as contact or use.
    pub is_test: bool,
}

/// The answer to a forbidden tool and to an unknown one alike.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("No such tool: {0}")]
pub struct NoSuchTool(String);

pub struct Gate {
    pub(crate) witness: Witness,
    pub(crate) waiting: WaitingRoom,
    recorder: Arc<Recorder>,
    routes: Routes,
}

/// Knows how things stand now.
#[derive(Clone)]
pub(crate) struct Witness {
    state: Arc<State>,
    clock: Clock,
}

impl Witness {
    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    pub fn view(&self, token_id: &str) -> Result<Arc<View>, Failure> {
        Ok(self.state.view(token_id)?.ok_or(Refusal::Ended(Ended::Revoked))?)
    }

    pub fn still_allows(&self, subject: &Subject, intent: &Intent) -> Result<(), Failure> {
        let (view, now) = (self.view(&subject.token_id)?, self.now());
        match (view.token.ended(now), decide(&view.token, &subject.tool.rules, intent, now)) {
            (Some(ended), _) => Err(Refusal::from(ended).into()),
            (None, Verdict::Refuse(refusal)) => Err(refusal.into()),
            (None, Verdict::Allow | Verdict::Ask) => Ok(()),
        }
    }
}

impl Gate {
    pub fn new(
        state: Arc<State>,
        recorder: Arc<Recorder>,
        routes: Routes,
        approver: impl Approver,
        clock: Clock,
    ) -> Result<Self, getrandom::Error> {
        let routes = routes.clone().behind(WhoAmI::new(clock.clone(), routes));
        let witness = Witness { state, clock };
        Ok(Self { waiting: WaitingRoom::new(approver, witness.clone())?, witness, recorder, routes })
    }

    /// Lets the sources that have to ask for their tools do so, if that is due.
    pub async fn refresh(&self, principal: &Principal) {
        if let Some(view) = self.witness.view(&principal.token_id).ok().filter(|view| view.token.revoked_at.is_none()) {
            self.routes.refresh(&view).await;
        }
    }

    pub fn tools(&self, principal: &Principal) -> Result<Vec<Arc<Tool>>, Failure> {
        self.listed(principal, Offer::Tool)
    }

    pub fn listed(&self, principal: &Principal, offer: Offer) -> Result<Vec<Arc<Tool>>, Failure> {
        Ok(self.routes.listed(&*self.witness.view(&principal.token_id)?, offer))
    }

    /// Notes that an AI app has reached Keylend, which is what lets the window say "Connected".
    pub fn greet(&self, principal: &Principal) {
        if let Ok(view) = self.witness.view(&principal.token_id) {
            self.sight(principal, &view.token, Sighting::Contact, self.witness.now());
        }
    }

    pub async fn call(&self, principal: &Principal, call: Call) -> Result<Reply, NoSuchTool> {
        let name = shorten(&call.tool, LONGEST_TOOL_NAME);
        match self.route(principal, Offer::Tool, &name, call).await {
            Ok(reply) => Ok(reply),
            Err(Failure::Refused(Refusal::NoSuchTool)) => Err(NoSuchTool(name)),
            Err(failure) => Ok(Reply::error(&failure.to_string())),
        }
    }

    pub async fn prompt(&self, principal: &Principal, call: Call) -> Result<Reply, Failure> {
        self.route(principal, Offer::Prompt, &shorten(&call.tool, LONGEST_TOOL_NAME), call).await
    }

    /// For when the caller has gone: takes down every prompt, and lets no other go up.
    pub async fn withdraw_requests(&self) {
        self.waiting.close().await;
    }

    async fn route(&self, principal: &Principal, offer: Offer, name: &str, call: Call) -> Result<Reply, Failure> {
        let mut view = self.witness.view(&principal.token_id)?;
        let mut found = self.routes.find(&view, offer, &call.tool);
        if found.is_none() {
            // A client may call a tool without listing first.
            Box::pin(self.refresh(principal)).await;
            view = self.witness.view(&principal.token_id)?;
            found = self.routes.find(&view, offer, &call.tool);
        }
        self.recorder.health()?;
        let now = self.witness.now();
        let live = view.token.standing(now) == Standing::Live;
        self.sight(principal, &view.token, if live { Sighting::Use } else { Sighting::Contact }, now);

        let entry = Entry {
            at: now,
            token_id: Some(view.token.id.clone()),
            asker: Some(view.token.name.clone()),
            is_test: principal.is_test,
            tool: Some(name.to_owned()),
            deed: Deed::new(
                Verb::Use,
                format!("the {} “{name}”", if offer == Offer::Tool { "tool" } else { "prompt" }),
            ),
            outcome: Outcome::Running,
            approved: false,
            arguments: call.arguments.as_ref().map(|arguments| arguments.get().to_owned()),
            detail: None,
        };
        let journal = Journal::new(self.recorder.clone(), entry);
        let Some((route, tool)) = found else {
            let failure = Refusal::NoSuchTool.into();
            journal.failed(&failure).await;
            return Err(failure);
        };
        route.serve(self, Arrival { call, tool: &tool, view, journal }).await
    }

    fn sight(&self, principal: &Principal, token: &Token, sighting: Sighting, now: Timestamp) {
        let last = if sighting == Sighting::Use { token.last_used_at } else { token.last_contact_at };
        if !principal.is_test && last.is_none_or(|last| now.duration_since(last).abs() >= SIGHTING_INTERVAL) {
            self.recorder.sight(&token.id, sighting, now);
        }
    }
}
