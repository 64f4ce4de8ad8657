//! What the name of a variable, a header or an option says about its value.

use super::Setting;

const SECRET_ENDINGS: [&str; 12] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "credentials",
    "cookie",
    "cookies",
    "authorization",
    "key",
    "pwd",
];
const SECRET_WORDS: [&str; 9] = ["auth", "pass", "pw", "pat", "pin", "sig", "signature", "bearer", "session"];
/// A key of one of these is a name, not a secret.
const KEYED: [&str; 7] = ["project", "space", "issue", "partition", "sort", "primary", "public"];
const PATH_WORDS: [&str; 6] = ["file", "path", "dir", "directory", "folder", "root"];
/// As a last word: the value picks one of a few ways to run.
const CHOICE_WORDS: [&str; 18] = [
    "env",
    "level",
    "mode",
    "type",
    "method",
    "region",
    "timezone",
    "tz",
    "lang",
    "locale",
    "transport",
    "format",
    "port",
    "timeout",
    "model",
    "version",
    "encoding",
    "limit",
];
/// As a last word: the value goes with a secret, but is not it.
const COMPANION_WORDS: [&str; 11] =
    ["name", "email", "user", "username", "id", "url", "uri", "endpoint", "host", "issuer", "scopes"];

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_ascii_lowercase)
        .collect()
}

fn ends_in(name: &str, choices: &[&str]) -> bool {
    words(name).last().is_some_and(|word| choices.contains(&&**word))
}

/// Every name that [`names_secret`] goes by holds one of these, in some case.
pub(super) fn telling_words() -> impl Iterator<Item = &'static str> {
    SECRET_ENDINGS.into_iter().chain(SECRET_WORDS)
}

pub(super) fn names_secret(name: &str) -> bool {
    let words = words(name);
    let is_telling =
        |word: &String| SECRET_WORDS.contains(&&**word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending));
    let is_denial = name.starts_with("--no-");
    let is_a_name = KEYED.iter().any(|thing| words.concat().ends_with(&format!("{thing}key")));
    let is_about_one = [&PATH_WORDS[..], &CHOICE_WORDS, &COMPANION_WORDS].iter().any(|last| ends_in(name, last));
    words.iter().any(is_telling) && !(is_denial || is_a_name || is_about_one)
}

pub(super) fn looks_like_path(text: &str) -> bool {
    let has_drive = text.get(1..3).is_some_and(|drive| [":\\", ":/"].contains(&drive));
    has_drive || ["/", "~", "\\", "./", "../"].iter().any(|start| text.starts_with(start))
}

/// A Base64 key may start with a slash too.
pub(super) fn is_path(name: &str, value: &str) -> bool {
    looks_like_path(value) && (!names_secret(name) || ends_in(name, &["credentials"]))
}

/// A server that is told only where its files are, and how to run, works without a keychain.
pub(super) fn is_plain(Setting { name, value }: &Setting) -> bool {
    let is_harmless = value.len() <= 5 || ends_in(name, &PATH_WORDS) || ends_in(name, &CHOICE_WORDS);
    is_path(name, value) || (is_harmless && !names_secret(name))
}
