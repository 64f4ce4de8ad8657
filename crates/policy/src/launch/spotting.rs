//! Finding secrets in a command line, an address or a value, by their names, their places and their looks.

use super::Setting;
use super::names::{is_path, looks_like_path, names_secret};

/// How well-known services start their keys.
pub(super) const KEY_STARTS: [&str; 15] = [
    "sk-",
    "sk_",
    "rk_",
    "ghp_",
    "gho_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "figd_",
    "ntn_",
    "secret_",
    "hf_",
    "AIza",
    "eyJ",
];
const QUOTES: [char; 3] = ['"', '\'', '\\'];
/// Below this, a named value inside other text is more likely a piece of code.
const SHORTEST_INSIDE: usize = 6;

/// A piece of a launch that is kept in the keychain alone.
pub(super) enum Private<'a> {
    Credential(&'a str),
    /// It may be a secret, or an id that results rightly hold.
    Doubtful(&'a str),
}

use Private::{Credential, Doubtful};

pub(super) fn in_setting(Setting { name, value }: &Setting, is_plain: bool) -> Vec<Private<'_>> {
    let whole = match names_secret(name) {
        _ if is_plain => vec![],
        true => vec![Credential(value), Credential(without_scheme(value))],
        false => vec![Doubtful(value)],
    };
    whole.into_iter().chain(in_text(value)).collect()
}

pub(super) fn in_command_line<'a>(args: impl Iterator<Item = &'a String>) -> Vec<Private<'a>> {
    let (mut parts, mut before) = (Vec::new(), "");
    for arg in args {
        parts.extend(after_option(before, arg).into_iter().chain(in_text(arg)));
        // An argument may be a whole command line, as for `sh -c`.
        let mut earlier = "";
        for word in arg.split_whitespace().map(|word| word.trim_matches(QUOTES)) {
            let given = word.split_once('=').filter(|(option, _)| option.starts_with('-'));
            let (option, value) = given.unwrap_or((earlier, word));
            parts.extend(after_option(option, value));
            earlier = word;
        }
        // Its value may hold anything, even what would end it inside other text.
        let assigned = arg.split_once('=').filter(|(name, _)| is_name(name) && names_secret(name));
        let is_one_value = |(name, value): &(&str, &str)| name.starts_with('-') || !value.contains(' ');
        parts.extend(
            assigned.filter(is_one_value).filter(|(name, value)| !is_path(name, value)).map(|it| Credential(it.1)),
        );
        before = arg;
    }
    parts
}

fn after_option<'a>(option: &str, value: &'a str) -> Option<Private<'a>> {
    if !option.starts_with('-') || !is_name(option) || value.starts_with('-') || is_path(option, value) {
        return None;
    }
    let has = |is_of_kind: fn(&u8) -> bool| value.as_bytes().iter().any(is_of_kind);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    let looks_like_password = value.len() >= 8 && is_mixed && !value.contains([' ', '/', '.', '=']);
    // `-p` gives a password, a port or a package.
    let is_port = value.chars().all(|c| c.is_ascii_digit() || ".:".contains(c));
    let may_be_password =
        option.eq_ignore_ascii_case("-p") && !(is_port || value.starts_with('@') || value.contains("mcp"));
    if names_secret(option) {
        Some(Credential(value))
    } else {
        (looks_like_password || may_be_password).then_some(Doubtful(value))
    }
}

/// Secrets that their surroundings or their looks give away.
pub(super) fn in_text(text: &str) -> Vec<Private<'_>> {
    let after = |scheme| text.split_once(scheme).and_then(|(_, rest)| rest.split([' ', '"', '\'', '\\']).next());
    let named = text.match_indices(['=', ':']).filter_map(|(at, _)| named_value(text, at));
    let words = || text.split(|c: char| c.is_whitespace() || QUOTES[..2].contains(&c));
    let sure = ["Bearer ", "Basic "]
        .into_iter()
        .filter_map(after)
        .chain(named)
        .chain(words().filter_map(password_before_host));
    let pieces =
        words().filter(|word| !holds_path(word)).flat_map(|word| without_revision(word).split(|c| !is_in_key(c)));
    sure.map(Credential).chain(pieces.filter_map(by_looks)).collect()
}

/// The value after the `=` or `:` at `at`, if the name before that is a secret's.
fn named_value(text: &str, at: usize) -> Option<&str> {
    let (before, after) = (text.get(..at)?.trim_end_matches(QUOTES), text.get(at + 1..)?.trim_start());
    let name = before.rsplit(|c| !is_in_key(c)).next()?;
    let is_quoted = after.starts_with(QUOTES);
    // Unquoted, a colon is also how an image is given its tag, and a host its port.
    let is_header =
        ["authorization", "cookie", "x-", "api"].iter().any(|start| name.to_ascii_lowercase().starts_with(start));
    if !names_secret(name) || !(is_quoted || is_header || text.get(at..)?.starts_with('=')) {
        return None;
    }
    let value = after.trim_start_matches(QUOTES).split(QUOTES).next()?;
    let value = if is_header { without_scheme(value) } else { value };
    let value = if is_quoted { value } else { value.split([' ', '&', ';', '\n']).next()? };
    Some(value).filter(|value| value.len() >= SHORTEST_INSIDE && !is_path(name, value))
}

/// "Token abc" gives "abc".
fn without_scheme(value: &str) -> &str {
    let is_scheme = |word: &str| word.len() <= 10 && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
    value.split_once(' ').filter(|(scheme, _)| is_scheme(scheme)).map_or(value, |(_, key)| key)
}

pub(super) fn url_password(text: &str) -> Option<&str> {
    let (user, password) = text.split_once("://")?.1.split([' ', '?']).next()?.rsplit_once('@')?.0.split_once(':')?;
    // As in https://host:8080/@team/mcp.
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    Some(password).filter(|_| !password.is_empty() && !user.contains('/') && !is_port)
}

/// In a URL, or as MySQL's `root:pw@tcp(host)` and Oracle's `scott/pw@host`.
fn password_before_host(word: &str) -> Option<&str> {
    if word.contains("://") {
        return url_password(word);
    }
    let (login, host) = word.rsplit_once('@')?;
    let (user, password) = login.split_once([':', '/'])?;
    let is_user = !user.is_empty() && !user.contains(['.', '@']) && !["npm", "jsr", "github"].contains(&user);
    Some(password).filter(|_| is_user && !is_revision(host) && !holds_path(word))
}

/// What follows the `@` of a package or an image.
fn is_revision(text: &str) -> bool {
    let text = text.split(['#', '/']).next().unwrap_or(text);
    let is_number = text.trim_start_matches(['v', '^', '~']).starts_with(|c: char| c.is_ascii_digit())
        && text.matches('.').count() < 3;
    let is_commit = text.len() == 40 && text.chars().all(|c| c.is_ascii_hexdigit());
    is_number
        || is_commit
        || text.starts_with("sha256:")
        || ["latest", "next", "main", "master", "beta"].contains(&text)
}

fn without_revision(word: &str) -> &str {
    word.rsplit_once('@').filter(|(_, end)| is_revision(end) && !word.contains('?')).map_or(word, |(start, _)| start)
}

/// Folders often have random names.
fn holds_path(word: &str) -> bool {
    word.starts_with("file:") || word.split('=').any(looks_like_path)
}

fn by_looks(piece: &str) -> Option<Private<'_>> {
    let is_random = |run: &str| {
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        run.len() >= 16
            && (run.contains(|c: char| c.is_ascii_digit()) || (capitals * 3 > run.len() && capitals < run.len()))
    };
    let is_uuid = piece.len() == 36 && piece.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let runs = || piece.split(|c: char| !c.is_ascii_alphanumeric());
    if KEY_STARTS.iter().any(|start| piece.starts_with(start)) && runs().any(|run| run.len() >= 14) {
        Some(Credential(piece))
    } else {
        (is_uuid || runs().any(is_random)).then_some(Doubtful(piece))
    }
}

const fn is_in_key(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.')
}

fn is_name(text: &str) -> bool {
    text.chars().all(is_in_key)
}
