//! What had to be made to hold our entry, so that taking the entry out can leave the file as it was.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::syntax::Document;

#[derive(Default, Serialize, Deserialize)]
pub(super) enum Before {
    #[default]
    Section,
    /// The servers' key was there with no value, written like this.
    Null(String),
    /// Or with nothing between braces that were on two lines.
    Empty(String),
    /// That was the whole text.
    EmptyRoot(String),
    NoSection,
    /// JSON with no value in it. The text before that value is still there, and its length is given.
    NoRoot(usize),
    /// This many of the folders above it were missing too.
    NoFile(usize),
}

impl Before {
    pub(super) fn of(document: &Document, section: &[&str]) -> Self {
        match (document.get(section), document.spelling(section)) {
            (Some(Value::Null), Some(spelling)) => Self::Null(spelling.into()),
            (Some(_), Some(spelling)) if is_open_braces(spelling) => Self::Empty(spelling.into()),
            (Some(_), _) => Self::Section,
            (None, _) if document.lacks_braces() => Self::NoRoot(document.text().len()),
            (None, _) if is_open_braces(document.text()) => Self::EmptyRoot(document.text().into()),
            (None, _) => Self::NoSection,
        }
    }

    /// Takes away what is now empty and was not there before. `None` if that is the file itself.
    pub(super) fn restore(&self, document: &Document, section: &[&str]) -> Option<String> {
        let is_empty = document.names(section).next().is_none();
        let tidied = match self {
            Self::Null(spelling) if is_empty => document.respelt(section, spelling, &Value::Null).ok(),
            Self::Empty(spelling) if is_empty => {
                document.respelt(section, spelling, &Value::Object(Default::default())).ok()
            }
            Self::EmptyRoot(_) | Self::NoSection | Self::NoRoot(_) | Self::NoFile(_) if is_empty => {
                document.without(section).ok().map(|(tidied, _)| tidied)
            }
            _ => None,
        };
        // A comment that was written there since is the person's.
        let marks = |document: &Document| document.text().matches(['#', '/']).count();
        let text = tidied.as_ref().filter(|tidied| marks(tidied) == marks(document)).unwrap_or(document).text();
        match self {
            Self::NoFile(_) if matches!(text.trim(), "" | "{}") => None,
            Self::EmptyRoot(before) if text.trim() == "{}" => Some(before.clone()),
            Self::NoRoot(length) => {
                let without_root = |root| text.rsplit_once(root).map(|(before, after)| [before, after].concat());
                let mut shorter = ["\r\n{}", "\n{}", "\r{}", "{}\n"].into_iter().filter_map(without_root);
                let is_bare = tidied.as_ref().is_some_and(|tidied| tidied.names(&[]).next().is_none());
                Some(shorter.find(|text| is_bare && text.len() == *length).unwrap_or_else(|| text.into()))
            }
            _ => Some(text.into()),
        }
    }
}

/// Taking a member out can't tell their line break from the one that adding it would have made.
fn is_open_braces(text: &str) -> bool {
    let inside = text.trim().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    inside.is_some_and(|inside| inside.trim().is_empty() && inside.contains(['\n', '\r']))
}
