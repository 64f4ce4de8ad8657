//! A server as its README gives it, pasted as it is.

mod command_line;

use std::path::Path;

use keylend_policy::Launch;
use keylend_policy::text::{reveal, shorten};
use serde_json::Value;

use crate::Machine;
use crate::servers::{Expander, Expansion, Obstacle, is_entry, launch_of};
use crate::syntax::{Document, Syntax};

const MOST_KIBIBYTES: usize = 64;

/// No message quotes a value, since it may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnippetError {
    #[error("Paste a server's command, its address, or the settings from its instructions.")]
    Empty,
    #[error("That is more than {MOST_KIBIBYTES} KiB of text. Paste only the server's settings.")]
    TooLong,
    #[error("Those settings have a problem on {0}.")]
    Flawed(String),
    #[error("There is no server in that: nothing has a \"command\" or a \"url\".")]
    NoServer,
    #[error("{subject} can't be added as it is. {obstacle}")]
    Unusable { subject: String, obstacle: Obstacle },
    #[error("A quote in that command is never closed.")]
    UnclosedQuote,
    #[error("That is more than one command, or it needs a shell. Paste only the command that starts the server.")]
    NeedsShell,
    #[error("That command is missing {0}.")]
    Incomplete(&'static str),
    #[error("Keylend doesn't know the option {0}. Paste the server's own command or address instead.")]
    UnknownOption(String),
}

/// Each server in `text`, with its name if it has one there. Of this computer, only the home folder is filled in.
pub fn read_snippet(text: &str) -> Result<Vec<(Option<String>, Launch)>, SnippetError> {
    if text.len() > MOST_KIBIBYTES << 10 {
        return Err(SnippetError::TooLong);
    }
    let machine = Machine::with_home(&std::env::home_dir().unwrap_or_else(|| "~".into()));
    read(&unfenced(&as_typed(text)), &machine)
}

fn read(text: &str, machine: &Machine) -> Result<Vec<(Option<String>, Launch)>, SnippetError> {
    let (settings, expansion) = match settings_in(text)? {
        Some(settings) => (settings, Expansion::Pasted),
        None => command_line::read(text, machine)?,
    };
    let mut entries = Vec::new();
    collect(None, &settings, &mut entries);
    if entries.is_empty() {
        return Err(SnippetError::NoServer);
    }
    let expander = Expander { expansion, machine, folder: Path::new("") };
    let server = |(name, entry): (Option<&str>, &Value)| {
        let subject = name.map_or("That server".into(), |name| format!("“{}”", reveal(&shorten(name, 64))));
        let launch = launch_of(entry, expander).map_err(|obstacle| SnippetError::Unusable { subject, obstacle })?;
        Ok((name.or_else(|| entry.get("name")?.as_str()).map(str::to_owned), launch))
    };
    entries.into_iter().map(server).collect()
}

/// Whatever key an app keeps them under.
fn collect<'a>(name: Option<&'a str>, value: &'a Value, entries: &mut Vec<(Option<&'a str>, &'a Value)>) {
    match value {
        _ if is_entry(value) => entries.push((name, value)),
        Value::Object(members) => members.iter().for_each(|(name, value)| collect(Some(name), value, entries)),
        Value::Array(items) => items.iter().for_each(|item| collect(None, item, entries)),
        _ => {}
    }
}

/// `None` if it is not settings at all.
fn settings_in(text: &str) -> Result<Option<Value>, SnippetError> {
    let is_remark = |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("//");
    let first = text.lines().map(str::trim).find(|line| !is_remark(line)).ok_or(SnippetError::Empty)?;
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let after_name = first.strip_prefix(['"', '\'', '“', '”']).and_then(|rest| rest.split_once(['"', '\'', '“', '”']));
    let (syntax, text) = if first.starts_with('{') || first.starts_with("/*") {
        (Syntax::LooseJson, text.trim_end().trim_end_matches([',', ';']).to_owned())
    } else if after_name.is_some_and(|(_, rest)| rest.trim_start().starts_with(':')) {
        (Syntax::LooseJson, format!("{{{text}\n}}"))
    } else if first.starts_with('[') || first.split_once(" =").is_some_and(|(key, _)| is_key(key.trim_end())) {
        (Syntax::Toml, text.to_owned())
    } else if first.split(' ').next().and_then(|word| word.strip_suffix(':')).is_some_and(is_key) {
        (Syntax::Yaml, text.to_owned())
    } else {
        return Ok(None);
    };
    // Curly quotes inside a value are the person's own, so they are straightened only if nothing else helps.
    let straightened = || Document::parse(text.replace(['“', '”', '„'], "\""), syntax);
    let document = Document::parse(text.clone(), syntax).or_else(|_| straightened());
    Ok(document.map_err(|flaw| SnippetError::Flawed(flaw.to_string()))?.get(&[]).cloned())
}

/// Without what a web page adds, or the dots that stand for a person's other settings.
fn as_typed(text: &str) -> String {
    let text =
        text.replace(['\u{feff}', '\u{200b}', '\u{2060}', '\u{ad}'], "").replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
    let lines = text.lines().map(|line| if matches!(line.trim(), "..." | "...," | "…" | "…,") { "" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// What is inside a code fence, or else the whole text.
fn unfenced(text: &str) -> String {
    let inside = |part: &str| match part.split_once('\n') {
        Some((language, code)) if !language.contains(['{', '"']) => code.to_owned(),
        _ => part.to_owned(),
    };
    let parts = text.split("```").skip(1).step_by(2).map(inside).filter(|part| !part.trim().is_empty());
    // Instructions often install the server with a command before they give its settings.
    let best = parts.min_by_key(|part| matches!(settings_in(part), Ok(None) | Err(SnippetError::Empty)));
    best.unwrap_or_else(|| text.trim_matches(|c: char| c == '`' || c.is_whitespace()).to_owned())
}
