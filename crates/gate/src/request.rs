//! One destructive call that is waiting on a person. It may outlive the MCP call that raised it.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Intent, Ticket, approval_is_fresh};
use keylend_store::Outcome;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::gate::Witness;
use crate::journal::Journal;
use crate::{Answer, Approver, Arguments, Caller, Conversation, Decision, EffectDigest, Failure, Prompt, Tool};

const LONGEST_PROMPT: Duration = Duration::from_secs(15 * 60);
/// Two windows of two minutes, on a clock that can't be set back.
const LONGEST_APPROVAL: Duration = Duration::from_secs(4 * 60);
/// How soon a prompt comes down once its token has ended.
const RECHECK: Duration = Duration::from_millis(250);

/// What is being asked for.
pub(crate) struct Subject {
    pub token_id: String,
    pub tool: Arc<Tool>,
    pub arguments: Arguments,
}

pub(crate) struct Request {
    pub ticket: Ticket,
    pub subject: Arc<Subject>,
    pub effect: EffectDigest,
    pub withdrawn: CancellationToken,
    claims: mpsc::UnboundedSender<Claim>,
    stage: watch::Receiver<Stage>,
}

/// A call's bid for the approval. The journal goes with the approval, and there is only one.
type Claim = oneshot::Sender<(Journal, Consent)>;

/// An approval in the hands of the call that will use it. The prompt stays up until then.
pub(crate) struct Consent {
    pub approval: Approval,
    conversation: Conversation,
}

impl Consent {
    /// The last moment at which a person can take their approval back.
    pub fn use_up(mut self) -> Result<(), Failure> {
        let mut since = std::iter::from_fn(|| self.conversation.answers.try_recv().ok());
        if since.any(|answer| answer.decision == Decision::Decline) { Err(Failure::Declined) } else { Ok(()) }
    }
}

#[derive(Clone)]
enum Stage {
    /// Its prompt is on its way to a person.
    Opening,
    Open(Caller),
    Approved,
    Over(Failure),
}

pub(crate) enum Waited {
    /// This call, and no other, holds the approval.
    Approved(Box<(Journal, Consent)>),
    NotYet,
    Over(Failure),
}

impl Request {
    pub fn new(
        ticket: Ticket,
        subject: Arc<Subject>,
        effect: EffectDigest,
        withdrawn: CancellationToken,
    ) -> (Arc<Self>, Link) {
        let (claims, claims_received) = mpsc::unbounded_channel();
        let (stage_sender, stage) = watch::channel(Stage::Opening);
        let link = Link { claims: claims_received, stage: stage_sender, withdrawn: withdrawn.clone() };
        (Arc::new(Self { ticket, subject, effect, withdrawn, claims, stage }), link)
    }

    pub fn is_over(&self) -> bool {
        matches!(*self.stage.borrow(), Stage::Over(_))
    }

    /// Over, in a way that asking again could mend.
    pub fn is_spent(&self) -> bool {
        matches!(*self.stage.borrow(), Stage::Over(Failure::NoWindow(_) | Failure::Lapsed | Failure::BadTicket))
    }

    /// Returns once its prompt is up, or has failed to go up.
    pub async fn opened(&self) {
        let _ = self.stage.clone().wait_for(|stage| !matches!(stage, Stage::Opening)).await;
    }

    /// Unanswered, with no call waiting for it.
    pub fn is_unattended(&self) -> bool {
        matches!(*self.stage.borrow(), Stage::Open(Caller::Away))
    }

    pub async fn wait(&self, deadline: Instant, cancel: &CancellationToken) -> Waited {
        let (claim, mut granted) = oneshot::channel();
        let _ = self.claims.send(claim);
        let approval = tokio::select! {
            biased;
            () = cancel.cancelled() => {
                self.withdrawn.cancel();
                (&mut granted).await.ok()
            }
            approval = &mut granted => approval.ok(),
            () = sleep_until(deadline) => {
                granted.close();
                return granted.try_recv().map_or(Waited::NotYet, |approval| Waited::Approved(approval.into()));
            }
        };
        match approval {
            Some(approval) => Waited::Approved(approval.into()),
            None => Waited::Over(self.ending().await),
        }
    }

    async fn ending(&self) -> Failure {
        match self.stage.clone().wait_for(|stage| matches!(stage, Stage::Over(_))).await.as_deref() {
            Ok(Stage::Over(failure)) => failure.clone(),
            Ok(Stage::Opening | Stage::Open(_) | Stage::Approved) | Err(_) => Failure::Cancelled,
        }
    }
}

/// The keeper's end of a [`Request`].
pub(crate) struct Link {
    claims: mpsc::UnboundedReceiver<Claim>,
    stage: watch::Sender<Stage>,
    withdrawn: CancellationToken,
}

/// Owns a request's prompt and its answer. Being one task, it can hand an approval to one call only.
pub(crate) struct Keeper {
    pub link: Link,
    pub subject: Arc<Subject>,
    pub intent: Intent,
    pub witness: Witness,
}

#[derive(Clone)]
pub(crate) struct Approval {
    at: Timestamp,
    instant: Instant,
    /// The token of whoever gave it from another computer.
    giver: Option<String>,
}

impl Approval {
    fn is_fresh(&self, now: Timestamp) -> bool {
        approval_is_fresh(self.at, now) && self.instant.elapsed() <= LONGEST_APPROVAL
    }

    pub fn stands(&self, witness: &Witness) -> bool {
        let now = witness.now();
        let is_live = |id: &str| witness.view(id).is_ok_and(|view| view.token.ended(now).is_none());
        self.is_fresh(now) && self.giver.as_deref().is_none_or(is_live)
    }
}

impl Keeper {
    pub async fn keep(mut self, approver: Arc<dyn Approver>, prompt: Prompt, mut journal: Journal) {
        let withdrawn = self.link.withdrawn.clone();
        let asked = tokio::select! {
            // A withdrawal beats an approval that arrives with it.
            biased;
            () = withdrawn.cancelled() => Err(Failure::Cancelled),
            asked = self.ask(&*approver, prompt, &mut journal) => asked,
        };
        let ending = match asked {
            Ok((claim, consent)) => match claim.send((journal, consent)) {
                Ok(()) => Failure::BadTicket,
                Err((journal, _)) => settle(journal, Failure::Lapsed).await,
            },
            Err(failure) => settle(journal, failure).await,
        };
        self.link.stage.send_replace(Stage::Over(ending));
    }

    /// Returns the one call that may use the approval.
    async fn ask(
        &mut self,
        approver: &dyn Approver,
        prompt: Prompt,
        journal: &mut Journal,
    ) -> Result<(Claim, Consent), Failure> {
        let digest = prompt.digest.clone();
        // Read first: a computer can fall asleep between the prompt going up and the gate hearing that it has.
        let (asked, asked_at) = (Instant::now(), self.witness.now());
        let Conversation { mut answers, caller } =
            approver.show(prompt).await.map_err(|why| Failure::NoWindow(why.0))?;
        // The monotonic clock stands still while a computer sleeps.
        let is_open = |now| asked.elapsed().max(elapsed(asked_at, now)) < LONGEST_PROMPT;
        let mut recheck = interval(RECHECK);
        recheck.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut claims: Vec<Claim> = Vec::new();
        let mut approval: Option<Approval> = None;
        let mut told = Caller::Waiting;
        loop {
            tokio::select! {
                // An answer comes first, so that taking an approval back beats a call that arrives with it.
                biased;
                answer = answers.recv() => match answer {
                    Some(Answer { digest: named, .. }) if named != digest => {
                        return Err(Failure::NoWindow("the answer was for another request".into()));
                    }
                    Some(Answer { decision: Decision::Decline, by, .. }) => {
                        journal.entry.answered_by = by.map(|by| by.name);
                        return Err(Failure::Declined);
                    }
                    Some(_) if approval.is_none() && !is_open(self.witness.now()) => return Err(Failure::Lapsed),
                    Some(Answer { decision: Decision::Approve, by, .. }) => {
                        let first = Approval { at: self.witness.now(), instant: Instant::now(), giver: None };
                        let given = approval.get_or_insert(first);
                        journal.entry.approved = true;
                        (journal.entry.answered_by, given.giver) = by.map(|by| (by.name, by.token_id)).unzip();
                    }
                    None => return Err(Failure::NoWindow("Keylend was closed during the wait".into())),
                },
                Some(claim) = self.link.claims.recv() => claims.push(claim),
                _ = recheck.tick() => self.witness.still_allows(&self.subject, &self.intent)?,
            }

            let now = self.witness.now();
            if !approval.as_ref().map_or_else(|| is_open(now), |given| given.is_fresh(now)) {
                return Err(Failure::Lapsed);
            }
            claims.retain(|claim| !claim.is_closed());
            if !claims.is_empty()
                && answers.is_empty()
                && let Some(approval) = approval
            {
                let conversation = Conversation { answers, caller };
                return Ok((claims.remove(0), Consent { approval, conversation }));
            }
            let present = if claims.is_empty() { Caller::Away } else { Caller::Waiting };
            if std::mem::replace(&mut told, present) != present {
                let _ = caller.send(present);
            }
            let stage = if approval.is_some() { Stage::Approved } else { Stage::Open(present) };
            let was_open = matches!(self.link.stage.send_replace(stage), Stage::Opening | Stage::Open(_));
            if was_open && approval.is_some() {
                journal.save(Outcome::Waiting).await?;
            }
        }
    }
}

async fn settle(journal: Journal, failure: Failure) -> Failure {
    journal.failed(&failure).await;
    failure
}

fn elapsed(since: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(since).max(SignedDuration::ZERO).unsigned_abs()
}
