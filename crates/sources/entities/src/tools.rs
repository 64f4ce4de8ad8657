//! The tools of an entity, with schemas that follow from its definitions.

use std::collections::BTreeSet;
use std::sync::Arc;

use keylend_gate::{Offer, Tool};
use keylend_kernel::{Catalog, Definition, Map, Operation, RESERVED_NAMES, Value};
use keylend_policy::registry;
use keylend_policy::text::shorten;
use keylend_store::Filled;

use crate::reading::{LONGEST_PAGE, PAGE};

const CONFIRM: &str = "confirm";
const FILLED: &str = "Keylend fills this in. Leave it out.";

/// "refund.approve", and so on, sorted.
pub(crate) fn dotted_names(catalog: &Catalog) -> BTreeSet<String> {
    let of = |entity| {
        let operations =
            catalog.versions(entity).flat_map(|definition| definition.operations.keys().map(String::as_str));
        operations.chain(RESERVED_NAMES).map(move |tool| format!("{entity}.{tool}"))
    };
    catalog.entities().flat_map(of).collect()
}

pub(crate) fn states<'a>(catalog: &'a Catalog, entity: &str) -> Vec<&'a str> {
    let (all, mut seen) =
        (catalog.versions(entity).flat_map(|definition| &definition.lifecycle.states), BTreeSet::new());
    all.filter(|state| seen.insert(*state)).map(String::as_str).collect()
}

pub(crate) struct Describer<'a> {
    pub catalog: &'a Catalog,
    pub entity: &'a str,
    /// The versions in which a record may be created.
    pub current: &'a [u32],
    pub filled: &'a Filled,
}

struct Described {
    description: String,
    properties: Vec<(&'static str, Value)>,
    required: Vec<&'static str>,
    destroys: bool,
}

impl Describer<'_> {
    /// `tool` is "get", "approve" or the like.
    pub fn tool(&self, tool: &str, name: String, alias: String) -> Arc<Tool> {
        let reads = matches!(tool, "get" | "list" | "events");
        let Described { description, properties, required, destroys } = match tool {
            "create" => self.create(),
            "get" => self.get(),
            "list" => self.list(),
            "events" => self.events(),
            operation => self.operation(operation),
        };
        let confirm_key = properties.iter().any(|(key, _)| *key == CONFIRM).then_some(CONFIRM);
        let hints = [
            ("readOnlyHint", reads.into()),
            ("idempotentHint", reads.into()),
            ("destructiveHint", destroys.into()),
            ("openWorldHint", false.into()),
        ];
        let definition = Value::from([
            ("name", name.as_str().into()),
            ("title", name.as_str().into()),
            ("description", description.as_str().into()),
            ("inputSchema", object(properties, &required)),
            ("outputSchema", [("type", "object".into())].into()),
            ("annotations", hints.into()),
        ]);
        let rules = if reads { registry::ENTITY_READS } else { registry::ENTITY_WRITES };
        Arc::new(Tool {
            offer: Offer::Tool,
            name,
            alias: Some(alias),
            rules,
            confirm_key,
            definition: definition.to_string(),
        })
    }

    fn id(&self) -> (&'static str, Value) {
        ("id", text(&format!("The {}'s id.", self.entity)))
    }

    fn get(&self) -> Described {
        let description = format!("Gives one {} as it stands: its state, revision and fields.", self.entity);
        Described { description, properties: vec![self.id()], required: vec!["id"], destroys: false }
    }

    fn list(&self) -> Described {
        let states = states(self.catalog, self.entity).into_iter().collect();
        let properties = vec![
            ("state", [("type", "string".into()), ("enum", states)].into()),
            ("prefix", text("Only ids that start with this.")),
            ("after", text("The \"next\" of the page before.")),
            ("limit", whole(1, &format!("{PAGE} unless given, and {LONGEST_PAGE} at most."))),
        ];
        let description = format!(
            "Lists the ids of {} records, sorted. When there are more, the result has \"next\", and at first \"total\".",
            self.entity
        );
        Described { description, properties, required: Vec::new(), destroys: false }
    }

    fn events(&self) -> Described {
        let description = format!(
            "Gives the events of one {}, oldest first. When there are more, the result has \"next\".",
            self.entity
        );
        let properties =
            vec![self.id(), ("after", whole(0, "Only events after this revision, such as a page's \"next\"."))];
        Described { description, properties, required: vec!["id"], destroys: false }
    }

    fn create(&self) -> Described {
        let definitions = || self.catalog.versions(self.entity).filter(|found| self.current.contains(&found.version));
        let initial = definitions().next_back().map(|newest| newest.lifecycle.initial.as_str()).unwrap_or_default();
        let properties = vec![
            ("id", text(&format!("An id of your choosing, which no other {} has.", self.entity))),
            ("version", [("type", "integer".into()), ("enum", self.current.iter().copied().collect())].into()),
            ("fields", any_of(definitions().map(|definition| definition.schema.json_schema()))),
            recording(),
        ];
        let required = ["id", "fields", "recording"].into_iter().chain((self.current.len() > 1).then_some("version"));
        let description = format!("Creates one {}, in the state {initial} at revision 1.", self.entity);
        Described { description, properties, required: required.collect(), destroys: false }
    }

    fn operation(&self, name: &str) -> Described {
        let versions: Vec<(&Definition, &Operation)> =
            self.catalog.versions(self.entity).filter_map(|found| Some((found, found.operations.get(name)?))).collect();
        let transitions = versions.iter().flat_map(|(_, operation)| &operation.transitions);
        let moves: BTreeSet<_> =
            transitions.map(|way| format!("from {} to {}", way.from.join(" or "), way.to)).collect();
        let rules = versions.iter().flat_map(|(_, operation)| &operation.preconditions);
        let rules: BTreeSet<_> = rules
            .filter_map(|rule| Some(format!(" Rule: {}.", rule.message.as_ref()?.trim_end_matches('.'))))
            .collect();
        let description = format!(
            "Runs {name} on one {}, taking it {}.{} It waits for the owner's approval if it sets fields, is final, or is only for a human.",
            self.entity,
            shorten(&Vec::from_iter(moves).join(", or "), 400),
            shorten(&String::from_iter(rules), 600),
        );
        let properties = vec![
            self.id(),
            ("expected_revision", whole(1, "The revision that you last saw.")),
            ("arguments", any_of(versions.iter().map(|(_, operation)| self.arguments(operation)))),
            recording(),
            (CONFIRM, described("string", "Leave this out, unless a reply told you to call again with it.")),
        ];
        let destroys = versions.iter().any(|(definition, operation)| {
            definition.lifecycle.states.iter().any(|state| definition.destroys(operation, state))
        });
        Described {
            description,
            properties,
            required: vec!["id", "expected_revision", "arguments", "recording"],
            destroys,
        }
    }

    /// What the host fills in is accepted, whatever it is, and never required.
    fn arguments(&self, operation: &Operation) -> Value {
        let mut schema = operation.arguments.clone();
        let filled: Vec<_> =
            schema.fields.extract_if(.., |name, _| self.filled.has(name)).map(|(name, _)| name).collect();
        let mut schema = schema.json_schema();
        if let Value::Map(members) = &mut schema
            && let Some(Value::Map(properties)) = members.get_mut("properties")
        {
            properties.extend(filled.into_iter().map(|name| (name, described("string", FILLED))));
        }
        schema
    }
}

fn described(kind: &str, description: &str) -> Value {
    [("type", kind.into()), ("description", description.into())].into()
}

fn text(description: &str) -> Value {
    [("type", "string".into()), ("minLength", 1.into()), ("description", description.into())].into()
}

fn whole(least: u32, description: &str) -> Value {
    [("type", "integer".into()), ("minimum", least.into()), ("description", description.into())].into()
}

fn recording() -> (&'static str, Value) {
    let properties = vec![
        (
            "record_id",
            text("New for each call, such as a UUID. Repeating a call with the same one does not do it twice."),
        ),
        ("recorded_at", described("string", FILLED)),
        ("actor", [("anyOf", ["string", "null"].map(|kind| described(kind, FILLED)).into_iter().collect())].into()),
        ("correlation", text("Ties related calls together.")),
        ("causation", text("What led to this call.")),
    ];
    ("recording", object(properties, &["record_id"]))
}

fn object(properties: Vec<(&str, Value)>, required: &[&str]) -> Value {
    let properties = Value::Map(properties.into_iter().map(|(key, schema)| (key.into(), schema)).collect());
    let members = [("type", "object".into()), ("properties", properties), ("additionalProperties", false.into())];
    let required = (!required.is_empty()).then(|| ("required", required.iter().copied().collect()));
    Value::Map(members.into_iter().chain(required).map(|(key, value)| (key.into(), value)).collect::<Map>())
}

fn any_of(schemas: impl Iterator<Item = Value>) -> Value {
    match <[Value; 1]>::try_from(Vec::from_iter(schemas)) {
        Ok([only]) => only,
        Err(several) => [("anyOf", Value::List(several))].into(),
    }
}
