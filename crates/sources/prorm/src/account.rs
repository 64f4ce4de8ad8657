//! What an account's own credential can do: say what it holds, and mint, list and revoke delegated tokens.

use keylend_policy::Capabilities;
use keylend_store::Home;
use reqwest::Method;
use serde_json::{Value, json};

use crate::cache::{Cache, Listing};
use crate::call::{self, array_in, id_text};
use crate::http::{Errand, Http, Request};
use crate::worker::Endpoint;
use crate::{Client, Credential, Fault, Minted, Order, relay};

pub struct Account {
    pub credential: Credential,
    /// What its loans are filed under.
    pub key: String,
    pub(crate) http: Http,
}

/// What a credential may do now. A part is absent when the service does not say.
#[derive(Clone, Default)]
pub(crate) struct Powers {
    pub capabilities: Option<Capabilities>,
    pub tools: Option<Vec<String>>,
    /// A Keylend server's tools, which differ from one server to the next.
    pub definitions: Option<Vec<Value>>,
}

impl Account {
    pub async fn stored(source_id: &str) -> Result<Self, Fault> {
        Ok(Self { key: source_id.into(), ..Self::given(Credential::load(source_id).await?) })
    }

    /// One that is in no keychain.
    pub fn given(credential: Credential) -> Self {
        Self { key: format!("{}{}", crate::loans::GIVEN, credential.digest()), credential, http: Http::default() }
    }

    /// `None` from a service too old to say.
    pub async fn capabilities(&self) -> Result<Option<Capabilities>, Fault> {
        Ok(self.declared_powers().await?.capabilities)
    }

    pub(crate) async fn powers(&self) -> Result<Powers, Fault> {
        let powers = self.declared_powers().await?;
        let definitions = match self.credential.is_keylends() {
            true => Some(relay::endpoint(self).list("tools").await?),
            false => None,
        };
        Ok(Powers { definitions, ..powers })
    }

    async fn declared_powers(&self) -> Result<Powers, Fault> {
        let is_delegated = self.credential.is_delegated();
        let path: &[&str] = if is_delegated { &["security", "mcp", "capabilities"] } else { &["me", "capabilities"] };
        let answer = match self.api(Errand::Lookup, Method::GET, path, None).await {
            Err(fault) if !is_delegated && fault.status() == Some(404) => return Ok(Powers::default()),
            answer => answer?,
        };
        let strings = |key: &str| serde_json::from_value::<Vec<String>>(answer.get(key)?.clone()).ok();
        let held = strings("caps").or_else(|| strings("capabilities")).ok_or(Fault::Garbled)?;
        let tools = if is_delegated { Some(strings("tools").ok_or(Fault::Garbled)?) } else { None };
        Ok(Powers { capabilities: Some(Capabilities::known(&held)), tools, definitions: None })
    }

    pub async fn clients(&self) -> Result<Vec<Client>, Fault> {
        let answer = self.manage(Errand::Lookup, Method::GET, None, None).await?;
        Ok(array_in(&answer, &["clients"]).ok_or(Fault::Garbled)?.1.iter().filter_map(Client::read).collect())
    }

    pub(crate) async fn mint(&self, order: &Order) -> Result<Minted, Fault> {
        let fields = [
            ("clientName", json!(order.name)),
            ("caps", json!(order.capabilities)),
            ("expiresInDays", json!(order.days)),
            ("label", json!(order.label)),
            ("resource", json!(order.resource)),
            ("teamUuid", json!(order.team)),
        ];
        let body: Value = fields.into_iter().filter(|(_, value)| !value.is_null()).collect();
        let answer = self.manage(Errand::Manage, Method::POST, None, Some(body.to_string())).await?;
        let client = answer.get("client").and_then(Client::read).ok_or(Fault::Garbled)?;
        let token = answer.get("token").and_then(Value::as_str).unwrap_or_default();
        // Anything but a delegated token might be as strong as the session itself.
        match Credential::pasted(token, self.credential.addresses.clone()).ok().filter(Credential::is_delegated) {
            Some(credential) => Ok(Minted { credential, client }),
            None => self.revoke(&client.id).await.and(Err(Fault::Garbled)),
        }
    }

    /// Returns whether the service knew the token.
    pub async fn revoke(&self, id: &str) -> Result<bool, Fault> {
        if !Client::could_have_id(id) {
            return Ok(false);
        }
        match self.manage(Errand::Manage, Method::DELETE, Some(id), None).await {
            // A bare 404 may come from something in between, which has revoked nothing.
            Err(Fault::Refused { status: 404 | 410, code, .. }) if !code.is_empty() => Ok(false),
            answer => answer.map(|_| true),
        }
    }

    /// Ids and names, from a listing tool such as `list_databases`. Empty if the account may not list them.
    pub async fn named(&self, what: &str) -> Result<Vec<(String, String)>, Fault> {
        let listed = match self.credential.is_keylends() {
            true if what != "databases" => return Ok(Vec::new()),
            true => call::mcp_tool(&relay::endpoint(self), Errand::Read, "db_list_databases", "{}").await,
            false => {
                let tool = format!("prorm_list_{what}");
                call::account_tool(&self.http, &self.credential, Errand::Read, &tool, "{}").await
            }
        };
        let data = match listed {
            Err(fault @ Fault::Refused { .. }) if !fault.is_rejected_credential() => return Ok(Vec::new()),
            listed => listed?.data().ok_or(Fault::Garbled)?,
        };
        let keys = if what == "teams" { ["uuid", "id"] } else { ["id", "uuid"] };
        let named = |item: &Value| {
            let id = keys.iter().find_map(|key| id_text(item.get(key)?))?;
            Some((id.clone(), item.get("name").and_then(Value::as_str).map_or(id, Into::into)))
        };
        Ok(array_in(&data, &[what, "items"]).ok_or(Fault::Garbled)?.1.iter().filter_map(named).collect())
    }

    /// Fetches the tools' real schemas, if a session can and the cached ones are a day old.
    pub async fn cache_schemas(&self, home: &Home) {
        let url = self.credential.addresses.account_tools();
        let cache = Cache::of(home, &url);
        let endpoint = match self.credential.is_keylends() {
            true => relay::endpoint(self),
            false if self.credential.is_delegated() || cache.is_fresh() => return,
            false => Endpoint { http: &self.http, url, credential: Some(&self.credential) },
        };
        match endpoint.list("tools").await {
            Ok(tools) => cache.write(&Listing { tools, prompts: Vec::new() }),
            Err(fault) => tracing::warn!("prorm's own descriptions of its tools were not fetched. {fault}"),
        }
    }

    async fn manage(
        &self,
        errand: Errand,
        method: Method,
        id: Option<&str>,
        body: Option<String>,
    ) -> Result<Value, Fault> {
        if self.credential.is_delegated() {
            return Err(Fault::NeedsSession);
        }
        let path: Vec<&str> = ["security", "mcp", "clients"].into_iter().chain(id).collect();
        self.api(errand, method, &path, body).await
    }

    async fn api(&self, errand: Errand, method: Method, path: &[&str], body: Option<String>) -> Result<Value, Fault> {
        let (url, credential) = (self.credential.addresses.api(path), Some(&self.credential));
        let body = self.http.send(&Request { errand, method, url, credential, body, is_mcp: false }).await?;
        if body.trim().is_empty() { Ok(Value::Null) } else { serde_json::from_str(&body).map_err(|_| Fault::Garbled) }
    }
}
