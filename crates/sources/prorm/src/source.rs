//! The gate's view of a prorm account.

use std::sync::Arc;

use keylend_gate::{Arguments, Cleared, Done, Failure, Forecast, Parsed, Permitted, Reply, Source, Tool, Tools};
use keylend_policy::{Effect, Refusal};
use keylend_store::{Home, View, new_id};
use parking_lot::Mutex;
use serde_json::Value;

use crate::call::{self, Answer};
use crate::definitions::CONFIRM;
use crate::http::Errand;
use crate::line::{Grant, Line, Plan, Secret};
use crate::preview::preview;
use crate::request::{self, Kind, Request};
use crate::{Addresses, Fault, Resource, relay};

const SECRET_WORDS: [&str; 5] = ["secret", "password", "passphrase", "privatekey", "private_key"];

pub struct Prorm {
    home: Home,
    /// Its credential came from the environment, so the token names no source for it.
    stands_alone: bool,
    granted: Mutex<Option<Arc<Line>>>,
    from_keychain: Mutex<Option<Arc<Line>>>,
}

impl Prorm {
    /// For the stored account, if the token reaches one.
    pub fn stored(home: &Home) -> Self {
        Self { home: home.clone(), stands_alone: false, granted: Mutex::default(), from_keychain: Mutex::default() }
    }

    pub fn alone(home: &Home) -> Self {
        Self { stands_alone: true, ..Self::stored(home) }
    }

    /// From now on, calls use this.
    pub fn grant(&self, grant: Grant) {
        *self.granted.lock() = Some(Line::new(&self.home, new_id(), grant.into()));
    }

    /// Why the service could not be asked what the token may do, when it was last tried.
    pub fn fault(&self, view: &View) -> Option<Fault> {
        self.line(view)?.fault()
    }

    fn line(&self, view: &View) -> Option<Arc<Line>> {
        let stored = view.sources.iter().find_map(|source| Some((&source.id, source.account()?)));
        if let Some(granted) = &*self.granted.lock() {
            return (self.stands_alone || stored.is_some()).then(|| granted.clone());
        }
        let (source_id, account) = stored?;
        let key =
            view.loan.as_ref().map_or_else(|| format!("{source_id} {}", account.signed_in_at), |loan| loan.id.clone());
        let mut current = self.from_keychain.lock();
        if current.as_ref().is_none_or(|line| line.key != key) {
            // A session is for minting alone: an AI app's calls never go out on it.
            let (secret, expected) = match &view.loan {
                Some(loan) => (Secret::InKeychain(loan.id.clone()), Some(loan.capabilities)),
                None if account.delegated => (Secret::InKeychain(source_id.clone()), account.held),
                None => (Secret::Absent, account.held),
            };
            let addresses = Addresses::new(Some(&account.api), Some(&account.mcp)).ok()?;
            let plan = Plan {
                addresses,
                secret,
                is_session: false,
                is_keylend: account.is_keylend,
                is_narrowed_here: view.loan.is_none(),
                expected,
            };
            *current = Some(Line::new(&self.home, key, plan));
        }
        current.clone()
    }
}

impl Source for Prorm {
    type Request = Request;

    fn tools(&self, view: &View) -> Tools {
        self.line(view).map(|line| line.tools()).unwrap_or_default()
    }

    async fn refresh(&self, view: &View) {
        if let Some(line) = self.line(view) {
            line.refresh().await;
        }
    }

    fn notice(&self, view: &View) -> Option<String> {
        let locked = || {
            let Resource { kind, id } = Resource::of_lock(view.token.lock.as_ref()?)?;
            Some(format!("At prorm, this access reaches only the {} whose id is {id:?}.", kind.word()))
        };
        self.fault(view).map(|fault| fault.to_string()).or_else(locked)
    }

    fn id<'a>(&self, view: &'a View) -> Option<&'a str> {
        view.sources.iter().find(|source| source.account().is_some()).map(|source| source.id.as_str())
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, view: &View) -> Result<Parsed<Request>, Failure> {
        let line = self.line(view).ok_or(Refusal::NoSuchTool)?;
        if line.plan.is_keylend {
            relay::parse(line, tool, arguments, view)
        } else {
            request::parse(line, tool, arguments, view)
        }
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        let request = call.request();
        let is_marked = matches!(request.kind, Kind::Account(tool) if tool.warning.is_some());
        if request.intent.effect == Effect::Adds && !is_marked && !call.must_ask() {
            return Ok(Forecast::OnlyAdds);
        }
        call.cancel()
            .run_until_cancelled(preview(request))
            .await
            .ok_or(Failure::Cancelled)?
            .map(Forecast::NeedsApproval)
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let (request, cancel) = (cleared.call().request(), cleared.call().cancel());
        if request.intent.effect != Effect::Reads {
            // The keychain can keep it waiting.
            request.line.account().await?;
            cleared.call().still_stands()?;
        }
        let reply = match request.kind {
            Kind::Relayed => Box::pin(relay::run(request, cancel)).await?,
            _ if cleared.approved_effect().is_some() => return Box::pin(run_approved(&cleared)).await,
            // A change is seen through once it has been sent, so that History can say how it ended.
            _ if request.intent.effect != Effect::Reads => send_unasked(request, Errand::Change).await?,
            _ => cancel.run_until_cancelled(read(request)).await.ok_or(Failure::Cancelled)??,
        };
        Ok(Done { reply, deed: request.deed.clone() })
    }
}

async fn read(request: &Request) -> Result<Reply, Failure> {
    let docs = || request.line.published.endpoint();
    match request.kind {
        Kind::Prompt => Ok(call::prompt(&docs(), &request.tool, &request.arguments).await?),
        Kind::Published => {
            Ok(call::mcp_tool(&docs(), Errand::Read, &request.tool, &request.arguments).await?.into_reply())
        }
        Kind::Query(_) | Kind::Account(_) | Kind::Unknown | Kind::Relayed => send_unasked(request, Errand::Read).await,
    }
}

async fn send(request: &Request, errand: Errand, arguments: &str) -> Result<Reply, Fault> {
    let account = request.line.account().await?;
    let answer = call::account_tool(&account.http, &account.credential, errand, &request.tool, arguments).await?;
    Ok(match request.kind {
        Kind::Account(tool) if tool.suffix == "issue_passwordless_binding" => without_secrets(&answer),
        _ => answer.into_reply(),
    })
}

async fn send_unasked(request: &Request, errand: Errand) -> Result<Reply, Failure> {
    send(request, errand, &request.arguments).await.map_err(|fault| match fault {
        Fault::Confirm(_) => Failure::ApprovalRequired,
        fault if errand == Errand::Change => fault.after_change(),
        fault => fault.into(),
    })
}

/// The service's own confirmation is answered here, and only here.
async fn run_approved(cleared: &Cleared<Request>) -> Result<Done, Failure> {
    let request = cleared.call().request();
    let now = preview(request).await?;
    if Some(now.effect) != cleared.approved_effect() {
        return Err(Failure::EffectChanged);
    }
    cleared.call().still_stands()?;
    let sent = match send(request, Errand::Change, &request.arguments).await {
        Err(Fault::Confirm(token)) => {
            cleared.call().still_stands()?;
            send(request, Errand::Change, &confirmed(&request.arguments, &token.0)).await
        }
        sent => sent,
    };
    Ok(Done { reply: sent.map_err(Fault::after_change)?, deed: now.deed })
}

/// The approved bytes, with one member added.
fn confirmed(arguments: &str, token: &str) -> String {
    let open = arguments.trim_end().strip_suffix('}').unwrap_or("{").trim_end();
    format!(r#"{open}{}"{CONFIRM}":{}}}"#, if open == "{" { "" } else { "," }, Value::from(token))
}

fn without_secrets(answer: &Answer) -> Reply {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(members) => {
                let is_secret = |key: &str| {
                    SECRET_WORDS.iter().any(|word| key.to_lowercase().replace("passwordless", "").contains(word))
                };
                members.retain(|key, _| !is_secret(key));
                members.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let Some(mut data) = answer.data() else {
        return Reply::text(
            "The binding was issued. Its details are withheld, because Keylend could not check them for a secret.",
        );
    };
    strip(&mut data);
    Reply::text(&data.to_string())
}
