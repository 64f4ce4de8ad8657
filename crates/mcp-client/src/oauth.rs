//! Signing in to a server in the browser, and renewing that. rmcp speaks OAuth; the caller keeps the [`Grant`].

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use jiff::Timestamp;
use keylend_policy::text::{root_cause, shorten};
use reqwest::Url;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession, CredentialStore,
    InMemoryCredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::{ClientError, web};

const LONGEST_SIGN_IN: Duration = Duration::from_secs(5 * 60);
const LONGEST_BROWSER_REQUEST: u64 = 64 << 10;
/// A token is renewed this many seconds early, or halfway through a shorter life.
const RENEWED_EARLY: u64 = 30;

/// What signing in gives. All of it is secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    credentials: StoredCredentials,
    client_secret: Option<String>,
}

/// The part of a token response that says how to use it.
#[derive(Deserialize)]
struct Issued {
    access_token: String,
    expires_in: Option<u64>,
}

impl Grant {
    /// `None` when it is time to renew it.
    pub fn access_token(&self, now: Timestamp) -> Option<String> {
        let issued: Issued =
            serde_json::to_value(&self.credentials.token_response).and_then(serde_json::from_value).ok()?;
        let age = now.as_second().unsigned_abs().saturating_sub(self.credentials.token_received_at.unwrap_or_default());
        issued.expires_in.is_none_or(|life| age < life - RENEWED_EARLY.min(life / 2)).then_some(issued.access_token)
    }

    /// The refresh token goes only to the issuer that gave it.
    pub async fn renewed(&self, url: &Url) -> Result<Self, ClientError> {
        let (mut manager, store) = manager(url).await?;
        store.save(self.credentials.clone()).await?;
        if !manager.initialize_from_store().await? {
            return Err(ClientError::Unauthorized(None));
        }
        if let Some(secret) = &self.client_secret {
            let client = OAuthClientConfig::new(&self.credentials.client_id, url.as_str());
            manager.configure_client(client.with_client_secret(secret))?;
        }
        manager.refresh_token().await?;
        Self::from_store(&store, self.client_secret.clone()).await
    }

    async fn from_store(store: &InMemoryCredentialStore, client_secret: Option<String>) -> Result<Self, ClientError> {
        Ok(Self { credentials: store.load().await?.ok_or(ClientError::Unauthorized(None))?, client_secret })
    }
}

/// A server that has said where people sign in to it.
pub struct SignIn {
    manager: AuthorizationManager,
    store: InMemoryCredentialStore,
}

impl SignIn {
    /// `None` for a server that takes only a key.
    pub async fn discover(url: &Url, challenge: Option<&str>) -> Result<Option<Self>, ClientError> {
        let (mut manager, store) = manager(url).await?;
        let found = manager.resolve_metadata_from_challenge(challenge).await?;
        if !found.source.is_discovered() {
            return Ok(None);
        }
        for address in [&found.metadata.authorization_endpoint, &found.metadata.token_endpoint] {
            web::checked(address)
                .map_err(|_| ClientError::SignIn("its sign-in page is not at a secure address".into()))?;
        }
        manager.set_metadata(found.metadata);
        Ok(Some(Self { manager, store }))
    }

    /// `show` is given the page to open. A port on this computer listens until the browser comes back.
    pub async fn run(mut self, show: impl FnOnce(&str)) -> Result<Grant, ClientError> {
        let failed = |error: std::io::Error| ClientError::SignIn(error.to_string());
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
        let back = format!("http://{}/callback", listener.local_addr().map_err(failed)?);
        let scopes = self.manager.select_initial_scopes(&[]).await;
        let client =
            self.manager.register_client("Keylend", &back, &Vec::from_iter(scopes.iter().map(String::as_str))).await?;
        let mut request =
            AuthorizationRequest::new(&back).with_scopes(scopes).with_preregistered_client(client.client_id);
        request.client_secret.clone_from(&client.client_secret);
        let session = AuthorizationSession::new(self.manager, request).await.map_err(|(_, error)| error)?;

        let page = Url::parse(session.get_authorization_url()).map_err(AuthError::from)?;
        show(page.as_str());
        let came_back =
            tokio::time::timeout(LONGEST_SIGN_IN, callback(&listener, &back, parameter(&page, "state"))).await;
        let (url, mut browser) =
            came_back.map_err(|_| ClientError::SignIn("it wasn't finished within 5 minutes".into()))?;
        let outcome = match parameter(&url, "error") {
            Some(error) => Err(ClientError::SignIn(format!("it was turned down ({})", shorten(&error, 60)))),
            None => session.handle_callback_url(url.as_str()).await.map_err(ClientError::from),
        };
        let words = if outcome.is_ok() { "You are signed in." } else { "Signing in didn't work." };
        answer(&mut browser, "200 OK", &format!("{words} You can close this page, and go back to Keylend.")).await;
        outcome?;
        Grant::from_store(&self.store, client.client_secret).await
    }
}

async fn manager(url: &Url) -> Result<(AuthorizationManager, InMemoryCredentialStore), ClientError> {
    // A server on the internet must not be able to send Keylend into the owner's own network.
    let mut manager = match is_on_a_private_network(url).await {
        true => AuthorizationManager::new_allowing_private_addresses(url.clone()).await?,
        false => AuthorizationManager::new(url.clone()).await?,
    };
    let store = InMemoryCredentialStore::new();
    manager.set_credential_store(store.clone());
    Ok((manager, store))
}

async fn is_on_a_private_network(url: &Url) -> bool {
    let is_private = |address: std::net::SocketAddr| match address.ip().to_canonical() {
        // VPNs use 100.64.0.0/10.
        std::net::IpAddr::V4(ip) => ip.is_private() || matches!(ip.octets(), [100, 64..128, ..]),
        std::net::IpAddr::V6(ip) => ip.is_unique_local(),
    };
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    tokio::net::lookup_host((host, 0)).await.is_ok_and(|mut found| found.all(is_private))
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// Browsers open spare connections and ask for icons, so each is read alongside the others until ours comes.
async fn callback(listener: &TcpListener, back: &str, state: Option<String>) -> (Url, TcpStream) {
    let visit = async |mut stream: TcpStream| {
        let mut lines = BufReader::new((&mut stream).take(LONGEST_BROWSER_REQUEST)).lines();
        let first = lines.next_line().await.ok()??;
        while !lines.next_line().await.ok()??.is_empty() {}
        let url = Url::parse(back).ok()?.join(first.split(' ').nth(1)?).ok()?;
        if parameter(&url, "state") == state {
            return Some((url, stream));
        }
        answer(&mut stream, "404 Not Found", "This is not the sign-in that Keylend is waiting for.").await;
        None
    };
    let mut visits = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => visits.extend(accepted.ok().map(|(stream, _)| visit(stream))),
            Some(visited) = visits.next() => if let Some(ours) = visited { return ours },
        }
    }
}

async fn answer(browser: &mut TcpStream, status: &str, words: &str) {
    let head = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/plain\r\nconnection: close\r\ncontent-length: {}",
        words.len()
    );
    let _ = browser.write_all(format!("{head}\r\n\r\n{words}").as_bytes()).await;
}

impl From<AuthError> for ClientError {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_) => Self::Unauthorized(None),
            AuthError::RegistrationFailed(_) => Self::SignIn(
                "it doesn't let new apps register. If it gives out keys, add it with one as a header".into(),
            ),
            error => Self::SignIn(shorten(&root_cause(&error), 300)),
        }
    }
}
