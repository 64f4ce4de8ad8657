//! The many spellings of a command and of an address.

use std::path::Path;

use keylend_policy::{Launch, Setting};
use serde_json::Value;

use super::fetched::{Fetched, as_variables, require_hidden};
use super::{Expander, Expansion, Obstacle};
use crate::Machine;

const COMMAND_KEYS: [&str; 3] = ["command", "cmd", "path"];
const ADDRESS_KEYS: [&str; 4] = ["httpUrl", "serverUrl", "url", "uri"];
const VARIABLES_KEYS: [&str; 3] = ["env", "environment", "envs"];

/// Cline's command line keeps the launch under `transport`, and older Zed files under `command`.
fn inner(entry: &Value) -> (Option<&'static str>, &Value) {
    let nested = |key| Some((Some(key), entry.get(key).filter(|inner| inner.is_object())?));
    ["transport", "command"].into_iter().find_map(nested).unwrap_or((None, entry))
}

fn first<'a>(entry: &'a Value, keys: &[&'static str]) -> Option<(&'static str, &'a Value)> {
    let is_given = |value: &&Value| value.is_array() || value.as_str().is_some_and(|text| !text.trim().is_empty());
    keys.iter().find_map(|&key| Some((key, entry.get(key).filter(is_given)?)))
}

pub(crate) fn is_entry(value: &Value) -> bool {
    first(inner(value).1, &COMMAND_KEYS).or(first(inner(value).1, &ADDRESS_KEYS)).is_some()
}

/// An entry's program and arguments as written, after the keys that lead to the program.
pub(crate) fn words_in(entry: &Value) -> Option<(Vec<&'static str>, Vec<String>)> {
    let (nesting, entry) = inner(entry);
    let (key, command) = first(entry, &COMMAND_KEYS)?;
    let args =
        entry.get("args").filter(|args| !args.is_null()).map_or(Some([].as_slice()), |args| Some(args.as_array()?))?;
    let words = command.as_array().map_or(std::slice::from_ref(command), Vec::as_slice).iter().chain(args);
    Some((nesting.into_iter().chain([key]).collect(), words.map(text_of).collect::<Option<_>>()?))
}

/// With nothing filled in.
pub(crate) fn as_written(entry: &Value) -> Option<Launch> {
    let machine = Machine::with_home(Path::new("~"));
    launch_of(entry, Expander { expansion: Expansion::Off, machine: &machine, folder: Path::new("") }).ok()
}

pub(crate) fn launch_of(whole: &Value, expander: Expander) -> Result<Launch, Obstacle> {
    let entry = inner(whole).1;
    let kind = ["type", "transport", "transportType"].into_iter().find_map(|key| entry.get(key)?.as_str());
    match kind.map(|kind| kind.to_lowercase().replace(['-', '_'], "")).as_deref() {
        None | Some("stdio" | "local" | "http" | "streamablehttp" | "remote") => {}
        Some(_) if expander.expansion == Expansion::Off => {}
        Some("sse") => return Err(Obstacle::OldTransport),
        Some(_) => return Err(Obstacle::OtherKind),
    }
    let reader = Reader { entry, own: VARIABLES_KEYS.into_iter().find_map(|key| entry.get(key)), expander };
    match (first(entry, &COMMAND_KEYS), first(entry, &ADDRESS_KEYS)) {
        (Some(_), _) => reader.command(words_in(whole).ok_or_else(|| Obstacle::Unreadable("args".into()))?.1),
        (None, Some((key, url))) => reader.address(url.as_str().ok_or_else(|| Obstacle::Unreadable(key.into()))?),
        (None, None) => Err(Obstacle::NoLaunch),
    }
}

struct Reader<'a> {
    entry: &'a Value,
    own: Option<&'a Value>,
    expander: Expander<'a>,
}

impl Reader<'_> {
    fn command(&self, words: Vec<String>) -> Result<Launch, Obstacle> {
        let mut fetched = Vec::new();
        let mut words = words.iter().map(|word| self.expander.expand_noting(word, self.own, &mut fetched));
        let command = words.next().ok_or(Obstacle::NoLaunch)??.trim().to_owned();
        let args = words.collect::<Result<_, _>>()?;
        let mut variables: Vec<Setting> = as_variables(&fetched).chain(self.in_file()?).collect();
        // Codex passes on those that are set. Goose's are usually in its keychain.
        variables.extend(self.names("env_vars").filter_map(|name| self.passed_on(name).ok()));
        variables.extend(self.kept_by_goose()?);
        for key in VARIABLES_KEYS {
            variables.extend(self.settings(key, |value| self.expander.expand(value, None))?);
        }
        let folder = self.text("cwd")?.map(|folder| self.expander.with_home(&folder).to_string_lossy().into_owned());
        require_hidden(Launch::Command { command, args, variables: last_of_each(variables), folder }, &fetched)
    }

    fn address(&self, url: &str) -> Result<Launch, Obstacle> {
        // Goose fills in an address and its headers from the entry's own variables.
        let mut own = self.kept_by_goose()?;
        own.extend(self.settings("envs", |value| Ok(value.into()))?);
        own.retain(|_| self.expander.expansion != Expansion::Off);
        let reference = |name: &str| format!("${{{name}}}");
        let fill =
            |text: &str| own.iter().fold(text.to_owned(), |text, one| text.replace(&reference(&one.name), &one.value));
        let expand = |text: &str| self.expander.expand(&fill(text), None);
        let mut headers = self.settings("headers", expand)?;
        headers.extend(self.settings("http_headers", expand)?);
        headers.extend(self.settings("env_http_headers", |name| self.expander.variable(name))?);
        if let Some(name) = self.text("bearer_token_env_var")? {
            let value = format!("Bearer {}", self.expander.variable(&name)?);
            headers.push(Setting { name: "Authorization".into(), value });
        }
        // Pasted text holds its own values in plain sight.
        let is_fetched =
            |one: &&Setting| self.expander.expansion != Expansion::Pasted && url.contains(&reference(&one.name));
        let noted = |one: &Setting| Fetched { variable: Some(one.name.clone()), value: one.value.clone() };
        let mut fetched = own.iter().filter(is_fetched).map(noted).collect();
        let url = self.expander.expand_noting(&fill(url.trim()), None, &mut fetched)?;
        require_hidden(Launch::Address { url, headers: last_of_each(headers) }, &fetched)
    }

    fn in_file(&self) -> Result<Vec<Setting>, Obstacle> {
        let Some(path) = self.text("envFile")? else { return Ok(Vec::new()) };
        let path = self.expander.with_home(&path);
        if path.is_relative() && !matches!(self.expander.expansion, Expansion::Off | Expansion::Pasted) {
            return Err(Obstacle::Project);
        }
        let text = self.expander.read(&path)?;
        // The editors take a `$` as it stands, where this library would look for a variable.
        let lines = dotenvy::from_read_iter(std::io::Cursor::new(text.replace('$', "\u{e000}")));
        let settings =
            lines.map(|line| line.map(|(name, value)| Setting { name, value: value.replace('\u{e000}', "$") }));
        settings.collect::<Result<_, _>>().map_err(|_| Obstacle::File(path.display().to_string()))
    }

    fn kept_by_goose(&self) -> Result<Vec<Setting>, Obstacle> {
        let wanted = self.names("env_keys").filter(|&name| self.own.is_none_or(|own| own.get(name).is_none()));
        wanted.map(|name| self.passed_on(name).map_err(|_| Obstacle::KeptByApp(name.into()))).collect()
    }

    fn passed_on(&self, name: &str) -> Result<Setting, Obstacle> {
        Ok(Setting { name: name.into(), value: self.expander.variable(name)? })
    }

    fn names(&self, key: &str) -> impl Iterator<Item = &str> {
        let items = self.entry.get(key).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(|item| item.get("name").unwrap_or(item).as_str())
    }

    fn text(&self, key: &str) -> Result<Option<String>, Obstacle> {
        match self.entry.get(key) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(self.expander.expand(text, None)?).filter(|text| !text.is_empty())),
            Some(_) => Err(Obstacle::Unreadable(key.into())),
        }
    }

    fn settings(&self, key: &str, fill: impl Fn(&str) -> Result<String, Obstacle>) -> Result<Vec<Setting>, Obstacle> {
        let unreadable = || Obstacle::Unreadable(key.into());
        let Some(given) = self.entry.get(key).filter(|given| !given.is_null()) else { return Ok(Vec::new()) };
        let set = given.as_object().ok_or_else(unreadable)?.iter().filter(|(_, value)| !value.is_null());
        set.map(|(name, value)| {
            Ok(Setting { name: name.clone(), value: fill(&text_of(value).ok_or_else(unreadable)?)? })
        })
        .collect()
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// In order of name, so that the same server reads the same from any app.
fn last_of_each(settings: Vec<Setting>) -> Vec<Setting> {
    let by_name: std::collections::BTreeMap<_, _> = settings.into_iter().map(|one| (one.name.clone(), one)).collect();
    by_name.into_values().collect()
}
