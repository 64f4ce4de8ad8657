//! What is wrong with a definition, and where.

use std::fmt;

use keylend_policy::text::{counted, reveal, shorten};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(export)]
pub struct Defect {
    pub file: String,
    /// From 1.
    pub line: usize,
    /// The keys that lead to it: "operations.approve.transitions[0].to". Empty for a file that can't be read.
    pub path: String,
    /// Such as "unknown_to_state".
    pub kind: &'static str,
    pub message: String,
}

impl Defect {
    pub(crate) fn new(line: usize, path: &str, kind: &'static str, message: &str) -> Self {
        let (path, message) = (reveal(&shorten(path, 200)), reveal(&shorten(message, 500)));
        Self { file: String::new(), line, path, kind, message }
    }

    pub(crate) fn unreadable(line: usize, message: &str) -> Self {
        Self::new(line, "", "unreadable", message)
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: reveal(file), ..self }
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, path, kind, message } = self;
        write!(out, "{file}, line {line}{}{path}: {message} ({kind})", if path.is_empty() { "" } else { ", " })
    }
}

/// In the order of their files and lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Defects(pub Vec<Defect>);

impl fmt::Display for Defects {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at_least = if self.0.len() >= crate::catalog::MOST_DEFECTS { "at least " } else { "" };
        write!(out, "The definition has {at_least}{}:", counted(self.0.len() as u64, "problem"))?;
        self.0.iter().try_for_each(|defect| write!(out, "\n  {defect}"))
    }
}

impl std::error::Error for Defects {}
