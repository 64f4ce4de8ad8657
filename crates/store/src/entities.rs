//! A set of entity definitions, as a source keeps them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntitiesRecord {
    pub files: Vec<DefinitionFile>,
    /// Snapshots of the versions that records still keep and the files no longer define.
    pub retired: Vec<String>,
    pub filled: Filled,
    /// From "refund.create" to "refund_create".
    pub listed_names: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DefinitionFile {
    /// Absent for the sample.
    pub path: Option<PathBuf>,
    pub name: String,
    /// As it was when the owner loaded it.
    pub text: String,
}

/// The arguments that Keylend fills in, besides `actor` and `actor_role`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(export)]
pub struct Filled {
    /// With who is acting.
    pub actor: Vec<String>,
    /// With "agent" or "human".
    pub role: Vec<String>,
}

impl EntitiesRecord {
    pub fn entities(&self) -> BTreeSet<&str> {
        self.listed_names.keys().filter_map(|dotted| Some(dotted.split_once('.')?.0)).collect()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().filter_map(|file| file.path.clone()).collect()
    }
}

impl Filled {
    /// A list that is empty stays as it was.
    #[must_use]
    pub fn over(self, earlier: &Self) -> Self {
        let kept = |new: Vec<String>, old: &[String]| if new.is_empty() { old.to_vec() } else { new };
        Self { actor: kept(self.actor, &earlier.actor), role: kept(self.role, &earlier.role) }
    }

    pub fn actors(&self) -> impl Iterator<Item = &str> {
        ["actor"].into_iter().chain(self.actor.iter().map(String::as_str))
    }

    pub fn roles(&self) -> impl Iterator<Item = &str> {
        ["actor_role"].into_iter().chain(self.role.iter().map(String::as_str))
    }

    pub fn has(&self, argument: &str) -> bool {
        self.actors().chain(self.roles()).any(|name| name == argument)
    }
}
