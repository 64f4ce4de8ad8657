//! The gate's front: who is calling, what they may see, and where a call goes.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Ended, Intent, Refusal, Standing, Token, Verb, Verdict, decide, is_listed};
use keylend_store::{Entry, Outcome, Recorder, Sighting, State, View};

use crate::journal::Journal;
use crate::passage::{Arrival, Passage};
use crate::request::Subject;
use crate::waiting::WaitingRoom;
use crate::whoami::WhoAmI;
use crate::{Approver, BoxFuture, Call, Failure, Reply, Source, Tool};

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

/// A [`Source`] with its request type hidden, so that different ones fit in a list.
trait Route: Send + Sync {
    fn tools(&self, view: &View) -> &[Arc<Tool>];
    fn serve<'a>(&'a self, gate: &'a Gate, arrival: Arrival<'a>) -> BoxFuture<'a, Result<Reply, Failure>>;
}

impl<S: Source> Route for S {
    fn tools(&self, view: &View) -> &[Arc<Tool>] {
        Source::tools(self, view)
    }

    fn serve<'a>(&'a self, gate: &'a Gate, arrival: Arrival<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(Passage::serve(gate, self, arrival))
    }
}

/// The sources behind a gate. Where two offer the same name, the earlier one has it.
#[derive(Default)]
pub struct Routes(Vec<Box<dyn Route>>);

impl Routes {
    #[must_use]
    pub fn with(mut self, source: impl Source) -> Self {
        self.0.push(Box::new(source));
        self
    }
}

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
        match (view.token.standing(now).ended(), decide(&view.token, &subject.tool.rules, intent, now)) {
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
        mut routes: Routes,
        approver: impl Approver,
        clock: Clock,
    ) -> Result<Self, getrandom::Error> {
        routes.0.insert(0, Box::new(WhoAmI::new(clock.clone())));
        let witness = Witness { state, clock };
        Ok(Self { waiting: WaitingRoom::new(approver, witness.clone())?, witness, recorder, routes })
    }

    /// In a stable order.
    pub fn tools(&self, principal: &Principal) -> Result<Vec<Arc<Tool>>, Failure> {
        let view = self.witness.view(&principal.token_id)?;
        Ok(self.listed(&view).map(|(_, tool)| tool.clone()).collect())
    }

    /// Notes that an AI app has reached Keylend, which is what lets the window say "Connected".
    pub fn greet(&self, principal: &Principal) {
        if let Ok(view) = self.witness.view(&principal.token_id) {
            self.sight(principal, &view.token, Sighting::Contact, self.witness.now());
        }
    }

    pub async fn call(&self, principal: &Principal, call: Call) -> Result<Reply, NoSuchTool> {
        let name = shorten(&call.tool, LONGEST_TOOL_NAME);
        match self.route(principal, &name, call).await {
            Ok(reply) => Ok(reply),
            Err(Failure::Refused(Refusal::NoSuchTool)) => Err(NoSuchTool(name)),
            Err(failure) => Ok(Reply::error(&failure.to_string())),
        }
    }

    /// For when the caller has gone: takes down every prompt, and lets no other go up.
    pub async fn withdraw_requests(&self) {
        self.waiting.close().await;
    }

    async fn route(&self, principal: &Principal, name: &str, call: Call) -> Result<Reply, Failure> {
        let view = self.witness.view(&principal.token_id)?;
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
            deed: Deed::new(Verb::Use, format!("the tool “{name}”")),
            outcome: Outcome::Running,
            approved: false,
            arguments: call.arguments.as_ref().map(|arguments| arguments.get().to_owned()),
            detail: None,
        };
        let journal = Journal::new(self.recorder.clone(), entry);
        let Some((route, tool)) = self.listed(&view).find(|(_, tool)| tool.name == call.tool) else {
            let failure = Refusal::NoSuchTool.into();
            journal.failed(&failure).await;
            return Err(failure);
        };
        route.serve(self, Arrival { call, tool, view: view.clone(), journal }).await
    }

    fn listed<'a>(&'a self, view: &View) -> impl Iterator<Item = (&'a dyn Route, &'a Arc<Tool>)> {
        let offered = self.routes.0.iter().flat_map(|route| route.tools(view).iter().map(move |tool| (&**route, tool)));
        offered.filter(|(_, tool)| is_listed(&view.token, &tool.rules))
    }

    fn sight(&self, principal: &Principal, token: &Token, sighting: Sighting, now: Timestamp) {
        let last = if sighting == Sighting::Use { token.last_used_at } else { token.last_contact_at };
        if !principal.is_test && last.is_none_or(|last| now.duration_since(last).abs() >= SIGHTING_INTERVAL) {
            self.recorder.sight(&token.id, sighting, now);
        }
    }
}
