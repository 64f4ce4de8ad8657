//! The gate's view of these tools.

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use keylend_gate::{
    Arguments, Cleared, Done, EffectDigest, Failure, Forecast, Parsed, Permitted, Preview, Reply, Source, Tool, Tools,
};
use keylend_policy::text::counted;
use keylend_policy::{Deed, Effect, Intent, Verb, registry};
use keylend_store::{AccessRule, Records, RuleOrder, State, View};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{devices, sessions, tools};

/// They would make a rule take effect at once, so they are dropped unread.
const NEVER_HEEDED: [&str; 3] = ["force", "enforceNow", "mode"];

pub struct Oversight {
    state: Arc<State>,
    tools: OnceLock<Tools>,
}

pub enum Request {
    Sessions,
    Devices,
    Rules,
    AddRule(AccessRule),
    RevokeSession(String),
    RevokeDevice(String),
    Lockdown,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Named {
    id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

impl Oversight {
    pub const fn new(state: Arc<State>) -> Self {
        Self { state, tools: OnceLock::new() }
    }
}

impl Source for Oversight {
    type Request = Request;

    /// An AI app on this computer holds such capabilities for a prorm account, and not for Keylend itself.
    fn tools(&self, view: &View) -> Tools {
        if view.token.kind.is_remote() { self.tools.get_or_init(tools::all).clone() } else { Tools::default() }
    }

    fn parse(&self, tool: &Tool, arguments: &Arguments, _: &View) -> Result<Parsed<Request>, Failure> {
        let bare = |request| arguments.parse().map(|Nothing {}| request);
        let (request, verb, object) = match tool.rules {
            registry::LIST_SESSIONS => (bare(Request::Sessions)?, Verb::List, "the server's sessions".into()),
            registry::LIST_DEVICES => (bare(Request::Devices)?, Verb::List, "the server's devices".into()),
            registry::LIST_ACCESS_RULES => (bare(Request::Rules)?, Verb::List, "the server's access rules".into()),
            registry::LOCKDOWN => (bare(Request::Lockdown)?, Verb::Start, "a lockdown of the server".into()),
            registry::REVOKE_SESSION => {
                (Request::RevokeSession(arguments.parse::<Named>()?.id), Verb::Revoke, "a session".into())
            }
            registry::REVOKE_DEVICE => {
                (Request::RevokeDevice(arguments.parse::<Named>()?.id), Verb::Revoke, "a device".into())
            }
            _ => {
                let mut given: serde_json::Map<String, Value> = arguments.parse()?;
                given.retain(|key, _| !NEVER_HEEDED.contains(&key.as_str()));
                let order =
                    RuleOrder::deserialize(Value::from(given)).map_err(|why| Failure::invalid(format!("{why}.")))?;
                let rule = order.rule().map_err(Failure::invalid)?;
                let object = format!("a rule, in report mode, for requests {}", rule.words());
                (Request::AddRule(rule), Verb::Add, object)
            }
        };
        let effect = match verb {
            Verb::List => Effect::Reads,
            Verb::Add => Effect::Adds,
            _ => Effect::Destroys,
        };
        Ok(Parsed { intent: Intent { needs: None, resource: None, effect }, deed: Deed::new(verb, object), request })
    }

    async fn preview(&self, call: Permitted<Request>) -> Result<Forecast, Failure> {
        let planned = self.state.read(|records| plan(records, call.request()))?;
        Ok(planned.map_or(Forecast::OnlyAdds, |(preview, _)| Forecast::NeedsApproval(preview)))
    }

    async fn run(&self, cleared: Cleared<Request>) -> Result<Done, Failure> {
        let state = self.state.clone();
        tokio::task::spawn_blocking(move || act(&state, &cleared)).await?
    }
}

/// What a destructive request would do, and the id of the token that it would end.
fn plan(records: &Records<'_>, request: &Request) -> Result<Option<(Preview, Option<String>)>, Failure> {
    let (all, absent) =
        (sessions(records)?, |what| Failure::new("not_found", format!("no {what} that is in force has that id.")));
    let (deed, target) = match request {
        Request::RevokeSession(id) => {
            let session = all.iter().find(|session| session.id == *id).ok_or_else(|| absent("session"))?;
            (Deed::new(Verb::Revoke, format!("the access of “{}”", session.name)), Some(id.clone()))
        }
        Request::RevokeDevice(id) => {
            let device =
                devices(records)?.into_iter().find(|device| device.id == *id).ok_or_else(|| absent("device"))?;
            let computer = device.computer.map(|name| format!(" “{name}”")).unwrap_or_default();
            (Deed::new(Verb::Revoke, format!("{}'s device{computer}", device.name)), Some(device.session))
        }
        Request::Lockdown => (Deed::new(Verb::Start, "a lockdown of the server"), None),
        Request::Sessions | Request::Devices | Request::Rules | Request::AddRule(_) => return Ok(None),
    };
    let made =
        all.iter().filter(|token| target.is_some() && token.parent == target && token.kind == "delegated").count();
    let effect = EffectDigest(Sha256::digest(format!("{target:?}{made}{}", deed.object)).into());
    let mut preview = Preview::of(deed, effect);
    preview.notes.extend((made > 0).then(|| format!("It ends {} that it made, too.", counted(made as u64, "token"))));
    preview.notes.push(match target {
        Some(_) => "There is no undo.".into(),
        None => "Every session and token is refused, yours too, until somebody runs “keylend lockdown --lift” on the server itself.".into(),
    });
    preview.name_to_type = target.is_none().then(|| "lockdown".into());
    Ok(Some((preview, target)))
}

fn act(state: &State, cleared: &Cleared<Request>) -> Result<Done, Failure> {
    let request = cleared.call().request();
    let listing = |what: &str, answer: Value| (Deed::new(Verb::List, format!("the server's {what}")), answer);
    let (deed, answer) = match request {
        Request::Sessions => listing("sessions", json!({"sessions": state.read(sessions)?})),
        Request::Devices => listing("devices", json!({"devices": state.read(devices)?})),
        Request::Rules => listing("access rules", json!({"rules": state.read(|records| records.guard())?.rules})),
        Request::AddRule(rule) => state.write(|records| {
            records.guard()?.require_room().map_err(|why| Failure::new("limit_reached", why))?;
            records.save_rule(rule)?;
            let deed = Deed::new(Verb::Add, format!("a rule, in report mode, for requests {}", rule.words()));
            Ok::<_, Failure>((deed, json!({"rule": rule})))
        })?,
        Request::RevokeSession(_) | Request::RevokeDevice(_) | Request::Lockdown => state.write(|records| {
            let planned = plan(records, request)?.filter(|(now, _)| Some(now.effect) == cleared.approved_effect());
            let (Preview { deed, .. }, target) = planned.ok_or(Failure::EffectChanged)?;
            let (reason, now) = (format!("revoked by {}", cleared.call().view().token.name), Timestamp::now());
            match (&target, request) {
                (None, _) => records.set_locked_down(true),
                (Some(id), Request::RevokeDevice(_)) => {
                    records.update_token(id, |token| token.revoke_device(&reason, now))
                }
                (Some(id), _) => records.update_token(id, |token| token.revoke(&reason, now)),
            }?;
            Ok::<_, Failure>((
                deed,
                if target.is_some() { json!({"revoked": true}) } else { json!({"lockedDown": true}) },
            ))
        })?,
    };
    Ok(Done { reply: Reply::text(&answer.to_string()), deed })
}
