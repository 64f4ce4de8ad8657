//! The device's end: enrolling, checking in, and sending signed requests.

use std::time::Duration;

use http::HeaderMap;
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use jiff::Timestamp;
use keylend_mcp_client::web;
use keylend_policy::text::{reveal, root_cause, shorten};
use keylend_store::Home;
use keylend_store::keychain::{self, KeychainError};
use reqwest::Client;
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::{Checked, Enrolling, Grant, PublicKey, SCHEME, SecretKey, Ticket, Trust, signing};

/// A call may wait 45 s for a person.
const PATIENCE: Duration = Duration::from_secs(55);
const LARGEST_ANSWER: usize = 32 << 20;
/// In seconds, before a check-in is due.
const EARLY: i64 = 120;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Trouble {
    #[error("{message}")]
    Refused { code: String, message: String },
    #[error("The server couldn't be reached ({0}). Check that it is running, then try again.")]
    Unreachable(String),
    #[error("That address does not answer as the Keylend server that made the ticket.")]
    Stranger,
    #[error(transparent)]
    Keychain(#[from] KeychainError),
    #[error("{0}")]
    Other(String),
}

impl From<&'static str> for Trouble {
    fn from(why: &'static str) -> Self {
        Self::Other(why.into())
    }
}

impl Trouble {
    pub fn has_code(&self, sought: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == sought)
    }

    /// Only a new ticket mends it.
    pub fn is_final(&self) -> bool {
        self.has_code("device_revoked") || self.has_code("session_revoked")
    }
}

/// What a device keeps in the keychain. The address is in it, so that editing Keylend's state can't redirect the key.
#[derive(Serialize, Deserialize)]
pub struct Badge {
    pub url: String,
    root: PublicKey,
    pub session: String,
    key: SecretKey,
}

impl Badge {
    pub fn load(id: &str) -> Result<Self, Trouble> {
        Ok(serde_json::from_str(keychain::read(id)?.expose_secret()).map_err(|_| KeychainError::NoEntry)?)
    }

    pub fn store(&self, home: &Home, id: &str) -> Result<(), Trouble> {
        Ok(keychain::write(home, id, serde_json::to_string(self).unwrap_or_default().into())?)
    }

    /// The name in the keychain of the key that signs a person's answers.
    pub fn approval_entry(id: &str) -> String {
        format!("{id}-approval")
    }
}

pub struct Connection {
    pub badge: Badge,
    client: Client,
    held: Mutex<Option<(String, Grant)>>,
}

impl Connection {
    pub fn new(badge: Badge) -> Result<Self, Trouble> {
        let client = web::client_for(&web::checked(&badge.url).map_err(Trouble::Other)?).timeout(PATIENCE).build();
        Ok(Self { client: client.map_err(|error| unreachable(&error))?, badge, held: Mutex::default() })
    }

    pub async fn enrol(ticket: Ticket, approval_key: PublicKey, computer: String) -> Result<Self, Trouble> {
        let (Ticket { url, root, secret }, key) = (ticket, SecretKey::generate()?);
        let order = json!(Enrolling { secret, key: key.public(), approval_key, computer });
        let mut connection = Self::new(Badge { url, root, session: String::new(), key })?;
        // So that the ticket is not spent on some other server that now has this address.
        let published: Value = read(connection.client.get(format!("{}/klock/keyset", connection.badge.url))).await?;
        published
            .get("keyset")
            .and_then(Value::as_str)
            .and_then(|keyset| Trust::new(root, keyset))
            .ok_or(Trouble::Stranger)?;
        let checked = connection.send("/klock/enrol", None, &order).await?;
        connection.badge.session = connection.accept(checked).await?.sid;
        Ok(connection)
    }

    /// Renews the grant, and with it the session.
    pub async fn check_in(&self) -> Result<Grant, Trouble> {
        self.accept(self.send("/klock/check-in", None, &json!({"session": self.badge.session})).await?).await
    }

    /// The one that it holds, or else a new one.
    pub async fn grant(&self) -> Result<Grant, Trouble> {
        let held = self.held.lock().await.as_ref().map(|(_, claims)| claims.clone());
        if let Some(claims) = held { Ok(claims) } else { self.check_in().await }
    }

    pub async fn accept(&self, Checked { grant, keyset }: Checked) -> Result<Grant, Trouble> {
        let claims = Trust::new(self.badge.root, &keyset).and_then(|trust| trust.open::<Grant>(&grant).ok());
        let claims = claims.filter(|claims| claims.cnf.jwk.x == self.badge.key.public()).ok_or(Trouble::Stranger)?;
        *self.held.lock().await = Some((grant, claims.clone()));
        Ok(claims)
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T, Trouble> {
        if let Some(grant) = self.fresh_grant().await {
            match self.send(path, Some(&grant), body).await {
                // The server has new keys, and did nothing.
                Err(trouble) if trouble.has_code("grant_invalid") => {}
                outcome => return outcome,
            }
        }
        self.check_in().await?;
        let grant = self.held.lock().await.as_ref().map(|(grant, _)| grant.clone());
        self.send(path, grant.as_deref(), body).await
    }

    async fn fresh_grant(&self) -> Option<String> {
        let held = self.held.lock().await;
        let (grant, claims) = held.as_ref()?;
        (Timestamp::now().as_second() + EARLY < claims.check_in_by).then(|| grant.clone())
    }

    async fn send<T: DeserializeOwned>(&self, path: &str, grant: Option<&str>, body: &Value) -> Result<T, Trouble> {
        let (url, body) = (format!("{}{path}", self.badge.url), body.to_string());
        let mut headers = HeaderMap::new();
        headers.extend(grant.and_then(|grant| Some((AUTHORIZATION, format!("{SCHEME} {grant}").try_into().ok()?))));
        let unsigned = || Trouble::Other("The request could not be signed.".into());
        signing::sign(&self.badge.key, "POST", &url, &mut headers, body.as_bytes()).ok_or_else(unsigned)?;
        read(self.client.post(url).headers(headers).header(CONTENT_TYPE, "application/json").body(body)).await
    }
}

async fn read<T: DeserializeOwned>(request: reqwest::RequestBuilder) -> Result<T, Trouble> {
    let (mut response, mut body) = (request.send().await.map_err(|error| unreachable(&error))?, Vec::new());
    while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(&error))? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_ANSWER {
            return Err(Trouble::Other("The server's answer was over 32 MiB.".into()));
        }
    }
    if response.status().is_success() {
        return serde_json::from_slice(&body).map_err(|_| Trouble::Stranger);
    }
    let refusal: Value = serde_json::from_slice(&body).unwrap_or_default();
    let text = |key| refusal.get(key)?.as_str().map(|text| reveal(&shorten(text, 500)));
    let silent = || Trouble::Unreachable(format!("HTTP {}", response.status().as_u16()));
    Err(text("error").zip(text("message")).map_or_else(silent, |(code, message)| Trouble::Refused { code, message }))
}

fn unreachable(error: &reqwest::Error) -> Trouble {
    Trouble::Unreachable(root_cause(error))
}
