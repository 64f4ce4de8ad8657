//! What a server's listed names start with.

use keylend_policy::text::is_portable;

pub(crate) const LONGEST_PREFIX: usize = 32;

/// A source's name as a prefix: "My files" gives "My_files".
pub(crate) fn prefix_from(name: &str) -> String {
    let words: Vec<&str> = name.split(|c| !is_portable(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "server".into() } else { words.join("_").chars().take(LONGEST_PREFIX).collect() }
}
