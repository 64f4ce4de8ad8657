//! What a server has changed, for its owner to read before accepting it.

use std::collections::HashMap;

use keylend_policy::ToolKind;
use keylend_policy::text::{reveal, reveal_lines};
use keylend_store::{Pin, Pinned};
use keylend_wire::each_value;
use serde::Serialize;
use sha2::{Digest, Sha256};
use ts_rs::TS;

use crate::pinning;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct Change {
    /// Stands for this very definition, so that one which changes again can't be accepted unseen.
    pub id: String,
    pub offer: Pinned,
    pub name: String,
    pub is_new: bool,
    /// What it will count as once it is accepted.
    pub kind: ToolKind,
    pub differences: Vec<Difference>,
}

/// One value, never shortened: the end of a long description is where something would be hidden.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct Difference {
    /// "inputSchema › properties › path › description"
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    /// `None` unless it is withheld.
    pub fn of(pin: &Pin) -> Option<Self> {
        let (before, after) = (values(pin.accepted.as_deref()), values(pin.proposed.as_deref()));
        let mut old: HashMap<&str, &str> = before.iter().map(|(path, value)| (&**path, &**value)).collect();
        let difference = |path: &str, before: Option<&str>, after: Option<&str>| {
            (before != after).then(|| Difference {
                path: reveal(path),
                before: before.map(reveal_lines),
                after: after.map(reveal_lines),
            })
        };
        let mut differences: Vec<_> =
            after.iter().filter_map(|(path, value)| difference(path, old.remove(&**path), Some(value))).collect();
        differences.extend(before.iter().filter_map(|(path, _)| difference(path, old.remove(&**path), None)));
        Some(Self {
            id: id_of(pin)?,
            offer: pin.head.offer,
            name: reveal(&pin.head.name),
            is_new: pin.accepted.is_none(),
            kind: pinning::proposed_kind(pin),
            differences,
        })
    }
}

pub(crate) fn id_of(pin: &Pin) -> Option<String> {
    let digest = Sha256::new().chain_update([pin.head.offer as u8]).chain_update(pin.proposed.as_ref()?).finalize();
    Some(format!("{:.24}", hex::encode(digest)))
}

fn values(definition: Option<&str>) -> Vec<(String, String)> {
    let mut values = Vec::new();
    definition.inspect(|json| each_value(json, "", &mut |path, value| values.push((path.into(), value.into()))));
    values.retain(|(path, _)| path != "name");
    values
}
