//! Where an entry's text may hold a secret: in its launch, in a setting that Keylend doesn't use, or in a comment.

use std::collections::{HashMap, HashSet};

use keylend_policy::text::{reveal, shorten};
use keylend_policy::{Launch, Setting};
use serde_json::{Value, json};

use crate::servers::lists_tools;

pub(super) fn place(name: &str, launch: &Launch, settings: &Value, text: &str) -> Option<String> {
    let used = json!([name, launch]).to_string();
    let used: HashSet<&str> = words(&used).collect();
    let named = |setting: &str| format!("Its “{}”", reveal(&shorten(setting, 64)));
    if let Some(setting) = private_setting(launch) {
        return Some(named(setting));
    }
    match launch {
        Launch::Command { .. } if launch.is_private() => Some("Its command".into()),
        Launch::Address { .. } if launch.is_private() => Some("Its address".into()),
        _ => private_key("", settings, &used)
            .map(named)
            .or_else(|| has_private_comment(text, settings, &used).then(|| "A comment in it".into())),
    }
}

fn private_setting(launch: &Launch) -> Option<&str> {
    let (Launch::Command { variables: settings, .. } | Launch::Address { headers: settings, .. }) = launch;
    let alone = |setting: &Setting| match launch {
        Launch::Command { .. } => command(Vec::new(), vec![setting.clone()]),
        Launch::Address { .. } => Launch::Address { url: String::new(), headers: vec![setting.clone()] },
    };
    settings.iter().find(|setting| alone(setting).is_private()).map(|setting| setting.name.as_str())
}

/// Each value is judged whole, as an option of its key's name, so that the words of a sentence are not taken for names.
fn private_key<'a>(key: &'a str, value: &'a Value, used: &HashSet<&str>) -> Option<&'a str> {
    let text = match value {
        Value::Object(members) => return members.iter().find_map(|(key, value)| private_key(key, value, used)),
        Value::Array(_) if lists_tools(key) => return None,
        Value::Array(items) => return items.iter().find_map(|item| private_key(key, item, used)),
        Value::Null | Value::Bool(_) => return None,
        Value::Number(number) => number.to_string(),
        Value::String(text) => text.clone(),
    };
    let is_used = words(&text).all(|word| used.contains(word));
    (!is_used && command(vec![format!("--{key}"), text], Vec::new()).is_private()).then_some(key)
}

/// A comment has no structure, so any of its words may be the name of the next.
fn has_private_comment(text: &str, settings: &Value, used: &HashSet<&str>) -> bool {
    let (settings, mut unseen) = (settings.to_string(), HashMap::<&str, usize>::new());
    words(&settings).for_each(|word| *unseen.entry(word).or_default() += 1);
    let mut is_setting = |word: &str| unseen.get_mut(word).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    let rest = words(text).filter(|word| !used.contains(word) && !is_setting(word));
    command(rest.flat_map(|word| [word.to_owned(), format!("--{word}")]).collect(), Vec::new()).is_private()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"',:=#{}[]/\\.".contains(c)).filter(|word| !word.is_empty())
}

fn command(args: Vec<String>, variables: Vec<Setting>) -> Launch {
    Launch::Command { command: String::new(), args, variables, folder: None }
}
