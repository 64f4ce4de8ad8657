//! A connection to one server.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use keylend_wire::rpc::{self, meta};
use keylend_wire::{Members, Requester, array, mirroring, quoted};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::task::AbortOnDropHandle;

use crate::http::Endpoint;
use crate::inbox::{Answer, Inbox, Weight};
use crate::{Address, ClientError, Era, Hello, Notice, Program, Secrets, handshake, process, pulse};

const MOST_PAGES: usize = 1000;
const LARGEST_LIST_MIB: usize = 16;
const MOST_ROUNDS: usize = 32;
const LISTEN_AGAIN_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum Target {
    Program(Program),
    Address(Address),
}

#[derive(Clone)]
pub struct Options {
    /// The era that it spoke last time, which is tried first.
    pub era: Option<Era>,
    /// How long it may take to start and to say hello.
    pub patience: Duration,
    /// The `elicitation` capability to declare to a legacy server, as JSON.
    pub elicitation: Option<String>,
    pub secrets: Secrets,
    pub on_notice: Arc<dyn Fn(Notice) + Send + Sync>,
}

impl Options {
    pub fn new(patience: Duration) -> Self {
        Self { era: None, patience, elicitation: None, secrets: Secrets::default(), on_notice: Arc::new(drop) }
    }
}

/// What goes with a request, besides its params.
#[derive(Clone, Default)]
pub struct Errand<'a> {
    pub requester: Option<Arc<dyn Requester>>,
    pub is_change: bool,
    /// The definition of the tool that is called.
    pub definition: Option<&'a str>,
    pub last_word: Option<LastWord<'a>>,
}

/// Whether a request is still to be sent, once it has had to wait for a sign-in to be renewed.
pub type LastWord<'a> = &'a (dyn Fn() -> bool + Sync);

/// Dropping it ends the session, and stops the server's process.
pub struct Client {
    pub hello: Hello,
    link: Arc<Link>,
    /// Under a resource's URI, or under nothing for the lists.
    listeners: Mutex<HashMap<Option<String>, AbortOnDropHandle<()>>>,
}

pub(crate) struct Link {
    pub inbox: Arc<Inbox>,
    pub era: OnceLock<Era>,
    pub endpoint: Option<Arc<Endpoint>>,
    /// Carries the messages, and clears up once the inbox has closed.
    carrier: Mutex<Option<JoinHandle<()>>>,
}

impl Client {
    /// Returns once the server has said hello.
    pub async fn start(target: &Target, options: &Options) -> Result<Self, ClientError> {
        let (link, hello) = handshake::open(target, options).await?;
        tokio::spawn(pulse::watch(Arc::downgrade(&link)));
        let client = Self { hello, link, listeners: Mutex::default() };
        let announces = |list: &&str| client.hello.can(list, "listChanged");
        let lists = ["tools", "prompts", "resources"].into_iter().filter(announces);
        client.listen(None, lists.map(|list| (format!("{list}ListChanged"), "true")).collect());
        Ok(client)
    }

    pub fn is_open(&self) -> bool {
        !self.link.inbox.closed.is_cancelled()
    }

    /// Returns a result that belongs to no era. Dropping the future cancels the request.
    pub async fn request(&self, method: &str, params: Members<'_>, errand: &Errand<'_>) -> Answer {
        let weight = if errand.is_change { Weight::Change } else { Weight::Read };
        let (mut params, under_way) = (params, Errand { last_word: None, ..errand.clone() });
        for round in 0..MOST_ROUNDS {
            let errand = if round == 0 { errand } else { &under_way };
            let mut result = match self.link.exchange(self.hello.era, method, params.clone(), weight, errand).await {
                Err(error @ ClientError::Rpc(_)) => return Err(error),
                // It may have acted before it asked, so the change must not look untouched and be begun again.
                Err(error) if round > 0 && errand.is_change && !error.leaves_doubt() => Err(ClientError::Dropped),
                answer => answer,
            }?;
            match result.take("resultType").as_deref() {
                _ if self.hello.era == Era::Legacy => return Ok(result),
                None | Some(r#""complete""#) => return Ok(without_era(result)),
                Some(r#""input_required""#) => {}
                Some(_) => return Err(ClientError::Garbled),
            }
            let answers = Box::pin(answers_to(&result, errand)).await?;
            for (key, json) in
                [("inputResponses", answers), ("requestState", result.get("requestState").map(Into::into))]
            {
                params.take(key);
                json.into_iter().for_each(|json| params.set(key, json));
            }
        }
        Err(ClientError::Unanswered)
    }

    /// The items under `key` on every page, each as JSON.
    pub async fn list(&self, method: &str, key: &str) -> Result<Vec<String>, ClientError> {
        let (mut all, mut cursor) = (Vec::<String>::new(), None::<String>);
        for _ in 0..MOST_PAGES {
            let params = cursor.iter().map(|cursor| ("cursor", quoted(cursor))).collect();
            let page = match self.request(method, params, &Errand::default()).await {
                Err(ClientError::Rpc(error)) if error.code == rpc::code::NO_METHOD => return Ok(all),
                page => page?,
            };
            // Go writes an empty list as `null`.
            let items = if page.get(key) == Some("null") { Some(Vec::new()) } else { page.items(key) };
            all.extend(items.ok_or(ClientError::Garbled)?.into_iter().map(str::to_owned));
            if all.iter().map(String::len).sum::<usize>() > LARGEST_LIST_MIB << 20 {
                break;
            }
            cursor = page.text("nextCursor").filter(|next| !next.is_empty() && Some(next) != cursor.as_ref());
            if cursor.is_none() {
                return Ok(all);
            }
        }
        Err(ClientError::TooLarge(LARGEST_LIST_MIB))
    }

    /// Starts or stops [`Notice::ResourceUpdated`] for one resource.
    pub async fn subscribe(&self, uri: &str, is_wanted: bool) -> Result<(), ClientError> {
        match (self.hello.era, is_wanted) {
            (Era::Legacy, _) => {
                let method = if is_wanted { "resources/subscribe" } else { "resources/unsubscribe" };
                self.request(method, Members::default().with("uri", quoted(uri)), &Errand::default()).await?;
            }
            (Era::Modern, true) => {
                self.listen(Some(uri), Members::default().with("resourceSubscriptions", array([quoted(uri)])));
            }
            (Era::Modern, false) => drop(self.listeners.lock().remove(&Some(uri.to_owned()))),
        }
        Ok(())
    }

    /// Returns once the server's process has gone.
    pub async fn close(&self) {
        self.link.close().await;
    }

    fn listen(&self, key: Option<&str>, wanted: Members<'static>) {
        use ClientError::{Ended, Rpc, Status, Unauthorized};

        if self.hello.era == Era::Legacy || wanted.is_empty() {
            return;
        }
        let (link, params) = (self.link.clone(), Members::default().with("notifications", wanted.json()));
        let listening = tokio::spawn(async move {
            let errand = Errand::default();
            let listen =
                || link.exchange(Era::Modern, "subscriptions/listen", params.clone(), Weight::Standing, &errand);
            while !matches!(listen().await, Err(Rpc(_) | Ended | Status(..500) | Unauthorized(_))) {
                tokio::time::sleep(LISTEN_AGAIN_AFTER).await;
            }
        });
        self.listeners.lock().insert(key.map(str::to_owned), AbortOnDropHandle::new(listening));
    }
}

impl Link {
    pub fn new(target: &Target, options: &Options) -> Result<Arc<Self>, ClientError> {
        let (outbox, queued) = mpsc::unbounded_channel();
        let inbox = Arc::new(Inbox::new(outbox, options.secrets.clone(), options.on_notice.clone()));
        let (endpoint, carrier) = match target {
            Target::Program(program) => (None, process::start(program, inbox.clone(), queued)?),
            Target::Address(address) => {
                let endpoint = Arc::new(Endpoint::new(address, inbox.clone())?);
                (Some(endpoint.clone()), tokio::spawn(endpoint.carry(queued)))
            }
        };
        Ok(Arc::new(Self { inbox, era: OnceLock::new(), endpoint, carrier: Mutex::new(Some(carrier)) }))
    }

    pub async fn exchange(
        &self,
        era: Era,
        method: &str,
        params: Members<'_>,
        weight: Weight,
        errand: &Errand<'_>,
    ) -> Answer {
        let (id, mut answered) = self.inbox.expect(weight, errand.requester.clone())?;
        // On modern HTTP, hanging up is what cancels.
        let is_told = weight != Weight::Greeting && (era == Era::Legacy || self.endpoint.is_none());
        let mut awaited = Awaited { inbox: &self.inbox, id, is_told };
        let params = with_meta(params, era, id, errand.requester.as_deref());
        let line = rpc::request(&id.to_string(), method, &params);
        let Some(endpoint) = &self.endpoint else {
            let _ = self.inbox.outbox.send(line);
            return answered.await.unwrap_or(Err(ClientError::Dropped));
        };
        let headers =
            if era == Era::Modern { mirroring::headers(method, &params, errand.definition) } else { Vec::new() };
        tokio::select! {
            biased;
            answer = &mut answered => answer.unwrap_or(Err(ClientError::Dropped)),
            why = Box::pin(endpoint.ask(id, line, headers, errand.last_word)) => {
                awaited.is_told = false;
                let answer = answered.try_recv().unwrap_or(Err(why));
                if answer == Err(ClientError::Ended) {
                    // Each request that is under way learns for itself whether the server took it.
                    self.inbox.closed.cancel();
                }
                answer
            }
        }
    }

    /// Any answer will do, even an error.
    pub async fn ping(&self) {
        let Some(&era) = self.era.get() else { return };
        let method = if era == Era::Modern { "server/discover" } else { "ping" };
        let _ = self.exchange(era, method, Members::default(), Weight::Greeting, &Errand::default()).await;
    }

    pub async fn close(&self) {
        self.inbox.close(&ClientError::Dropped);
        let carrier = self.carrier.lock().take();
        if let Some(carrier) = carrier {
            let _ = carrier.await;
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.inbox.close(&ClientError::Dropped);
    }
}

/// Withdraws a request that is given up.
struct Awaited<'a> {
    inbox: &'a Inbox,
    id: u64,
    is_told: bool,
}

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        if self.inbox.ledger.lock().pending.remove(&self.id).is_some() && self.is_told {
            let _ = self.inbox.outbox.send(rpc::cancellation(&self.id.to_string()));
        }
    }
}

fn with_meta<'a>(mut params: Members<'a>, era: Era, id: u64, requester: Option<&dyn Requester>) -> Members<'a> {
    let given = params.take("_meta");
    let mut meta = given.as_deref().and_then(Members::of).unwrap_or_default();
    if requester.is_some_and(Requester::wants_progress) {
        meta.set("progressToken", id.to_string());
    }
    if era == Era::Modern {
        meta.set(meta::VERSION, quoted(rpc::MODERN));
        meta.set(meta::CAPABILITIES, handshake::capabilities(requester.and_then(Requester::elicitation)));
        meta.set(meta::CLIENT, rpc::KEYLEND);
    }
    if meta.is_empty() { params } else { params.with("_meta", meta.json()) }
}

fn without_era(mut result: Members<'static>) -> Members<'static> {
    result.retain(|key, _| !matches!(key, "ttlMs" | "cacheScope"));
    let given = result.take("_meta");
    let mut meta = given.as_deref().and_then(Members::of).unwrap_or_default();
    meta.take(meta::SERVER);
    if meta.is_empty() { result } else { result.with("_meta", meta.json()) }
}

/// The `inputResponses` that a modern server is waiting for, if it asked anything.
async fn answers_to(result: &Members<'_>, errand: &Errand<'_>) -> Result<Option<String>, ClientError> {
    let Some(requests) = result.object("inputRequests").filter(|requests| !requests.is_empty()) else {
        return Ok(None);
    };
    let question = |(key, request): (&str, &str)| {
        let request = Members::of(request).filter(|it| it.text("method").as_deref() == Some("elicitation/create"))?;
        Some((key.to_owned(), request.object("params")?.json()))
    };
    let questions: Option<Members<'static>> = requests.iter().map(question).collect();
    let (requester, questions) = errand.requester.as_ref().zip(questions).ok_or(ClientError::Unanswered)?;
    Ok(Some(requester.elicit(questions).await.ok_or(ClientError::Unanswered)?.json()))
}
