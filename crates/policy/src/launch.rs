//! How an MCP server is reached, and which parts of that are secret.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MASK: &str = "•••";
const SECRET_STEMS: [&str; 7] = ["token", "secret", "passw", "passphrase", "credential", "cookie", "authorization"];
const SECRET_WORDS: [&str; 9] = ["auth", "pass", "pwd", "pat", "pin", "sig", "signature", "bearer", "session"];
const PATH_WORDS: [&str; 5] = ["file", "path", "dir", "folder", "credentials"];

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[ts(export)]
pub enum Launch {
    /// A program that speaks MCP on its standard input and output.
    Command { command: String, args: Vec<String>, variables: Vec<Setting>, folder: Option<String> },
    /// A Streamable HTTP endpoint.
    Address { url: String, headers: Vec<Setting> },
}

/// An environment variable or a header.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Setting {
    pub name: String,
    pub value: String,
}

/// A piece of a launch that is kept in the keychain alone.
enum Private<'a> {
    Credential(&'a str),
    /// It may be a secret, or an id that results rightly hold.
    Doubtful(&'a str),
}

impl Launch {
    /// Whether any of it has to go to the keychain.
    pub fn is_private(&self) -> bool {
        !self.private_parts().is_empty()
    }

    /// Everything that may be a secret.
    pub fn private_parts(&self) -> Vec<&str> {
        let text = |(Private::Credential(text) | Private::Doubtful(text))| text;
        self.parts().into_iter().map(text).filter(|text| !text.is_empty()).collect()
    }

    /// What is surely a secret, and is too unusual to turn up in a result by chance.
    pub fn credentials(&self) -> Vec<&str> {
        let is_distinct = |text: &str| text.len() >= if text.chars().all(char::is_alphabetic) { 16 } else { 8 };
        let distinct =
            |part| if let Private::Credential(text) = part { is_distinct(text).then_some(text) } else { None };
        self.parts().into_iter().filter_map(distinct).collect()
    }

    /// Fit to be stored and shown.
    #[must_use]
    pub fn masked(&self) -> Self {
        let mut parts = self.private_parts();
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        let mask = |text: &String| parts.iter().fold(text.clone(), |text, part| masked_in(&text, part));
        let hide = |Setting { name, value }: &Setting| Setting { name: name.clone(), value: mask(value) };
        match self {
            Self::Command { command, args, variables, folder } => Self::Command {
                command: command.clone(),
                args: args.iter().map(mask).collect(),
                variables: variables.iter().map(hide).collect(),
                folder: folder.clone(),
            },
            Self::Address { url, headers } => {
                Self::Address { url: mask(url), headers: headers.iter().map(hide).collect() }
            }
        }
    }

    /// Whether its command line or its address holds a URL with a password.
    pub fn shows_password(&self) -> bool {
        match self {
            Self::Command { args, .. } => args.iter().any(|arg| url_password(arg).is_some()),
            Self::Address { url, .. } => url_password(url).is_some(),
        }
    }

    fn parts(&self) -> Vec<Private<'_>> {
        match self {
            Self::Command { args, variables, .. } => {
                let before = std::iter::once("").chain(args.iter().map(String::as_str));
                let in_args = before.zip(args).flat_map(|(before, arg)| in_argument(before, arg));
                let in_variable = |variable| in_setting(variable, !is_plain(variable));
                in_args.chain(variables.iter().flat_map(in_variable)).collect()
            }
            Self::Address { url, headers } => {
                in_text(url).into_iter().chain(headers.iter().flat_map(|header| in_setting(header, true))).collect()
            }
        }
    }
}

/// Its command line or its address, masked.
impl fmt::Display for Launch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.masked() {
            Self::Address { url, .. } => out.write_str(&url),
            Self::Command { command, args, .. } => {
                let word =
                    |word: String| if word.is_empty() || word.contains(' ') { format!("\"{word}\"") } else { word };
                out.write_str(&[command].into_iter().chain(args).map(word).collect::<Vec<_>>().join(" "))
            }
        }
    }
}

impl fmt::Debug for Launch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Only where it stands as a whole, so that a short value does not blank parts of other words.
fn masked_in(text: &str, part: &str) -> String {
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(part) {
        let is_inside_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        masked.extend([before, if is_inside_word && part.len() < 8 { part } else { MASK }]);
        rest = after;
    }
    masked + rest
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_ascii_lowercase).collect()
}

fn names_secret(name: &str) -> bool {
    let is_telling = |word: &String| {
        word.ends_with("key") || SECRET_WORDS.contains(&&**word) || SECRET_STEMS.iter().any(|stem| word.contains(stem))
    };
    words(name).iter().any(is_telling)
}

fn is_path(name: &str, value: &str) -> bool {
    let is_absolute =
        value.starts_with(['/', '~', '\\']) || value.get(1..3).is_some_and(|drive| [":\\", ":/"].contains(&drive));
    is_absolute && (!names_secret(name) || words(name).last().is_some_and(|word| PATH_WORDS.contains(&&**word)))
}

/// A server that is told only where its files are works without a keychain.
fn is_plain(Setting { name, value }: &Setting) -> bool {
    is_path(name, value) || (value.len() <= 5 && !names_secret(name))
}

fn in_setting(Setting { name, value }: &Setting, is_private: bool) -> Vec<Private<'_>> {
    let mut parts = in_text(value);
    if is_private {
        parts.push(if names_secret(name) { Private::Credential(value) } else { Private::Doubtful(value) });
    }
    parts
}

fn in_argument<'a>(before: &str, arg: &'a str) -> Vec<Private<'a>> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let named = match arg.split_once(['=', ':']).filter(|(name, _)| is_name(name) && names_secret(name)) {
        Some((name, value)) => Some((name, value.trim())),
        None => Some((before, arg)).filter(|_| before.starts_with('-') && is_name(before) && !arg.starts_with('-')),
    };
    let mut parts = in_text(arg);
    match named.filter(|(name, value)| names_secret(name) && !is_path(name, value)) {
        Some((_, value)) => parts.push(Private::Credential(value)),
        None if looks_random(arg.rsplit_once('=').filter(|(_, end)| !end.is_empty()).map_or(arg, |(_, end)| end))
            || (arg.contains("\":") && names_secret(arg)) =>
        {
            parts.push(Private::Doubtful(arg));
        }
        None => {}
    }
    parts
}

/// Secrets that their surroundings give away.
fn in_text(text: &str) -> Vec<Private<'_>> {
    let after = |scheme| text.split_once(scheme).and_then(|(_, rest)| rest.split(['"', ' ', '\\']).next());
    let pairs = text.split(['?', '&', ';', '#', ' ']).skip(1).filter_map(|pair| pair.split_once('='));
    let in_pairs = pairs.filter(|(name, _)| names_secret(name)).map(|(_, value)| value);
    let sure = ["Bearer ", "Basic "].into_iter().filter_map(after).chain(url_password(text)).chain(in_pairs);
    let below_host = text.split_once("://").into_iter().flat_map(|(_, rest)| rest.split(['/', '?', '&', '=']).skip(1));
    sure.map(Private::Credential).chain(below_host.filter(|part| looks_random(part)).map(Private::Doubtful)).collect()
}

fn url_password(text: &str) -> Option<&str> {
    let authority = text.split_once("://")?.1.split('/').next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|password| !password.is_empty())
}

fn looks_random(text: &str) -> bool {
    let is_mixed = |run: &str| run.len() >= 16 && run.contains(|c: char| c.is_ascii_digit());
    let is_uuid = text.len() == 36 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let is_one_word = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+=%".contains(c));
    is_one_word && (is_uuid || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_mixed))
}
