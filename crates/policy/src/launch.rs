//! How an MCP server is reached, and which parts of that are secret.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use self::spotting::{Private, in_command_line, in_setting, in_text, url_password};

mod masking;
mod names;
mod spotting;

pub use masking::mask_credentials;

const MASK: &str = "•••";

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
                command: mask(command),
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
            Self::Command { command, args, variables, .. } => {
                let in_variables =
                    variables.iter().flat_map(|variable| in_setting(variable, names::is_plain(variable)));
                in_command_line([command].into_iter().chain(args)).into_iter().chain(in_variables).collect()
            }
            Self::Address { url, headers } => {
                in_text(url).into_iter().chain(headers.iter().flat_map(|header| in_setting(header, false))).collect()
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
