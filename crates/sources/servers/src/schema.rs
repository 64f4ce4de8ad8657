//! Input schemas that every AI app accepts. Some refuse the whole list over one that is not a plain object.

use keylend_wire::{Members, array, quoted};

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
/// References may go round in a circle, or multiply.
const MOST_BRANCHES: usize = 200;

#[derive(Default)]
struct Merged {
    /// Each property, with every schema that a branch gives it.
    properties: Vec<(String, Vec<String>)>,
    required: Vec<String>,
    branches: usize,
}

/// A plain schema keeps its text. Otherwise its branches are merged, which allows no less: the server still checks.
pub(crate) fn plain<'a>(mut schema: Members<'a>) -> Members<'a> {
    let is_mixed = COMBINATORS.iter().chain(&["$ref"]).any(|key| schema.get(key).is_some());
    if is_mixed {
        let mut merged = Merged::default();
        merged.add(&schema, &schema, true);
        let either = |(name, schemas): (String, Vec<String>)| match &schemas[..] {
            [only] => (name, only.clone()),
            several => (name, Members::default().with("anyOf", array(several)).json()),
        };
        schema.retain(|key, _| !COMBINATORS.contains(&key) && key != "$ref");
        schema.set("properties", Members::from_iter(merged.properties.into_iter().map(either)).json());
        schema.set("required", array(merged.required.iter().map(|name| quoted(name))));
    }
    well_formed(schema)
}

/// What a strict AI app demands of an input or an output schema.
pub(crate) fn well_formed(mut schema: Members<'_>) -> Members<'_> {
    schema.retain(|key, json| match key {
        "properties" => json.starts_with('{'),
        "required" => serde_json::from_str::<Vec<String>>(json).is_ok(),
        _ => true,
    });
    // `true` and `false` are schemas, but the official client takes only objects here.
    let as_object = |(name, json)| match json {
        "false" => (name, r#"{"not":{}}"#),
        json => (name, if json.starts_with('{') { json } else { "{}" }),
    };
    let properties = schema.object("properties").unwrap_or_default();
    if properties.iter().any(|(_, json)| !json.starts_with('{')) {
        let mended = Members::from_iter(properties.iter().map(as_object)).json();
        schema.set("properties", mended);
    }
    schema.with("type", r#""object""#)
}

impl Merged {
    fn add(&mut self, root: &Members<'_>, branch: &Members<'_>, always_applies: bool) {
        self.branches += 1;
        if self.branches > MOST_BRANCHES {
            return;
        }
        for (name, schema) in branch.object("properties").unwrap_or_default().iter() {
            match self.properties.iter_mut().find(|(known, _)| known == name) {
                Some((_, schemas)) if schemas.iter().any(|known| known == schema) => {}
                Some((_, schemas)) => schemas.push(schema.into()),
                None => self.properties.push((name.into(), vec![schema.into()])),
            }
        }
        for name in branch.read::<Vec<String>>("required").filter(|_| always_applies).unwrap_or_default() {
            if !self.required.contains(&name) {
                self.required.push(name);
            }
        }
        if let Some(target) = branch.text("$ref").and_then(|pointer| pointed_at(root, pointer.strip_prefix("#/")?)) {
            self.add(root, &target, always_applies);
        }
        for key in COMBINATORS {
            for inner in branch.items(key).unwrap_or_default().into_iter().filter_map(Members::of) {
                self.add(root, &inner, always_applies && key == "allOf");
            }
        }
    }
}

fn pointed_at(root: &Members<'_>, pointer: &str) -> Option<Members<'static>> {
    pointer.split('/').try_fold(root.clone().into_owned(), |within, key| Some(within.object(key)?.into_owned()))
}
