//! The definitions that are mounted together.

use std::collections::BTreeMap;

use crate::document::{self, Node};
use crate::reader::{self, Read};
use crate::{Defect, Defects, Definition, Refusal, Value};

/// Every entity has tools of these names.
pub const RESERVED_NAMES: [&str; 4] = ["create", "events", "get", "list"];
pub(crate) const MOST_DEFECTS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog(BTreeMap<String, BTreeMap<u32, Definition>>);

impl Catalog {
    /// Each file is its name and its text. Every defect of every file is reported, up to 200.
    pub fn load<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Defects> {
        let read = |(file, text)| (file, document::parse(text).map_or_else(Read::failed, |root| reader::read(&root)));
        let files: Vec<(&str, Read)> = files.into_iter().map(read).collect();
        // A file whose entity is not known may be the one that a reference means.
        let entities: Option<Vec<String>> =
            files.iter().map(|(_, read)| Some(read.identity.as_ref()?.0.clone())).collect();
        let (mut catalog, mut all_defects, mut defined_in) = (Self::default(), Vec::new(), BTreeMap::new());
        for (file, Read { identity, definition, mut defects, targets }) in files {
            if let Some((entity, version, line)) = identity
                && let Some(other) = defined_in.insert((entity.clone(), version), file)
            {
                let message = format!("version {version} of “{entity}” is also defined in {other}");
                defects.push(Defect::new(line, "entity", "duplicate_definition", &message));
            }
            let is_absent = |target: &String| entities.as_ref().is_some_and(|entities| !entities.contains(target));
            defects.extend(targets.into_iter().filter(|(target, _)| is_absent(target)).map(|(_, defect)| defect));
            defects.sort_by_key(|defect| defect.line);
            all_defects.extend(defects.into_iter().map(|defect| defect.in_file(file)));
            definition.into_iter().for_each(|definition| catalog.add(definition));
        }
        all_defects.truncate(MOST_DEFECTS);
        if all_defects.is_empty() { Ok(catalog) } else { Err(Defects(all_defects)) }
    }

    pub fn add(&mut self, definition: Definition) {
        self.0.entry(definition.entity.clone()).or_default().insert(definition.version, definition);
    }

    pub fn entities(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Oldest first.
    pub fn versions(&self, entity: &str) -> impl DoubleEndedIterator<Item = &Definition> + use<'_> {
        self.0.get(entity).into_iter().flat_map(BTreeMap::values)
    }

    pub fn find(&self, entity: &str, version: u32) -> Result<&Definition, Refusal> {
        let found = self.0.get(entity).and_then(|versions| versions.get(&version));
        found.ok_or_else(|| Refusal::EntityNotRegistered { entity: entity.into(), version })
    }
}

impl Definition {
    /// The whole of it, as JSON.
    pub fn snapshot(&self) -> String {
        // Its keys are all text, so it always serialises.
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn from_snapshot(json: &str) -> Option<Self> {
        reader::read(&Node::from(Value::parse(json).ok()?)).definition
    }
}
