//! One call's way from arrival to reply. This is the only place that makes a [`Cleared`].

use std::sync::Arc;
use std::time::Duration;

use keylend_policy::{Effect, Intent, Refusal, Verdict, decide, source_of};
use keylend_store::{Outcome, View};
use keylend_wire::Requester;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::escort::Escort;
use crate::journal::Journal;
use crate::request::{Consent, Request, Subject, Waited};
use crate::standing::Standing;
use crate::{
    Arguments, Call, Cleared, EffectDigest, Failure, Forecast, Gate, Permitted, Reply, Source, Ticketing, Tool,
};

/// Clients give up on a call after 60 s.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
/// A table that changes faster than a person can answer must not keep them answering.
const MOST_PREVIEWS: usize = 3;
const ASKING_AGAIN: &str = "The data changed in the meantime, so nothing has been done yet. Please look again.";
/// Part of what a call is told when its prompt is still up.
pub const UNANSWERED: &str =
    "the owner has not answered the question in the Keylend window. Tell them that it is waiting there.";

pub(crate) struct Arrival<'a> {
    pub call: Call,
    pub tool: &'a Arc<Tool>,
    pub view: Arc<View>,
    pub journal: Journal,
}

pub(crate) struct Passage<'a, S: Source> {
    gate: &'a Gate,
    source: &'a S,
    subject: Arc<Subject>,
    view: Arc<View>,
    cancel: CancellationToken,
    arrived: std::time::Instant,
    deadline: Instant,
    must_ask: bool,
    ticketing: Ticketing,
    /// It came with a ticket that names no open request.
    is_repeat: bool,
    requester: Option<Arc<dyn Requester>>,
}

/// A call that has been read and found to be within its token.
struct Narrowed<R> {
    request: Arc<R>,
    intent: Intent,
    verdict: Verdict,
}

impl<'a, S: Source> Passage<'a, S> {
    pub async fn serve(gate: &'a Gate, source: &'a S, arrival: Arrival<'a>) -> Result<Reply, Failure> {
        let Arrival { call, tool, view, mut journal } = arrival;
        let (arguments, ticket) = match Arguments::check(call.arguments, tool.confirm_key) {
            Ok(checked) => checked,
            Err(failure) => return fail(journal, ended_or(gate, &view, tool, failure)).await,
        };
        let arguments = source.replaced(tool, &view).iter().fold(arguments, Arguments::without);
        let subject = Arc::new(Subject { token_id: view.token.id.clone(), tool: tool.clone(), arguments });
        let Call { cancel, requester, arrived, ticketing, .. } = call;
        let waits = ticket.is_some() || ticketing != Ticketing::AtOnce;
        let deadline = Instant::now() + if waits { LONGEST_WAIT } else { Duration::ZERO };
        let mut passage = Self {
            gate,
            source,
            subject,
            view,
            cancel,
            arrived,
            deadline,
            must_ask: false,
            ticketing,
            is_repeat: false,
            requester,
        };

        match (passage.narrow(&mut journal), ticket) {
            (Err(failure), _) => fail(journal, failure).await,
            (Ok(call), None) if call.verdict == Verdict::Allow && call.intent.effect == Effect::Reads => {
                match passage.run(&call, None, journal).await {
                    Ran::Over(result) => result,
                    Ran::MustAsk(journal) => Box::pin(passage.change(Next::Preview(call, journal))).await,
                }
            }
            // Boxed, so that a read does not pay for the much larger state of a change.
            (Ok(call), None) => Box::pin(passage.change(Next::Preview(call, journal))).await,
            (Ok(call), Some(ticket)) => {
                let is_local = ticketing == Ticketing::AfterWaiting;
                let next = match gate.waiting.find(&ticket, &passage.subject) {
                    Some(request) if is_local || !request.is_spent() => Next::Wait(request, journal),
                    None if is_local || call.intent.effect == Effect::Reads => {
                        return fail(journal, Failure::BadTicket).await;
                    }
                    _ => {
                        // What it names has run already, or never will. Only a fresh approval lets it run again.
                        passage.is_repeat = true;
                        if ticketing == Ticketing::AtOnce {
                            passage.deadline = Instant::now();
                        }
                        Next::Preview(call, journal)
                    }
                };
                Box::pin(passage.change(next)).await
            }
        }
    }

    /// Previews, asks and runs. If the effect changes on the way, it starts again from the preview.
    async fn change(mut self, mut next: Next<S::Request>) -> Result<Reply, Failure> {
        let mut changes = 0;
        loop {
            let (call, approval, journal) = match next {
                Next::Preview(call, journal) => match self.source.preview(self.permitted(&call, false)).await {
                    Ok(Forecast::OnlyAdds) if self.is_repeat => return fail(journal, Failure::BadTicket).await,
                    Ok(Forecast::OnlyAdds) if call.verdict == Verdict::Allow && !self.must_ask => (call, None, journal),
                    Ok(Forecast::OnlyAdds) => return fail(journal, contradiction()).await,
                    Ok(Forecast::NoEffect(done)) => return Ok(journal.done(done).await),
                    Ok(Forecast::NeedsApproval(mut preview)) => {
                        if changes > 0 {
                            preview.notes.insert(0, ASKING_AGAIN.into());
                        }
                        let spare = journal.another();
                        let request =
                            self.gate.waiting.ask(self.subject.clone(), &self.view, call.intent, preview, journal);
                        let request = request.await?;
                        if self.ticketing != Ticketing::AfterWaiting {
                            self.cancel.run_until_cancelled(request.opened()).await;
                        }
                        next = Next::Wait(request, spare);
                        continue;
                    }
                    Err(failure) => return fail(journal, failure).await,
                },
                Next::Wait(request, unused) => match request.wait(self.deadline, &self.cancel).await {
                    Waited::Approved(approval) => {
                        let (mut journal, consent) = *approval;
                        // What runs is the bytes that were shown, never the repeat's.
                        self.subject = request.subject.clone();
                        match self.check_again(&mut journal) {
                            Ok(call) => (call, Some((request.effect, consent)), journal),
                            Err(failure) => return fail(journal, failure).await,
                        }
                    }
                    Waited::NotYet => return Err(hand_over(&request, UNANSWERED)),
                    Waited::Over(Failure::NoWindow(why)) if self.ticketing != Ticketing::AfterWaiting => {
                        let why = format!("no approval window could be shown ({why}). Ask the owner to open Keylend.");
                        return Err(hand_over(&request, &why));
                    }
                    Waited::Over(Failure::BadTicket) => return fail(unused, Failure::BadTicket).await,
                    // The request's own line in History already says so.
                    Waited::Over(failure) => return Err(failure),
                },
            };

            let mut fresh = journal.another();
            next = match self.run(&call, approval, journal).await {
                Ran::MustAsk(journal) => Next::Preview(call, journal),
                Ran::Over(Err(Failure::EffectChanged)) if changes + 1 < MOST_PREVIEWS => {
                    changes += 1;
                    match self.check_again(&mut fresh) {
                        Ok(call) => Next::Preview(call, fresh),
                        Err(failure) => return fail(fresh, failure).await,
                    }
                }
                Ran::Over(result) => return result,
            };
        }
    }

    fn narrow(&self, journal: &mut Journal) -> Result<Narrowed<S::Request>, Failure> {
        let Subject { tool, arguments, .. } = &*self.subject;
        let parsed = self.source.parse(tool, arguments, &self.view);
        let parsed = parsed.map_err(|failure| ended_or(self.gate, &self.view, tool, failure))?;
        journal.entry.source =
            parsed.intent.resource.as_deref().map(source_of).or(self.source.id(&self.view)).map(Into::into);
        journal.entry.is_read = parsed.intent.effect == Effect::Reads;
        if !journal.entry.approved {
            journal.entry.deed = parsed.deed;
        }
        match tool.decide(&self.view.token, &parsed.intent, self.gate.witness.now()) {
            Verdict::Refuse(refusal) => Err(refusal.into()),
            verdict => Ok(Narrowed { request: Arc::new(parsed.request), intent: parsed.intent, verdict }),
        }
    }

    /// Minutes may have passed: the token, its sources and the tool's definition are all read afresh.
    fn check_again(&mut self, journal: &mut Journal) -> Result<Narrowed<S::Request>, Failure> {
        self.view = self.gate.witness.view(&self.subject.token_id)?;
        if let Some(ended) = self.view.token.ended(self.gate.witness.now()) {
            return Err(Refusal::from(ended).into());
        }
        let shown = &self.subject.tool;
        if !self.source.tools(&self.view).iter().any(|tool| {
            (&tool.definition, tool.rules) == (&shown.definition, shown.rules) && tool.is_for(&self.view.token)
        }) {
            return Err(Refusal::NoSuchTool.into());
        }
        self.narrow(journal)
    }

    async fn run(
        &mut self,
        call: &Narrowed<S::Request>,
        approval: Option<(EffectDigest, Consent)>,
        mut journal: Journal,
    ) -> Ran {
        let (approved_effect, consent) = approval.unzip();
        let only_reads = call.intent.effect == Effect::Reads && consent.is_none();
        let mut standing = None;
        if !only_reads {
            match self.commit_to(&call.intent, consent, &mut journal).await {
                Ok(committed) => standing = Some(committed),
                Err(failure) => return Ran::Over(fail(journal, failure).await),
            }
        }
        if self.cancel.is_cancelled() {
            return Ran::Over(fail(journal, Failure::Cancelled).await);
        }
        let call = Permitted { standing, ..self.permitted(call, approved_effect.is_some()) };
        match self
            .source
            .run(Cleared {
                call,
                approved_effect,
                approver: journal.entry.answered_by.clone(),
                receipt: journal.receipt(),
            })
            .await
        {
            Ok(done) => Ran::Over(Ok(journal.done(done).await)),
            Err(Failure::ApprovalRequired) if approved_effect.is_none() => {
                self.must_ask = true;
                Ran::MustAsk(journal)
            }
            Err(failure) => Ran::Over(fail(journal, failure).await),
        }
    }

    async fn commit_to(
        &self,
        intent: &Intent,
        consent: Option<Consent>,
        journal: &mut Journal,
    ) -> Result<Arc<Standing>, Failure> {
        // On disk first, so that a crash from here on shows as "outcome unknown".
        journal.save(Outcome::Running).await?;
        let (witness, subject) = (self.gate.witness.clone(), self.subject.clone());
        let approval = consent.as_ref().map(|consent| consent.approval.clone());
        let standing = Standing { witness, subject, intent: intent.clone(), approval };
        // A busy disk can take seconds over that, which is time enough for the owner to think again.
        standing.check()?;
        consent.map_or(Ok(()), Consent::use_up)?;
        Ok(Arc::new(standing))
    }

    fn permitted(&self, call: &Narrowed<S::Request>, is_approved: bool) -> Permitted<S::Request> {
        let escorted = |requester| -> Arc<dyn Requester> {
            let (witness, subject, intent) = (self.gate.witness.clone(), self.subject.clone(), call.intent.clone());
            Arc::new(Escort { requester, witness, subject, intent, is_approved })
        };
        Permitted {
            request: call.request.clone(),
            view: self.view.clone(),
            cancel: self.cancel.clone(),
            must_ask: self.must_ask,
            arrived: self.arrived,
            requester: self.requester.clone().map(escorted),
            standing: None,
        }
    }
}

enum Ran {
    Over(Result<Reply, Failure>),
    MustAsk(Journal),
}

enum Next<R> {
    Preview(Narrowed<R>, Journal),
    /// The journal is used only if the request turns out to be spent.
    Wait(Arc<Request>, Journal),
}

async fn fail(journal: Journal, failure: Failure) -> Result<Reply, Failure> {
    journal.failed(&failure).await;
    Err(failure)
}

/// An ended token is told that, rather than being helped to mend a call that it could not make anyway.
fn ended_or(gate: &Gate, view: &View, tool: &Tool, failure: Failure) -> Failure {
    let harmless = Intent { needs: None, resource: view.token.lock.clone(), effect: Effect::Reads };
    match decide(&view.token.for_tool(&tool.name), &tool.rules, &harmless, gate.witness.now()) {
        Verdict::Refuse(refusal) => refusal.into(),
        Verdict::Allow | Verdict::Ask => failure,
    }
}

fn contradiction() -> Failure {
    Failure::new("internal_error", "this call needs approval, but its source could not describe it. Nothing was done.")
}

fn hand_over(request: &Request, why: &str) -> Failure {
    let (key, ticket) = (request.subject.tool.confirm_key.unwrap_or("confirm"), request.ticket.to_string());
    let message = format!(
        "confirmation required: call again with {key} \"{ticket}\" and the same arguments. \
         Nothing has been done yet: {why} The repeated call runs only if they approve."
    );
    Failure::Unconfirmed { ticket, message }
}
