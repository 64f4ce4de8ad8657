//! What a call of an account tool asks for.

use std::sync::Arc;

use keylend_gate::{Arguments, Failure, Offer, Parsed, Tool};
use keylend_policy::rows::{self, QueryVerb};
use keylend_policy::text::shorten;
use keylend_policy::{Capability, Deed, Effect, Intent, Verb, registry};
use keylend_store::View;
use serde_json::Value;

use crate::Resource;
use crate::call::id_text;
use crate::definitions::NEVER_SENT;
use crate::documented::Documented;
use crate::line::Line;

/// With any other key, an insert might overwrite.
const PLAIN_INSERT: [&str; 6] = ["into", "table", "rows", "values", "columns", "returning"];

pub struct Request {
    pub(crate) line: Arc<Line>,
    pub(crate) tool: String,
    pub(crate) kind: Kind,
    /// The JSON that is sent.
    pub(crate) arguments: String,
    pub(crate) intent: Intent,
    pub(crate) deed: Deed,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Prompt,
    Published,
    /// With no verb, it is a kind of query that Keylend does not know.
    Query(Option<QueryVerb>),
    Account(&'static Documented),
    Unknown,
    /// For a Keylend server, which asks its own approver.
    Relayed,
}

pub(crate) fn parse(
    line: Arc<Line>,
    tool: &Tool,
    arguments: &Arguments,
    view: &View,
) -> Result<Parsed<Request>, Failure> {
    let (mut values, mut sent): (Value, String) = (arguments.parse()?, arguments.as_str().to_owned());
    let documented = Documented::of(tool.rules.suffix);
    let mut intent = Intent {
        needs: None,
        resource: documented.and_then(|tool| locked_resource(tool, &values, view)),
        effect: Effect::Reads,
    };
    let name = &tool.name;
    let (kind, deed) = match documented {
        None if tool.offer == Offer::Prompt => (Kind::Prompt, Deed::new(Verb::Use, format!("prorm's prompt “{name}”"))),
        None if tool.rules == registry::PUBLISHED => (Kind::Published, Deed::new(Verb::Read, "prorm's documentation")),
        None => {
            intent.effect = Effect::Unknown;
            (Kind::Unknown, Deed::new(Verb::Run, format!("“{name}” on your prorm account")))
        }
        Some(documented) if tool.rules == registry::RUN_QUERY => {
            let (verb, needs, effect) = query_verb(values.get("query"))?;
            if needs == Capability::DataWrite && line.plan.is_session && !view.token.capabilities.contains(needs) {
                let message =
                    "This session reads data only. Nothing was done. The owner can restart it with --caps or --full.";
                return Err(Failure::new("capability_missing", message));
            }
            (intent.needs, intent.effect) = (Some(needs), effect);
            (Kind::Query(verb), verb.map_or_else(|| told(documented, &values), |verb| query_deed(verb, None, &values)))
        }
        Some(documented) => {
            if documented.suffix == "add_access_rule" {
                keep_to_report_mode(&mut values);
                sent = values.to_string();
            }
            intent.effect = if documented.only_reads { Effect::Reads } else { Effect::Adds };
            (Kind::Account(documented), told(documented, &values))
        }
    };
    if let Some(missing) =
        documented.filter(|_| tool.rules.destructive || intent.effect == Effect::Destroys).and_then(|tool| {
            tool.arguments
                .split_whitespace()
                .find(|&key| key != "query" && values.get(key).and_then(id_text).is_none_or(|id| id.is_empty()))
        })
    {
        return Err(Failure::invalid(format!("{missing:?} must be given, as a string.")));
    }
    let request =
        Request { line, tool: name.clone(), kind, arguments: sent, intent: intent.clone(), deed: deed.clone() };
    Ok(Parsed { intent, deed, request })
}

/// What the call names, in the form of the token's lock. The service enforces that lock too.
fn locked_resource(tool: &Documented, arguments: &Value, view: &View) -> Option<String> {
    let lock = view.token.lock.as_ref()?;
    let resource = Resource::of_lock(lock)?;
    (tool.acts_on.contains(&resource.kind) && id_text(arguments.get("id")?)? == resource.id).then(|| lock.clone())
}

pub(crate) fn query_verb(query: Option<&Value>) -> Result<(Option<QueryVerb>, Capability, Effect), Failure> {
    let shape = || {
        Failure::invalid(r#""query" must be an object with exactly one verb, such as {"select": {"from": "orders"}}."#)
    };
    let query = query.and_then(Value::as_object).filter(|query| !query.is_empty()).ok_or_else(shape)?;
    let mut verbs = QueryVerb::NAMED.into_iter().filter_map(|(name, verb)| Some((verb, query.get(name)?)));
    match (verbs.next(), verbs.next()) {
        (Some(_), Some(_)) => Err(shape()),
        (Some((verb, Value::Object(body))), None) if query.len() == 1 => {
            let (needs, effect) = verb.demands();
            let may_overwrite =
                verb == QueryVerb::Insert && body.keys().any(|key| !PLAIN_INSERT.contains(&key.as_str()));
            Ok(if may_overwrite { (None, needs, Effect::Unknown) } else { (Some(verb), needs, effect) })
        }
        _ => Ok((None, Capability::DataWrite, Effect::Unknown)),
    }
}

/// The one verb's own object.
pub(crate) fn query_body(arguments: &Value) -> Option<&Value> {
    arguments.get("query")?.as_object()?.values().next()
}

pub(crate) fn table(arguments: &Value) -> Option<&str> {
    let body = query_body(arguments)?;
    let mut named = QueryVerb::TABLE_KEYS.iter().filter_map(|key| body.get(key));
    named.next().filter(|_| named.next().is_none())?.as_str()
}

pub(crate) fn query_deed(verb: QueryVerb, count: Option<u64>, arguments: &Value) -> Deed {
    rows::deed(verb, count, table(arguments).unwrap_or("?"), &format!("the prorm database {}", quoted(arguments, "id")))
}

fn told(tool: &Documented, arguments: &Value) -> Deed {
    // In one pass, so that a value which itself holds braces stays text.
    let pieces = tool.object.split(['{', '}']).enumerate();
    let object: String =
        pieces.map(|(place, piece)| if place % 2 == 0 { piece.to_owned() } else { quoted(arguments, piece) }).collect();
    Deed::new(tool.verb, object)
}

fn quoted(arguments: &Value, key: &str) -> String {
    let text = arguments.get(key).and_then(id_text).unwrap_or_else(|| "?".into());
    format!("“{}”", shorten(&text, 60).replace(['“', '”'], "\""))
}

fn keep_to_report_mode(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|key, _| !NEVER_SENT.iter().any(|never| never.eq_ignore_ascii_case(key)));
            members.values_mut().for_each(keep_to_report_mode);
            if let Some(mode) = members.get_mut("mode") {
                *mode = "report".into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(keep_to_report_mode),
        _ => {}
    }
}
