//! The headers in which a modern HTTP request repeats parts of its body.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, HeaderName};

use crate::{Members, rpc};

const MARK: &str = "x-mcp-header";

/// The keys that lead to an argument, and the header that repeats it.
type Mark = (Vec<String>, String);

pub fn headers(method: &str, params: &Members<'_>, definition: Option<&str>) -> Vec<(String, String)> {
    let own = [("mcp-protocol-version".into(), rpc::MODERN.into())];
    let repeated = repeated(method, params, definition).into_iter();
    own.into_iter().chain(repeated.filter_map(|(name, value)| Some((name, encoded(value?))))).collect()
}

/// The name of a header that is missing, or says something other than the body does.
pub fn mismatch(given: &HeaderMap, method: &str, params: &Members<'_>, definition: Option<&str>) -> Option<String> {
    let agrees = |name: &str, value: Option<&str>| {
        let mut all = given.get_all(name).iter();
        match (all.next(), all.next(), value) {
            (Some(header), None, Some(value)) => header.to_str().ok().and_then(decoded).is_some_and(|it| it == value),
            (header, _, value) => header.is_none() && value.is_none(),
        }
    };
    let mut repeated = repeated(method, params, definition).into_iter();
    repeated.find(|(name, value)| !agrees(name, value.as_deref())).map(|(name, _)| name)
}

/// Each header, with no value where the body has none.
fn repeated(method: &str, params: &Members<'_>, definition: Option<&str>) -> Vec<(String, Option<String>)> {
    let mut headers = vec![("mcp-method".into(), Some(method.into()))];
    let name = params.text(if method.starts_with("resources/") { "uri" } else { "name" });
    headers.extend(name.map(|name| ("mcp-name".into(), Some(name))));
    for (path, name) in definition.and_then(marks).unwrap_or_default() {
        let value = params.get("arguments").and_then(|arguments| value_at(arguments, &path));
        headers.push((format!("mcp-param-{name}"), value));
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

fn decoded(header: &str) -> Option<Cow<'_, str>> {
    match header.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(base64) => String::from_utf8(STANDARD.decode(base64).ok()?).ok().map(Into::into),
        None => Some(header.into()),
    }
}
