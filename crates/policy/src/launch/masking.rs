//! Blanking what is surely a secret in a call's arguments or its error, before either is kept.

use std::borrow::Cow;

use super::names::{may_name_secret, names_secret};
use super::spotting::{KEY_STARTS, Private, in_text};
use super::{MASK, masked_in};

/// `text` is a few thousand characters at most. It is often JSON, and may have been cut short.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    // Every call's arguments come this way, and nearly all hold nothing of the kind.
    let is_telling = |word: &str| word == "Basic" || may_name_secret(word);
    let mut pieces =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').filter(|piece| piece.len() > 1);
    let is_suspect = |piece: &str| {
        piece.split(['_', '-']).any(is_telling) || KEY_STARTS.iter().any(|start| piece.starts_with(start))
    };
    if !text.contains('@') && !pieces.any(is_suspect) {
        return text.into();
    }
    let text = without_named_values(text);
    let sure = |part| if let Private::Credential(secret) = part { Some(secret) } else { None };
    let mut secrets: Vec<&str> =
        in_text(&text).into_iter().filter_map(sure).filter(|secret| !secret.is_empty()).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.iter().fold(text.clone(), |text, secret| masked_in(&text, secret)).into()
}

/// `"password": "x"` or `"pin": 1234`, however short, and whatever is escaped in it.
fn without_named_values(json: &str) -> String {
    let (mut masked, mut rest) = (String::new(), json);
    while let Some((before, after)) = rest.split_once("\":") {
        let value = after.trim_start();
        let length = match value.strip_prefix('"') {
            Some(inside) => closing_quote(inside).map_or(value.len(), |at| at + 2),
            None => value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()),
        };
        // On its own, "key" is how a tool names a column or an item.
        let is_secret = before.rsplit('"').next().is_some_and(|name| name != "key" && names_secret(name)) && length > 0;
        masked.extend([before, "\":"]);
        masked.extend(["\"", MASK, "\""].into_iter().filter(|_| is_secret));
        rest = if is_secret { value.get(length..).unwrap_or_default() } else { after };
    }
    masked + rest
}

fn closing_quote(inside: &str) -> Option<usize> {
    let mut is_escaped = false;
    inside.find(|character| {
        let closes = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        closes
    })
}

#[cfg(test)]
mod tests {
    use super::mask_credentials;

    #[test]
    fn secrets_are_blanked_by_their_names_and_their_looks() {
        for (text, masked) in [
            (r#"{"user":"ana","Password": "a\"b","pin":1234}"#, r#"{"user":"ana","Password":"•••","pin":"•••"}"#),
            (r#"{"apiKey":"cut short"#, r#"{"apiKey":"•••""#),
            (r#"{"url":"postgres://ana:hunter2@db/shop"}"#, r#"{"url":"postgres://ana:•••@db/shop"}"#),
            (r#"{"note":"use ghp_abcdefghijklmnop1234 today"}"#, r#"{"note":"use ••• today"}"#),
            (r#"{"h":["Authorization: Bearer abc.def.ghi"]}"#, r#"{"h":["Authorization: Bearer •••"]}"#),
            (r#"{"url":"https://x.test/?token=abcdef12&page=2"}"#, r#"{"url":"https://x.test/?token=•••&page=2"}"#),
        ] {
            assert_eq!(mask_credentials(text), masked);
        }
    }

    #[test]
    fn ordinary_arguments_stay() {
        let text =
            r#"{"key":["id"],"email":"ana@shop.test","id":"7508d7b2-273e-4359-9250-ec10f74b4aee","session_id":"a1"}"#;
        assert_eq!(mask_credentials(text), text);
    }
}
