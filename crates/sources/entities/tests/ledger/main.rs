//! The kernel and the store together, with recordings taken at their word.
#![cfg(test)]

mod examples;
mod retries;

use keylend_entities::{Call, Ledger, Refusal};
use keylend_kernel::Catalog;
use serde::Serialize;
use serde_json::{Value, json};
use tempfile::TempDir;

struct Office {
    catalog: Catalog,
    ledger: Ledger,
    folder: TempDir,
}

fn as_json(value: impl Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap()
}

fn exact(input: &Value) -> keylend_kernel::Value {
    keylend_kernel::Value::parse(&input.to_string()).unwrap()
}

/// `changes` are laid over `input`, and over its recording where they name one of its keys.
fn with(input: &Value, changes: Value) -> Value {
    let mut input = input.clone();
    for (key, value) in changes.as_object().unwrap() {
        let is_recorded = ["record_id", "recorded_at", "actor", "correlation"].contains(&key.as_str());
        (if is_recorded { &mut input["recording"] } else { &mut input })[key] = value.clone();
    }
    input
}

fn input(id: &str, record_id: &str, rest: Value) -> Value {
    with(
        &json!({"id": id, "recording": {"record_id": record_id, "recorded_at": "2026-08-31T10:00:00Z", "actor": null}}),
        rest,
    )
}

impl Office {
    fn of(texts: &[&str]) -> Self {
        let (folder, catalog) =
            (tempfile::tempdir().unwrap(), Catalog::load(texts.iter().map(|text| ("it", *text))).unwrap());
        Self { catalog, ledger: Ledger::at(folder.path().join("store/entities.db")), folder }
    }

    fn call(&self, tool: &str, input: &Value) -> Result<Value, Refusal> {
        let (entity, tool) = tool.split_once('.').unwrap();
        let versions: Vec<u32> = self.catalog.versions(entity).map(|definition| definition.version).collect();
        match tool {
            "get" => self.ledger.get(entity, input["id"].as_str().unwrap()).map(as_json),
            "list" => self.ledger.read(|books| books.list(entity, &exact(input), &["out", "back"])).map(as_json),
            "events" => self.ledger.read(|books| books.events(entity, &exact(input))).map(as_json),
            _ => self.ledger.commit(&self.catalog, &Call::read(entity, tool, &exact(input), &versions)?).map(as_json),
        }
    }

    fn done(&self, tool: &str, input: &Value) -> Value {
        self.call(tool, input).unwrap()
    }

    /// "store revision_conflict"
    fn refused(&self, tool: &str, input: &Value) -> String {
        let refusal = self.call(tool, input).unwrap_err();
        format!("{} {}", refusal.by(), refusal.kind())
    }
}
