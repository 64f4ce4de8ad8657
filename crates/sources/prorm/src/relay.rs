//! A Keylend server as the account. Its gate asks its own approver, so nobody is asked here as well: its answer,
//! with any ticket in it, is passed on as it is.

use std::sync::Arc;

use keylend_gate::{Arguments, Failure, Offer, Parsed, Reply, Tool, Tools};
use keylend_policy::registry::{self, Scope, ToolRules};
use keylend_policy::rows;
use keylend_policy::text::shorten;
use keylend_policy::{Deed, Effect, Intent, Verb};
use keylend_store::View;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::definitions::{PREFIX, is_portable};
use crate::http::Errand;
use crate::line::Line;
use crate::request::{Kind, Request, query_verb, table};
use crate::worker::Endpoint;
use crate::{Account, Fault, Resource, call};

pub(crate) fn endpoint(account: &Account) -> Endpoint<'_> {
    Endpoint {
        http: &account.http,
        url: account.credential.addresses.all_tools(),
        credential: Some(&account.credential),
    }
}

/// `db_run_query` is listed as `prorm_run_query`, and `notes_search` as `prorm_notes_search`.
pub(crate) fn tools(definitions: Vec<Value>) -> Tools {
    let mut tools: Vec<Arc<Tool>> = Vec::new();
    for tool in definitions.into_iter().filter_map(tool) {
        if tools.iter().all(|other| other.name != tool.name) {
            tools.push(Arc::new(tool));
        }
    }
    tools.into()
}

fn tool(mut definition: Value) -> Option<Tool> {
    let theirs = definition.get("name")?.as_str()?.to_owned();
    let among = |prefix, table: &[ToolRules]| {
        table.iter().copied().find(|rules| theirs.strip_prefix(prefix) == Some(rules.suffix))
    };
    let built_in = among("db_", registry::LOCAL).or_else(|| among("keylend_", registry::ACCOUNT));
    let only_reads = definition.pointer("/annotations/readOnlyHint") == Some(&Value::Bool(true));
    let other = if only_reads { registry::SERVER_LOOKS } else { registry::SERVER_ADDS };
    let rules = built_in.or_else(|| among("docs_", registry::DOCS));
    let rules = ToolRules { destructive: false, ..rules.unwrap_or(ToolRules { scope: Scope::AllResources, ..other }) };
    let name = [PREFIX, built_in.map_or(&theirs, |rules| rules.suffix)].concat();
    definition.as_object_mut()?.insert("name".into(), name.as_str().into());
    let mut definition = definition.to_string();
    if built_in.is_some() {
        // They refer to each other by name.
        definition = definition.replace("db_", PREFIX).replace("keylend_whoami", "prorm_whoami");
    }
    is_portable(&name).then_some(Tool { offer: Offer::Tool, name, alias: None, rules, confirm_key: None, definition })
}

fn their_name(tool: &Tool) -> String {
    let own = tool.name.strip_prefix(PREFIX).unwrap_or(&tool.name);
    let is_local = own != registry::WHOAMI.suffix && registry::LOCAL.iter().any(|rules| rules.suffix == own);
    let prefix = if own != tool.rules.suffix {
        ""
    } else if is_local {
        "db_"
    } else {
        "keylend_"
    };
    [prefix, own].concat()
}

pub(crate) fn parse(
    line: Arc<Line>,
    tool: &Tool,
    arguments: &Arguments,
    view: &View,
) -> Result<Parsed<Request>, Failure> {
    let (values, name): (Value, _) = (arguments.parse()?, their_name(tool));
    let id = values.get("id").and_then(Value::as_str).unwrap_or_default();
    let is_named = |lock: &String| Resource::of_lock(lock).is_some_and(|locked| locked.id == id);
    let definition: Value = serde_json::from_str(&tool.definition).unwrap_or_default();
    let mut only_reads = definition.pointer("/annotations/readOnlyHint") == Some(&Value::Bool(true));
    let (mut needs, mut deed) = (None, Deed::new(Verb::Use, format!("“{name}” at your Keylend server")));
    if tool.rules == registry::RUN_QUERY {
        let (verb, needed, effect) = query_verb(values.get("query"))?;
        (needs, only_reads) = (Some(needed), effect == Effect::Reads);
        let database = format!("“{}” at your Keylend server", shorten(id, 60));
        deed = verb.map_or(deed, |verb| rows::deed(verb, None, table(&values).unwrap_or("?"), &database));
    }
    let effect = if only_reads { Effect::Reads } else { Effect::Adds };
    let intent = Intent { needs, resource: view.token.lock.clone().filter(is_named), effect };
    let arguments = arguments.as_str().to_owned();
    let request =
        Request { line, tool: name, kind: Kind::Relayed, arguments, intent: intent.clone(), deed: deed.clone() };
    Ok(Parsed { intent, deed, request })
}

/// Hanging up is what cancels a call there, and takes its prompt down.
pub(crate) async fn run(request: &Request, cancel: &CancellationToken) -> Result<Reply, Failure> {
    let is_change = request.intent.effect != Effect::Reads;
    let endpoint = endpoint(request.line.account().await?);
    let (errand, params) =
        (if is_change { Errand::Relay } else { Errand::Read }, call::named("name", &request.tool, &request.arguments));
    match cancel.run_until_cancelled(endpoint.request(errand, "tools/call", &params)).await {
        Some(Ok(result)) => Ok(Reply::raw(result.get())),
        Some(Err(fault)) => Err(failure(fault, is_change)),
        None if is_change => Err(Failure::OutcomeUnknown("The call was cancelled after it had been sent.".into())),
        None => Err(Failure::Cancelled),
    }
}

/// A Keylend server is run by somebody whom the owner can ask, which changes the advice.
fn failure(fault: Fault, is_change: bool) -> Failure {
    match &fault {
        _ if is_change && fault.is_inconclusive() => {
            Failure::OutcomeUnknown("The Keylend server did not say how the call ended.".into())
        }
        Fault::Unreachable(_) | Fault::Dropped | Fault::Timeout(_) | Fault::Unavailable(_) => Failure::new(
            fault.code(),
            "the Keylend server did not answer. Nothing was done. Check that it is running, then try again.",
        ),
        Fault::Refused { status: 401, .. } => Failure::new(
            fault.code(),
            "the Keylend server no longer accepts this token. Nothing was done. The owner can renew the access in \
             the Keylend app, or ask whoever runs the server for a new sign-in.",
        ),
        _ => fault.into(),
    }
}
