//! Listed names: `<prefix>_<name>`, portable, and unique among all sources.

use std::collections::HashSet;

use keylend_policy::registry;
use keylend_policy::text::is_portable;
use sha2::{Digest, Sha256};

use crate::database::json_at;
use crate::{Pinned, Records, StoreError};

const LONGEST: usize = 64;

impl Records<'_> {
    /// The listed names of every other source.
    pub fn names_listed_elsewhere(&self, source_id: &str) -> Result<Vec<(Pinned, String)>, StoreError> {
        let mut names = self.query("SELECT offer, listed_name FROM pins WHERE source != ?", [source_id], |row| {
            Ok((json_at(row, "offer")?, row.get("listed_name")?))
        })?;
        let sources = self.sources()?;
        let entities = sources.iter().filter(|source| source.id != source_id).filter_map(|source| source.entities());
        names.extend(entities.flat_map(|record| record.listed_names.values()).map(|name| (Pinned::Tool, name.clone())));
        Ok(names)
    }
}

pub struct Namer<'a> {
    prefix: &'a str,
    taken: HashSet<(Pinned, String)>,
}

impl<'a> Namer<'a> {
    /// Keylend's own tools are taken too, even those that nobody has yet.
    pub fn new(prefix: &'a str, taken: impl IntoIterator<Item = (Pinned, String)>) -> Self {
        let own = [
            ("keylend", &[registry::WHOAMI][..]),
            ("db", registry::LOCAL),
            ("docs", registry::DOCS),
            ("prorm", registry::ACCOUNT),
        ];
        let own = own
            .into_iter()
            .flat_map(|(prefix, tools)| tools.iter().map(move |tool| format!("{prefix}_{}", tool.suffix)));
        Self { prefix, taken: own.map(|name| (Pinned::Tool, name)).chain(taken).collect() }
    }

    pub fn reserve(&mut self, offer: Pinned, name: &str) {
        self.taken.insert((offer, name.into()));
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
