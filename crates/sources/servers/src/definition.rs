//! A server's definition, as AI apps get it.

use keylend_policy::ToolKind;
use keylend_store::{PinHead, Pinned};
use keylend_wire::{Members, array, canonical, quoted};
use sha2::{Digest, Sha256};

use crate::schema;

pub(crate) const CONFIRM_KEYS: [&str; 2] = ["confirm", "keylend_confirm"];
const CONFIRM_SCHEMA: &str = r#"{"type":"string","description":"Leave out, unless an earlier reply to this same call gave you a value for it."}"#;

pub(crate) fn digest(definition: &str) -> [u8; 32] {
    Sha256::digest(canonical(definition)).into()
}

pub(crate) fn claimed_kind(offer: Pinned, definition: &str) -> ToolKind {
    let definition = Members::of(definition).unwrap_or_default();
    let hints = definition.object("annotations").unwrap_or_default();
    match offer {
        Pinned::Tool => ToolKind::claimed(hints.read("readOnlyHint"), hints.read("destructiveHint")),
        Pinned::Prompt | Pinned::Instructions => ToolKind::Looks,
    }
}

/// Fills in what `head` lists, from the accepted definition. All that Keylend need not change stays as it was written.
pub(crate) fn list(head: &mut PinHead, accepted: &str) {
    let given = Members::of(accepted).unwrap_or_default();
    let mut listed = given.clone().with("name", quoted(&head.listed_name));
    // One member of the wrong type would make a strict AI app throw away every server's tools.
    listed.retain(|key, json| match key {
        "title" | "description" => json.starts_with('"'),
        "annotations" | "_meta" | "execution" => json.starts_with('{'),
        "icons" | "arguments" => json.starts_with('['),
        "outputSchema" => Members::of(json).is_some_and(|schema| schema.get("type") == Some(r#""object""#)),
        _ => true,
    });
    for key in ["icons", "arguments"] {
        if let Some(items) = listed.items(key).map(|items| array(items.into_iter().filter_map(without_nulls))) {
            listed.set(key, items);
        }
    }
    head.confirm_key = None;
    if head.offer == Pinned::Tool {
        let mut schema = schema::plain(given.object("inputSchema").unwrap_or_default());
        if head.kind == ToolKind::Changes {
            let [usual, spare] = CONFIRM_KEYS;
            let properties = schema.object("properties").unwrap_or_default();
            let key = if properties.get(usual).is_some() { spare } else { usual };
            let properties = properties.with(key, CONFIRM_SCHEMA).json();
            schema.set("properties", properties);
            head.confirm_key = Some(key.into());
        }
        listed.set("inputSchema", schema.json());
        if let Some(output) = listed.object("outputSchema").map(|output| schema::well_formed(output).json()) {
            listed.set("outputSchema", output);
        }
        let mut hints = given.object("annotations").unwrap_or_default();
        hints.retain(|key, json| match key {
            "title" => json.starts_with('"'),
            _ => !key.ends_with("Hint") || matches!(json, "true" | "false"),
        });
        if head.kind != claimed_kind(Pinned::Tool, accepted) {
            hints.set("readOnlyHint", (head.kind == ToolKind::Looks).to_string());
            hints.set("destructiveHint", (head.kind == ToolKind::Changes).to_string());
        }
        if !hints.is_empty() || listed.get("annotations").is_some() {
            listed.set("annotations", hints.json());
        }
    }
    head.listed = Some(listed.json());
}

/// Some servers write `null` for what is left out.
fn without_nulls(item: &str) -> Option<String> {
    let mut item = Members::of(item)?;
    item.retain(|_, json| json != "null");
    Some(item.json())
}
