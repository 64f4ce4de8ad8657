//! Listed names: `<prefix>_<name>`, portable and unique.

use std::collections::HashSet;

use keylend_policy::registry;
use keylend_store::Pinned;
use sha2::{Digest, Sha256};

const LONGEST: usize = 64;
pub(crate) const LONGEST_PREFIX: usize = 32;

pub(crate) const fn is_portable(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// A source's name as a prefix: "My files" gives "My_files".
pub(crate) fn prefix_from(name: &str) -> String {
    let words: Vec<&str> = name.split(|c| !is_portable(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "server".into() } else { words.join("_").chars().take(LONGEST_PREFIX).collect() }
}

pub(crate) struct Namer<'a> {
    prefix: &'a str,
    taken: HashSet<(Pinned, String)>,
}

impl<'a> Namer<'a> {
    /// Keylend's own tools are taken too, even those that nobody has yet.
    pub fn new(prefix: &'a str, taken: impl IntoIterator<Item = (Pinned, String)>) -> Self {
        let own = [("keylend", &[registry::WHOAMI][..]), ("db", registry::LOCAL), ("prorm", registry::ACCOUNT)];
        let own = own
            .into_iter()
            .flat_map(|(prefix, tools)| tools.iter().map(move |tool| format!("{prefix}_{}", tool.suffix)));
        Self { prefix, taken: own.map(|name| (Pinned::Tool, name)).chain(taken).collect() }
    }

    /// A name that is too long or taken ends in a digest of the original, so it is the same however often it is made.
    pub fn name(&mut self, offer: Pinned, original: &str) -> String {
        let whole = if self.prefix.is_empty() { original.to_owned() } else { format!("{}_{original}", self.prefix) };
        let plain: String = whole.chars().map(|c| if is_portable(c) { c } else { '_' }).collect();
        let marked = |attempt: u32| {
            let digest =
                hex::encode(Sha256::new().chain_update(original).chain_update(attempt.to_be_bytes()).finalize());
            format!("{plain:.room$}_{digest:.6}", room = LONGEST - 7)
        };
        let mut choices =
            std::iter::once(plain.clone()).filter(|name| (1..=LONGEST).contains(&name.len())).chain((0..).map(marked));
        choices.find(|name| self.taken.insert((offer, name.clone()))).unwrap_or_default()
    }
}
