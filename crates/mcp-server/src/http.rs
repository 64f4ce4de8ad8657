//! The same front over Streamable HTTP. Each POST stands alone, so nothing is lost when the server restarts.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Request as HttpRequest, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use keylend_gate::{Call, Failure, Gate, Offer, Principal, Reply, Ticketing};
use keylend_store::{View, new_id};
use keylend_wire::rpc::{self, RpcError, code, meta};
use keylend_wire::{Members, mirroring};
use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::front::Front;
use crate::incoming::{self, Incoming, Rejection, Request};
use crate::session::{Open, Session, unsupported};

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";
const VERSION: &str = "mcp-protocol-version";
const SESSION: &str = "mcp-session-id";
/// The ways in which a legacy AI app can be asked something. Its session id lists them, so that we need not remember.
const MODES: [&str; 2] = ["form", "url"];
/// Proxies close a stream that says nothing for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// One token's gate, with its requests that are open.
pub struct Counter {
    pub gate: Arc<Gate>,
    open: Arc<Mutex<Open>>,
    calls: TaskTracker,
    closing: CancellationToken,
}

impl Counter {
    pub fn new(gate: Arc<Gate>) -> Self {
        let (open, calls, closing) = Default::default();
        Self { gate, open, calls, closing }
    }

    /// Whether a call is running or a stream is open.
    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.open) > 1
    }

    /// Takes down its prompts and ends its streams. Calls in flight get a few seconds to finish.
    pub async fn close(&self) {
        self.closing.cancel();
        self.gate.withdraw_requests().await;
        self.session(Principal::new(""), &HeaderMap::new(), None).0.finish().await;
    }

    /// For a call that did not come as MCP. It is seen through even if this future is dropped.
    pub async fn pass(&self, principal: Principal, offer: Offer, call: Call) -> Result<Reply, Failure> {
        let gate = self.gate.clone();
        self.calls.spawn(async move { gate.pass(&principal, offer, call).await }).await?
    }

    /// `view` is the principal's, and `arrived` is when the request was whole.
    pub async fn post(
        &self,
        principal: Principal,
        view: &View,
        arrived: Instant,
        head: Parts,
        body: Bytes,
    ) -> Response {
        let (session, replies) = self.session(principal, &head.headers, Some(arrived));
        match incoming::read(body.trim_ascii()) {
            Ok(Incoming::ForGate(request)) => {
                let id = request.id.clone();
                match self.ask_gate(session, replies, view, &head.headers, request).await {
                    Ok(response) => response,
                    Err((status, error)) => json(status, rpc::error(&id, &error)),
                }
            }
            Ok(Incoming::Request { method, params, .. }) => {
                self.gate.greet(&session.principal);
                let is_handshake = method == "initialize";
                // A guest gets no stream, with which anyone could hold every connection.
                let mut response =
                    ask_rmcp(Front { can_notify: !is_handshake && !session.principal.is_guest(), session }, head, body)
                        .await;
                let id = session_id(&params).filter(|_| is_handshake && response.status().is_success());
                response.headers_mut().extend(id.map(|id| (axum::http::HeaderName::from_static(SESSION), id)));
                response
            }
            Ok(Incoming::Notification { cancels, .. }) => {
                // With no session id, one guest's request can't be told from a stranger's.
                if let Some(id) = cancels.filter(|_| !(session.principal.is_guest() && session.app.is_empty())) {
                    session.cancel(&id);
                }
                StatusCode::ACCEPTED.into_response()
            }
            Ok(Incoming::Answer { id, result }) => {
                session.answered(&id, result);
                StatusCode::ACCEPTED.into_response()
            }
            Err(Rejection { id, error }) => json(StatusCode::BAD_REQUEST, rpc::error(&id, &error)),
        }
    }

    fn session(
        &self,
        principal: Principal,
        headers: &HeaderMap,
        arrived: Option<Instant>,
    ) -> (Arc<Session>, UnboundedReceiver<String>) {
        let (outbox, replies) = mpsc::unbounded_channel();
        let mut session = Session::new(self.gate.clone(), principal, outbox, self.closing.clone());
        (session.open, session.calls) = (self.open.clone(), self.calls.clone());
        (session.app, session.ticketing) = (header(headers, SESSION).unwrap_or_default().into(), Ticketing::Readily);
        session.arrived = arrived;
        (Arc::new(session), replies)
    }

    async fn ask_gate(
        &self,
        session: Arc<Session>,
        replies: UnboundedReceiver<String>,
        view: &View,
        headers: &HeaderMap,
        mut request: Request,
    ) -> Result<Response, (StatusCode, RpcError)> {
        let is_modern = self.is_modern(view, headers, &request).map_err(|error| (StatusCode::BAD_REQUEST, error))?;
        let takes_events = header(headers, ACCEPT.as_str()).is_some_and(|accepted| accepted.contains(EVENTS));
        let mut can_be_asked = false;
        if !is_modern {
            let modes = session.app.split('.').filter(|mode| takes_events && MODES.contains(mode));
            let modes = Members::from_iter(modes.map(|mode| (mode, "{}")));
            can_be_asked = !modes.is_empty();
            session.greeted_with(Members::from_iter(can_be_asked.then(|| ("elicitation", modes.json()))));
        }
        let mut meta = request.params.object("_meta").unwrap_or_default();
        let wants_progress = meta.take("progressToken").is_some();
        if wants_progress && !takes_events {
            let meta = meta.json();
            request.params.set("_meta", meta);
        }
        let (id, has_state) = (request.id.clone(), request.params.get("requestState").is_some());
        let refused = if is_modern && !has_state { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        let status =
            |error: &RpcError| if is_modern && error.code == code::NO_METHOD { StatusCode::NOT_FOUND } else { refused };
        let number = session.admit(request).map_err(|error| (status(&error), error))?;
        drop(session);

        let mut awaited = Awaited { replies, open: self.open.clone(), number };
        if takes_events && (wants_progress || can_be_asked) {
            return Ok(events(awaited));
        }
        Ok(match awaited.replies.recv().await {
            Some(line) if is_modern => json(modern_status(&id, &line), line),
            Some(line) => json(StatusCode::OK, line),
            None => json(StatusCode::OK, rpc::error(&id, &RpcError::new(code::INTERNAL, "The request was cancelled."))),
        })
    }

    /// Fails unless the headers agree with the body, since whatever is in between may have acted on them.
    fn is_modern(&self, view: &View, headers: &HeaderMap, request: &Request) -> Result<bool, RpcError> {
        let Request { method, params, .. } = request;
        let mismatch =
            |name| RpcError::new(code::BAD_HEADER, format!("The header {name} is missing or is not as in the body."));
        let in_body = params.object("_meta").and_then(|meta| meta.text(meta::VERSION));
        match (header(headers, VERSION), in_body.as_deref()) {
            (in_header, Some(version)) if in_header != Some(version) => Err(mismatch(VERSION.into())),
            (None, _) => Ok(false),
            (Some(version), _) if rpc::LEGACY.contains(&version) => Ok(false),
            (Some(rpc::MODERN), _) => {
                let name = params.text("name").filter(|_| method.name == "tools/call");
                let tool = name.and_then(|name| self.gate.tool(view, &name));
                let definition = tool.as_ref().map(|tool| tool.definition.as_str());
                mirroring::mismatch(headers, method.name, params, definition)
                    .map_or(Ok(true), |name| Err(mismatch(name)))
            }
            (Some(version), _) => Err(unsupported(version)),
        }
    }
}

/// A reply that has not come yet. If its caller hangs up, nobody can collect it, so the call is cancelled.
struct Awaited {
    replies: UnboundedReceiver<String>,
    open: Arc<Mutex<Open>>,
    number: u64,
}

impl Drop for Awaited {
    fn drop(&mut self) {
        if let Some((_, cancel)) = self.open.lock().requests.remove(&self.number) {
            cancel.cancel();
        }
    }
}

/// The stream ends with the first message that is not a request or a notification.
fn events(awaited: Awaited) -> Response {
    let events = stream::unfold(Some(awaited), async |awaited| {
        let mut awaited = awaited?;
        let Ok(line) = tokio::time::timeout(KEEP_ALIVE, awaited.replies.recv()).await else {
            return Some((Ok::<_, Infallible>(":\n\n".to_owned()), Some(awaited)));
        };
        let line = line?;
        let goes_on = Members::of(&line).is_some_and(|message| message.get("method").is_some());
        Some((Ok(["event: message\ndata: ", &line, "\n"].concat()), goes_on.then_some(awaited)))
    });
    ([(CONTENT_TYPE, EVENTS), (CACHE_CONTROL, "no-store")], Body::from_stream(events)).into_response()
}

async fn ask_rmcp(front: Front, mut head: Parts, body: Bytes) -> Response {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_cancellation_token(front.session.caller_gone.child_token())
        // Whoever listens has checked these.
        .disable_allowed_hosts()
        .disable_allowed_origins();
    // rmcp insists on both, which somebody with curl seldom sends.
    head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
    let service =
        StreamableHttpService::new(move || Ok(front.clone()), Arc::new(NeverSessionManager::default()), config);
    service.handle(HttpRequest::from_parts(head, Body::from(body))).await.map(Body::new)
}

/// It need not be sent back, but it lets a cancellation find its request, and says how the AI app can be asked.
fn session_id(handshake: &Members<'_>) -> Option<HeaderValue> {
    let capabilities = handshake.object("capabilities").unwrap_or_default();
    let declared = capabilities.object("elicitation");
    let is_declared = |mode: &&str| {
        declared
            .as_ref()
            .is_some_and(|declared| declared.get(mode).is_some() || (declared.is_empty() && *mode == "form"))
    };
    MODES.into_iter().filter(is_declared).fold(new_id(), |id, mode| id + "." + mode).try_into().ok()
}

fn modern_status(id: &str, line: &str) -> StatusCode {
    let after_id = line.strip_prefix(r#"{"jsonrpc":"2.0","id":"#).and_then(|rest| rest.strip_prefix(id));
    let code = after_id.and_then(|rest| rest.strip_prefix(r#","error":{"code":"#)?.split(',').next()?.parse().ok());
    match code {
        Some(code::NO_CAPABILITY) => StatusCode::BAD_REQUEST,
        Some(code::NO_METHOD) => StatusCode::NOT_FOUND,
        _ => StatusCode::OK,
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn json(status: StatusCode, line: String) -> Response {
    (status, [(CONTENT_TYPE, HeaderValue::from_static(JSON))], Body::from(line)).into_response()
}
