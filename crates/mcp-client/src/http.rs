//! Streamable HTTP.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::StreamExt;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use keylend_policy::text::root_cause;
use keylend_wire::BoxFuture;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use reqwest::{Body, Client, Method, Response, Url, redirect};
use sse_stream::SseStream;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{sleep, timeout};
use tokio_util::bytes::Bytes;

use crate::client::LastWord;
use crate::inbox::Inbox;
use crate::{ClientError, LARGEST_MESSAGE, web};

const SESSION: &str = "mcp-session-id";
const LONGEST_NOTIFICATION: Duration = Duration::from_secs(10);
const LONGEST_FAREWELL: Duration = Duration::from_secs(1);
const RECONNECT_AFTER: Duration = Duration::from_secs(1);
const MOST_REDIRECTS: usize = 3;

/// Supplies an access token that may need renewing.
pub trait Bearer: Send + Sync {
    /// `rejected` is a token that the server has just turned down.
    fn token(self: Arc<Self>, rejected: Option<String>) -> BoxFuture<'static, Result<String, ClientError>>;
}

#[derive(Clone)]
pub struct Address {
    pub url: Url,
    pub headers: HeaderMap,
    pub bearer: Option<Arc<dyn Bearer>>,
}

pub(crate) struct Endpoint {
    address: Address,
    client: Client,
    inbox: Arc<Inbox>,
    session: OnceLock<HeaderValue>,
    /// Set once a legacy handshake is over.
    version: OnceLock<String>,
}

/// Where a stream of events broke off.
struct Bookmark {
    event: Option<String>,
    pause: Duration,
}

impl Endpoint {
    pub fn new(address: &Address, inbox: Arc<Inbox>) -> Result<Self, ClientError> {
        // Many servers send /mcp on to /mcp/. A credential still stays with its origin.
        let origin = address.url.origin();
        let within_origin = redirect::Policy::custom(move |attempt| {
            let is_kept = matches!(attempt.status().as_u16(), 307 | 308) && attempt.url().origin() == origin;
            if is_kept && attempt.previous().len() <= MOST_REDIRECTS { attempt.follow() } else { attempt.stop() }
        });
        let client = web::client_for(&address.url).redirect(within_origin).build().map_err(lost)?;
        Ok(Self { address: address.clone(), client, inbox, session: OnceLock::new(), version: OnceLock::new() })
    }

    /// Sends all that is not a request, and in the end says goodbye.
    pub async fn carry(self: Arc<Self>, mut queued: UnboundedReceiver<String>) {
        let send_all = async {
            while let Some(line) = queued.recv().await {
                let _ = timeout(LONGEST_NOTIFICATION, self.send(Method::POST, Some(line), &[])).await;
            }
        };
        self.inbox.closed.run_until_cancelled(send_all).await;
        if self.session.get().is_some() {
            let _ = timeout(LONGEST_FAREWELL, self.send(Method::DELETE, None, &[])).await;
        }
    }

    pub async fn begin_session(self: &Arc<Self>, version: String, initialized: String) -> Result<(), ClientError> {
        self.version.get_or_init(|| version);
        self.send(Method::POST, Some(initialized), &[]).await?;
        tokio::spawn(self.inbox.closed.clone().run_until_cancelled_owned(self.clone().listen()));
        Ok(())
    }

    /// Passes all that comes back to the inbox. Returns what went wrong, in case the answer was not among it.
    pub async fn ask(
        &self,
        id: u64,
        line: String,
        headers: Vec<(String, String)>,
        last_word: Option<LastWord<'_>>,
    ) -> ClientError {
        let mut sent = self.send_if(last_word, Method::POST, Some(line), &headers).await;
        let mut bookmark = Bookmark { event: None, pause: RECONNECT_AFTER };
        loop {
            let read = match sent {
                Ok(response) if is_stream(&response) => self.read_events(response, Some(id), &mut bookmark).await,
                Ok(response) => return self.read_whole(response, id).await,
                // The request itself had got through.
                Err(_) if bookmark.event.is_some() => return ClientError::Dropped,
                Err(error) => return error,
            };
            if read != ClientError::Dropped
                || !self.inbox.is_awaited(id)
                || bookmark.event.is_none()
                || self.version.get().is_none()
            {
                return read;
            }
            sent = self.resume(&bookmark).await.and_then(|it| is_stream(&it).then_some(it).ok_or(ClientError::Dropped));
        }
    }

    /// A legacy server's announcements come on a stream of their own, if it has one.
    async fn listen(self: Arc<Self>) {
        let mut bookmark = Bookmark { event: None, pause: RECONNECT_AFTER };
        let mut opened = self.send(Method::GET, None, &[]).await;
        loop {
            match opened {
                Ok(response) if is_stream(&response) => drop(self.read_events(response, None, &mut bookmark).await),
                Err(ClientError::Unreachable(_) | ClientError::Dropped) => sleep(RECONNECT_AFTER * 10).await,
                Ok(_) | Err(_) => return,
            }
            opened = self.resume(&bookmark).await;
        }
    }

    async fn resume(&self, Bookmark { event, pause }: &Bookmark) -> Result<Response, ClientError> {
        sleep(*pause).await;
        let from = Vec::from_iter(event.clone().map(|event| ("last-event-id".to_owned(), event)));
        self.send(Method::GET, None, &from).await
    }

    async fn read_events(&self, response: Response, id: Option<u64>, bookmark: &mut Bookmark) -> ClientError {
        let mut events = SseStream::new(bounded(response));
        while let Some(event) = events.next().await {
            let event = match event {
                Ok(event) => event,
                Err(sse_stream::Error::Body(error)) => {
                    return error.downcast().map_or(ClientError::Dropped, |error| *error);
                }
                Err(_) => return ClientError::Garbled,
            };
            bookmark.event = event.id.or(bookmark.event.take());
            bookmark.pause =
                event.retry.map_or(bookmark.pause, |pause| Duration::from_millis(pause.clamp(100, 30_000)));
            self.inbox.receive(event.data.unwrap_or_default().trim().as_bytes(), id);
            if id.is_some_and(|id| !self.inbox.is_awaited(id)) {
                // Only a stream that was read to its end leaves its connection fit for the next request.
                tokio::spawn(timeout(LONGEST_FAREWELL, async move { events.next().await.is_none() }));
                break;
            }
            tokio::task::consume_budget().await;
        }
        ClientError::Dropped
    }

    async fn read_whole(&self, response: Response, id: u64) -> ClientError {
        let status = response.status();
        // A gateway's own error says nothing of what the server did.
        if status.is_server_error() || status.is_redirection() {
            return ClientError::Status(status.as_u16());
        }
        let body = match bounded(response).collect().await {
            Ok(body) => body.to_bytes(),
            Err(error) => return error,
        };
        // Servers built from the official examples say this, in place of 404, of a session that they have forgotten.
        let names_session = || body.windows(7).any(|word| word.eq_ignore_ascii_case(b"session"));
        if status == 400 && self.session.get().is_some() && names_session() {
            return ClientError::Ended;
        }
        self.inbox.receive(body.trim_ascii(), Some(id));
        if status.is_success() { ClientError::Garbled } else { ClientError::Status(status.as_u16()) }
    }

    async fn send(
        &self,
        method: Method,
        body: Option<String>,
        headers: &[(String, String)],
    ) -> Result<Response, ClientError> {
        self.send_if(None, method, body, headers).await
    }

    /// A request that was turned down for its token did nothing, so it alone is sent again.
    async fn send_if(
        &self,
        last_word: Option<LastWord<'_>>,
        method: Method,
        body: Option<String>,
        headers: &[(String, String)],
    ) -> Result<Response, ClientError> {
        let mut request = self.client.request(method, self.address.url.clone());
        request = request.header(ACCEPT, "application/json, text/event-stream").headers(self.address.headers.clone());
        let version = self.version.get().map(|version| ("mcp-protocol-version".to_owned(), version.clone()));
        for (name, value) in headers.iter().chain(&version) {
            request = request.header(name, value);
        }
        if let Some(session) = self.session.get() {
            request = request.header(SESSION, session);
        }
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body);
        }
        let mut rejected = None;
        let response = loop {
            let (Some(bearer), Some(copy)) = (&self.address.bearer, request.try_clone()) else {
                break request.send().await.map_err(lost)?;
            };
            let token = bearer.clone().token(rejected.clone()).await?;
            self.inbox.secrets.lock().keep(&token);
            if last_word.is_some_and(|is_wanted| !is_wanted()) {
                return Err(ClientError::Withdrawn);
            }
            let response = copy.bearer_auth(&token).send().await.map_err(lost)?;
            if response.status() != 401 || rejected.replace(token).is_some() {
                break response;
            }
        };
        let header = |name: &str| response.headers().get(name);
        match response.status().as_u16() {
            401 => {
                let challenge = header(WWW_AUTHENTICATE.as_str()).and_then(|value| value.to_str().ok());
                return Err(ClientError::Unauthorized(challenge.map(str::to_owned)));
            }
            404 if self.session.get().is_some() => return Err(ClientError::Ended),
            200..300 if headers.is_empty() => drop(header(SESSION).map(|session| self.session.set(session.clone()))),
            _ => {}
        }
        Ok(response)
    }
}

fn is_stream(response: &Response) -> bool {
    let kind = response.headers().get(CONTENT_TYPE);
    response.status().is_success() && kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
}

fn lost(error: reqwest::Error) -> ClientError {
    if error.is_connect() || error.is_builder() {
        ClientError::Unreachable(root_cause(&error))
    } else {
        ClientError::Dropped
    }
}

fn bounded(response: Response) -> BoxBody<Bytes, ClientError> {
    let limited = Limited::new(Body::from(response), LARGEST_MESSAGE);
    BoxBody::new(limited.map_err(|error| match error.is::<LengthLimitError>() {
        true => ClientError::TooLarge(LARGEST_MESSAGE >> 20),
        false => ClientError::Dropped,
    }))
}
