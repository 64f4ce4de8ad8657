//! Blanking a server's keys in what it says.

use std::borrow::Cow;
use std::cmp::Reverse;

use keylend_wire::quoted;

const MASK: &str = "•••";
/// Anything shorter could turn up by chance.
const SHORTEST: usize = 8;
const SHORTEST_IN_ERRORS: usize = 4;
const SHORTEST_IN_COMPLAINTS: usize = 16;

/// What the JSON writers of common languages escape, although they need not.
const HABITS: [fn(char) -> Option<String>; 7] = [
    |_| None,
    // Python, then PHP.
    |c| (!c.is_ascii()).then(|| coded(c)),
    |c| if c == '/' { Some(r"\/".into()) } else { (!c.is_ascii()).then(|| coded(c)) },
    // Swift, Go, then Gson.
    |c| (c == '/').then(|| r"\/".into()),
    |c| "<>&".contains(c).then(|| coded(c)),
    |c| "<>&='".contains(c).then(|| coded(c)),
    // .NET
    |c| ("<>&+'`\"".contains(c) || !c.is_ascii()).then(|| coded(c).to_uppercase().replace('U', "u")),
];

/// Each list has its longest first, so that a key which starts with another is blanked whole.
#[derive(Clone, Default)]
pub struct Secrets {
    in_errors: Vec<String>,
    in_messages: Vec<String>,
}

impl Secrets {
    /// Blanks it in all that the server says.
    pub fn keep(&mut self, secret: &str) {
        if secret.len() < SHORTEST || self.in_messages.iter().any(|known| known == secret) {
            return;
        }
        self.suspect(secret);
        // Blanking digits could break a number, and with it the message.
        if secret.parse::<f64>().is_err() {
            // A result often holds JSON inside a string, where it is escaped twice.
            let once = spellings(secret);
            add(&mut self.in_messages, once.iter().flat_map(|spelling| spellings(spelling)).chain(once.clone()));
        }
    }

    /// Blanks it only in the server's error output and its failed calls: it may be an id that results rightly hold.
    pub fn suspect(&mut self, text: &str) {
        if text.len() >= SHORTEST_IN_ERRORS {
            add(&mut self.in_errors, spellings(text).into_iter().chain([text.to_owned()]));
        }
    }

    pub(crate) fn blank_message<'a>(&self, json: &'a str) -> Cow<'a, str> {
        blanked(json, &self.in_messages)
    }

    /// For a failed call's answer, where a server is most likely to repeat its settings.
    pub(crate) fn blank_complaint(&self, json: &str) -> String {
        let is_distinct = |text: &&String| text.len() >= SHORTEST_IN_COMPLAINTS && text.parse::<f64>().is_err();
        blanked(json, &Vec::from_iter(self.in_errors.iter().filter(is_distinct).cloned())).into_owned()
    }

    pub(crate) fn blank_errors(&self, text: &str) -> String {
        blanked(text, &self.in_errors).into_owned()
    }
}

fn add(list: &mut Vec<String>, more: impl Iterator<Item = String>) {
    list.extend(more);
    list.sort_unstable_by(|left, right| (Reverse(left.len()), left).cmp(&(Reverse(right.len()), right)));
    list.dedup();
}

fn blanked<'a>(text: &'a str, secrets: &[String]) -> Cow<'a, str> {
    secrets
        .iter()
        .fold(text.into(), |text, secret| if text.contains(secret) { text.replace(secret, MASK).into() } else { text })
}

fn spellings(text: &str) -> [String; HABITS.len()] {
    let required = |c: char| {
        let quoted = quoted(c.encode_utf8(&mut [0; 4]));
        quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
    };
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~ ".contains(&byte)) {
        return HABITS.map(|_| text.to_owned());
    }
    HABITS.map(|habit| text.chars().map(|c| habit(c).unwrap_or_else(|| required(c))).collect())
}

fn coded(character: char) -> String {
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat()
}
