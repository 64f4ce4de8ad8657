//! The tools and prompts that are listed. A service's own descriptions are used, but never its view of what is safe.

use std::sync::Arc;

use keylend_gate::{Offer, Tool};
use keylend_policy::Capabilities;
use keylend_policy::registry::{self, ToolRules};
use serde_json::{Map, Value, json};

use crate::account::Powers;
use crate::cache::Listing;
use crate::documented::Documented;

pub(crate) const PREFIX: &str = "prorm_";
pub(crate) const CONFIRM: &str = "confirm";
/// These would make a new access rule take effect at once.
pub(crate) const NEVER_SENT: [&str; 2] = ["force", "enforceNow"];

/// What the account's tools are chosen from.
pub(crate) struct Choice<'a> {
    pub powers: &'a Powers,
    /// The most that this credential could hold.
    pub ceiling: Capabilities,
    /// The service sees a wider credential than the caller's, so it does not filter its list for them.
    pub is_narrowed_here: bool,
    pub schemas: &'a [Value],
}

pub(crate) fn account_tools(Choice { powers, ceiling, is_narrowed_here, schemas }: Choice<'_>) -> Vec<Arc<Tool>> {
    let schema = |name: &str| schemas.iter().find(|schema| name_of(schema) == Some(name));
    let is_session = ceiling == Capabilities::SESSION;
    let known = registry::ACCOUNT.iter().filter_map(|&rules| {
        let name = format!("{PREFIX}{}", rules.suffix);
        let is_offered = match &powers.tools {
            Some(listed) => listed.contains(&name),
            None => powers.capabilities.is_none_or(|held| held.overlaps(rules.needs)),
        };
        let is_possible = rules.needs.overlaps(ceiling) && (is_session || !rules.step_up);
        (is_offered && is_possible).then(|| account_tool(&name, rules, schema(&name)))
    });

    let listed: Vec<&str> = match &powers.tools {
        Some(listed) => listed.iter().map(String::as_str).collect(),
        None if is_session => schemas.iter().filter_map(name_of).collect(),
        None => Vec::new(),
    };
    let needs = if is_narrowed_here {
        Capabilities::DELEGABLE.without(Capabilities::NON_DESTRUCTIVE)
    } else {
        Capabilities::NONE
    };
    let mut tools: Vec<Arc<Tool>> = known.collect();
    for name in listed {
        if is_free(name, &tools) {
            tools.push(account_tool(name, ToolRules { needs, ..registry::UNKNOWN }, schema(name)));
        }
    }
    tools
}

/// Adds the documentation set, which never takes the name of an account tool, listed or not.
pub(crate) fn add_published(listing: &Listing, account_names: &[String], tools: &mut Vec<Arc<Tool>>) {
    let mut prompts = Vec::new();
    for remote in &listing.tools {
        if let Some(name) =
            name_of(remote).filter(|&name| is_free(name, tools) && !account_names.iter().any(|own| own == name))
        {
            let schema = plain_schema(Some(remote)).unwrap_or_default();
            let definition =
                definition(name, Some(remote), "", schema, json!({"readOnlyHint": true, "destructiveHint": false}));
            tools.push(listed(Offer::Tool, name, registry::PUBLISHED, &definition));
        }
    }
    for remote in &listing.prompts {
        if let Some(name) = name_of(remote).filter(|&name| prompts.iter().all(|other: &Arc<Tool>| other.name != name)) {
            prompts.push(listed(Offer::Prompt, name, registry::PUBLISHED, remote));
        }
    }
    tools.append(&mut prompts);
}

fn name_of(definition: &Value) -> Option<&str> {
    definition.get("name")?.as_str()
}

pub(crate) fn is_portable(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(keylend_policy::text::is_portable)
}

fn is_free(name: &str, taken: &[Arc<Tool>]) -> bool {
    let is_registered =
        name.strip_prefix(PREFIX).is_some_and(|suffix| registry::ACCOUNT.iter().any(|rules| rules.suffix == suffix));
    let is_reserved = ["keylend_", "db_", "prorm_admin_"].iter().any(|prefix| name.starts_with(prefix));
    is_portable(name) && !is_registered && !is_reserved && taken.iter().all(|tool| tool.name != name)
}

fn account_tool(name: &str, rules: ToolRules, remote: Option<&Value>) -> Arc<Tool> {
    let documented = Documented::of(rules.suffix);
    let mut schema = plain_schema(remote).unwrap_or_else(|| documented_schema(documented));
    let is_query = rules == registry::RUN_QUERY;
    let only_reads = documented.is_some_and(|tool| tool.only_reads) && !is_query;

    let is_ours = |key: &str| key == CONFIRM || (rules.suffix == "add_access_rule" && NEVER_SENT.contains(&key));
    if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
        required.retain(|key| !key.as_str().is_some_and(is_ours));
    }
    if let Some(properties) = schema.entry("properties").or_insert(json!({})).as_object_mut() {
        properties.retain(|key, _| !is_ours(key));
        // The service may ask for confirmation of any change.
        if !only_reads {
            let description = "Leave out, unless an earlier reply to this same call gave you a value for it.";
            properties.insert(CONFIRM.into(), json!({"type": "string", "description": description}));
        }
    }
    let description = documented
        .map_or("A prorm tool that Keylend doesn't know, so each call asks the owner.", |tool| tool.description);
    let annotations = json!({"readOnlyHint": only_reads, "destructiveHint": rules.destructive || is_query});
    listed(Offer::Tool, name, rules, &definition(name, remote, description, schema, annotations))
}

/// Some AI apps refuse the whole list over one schema with a combinator at its root.
fn plain_schema(remote: Option<&Value>) -> Option<Map<String, Value>> {
    let mut schema = remote?.get("inputSchema")?.as_object()?.clone();
    schema.retain(|key, value| {
        !["anyOf", "oneOf", "allOf"].contains(&key.as_str()) && (key != "properties" || value.is_object())
    });
    Some(schema)
}

fn documented_schema(tool: Option<&Documented>) -> Map<String, Value> {
    let names: Vec<&str> = tool.iter().flat_map(|tool| tool.arguments.split_whitespace()).collect();
    let properties: Value =
        names.iter().map(|&name| (name, json!({"type": if name == "query" { "object" } else { "string" }}))).collect();
    let members = [("properties", properties), ("required", json!(names)), ("additionalProperties", json!(true))];
    members.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn definition(
    name: &str,
    remote: Option<&Value>,
    description: &str,
    mut schema: Map<String, Value>,
    annotations: Value,
) -> Value {
    let text = |key| remote?.get(key)?.as_str();
    schema.insert("type".into(), "object".into());
    let members = [
        ("name", json!(name)),
        ("title", json!(text("title"))),
        ("description", json!(text("description").unwrap_or(description))),
        ("inputSchema", schema.into()),
        ("annotations", annotations),
    ];
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

/// `confirm` is taken from every account tool's arguments, declared or not, so that no model can send one.
fn listed(offer: Offer, name: &str, rules: ToolRules, definition: &Value) -> Arc<Tool> {
    let confirm_key = (rules != registry::PUBLISHED).then_some(CONFIRM);
    Arc::new(Tool { offer, name: name.into(), alias: None, rules, confirm_key, definition: definition.to_string() })
}
