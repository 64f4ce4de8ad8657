//! Blanking what is surely a secret in a call's arguments or its error, before either is kept.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::MASK;
use super::names::{names_secret, telling_words};
use super::spotting::{KEY_STARTS, Private, in_text};
use crate::text::shorten;

/// In bytes. A secret that is cut in two is only known by what follows.
const LOOK_AHEAD: usize = 500;
const SCHEMES: [&str; 2] = ["Bearer ", "Basic "];

/// Text with none of these holds no secret that could be spotted.
static SIGNS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let signs = telling_words().chain(KEY_STARTS).chain(["@", "Basic "]);
    AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA)).build(signs).ok()
});

/// As [`shorten`], with secrets blanked. `text` is often JSON, which stays valid unless it is cut.
pub fn mask_credentials(text: &str, most: usize) -> String {
    let short = shorten(text, most);
    let kept =
        if text.len() <= most { text.len() } else { text.char_indices().nth(most).map_or(text.len(), |(at, _)| at) };
    let (seen, _) = text.split_at(text.floor_char_boundary(kept + LOOK_AHEAD));
    // Every call's arguments come this way, and nearly all hold nothing of the kind.
    if SIGNS.as_ref().is_some_and(|signs| !signs.is_match(seen)) {
        return short;
    }
    let mut secrets = named_values(seen);
    secrets.extend(by_looks(seen).into_iter().map(|range| (range, "")));
    secrets.sort_by_key(|(range, quote)| (range.start, quote.is_empty()));
    let (mut masked, mut done) = (String::new(), 0);
    for (range, quote) in secrets.into_iter().filter(|(range, _)| !range.is_empty() && range.start < kept) {
        if let Some(before) = text.get(done..range.start) {
            masked.extend([before, quote, MASK, quote]);
        }
        done = done.max(range.end).min(kept);
    }
    masked + short.get(done..).unwrap_or_default()
}

/// Where `part`, which is a slice of `whole`, lies in it.
fn place(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr());
    start..start + part.len()
}

fn by_looks(text: &str) -> Vec<Range<usize>> {
    // Of the same length, with a key that starts a line no longer glued to the escape before it.
    let plain = ["\\n", "\\r", "\\t"].iter().fold(text.to_owned(), |text, escape| text.replace(escape, "  "));
    let sure = |part| if let Private::Credential(secret) = part { Some(secret) } else { None };
    let after_schemes = SCHEMES.iter().flat_map(|scheme| plain.split(scheme).skip(1));
    let after_schemes = after_schemes.filter_map(|rest| rest.split([' ', '"', '\'', '\\']).next());
    // "Basic plan" and "mailto:ana@shop.test" are ordinary data.
    let is_meant = |secret: &&str| {
        let before = plain.get(..place(&plain, secret).start).unwrap_or_default();
        let is_word = secret
            .trim_end_matches(|c: char| c.is_ascii_punctuation() && c != '=')
            .chars()
            .skip(1)
            .all(char::is_lowercase);
        !(before.ends_with("mailto:") || (is_word && SCHEMES.iter().any(|scheme| before.ends_with(scheme))))
    };
    let secrets = in_text(&plain).into_iter().filter_map(sure).chain(after_schemes);
    secrets.filter(is_meant).map(|secret| place(&plain, secret)).collect()
}

/// The whole value of `"password": …`, whatever it is, and of `"value"` after `"name": "X-Api-Key"`.
fn named_values(json: &str) -> Vec<(Range<usize>, &'static str)> {
    let (mut values, mut rest, mut label) = (Vec::new(), json, "");
    while let Some((before, after)) = rest.split_once("\":") {
        let (name, after) = (before.rsplit('"').next().unwrap_or_default(), after.trim_start());
        // On its own, "key" is how a tool names a column or an item.
        let is_secret = !matches!(name, "key" | "keys") && is_secrets_name(if name == "value" { label } else { name });
        let is_label = matches!(name, "name" | "key") && after.starts_with('"');
        let (value, beyond) = after.split_at(if is_secret || is_label { value_length(after) } else { 0 });
        if is_secret && !["null", "true", "false"].contains(&value) {
            values.push((place(json, value), "\""));
        }
        (rest, label) = (beyond, value.trim_matches('"'));
    }
    values
}

/// "dbPass" and "passwords" too. A count such as "max_tokens" is not.
fn is_secrets_name(name: &str) -> bool {
    let spaced: String = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    let singular = name.strip_suffix('s').filter(|singular| !singular.to_ascii_lowercase().ends_with("token"));
    names_secret(name) || names_secret(&spaced) || singular.is_some_and(names_secret)
}

/// Of the JSON value that `json` starts with, or all of it if that has been cut short.
fn value_length(json: &str) -> usize {
    let (mut depth, mut is_in_text, mut is_escaped) = (0_usize, false, false);
    let ends_value = |character| {
        match character {
            _ if is_in_text => {
                (is_in_text, is_escaped) = (is_escaped || character != '"', !is_escaped && character == '\\')
            }
            '"' => is_in_text = true,
            '{' | '[' => depth += 1,
            '}' | ']' | ',' | ' ' if depth == 0 => return true,
            '}' | ']' => depth -= 1,
            _ => {}
        }
        false
    };
    json.find(ends_value).unwrap_or(json.len())
}

#[cfg(test)]
mod tests {
    use super::mask_credentials;

    #[test]
    fn secrets_are_blanked_by_their_names_and_their_looks() {
        for (text, masked) in [
            (r#"{"user":"ana","Password": "a\"b","pin":12.5}"#, r#"{"user":"ana","Password": "•••","pin":"•••"}"#),
            (r#"{"where":{"password":{"in":["a","]"]}},"n":1}"#, r#"{"where":{"password":"•••"},"n":1}"#),
            (r#"{"dbPass":"x","passwords":["y"]}"#, r#"{"dbPass":"•••","passwords":"•••"}"#),
            (
                r#"[{"name":"X-Api-Key","value":"x"},{"name":"a","value":1}]"#,
                r#"[{"name":"X-Api-Key","value":"•••"},{"name":"a","value":1}]"#,
            ),
            (
                r#"{"url":"postgres://postgres:postgres@db/postgres"}"#,
                r#"{"url":"postgres://postgres:•••@db/postgres"}"#,
            ),
            (r#"{"note":"use\nghp_abcdefghijklmnop1234 today"}"#, r#"{"note":"use\n••• today"}"#),
            (r#"["Bearer abc.def.ghi","Bearer x1y2"]"#, r#"["Bearer •••","Bearer •••"]"#),
            (r#"{"url":"https://x.test/?token=abcdef12&page=2"}"#, r#"{"url":"https://x.test/?token=•••&page=2"}"#),
            ("a:•@h a:•@h a:•@h", "a:•••@h a:•••@h a:•••@h"),
        ] {
            assert_eq!(mask_credentials(text, 2000), masked);
        }
    }

    #[test]
    fn a_secret_that_is_cut_in_two_is_blanked_too() {
        assert_eq!(
            mask_credentials("see postgres://ana:hunter2@db", 23),
            "see postgres://ana:•••… (6 more characters)"
        );
    }

    #[test]
    fn ordinary_arguments_stay() {
        let text = r#"{"key":["id"],"to":"mailto:ana@shop.test","plan":"Basic plan, plan B","max_tokens":5,"session_id":"a1"}"#;
        assert_eq!(mask_credentials(text, 2000), text);
    }
}
