//! Blanking a server's keys in what it says.

use std::borrow::Cow;
use std::cmp::Reverse;

use keylend_wire::quoted;

const MASK: &str = "•••";
/// Anything shorter could turn up by chance.
const SHORTEST: usize = 8;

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
#[derive(Default)]
pub(crate) struct Secrets {
    plain: Vec<String>,
    /// As they may stand inside a JSON string, or inside JSON that is itself a string.
    escaped: Vec<String>,
}

impl Secrets {
    pub fn keep(&mut self, secret: &str) {
        if secret.len() < SHORTEST || self.plain.iter().any(|known| known == secret) {
            return;
        }
        self.plain.push(secret.into());
        // Blanking digits could break a number, and with it the message.
        if secret.parse::<f64>().is_err() {
            let once = spellings(secret);
            self.escaped.extend(once.iter().flat_map(|spelling| spellings(spelling)));
            self.escaped.extend(once);
        }
        for list in [&mut self.plain, &mut self.escaped] {
            list.sort_unstable_by(|left, right| (Reverse(left.len()), left).cmp(&(Reverse(right.len()), right)));
            list.dedup();
        }
    }

    pub fn blank_json<'a>(&self, json: &'a str) -> Cow<'a, str> {
        blanked(json, &self.escaped)
    }

    pub fn blank_text(&self, text: &str) -> String {
        blanked(&blanked(text, &self.plain), &self.escaped).into_owned()
    }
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
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
        return HABITS.map(|_| text.to_owned());
    }
    HABITS.map(|habit| text.chars().map(|c| habit(c).unwrap_or_else(|| required(c))).collect())
}

fn coded(character: char) -> String {
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat()
}
