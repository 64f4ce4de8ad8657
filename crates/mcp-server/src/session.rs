//! One AI app's requests to the gate, from their arrival to their replies.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use keylend_gate::{Call, Gate, Principal, Ticketing};
use keylend_wire::rpc::{self, RpcError, code, meta};
use keylend_wire::{Members, Outbox, Requester, array, canonical, check_strictly, quoted};
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::exchange::{Exchange, Manners, Parked, ReplyTo};
use crate::incoming::Request;

/// For calls that are still running when the AI app closes our input.
pub(crate) const LONGEST_FINISH: Duration = Duration::from_secs(5);
/// Never passed on beside a call. Some readers ignore case, and would take `Name` for the tool's name.
const OUR_PARAMS: [&str; 6] = ["name", "arguments", "_meta", "task", "inputresponses", "requeststate"];

pub(crate) struct Session {
    pub gate: Arc<Gate>,
    pub principal: Principal,
    pub caller_gone: CancellationToken,
    /// Over HTTP each request has a session of its own, and one token's sessions share these two.
    pub open: Arc<Mutex<Open>>,
    pub calls: TaskTracker,
    pub ticketing: Ticketing,
    /// Tells apart the AI apps that share `open`, whose requests may have the same ids.
    pub app: String,
    pub outbox: Outbox,
    /// When its one request came, if it is for only one.
    pub arrived: Option<Instant>,
    /// The capabilities given in a legacy handshake.
    greeting: OnceLock<Members<'static>>,
}

#[derive(Default)]
pub(crate) struct Open {
    /// Each under a number of its own, with its AI app and id.
    pub requests: HashMap<u64, (String, CancellationToken)>,
    numbered: u64,
    /// Put to a legacy AI app, each under the id that we gave it.
    pub questions: HashMap<String, oneshot::Sender<Option<String>>>,
    /// Waiting for a modern AI app to call again, each under its `requestState`.
    pub parked: HashMap<String, Parked>,
}

impl Open {
    const fn next_number(&mut self) -> u64 {
        self.numbered += 1;
        self.numbered
    }
}

impl Session {
    pub fn new(gate: Arc<Gate>, principal: Principal, outbox: Outbox, caller_gone: CancellationToken) -> Self {
        let (open, greeting, calls, app) = Default::default();
        Self {
            gate,
            principal,
            caller_gone,
            open,
            outbox,
            greeting,
            calls,
            app,
            arrived: None,
            ticketing: Ticketing::AfterWaiting,
        }
    }

    pub fn send(&self, line: String) {
        let _ = self.outbox.send(line);
    }

    pub fn greeted(&self, params: &Members<'_>) {
        self.greeted_with(params.object("capabilities").unwrap_or_default().into_owned());
    }

    pub fn greeted_with(&self, capabilities: Members<'static>) {
        let _ = self.greeting.set(capabilities);
    }

    pub fn answered(&self, id: &str, result: Option<String>) {
        if let Some(asker) = self.open.lock().questions.remove(id) {
            let _ = asker.send(result);
        }
    }

    /// Returns whether the request was one for the gate.
    pub fn cancel(&self, id: &str) -> bool {
        let (key, mut open) = (self.key(id), self.open.lock());
        open.requests.extract_if(|_, (other, _)| *other == key).map(|(_, (_, cancel))| cancel.cancel()).count() > 0
    }

    fn key(&self, id: &str) -> String {
        [&self.app, id].concat()
    }

    pub fn start(self: &Arc<Self>, request: Request) {
        let id = request.id.clone();
        if let Err(error) = self.admit(request) {
            self.send(rpc::error(&id, &error));
        }
    }

    pub async fn finish(&self) {
        self.calls.close();
        if tokio::time::timeout(LONGEST_FINISH, self.calls.wait()).await.is_err() {
            // So that History says how each of them ended.
            self.open.lock().requests.values().for_each(|(_, cancel)| cancel.cancel());
            let _ = tokio::time::timeout(LONGEST_FINISH / 10, self.calls.wait()).await;
        }
    }

    /// Returns the request's number among those that are open.
    pub fn admit(self: &Arc<Self>, Request { id, method, mut params }: Request) -> Result<u64, RpcError> {
        let given = params.take("_meta");
        let mut meta = given.as_deref().and_then(Members::of).unwrap_or_default();
        let (is_modern, elicitation) = self.manners(&meta)?;
        if is_modern && method.name.ends_with("subscribe") {
            return Err(RpcError::new(code::NO_METHOD, "Method not found: use subscriptions/listen."));
        }
        let number = self.open.lock().next_number();
        let progress_token = meta.take("progressToken").map(Into::into);
        let reply_to = ReplyTo::new(self.outbox.clone(), (number, self.key(&id)), id, progress_token);
        let (state, answers) = (params.take("requestState"), params.take("inputResponses"));
        let (tool, arguments) = method.subject(&mut params)?;
        let can_park = is_modern && elicitation.is_some();
        let subject = (can_park || state.is_some()).then(|| subject(method.name, &tool, arguments.as_deref()));
        if let Some(state) = state {
            let parked =
                self.open.lock().parked.remove(&*state).filter(|parked| Some(&parked.subject) == subject.as_ref());
            let answers = answers.as_deref().and_then(Members::of).unwrap_or_default().into_owned();
            let unknown =
                "That requestState is not waiting for this exact request: it was already used, or has expired.";
            let resumed = parked.and_then(|parked| parked.answers.send((reply_to, answers)).ok());
            return resumed.map(|()| number).ok_or_else(|| RpcError::new(code::INVALID_PARAMS, unknown));
        }

        params.retain(|key, _| key.is_ascii() && !OUR_PARAMS.iter().any(|ours| key.eq_ignore_ascii_case(ours)));
        meta.retain(|key, _| !key.starts_with(meta::PREFIX));
        let extras = if meta.is_empty() { params } else { params.with("_meta", meta.json()) };
        let exchange =
            Exchange::open(self.clone(), method, Manners { is_modern, elicitation, extras, subject }, reply_to);
        let mut call = Call::new(tool, arguments, exchange.cancel.clone());
        (call.ticketing, call.arrived) = (self.ticketing, self.arrived.unwrap_or(call.arrived));
        call.requester = exchange.has_more_than_arguments().then(|| exchange.clone() as Arc<dyn Requester>);
        let session = self.clone();
        self.calls.spawn(async move { exchange.finish(method.serve(&session.gate, &session.principal, call).await) });
        Ok(number)
    }

    /// Whether a request is modern, and the `elicitation` capability that goes with it.
    fn manners(&self, meta: &Members<'_>) -> Result<(bool, Option<String>), RpcError> {
        let elicitation = |capabilities: &Members<'_>| capabilities.object("elicitation").map(|modes| modes.json());
        let (version, capabilities) = (meta.text(meta::VERSION), meta.object(meta::CAPABILITIES));
        match (version.as_deref(), capabilities, self.greeting.get()) {
            (Some(rpc::MODERN), Some(capabilities), _) => Ok((true, elicitation(&capabilities))),
            (version, _, Some(greeting)) if version.is_none_or(|version| rpc::LEGACY.contains(&version)) => {
                Ok((false, elicitation(greeting)))
            }
            (Some(version), Some(_), _) => Err(unsupported(version)),
            _ => Err(RpcError::new(
                code::INVALID_PARAMS,
                format!("Send initialize first, or give {} and {} in _meta.", meta::VERSION, meta::CAPABILITIES),
            )),
        }
    }
}

pub(crate) fn unsupported(version: &str) -> RpcError {
    let supported = array(rpc::LEGACY.into_iter().chain([rpc::MODERN]).map(quoted));
    let data = Members::default().with("supported", supported).with("requested", quoted(version));
    RpcError { data: Some(data.json()), ..RpcError::new(code::BAD_VERSION, "Unsupported protocol version") }
}

/// The same for a request and its repeat.
fn subject(method: &str, name: &str, arguments: Option<&str>) -> String {
    let arguments = arguments.unwrap_or("{}");
    let arguments = if check_strictly(arguments, None).is_ok() { canonical(arguments) } else { arguments.to_owned() };
    array([quoted(method), quoted(name), arguments])
}
