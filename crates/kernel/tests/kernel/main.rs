#![cfg(test)]

mod conditions;
mod decisions;
mod defects;
mod documents;

use keylend_kernel::{Catalog, Defect, Definition, Value};

const LIFECYCLE: &str = "lifecycle: {initial: a, states: [a, b]}";

fn json(text: &str) -> Value {
    Value::parse(text).unwrap()
}

fn load(text: &str) -> Definition {
    let catalog = Catalog::load([("it.yaml", text)]).unwrap_or_else(|defects| panic!("{defects}\n{text}"));
    let definition = catalog.versions(catalog.entities().next().unwrap()).next().unwrap().clone();
    assert_eq!(Definition::from_snapshot(&definition.snapshot()).as_ref(), Some(&definition));
    definition
}

fn defects(text: &str) -> Vec<Defect> {
    Catalog::load([("it.yaml", text)]).err().map(|defects| defects.0).unwrap_or_default()
}

/// With one operation, `go`, from `a` to `b`.
fn with_go(fields: &str, go: &str) -> String {
    format!(
        "entity: it\nschema: {{fields: {{{fields}}}}}\n{LIFECYCLE}\noperations:\n  go: {{transitions: [{{from: a, to: b}}], {go}}}\n"
    )
}
