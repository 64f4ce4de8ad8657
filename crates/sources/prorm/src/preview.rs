//! What the owner is asked about a call to prorm.

use keylend_gate::{EffectDigest, Failure, Preview};
use keylend_policy::rows::{QueryVerb, is_bulk};
use keylend_policy::text::{counted, shorten};
use keylend_policy::{Capability, Refusal, Verb, checked_name};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::call::id_text;
use crate::matches::{self, Matches, raw_at};
use crate::request::{Kind, Request, query_body, query_deed, table};
use crate::{Account, Fault};

const NO_UNDO: &str = "There is no undo.";

/// Asks the service how things stand first, so that nobody is asked about a call that it would refuse.
pub(crate) async fn preview(request: &Request) -> Result<Preview, Failure> {
    let powers = request.line.read_powers().await?;
    if request.line.tools().iter().all(|tool| tool.name != request.tool) {
        return Err(Refusal::NoSuchTool.into());
    }
    let holds = |capability| powers.capabilities.is_none_or(|held| held.contains(capability));
    if let Some(missing) = request.intent.needs.filter(|&needed| !holds(needed)) {
        return Err(Refusal::CapabilityMissing(missing).into());
    }

    let arguments: Value = serde_json::from_str(&request.arguments).unwrap_or_default();
    let effect = EffectDigest(Sha256::digest(&request.line.key).into());
    let mut preview = Preview::of(request.deed.clone(), effect);
    match request.kind {
        Kind::Query(Some(verb @ (QueryVerb::Update | QueryVerb::Delete | QueryVerb::Upsert))) => {
            let account = request.line.account().await?;
            let found = if holds(Capability::DataRead) {
                find(account, verb, &request.arguments, &arguments).await?
            } else {
                None
            };
            describe_rows(&mut preview, verb, &arguments, found);
        }
        Kind::Account(tool) if let Some(warning) = tool.warning => {
            preview.notes.push(warning.into());
            let id = arguments.get("id").and_then(id_text).and_then(|id| checked_name(&id).ok());
            preview.name_to_type = match tool.verb {
                Verb::Delete => Some(id.unwrap_or_else(|| "delete".into())),
                _ => (tool.suffix == "lockdown").then(|| tool.suffix.into()),
            };
        }
        Kind::Unknown | Kind::Query(None) => {
            preview.notes.push("Keylend can't tell what this will do. Details shows all that is sent.".into())
        }
        _ => preview.notes.push("prorm asks for this to be confirmed. Details shows all that is sent.".into()),
    }
    preview.notes.push(NO_UNDO.into());
    Ok(preview)
}

async fn find(account: &Account, verb: QueryVerb, raw: &str, arguments: &Value) -> Result<Option<Matches>, Fault> {
    let (Some(database), Some(table)) = (raw_at(raw, &["id"]), table(arguments)) else { return Ok(None) };
    if verb != QueryVerb::Upsert {
        let name = if verb == QueryVerb::Delete { "delete" } else { "update" };
        return match Matches::find(account, database, table, raw_at(raw, &["query", name, "where"])).await {
            Err(Fault::Confirm(_) | Fault::TooLarge) => Ok(None),
            found => found,
        };
    }
    let Some(condition) = same_keys(arguments) else { return Ok(None) };
    match Matches::find(account, database, table, Some(&condition.to_string())).await {
        // The condition is ours, so its refusal says nothing about the upsert.
        Err(Fault::Refused { status: 200 | 400 | 422, .. } | Fault::Confirm(_) | Fault::TooLarge) => Ok(None),
        found => found,
    }
}

/// Matches the rows that share a key with those of an upsert.
fn same_keys(arguments: &Value) -> Option<Value> {
    let body = query_body(arguments)?;
    let key: Vec<&str> = body.get("key")?.as_array()?.iter().map(Value::as_str).collect::<Option<_>>()?;
    let key_of = |row: &Value| key.iter().map(|&name| Some((name, row.get(name)?.clone()))).collect::<Option<Value>>();
    let keys: Vec<Value> = body.get("rows")?.as_array()?.iter().map(key_of).collect::<Option<_>>()?;
    match (key.as_slice(), keys.as_slice()) {
        ([], _) | (_, []) => None,
        (_, [only]) => Some(only.clone()),
        ([name], _) => Some(json!({*name: {"in": keys.iter().map(|key| key.get(name)).collect::<Vec<_>>()}})),
        _ => Some(json!({"or": keys})),
    }
}

fn describe_rows(preview: &mut Preview, verb: QueryVerb, arguments: &Value, found: Option<Matches>) {
    let member = |key| query_body(arguments).and_then(|body| body.get(key));
    let is_unconditional = member("where").is_none_or(|condition| condition.is_null() || condition == &json!({}));
    let is_every_row = verb != QueryVerb::Upsert && is_unconditional;
    let (new_rows, understood): (_, &[&str]) = match verb {
        QueryVerb::Update => (member("set").map(std::slice::from_ref), &["where", "set"]),
        QueryVerb::Upsert => (member("rows").and_then(Value::as_array).map(Vec::as_slice), &["rows", "key"]),
        _ => (None, &["where"]),
    };
    let is_understood =
        |key: &str| understood.contains(&key) || QueryVerb::TABLE_KEYS.contains(&key) || key == "returning";

    if is_every_row {
        preview.notes.push("That is every row in the table.".into());
    }
    let count = found.as_ref().map(Matches::count);
    let exact = count.filter(|_| found.as_ref().is_some_and(|found| found.is_all));
    preview.notes.extend(match (verb, count, exact) {
        (_, None, _) => Some("Keylend couldn't count the rows that this would touch.".into()),
        (_, Some(count), None) => Some(format!("At least {} match: too many to count.", counted(count, "row"))),
        (QueryVerb::Upsert, _, Some(count)) => Some(format!("It overwrites {}.", counted(count, "existing row"))),
        (_, _, Some(_)) => None,
    });
    for key in query_body(arguments).and_then(Value::as_object).into_iter().flat_map(|body| body.keys()) {
        if !is_understood(key) && preview.notes.len() < 5 {
            preview.notes.push(format!(
                "Keylend doesn't know the option “{}”, which may change what happens.",
                shorten(key, 30)
            ));
        }
    }
    preview.notes.push("Linked rows may change too: Keylend can't see prorm's own rules.".into());

    let stated = if verb == QueryVerb::Upsert { new_rows.map(|rows| rows.len() as u64) } else { exact };
    preview.deed = query_deed(verb, stated, arguments);
    if verb == QueryVerb::Delete && is_bulk(count.unwrap_or(2), is_every_row) {
        preview.name_to_type =
            Some(table(arguments).and_then(|table| checked_name(table).ok()).unwrap_or_else(|| "delete".into()));
    }
    preview.samples.extend(found.as_ref().and_then(Matches::sample));
    preview.samples.extend(new_rows.and_then(|rows| matches::sample("New values".into(), rows, &[])));
    // Where only some rows were seen, which ones is the service's choice, and may differ the next time.
    let seen = found.as_ref().filter(|found| found.is_all).map(Matches::digest);
    preview.effect = EffectDigest(
        Sha256::new_with_prefix(preview.effect.0).chain_update(format!("{count:?}{seen:?}")).finalize().into(),
    );
}
