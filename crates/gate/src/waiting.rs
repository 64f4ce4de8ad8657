//! The requests that this process has put to a person. They live in memory only, so no approval survives a restart.

use std::sync::Arc;

use keylend_policy::text::reveal;
use keylend_policy::{Intent, TicketKey, registry};
use keylend_store::{Outcome, View};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::gate::Witness;
use crate::journal::Journal;
use crate::request::{Keeper, Request, Subject};
use crate::{Approver, Failure, Preview, Prompt, Sample};

const MOST_OPEN: usize = 20;
/// A finished request is remembered, so that a late repeat learns how it ended.
const MOST_REMEMBERED: usize = 100;

pub(crate) struct WaitingRoom {
    approver: Arc<dyn Approver>,
    witness: Witness,
    key: TicketKey,
    requests: Mutex<Requests>,
    closed: CancellationToken,
    keepers: TaskTracker,
}

#[derive(Default)]
struct Requests {
    /// Oldest first, each under the fingerprint of its subject.
    known: Vec<([u8; 32], Arc<Request>)>,
    /// The nonce. The key is this process's own, so counting is enough.
    issued: u64,
}

impl WaitingRoom {
    pub fn new(approver: impl Approver, witness: Witness) -> Result<Self, getrandom::Error> {
        let mut random = [0; 64];
        getrandom::fill(&mut random)?;
        Ok(Self {
            approver: Arc::new(approver),
            witness,
            key: TicketKey::new(random),
            requests: Mutex::default(),
            closed: CancellationToken::new(),
            keepers: TaskTracker::new(),
        })
    }

    /// Puts a prompt up. Its line in History is settled here, unless a call is handed the approval.
    pub async fn ask(
        &self,
        subject: Arc<Subject>,
        view: &View,
        intent: Intent,
        mut preview: Preview,
        mut journal: Journal,
    ) -> Result<Arc<Request>, Failure> {
        journal.entry.deed = preview.deed.clone();
        let admitted = journal.save(Outcome::Waiting).await.and_then(|()| self.admit(&subject, &preview));
        let (request, link) = match admitted {
            Ok(admitted) => admitted,
            Err(failure) => {
                journal.failed(&failure).await;
                return Err(failure);
            }
        };
        let listing = preview.listing.take();
        let listed_in = listing.as_ref().and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
        let prompt =
            Prompt { listing: listed_in, source: journal.entry.source.clone(), ..prompt(&request, view, preview) };
        let keeper = Keeper { link, subject, intent, witness: self.witness.clone() };
        let kept = keeper.keep(self.approver.clone(), prompt, journal);
        self.keepers.spawn(async move {
            kept.await;
            drop(listing);
        });
        Ok(request)
    }

    /// The request that a ticket names, provided that it is for this very token, tool and arguments.
    pub fn find(&self, ticket: &str, subject: &Subject) -> Option<Arc<Request>> {
        let sought = fingerprint(subject, &subject.arguments.canonical());
        let requests = self.requests.lock();
        let found =
            requests.known.iter().find(|(print, request)| *print == sought && request.ticket.as_str() == ticket);
        found.map(|(_, request)| request.clone())
    }

    pub async fn close(&self) {
        self.closed.cancel();
        self.keepers.close();
        self.keepers.wait().await;
    }

    fn admit(
        &self,
        subject: &Arc<Subject>,
        preview: &Preview,
    ) -> Result<(Arc<Request>, crate::request::Link), Failure> {
        let arguments = subject.arguments.canonical();
        let print = fingerprint(subject, &arguments);
        let mut requests = self.requests.lock();
        // A model that asks afresh instead of using its ticket must not leave the same question up twice.
        for (_, earlier) in requests.known.iter().filter(|(other, earlier)| *other == print && earlier.is_unattended())
        {
            earlier.withdrawn.cancel();
        }
        let is_open = |request: &Request| !request.is_over() && !request.withdrawn.is_cancelled();
        if requests.known.iter().filter(|(_, request)| is_open(request)).count() >= MOST_OPEN {
            let message = format!("{MOST_OPEN} requests are already waiting for the owner. Nothing was done.");
            return Err(Failure::new("too_many_requests", message));
        }
        if requests.known.len() >= MOST_REMEMBERED
            && let Some(oldest) = requests.known.iter().position(|(_, request)| request.is_over())
        {
            requests.known.remove(oldest);
        }
        requests.issued += 1;
        let ticket = self.key.ticket(&subject.token_id, &subject.tool.name, &arguments, &requests.issued.to_be_bytes());
        let (request, link) = Request::new(ticket, subject.clone(), preview.effect, self.closed.child_token());
        requests.known.push((print, request.clone()));
        Ok((request, link))
    }
}

fn digest(parts: &[&[u8]]) -> [u8; 32] {
    let with_length =
        |hash: Sha256, part: &&[u8]| hash.chain_update((part.len() as u64).to_be_bytes()).chain_update(part);
    parts.iter().fold(Sha256::new(), with_length).finalize().into()
}

fn fingerprint(subject: &Subject, arguments: &str) -> [u8; 32] {
    digest(&[subject.token_id.as_bytes(), subject.tool.name.as_bytes(), arguments.as_bytes()])
}

fn prompt(request: &Request, view: &View, preview: Preview) -> Prompt {
    let Subject { token_id, tool, arguments } = &*request.subject;
    let shown = [request.ticket.as_str(), token_id, &tool.definition, arguments.as_str()].map(str::as_bytes);
    Prompt {
        digest: hex::encode(digest(&[&digest(&shown), &preview.effect.0])),
        token_id: token_id.clone(),
        asker: reveal(&view.token.name),
        question: reveal(&format!("Let {} {}?", view.token.name, preview.deed.present())),
        verb: preview.deed.verb,
        notes: preview.notes.iter().map(|note| reveal(note)).collect(),
        samples: preview.samples.into_iter().map(Sample::revealed).collect(),
        record: preview.record.map(|record| record.revealed()),
        listing: None,
        source: None,
        server: None,
        name_to_type: preview.name_to_type,
        tool: tool.name.clone(),
        arguments: arguments.listed(),
        unpreviewed: [registry::SERVER_CHANGES, registry::UNKNOWN].contains(&tool.rules),
    }
}
