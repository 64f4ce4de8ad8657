//! The gate's front: who is calling, what they may see, and where a call goes.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Ended, Intent, Refusal, Standing, Token, Verb, Verdict, is_listed, registry};
use keylend_store::{Entry, Outcome, Recorder, Sighting, State, View};
use keylend_wire::rpc::{RpcError, code};

use crate::journal::Journal;
use crate::passage::Arrival;
use crate::request::Subject;
use crate::waiting::WaitingRoom;
use crate::whoami::WhoAmI;
use crate::{Approver, Call, Failure, Listener, News, Offer, Reply, Routes, Tool};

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
    /// It asked for the shorter list, which has no documentation.
    pub omits_docs: bool,
}

impl Principal {
    pub fn new(token_id: impl Into<String>) -> Self {
        Self { token_id: token_id.into(), is_test: false, omits_docs: false }
    }

    fn sees(&self, tool: &Tool) -> bool {
        !(self.omits_docs && tool.rules.is_documentation())
    }

    /// Anyone can be one, so nothing that it does is stored: it could push everything else out of History.
    pub fn is_guest(&self) -> bool {
        self.token_id == Token::GUEST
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
        match (view.token.ended(now), subject.tool.decide(&view.token, intent, now)) {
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
        let routes = if routes.is_closed { routes } else { routes.clone().behind(WhoAmI::new(clock.clone(), routes)) };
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
        let mut listed = self.routes.listed(&*self.witness.view(&principal.token_id)?, offer);
        listed.retain(|tool| principal.sees(tool));
        Ok(listed)
    }

    pub const fn has_whoami(&self) -> bool {
        !self.routes.is_closed
    }

    /// As last known.
    pub fn tool(&self, view: &View, name: &str) -> Option<Arc<Tool>> {
        self.routes.find(view, Offer::Tool, name).map(|(_, tool)| tool)
    }

    /// Notes that an AI app has reached Keylend, which is what lets the window say "Connected".
    pub fn greet(&self, principal: &Principal) {
        if let Ok(view) = self.witness.view(&principal.token_id) {
            self.sight(principal, &view.token, Sighting::Contact, self.witness.now());
        }
    }

    /// A forbidden tool and an unknown one get the same error.
    pub async fn call(&self, principal: &Principal, call: Call) -> Result<Reply, RpcError> {
        let name = shorten(&call.tool, LONGEST_TOOL_NAME);
        match self.pass(principal, Offer::Tool, call).await {
            Ok(reply) => Ok(reply),
            Err(Failure::Refused(Refusal::NoSuchTool)) => {
                Err(RpcError::new(code::INVALID_PARAMS, format!("No such tool: {name}")))
            }
            Err(Failure::Relayed(error)) => Err(error),
            Err(failure) => Ok(Reply::error(&failure.to_string())),
        }
    }

    pub fn listen(&self) -> Listener {
        self.routes.herald.listener()
    }

    /// The next piece of news from a source that the token may read at that moment.
    pub async fn hear(&self, principal: &Principal, listener: &mut Listener) -> News {
        loop {
            if let Ok((source_id, news)) = listener.0.recv().await
                && let Ok(View { token, .. }) = self.witness.view(&principal.token_id).as_deref()
                && token.reaches(&source_id)
                && is_listed(token, &registry::SERVER_LOOKS)
                && token.ended(self.witness.now()).is_none()
            {
                return news;
            }
        }
    }

    /// For when the caller has gone: takes down every prompt, and lets no other go up.
    pub async fn withdraw_requests(&self) {
        self.waiting.close().await;
    }

    pub async fn pass(&self, principal: &Principal, offer: Offer, call: Call) -> Result<Reply, Failure> {
        let name = shorten(&call.tool, LONGEST_TOOL_NAME);
        let view = self.witness.state.view_since(&principal.token_id, call.arrived)?;
        let mut view = view.ok_or(Refusal::Ended(Ended::Revoked))?;
        let mut found = self.routes.find(&view, offer, &call.tool);
        if found.is_none() && matches!(offer, Offer::Tool | Offer::Prompt) {
            // A client may call a tool without listing first.
            Box::pin(self.refresh(principal)).await;
            view = self.witness.view(&principal.token_id)?;
            found = self.routes.find(&view, offer, &call.tool);
        }
        self.recorder.health()?;
        let now = self.witness.now();
        let is_use = offer != Offer::Listing && view.token.standing(now) == Standing::Live;
        self.sight(principal, &view.token, if is_use { Sighting::Use } else { Sighting::Contact }, now);

        let noun = match offer {
            Offer::Tool => "tool",
            Offer::Prompt => "prompt",
            Offer::Instructions | Offer::Method | Offer::Listing => "request",
        };
        let entry = Entry {
            at: now,
            token_id: Some(view.token.id.clone()),
            asker: Some(view.token.name.clone()),
            is_test: principal.is_test,
            deed: Deed::new(Verb::Use, ["the ", noun, " “", &name, "”"].concat()),
            tool: Some(name),
            source: None,
            is_read: false,
            outcome: Outcome::Running,
            approved: false,
            answered_by: None,
            arguments: call.arguments.clone(),
            detail: None,
        };
        let mut journal = Journal::new(self.recorder.clone(), entry);
        journal.is_quiet = offer == Offer::Listing || principal.is_guest();
        let Some((route, tool)) = found.filter(|(_, tool)| principal.sees(tool)) else {
            let failure = Refusal::NoSuchTool.into();
            journal.failed(&failure).await;
            return Err(failure);
        };
        route.serve(self, Arrival { call, tool: &tool, view, journal }).await.or_else(|failure| match failure {
            Failure::Refused(Refusal::NoSuchTool) | Failure::Unconfirmed { .. } => Err(failure),
            _ => route.refusal(&failure).ok_or(failure),
        })
    }

    fn sight(&self, principal: &Principal, token: &Token, sighting: Sighting, now: Timestamp) {
        let last = if sighting == Sighting::Use { token.last_used_at } else { token.last_contact_at };
        if !principal.is_test
            && !principal.is_guest()
            && last.is_none_or(|last| now.duration_since(last).abs() >= SIGHTING_INTERVAL)
        {
            self.recorder.sight(&token.id, sighting, now);
        }
    }
}
