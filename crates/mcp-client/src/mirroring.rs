//! The headers in which a modern HTTP request repeats parts of its body.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keylend_wire::{Members, rpc};
use reqwest::header::HeaderName;

const MARK: &str = "x-mcp-header";

/// The keys that lead to an argument, and the header that repeats it.
type Mark = (Vec<String>, String);

pub(crate) fn headers(method: &str, params: &Members<'_>, definition: Option<&str>) -> Vec<(String, String)> {
    let mut headers = vec![("mcp-protocol-version".into(), rpc::MODERN.into()), ("mcp-method".into(), method.into())];
    headers.extend(params.text("name").or_else(|| params.text("uri")).map(|name| ("mcp-name".into(), encoded(name))));
    for (path, name) in definition.and_then(marks).unwrap_or_default() {
        let value = params.get("arguments").and_then(|arguments| value_at(arguments, &path));
        headers.extend(value.map(|value| (format!("mcp-param-{name}"), encoded(value))));
    }
    headers
}

/// A tool that fails this can't be called over modern HTTP.
pub fn is_well_marked(definition: &str) -> bool {
    marks(definition).is_some()
}

fn marks(definition: &str) -> Option<Vec<Mark>> {
    let mut marks = Vec::new();
    if definition.contains(MARK) {
        gather(&Members::of(definition)?.object("inputSchema")?, &[], &mut marks)?;
    }
    Some(marks)
}

fn gather(schema: &Members<'_>, path: &[String], marks: &mut Vec<Mark>) -> Option<()> {
    if schema.get(MARK).is_some() {
        let name = HeaderName::try_from(schema.text(MARK)?).ok()?.to_string();
        let is_simple = matches!(schema.text("type").as_deref(), Some("string" | "integer" | "boolean"));
        (is_simple && marks.iter().all(|(_, other)| *other != name)).then(|| marks.push((path.to_vec(), name)))?;
    }
    for (key, property) in schema.object("properties").unwrap_or_default().iter() {
        gather(&Members::of(property).unwrap_or_default(), &[path, &[key.to_owned()]].concat(), marks)?;
    }
    Some(())
}

fn value_at(json: &str, path: &[String]) -> Option<String> {
    match path {
        [] if json == "null" => None,
        [] => Some(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())),
        [key, below @ ..] => value_at(Members::of(json)?.get(key)?, below),
    }
}

fn encoded(value: String) -> String {
    let is_plain = value.chars().all(|c| (' '..='~').contains(&c)) && value.trim() == value && !value.starts_with("=?");
    if is_plain { value } else { format!("=?base64?{}?=", STANDARD.encode(value)) }
}
