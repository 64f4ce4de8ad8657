//! From a document to a definition, noting every defect on the way.

mod fields;
mod operations;
mod place;
mod references;
mod rules;

use std::collections::HashSet;

use operations::INVALID_TEMPLATE;
use place::{Findings, Place};
use references::{Context, Site};

use crate::definition::{Creation, Lifecycle, Projection};
use crate::document::Node;
use crate::template::is_reference;
use crate::{Defect, Definition, RESERVED_NAMES, is_blank};

const KEYS: &[&str] =
    &["entity", "version", "schema", "lifecycle", "invariants", "create", "operations", "projections"];
const LONGEST_TOOL_NAME: usize = 128;

pub(crate) struct Read {
    /// Its entity and version, and the line that gives them.
    pub identity: Option<(String, u32, usize)>,
    /// Absent when there are defects.
    pub definition: Option<Definition>,
    pub defects: Vec<Defect>,
    pub targets: Vec<(String, Defect)>,
}

impl Read {
    pub fn failed(defect: Defect) -> Self {
        Self { identity: None, definition: None, defects: vec![defect], targets: Vec::new() }
    }
}

pub(crate) fn read(root: &Node) -> Read {
    let findings = Findings::default();
    let place = Place { node: root, path: String::new(), findings: &findings };
    if let Some(semantics) = place.given("semantics")
        && let Some(dialect) = semantics.node.text().filter(|dialect| dialect.starts_with("service/"))
    {
        let message = format!(
            "Keylend does not run the dialect {dialect}. To use this file, add Entity Runtime's `entity mcp` as a server"
        );
        return Read::failed(semantics.defect("unsupported_dialect", &message));
    }
    let definition = place.with_keys(KEYS).map(definition);
    let line = root.get("entity").map(|entity| entity.line);
    let identity = definition.as_ref().zip(line).map(|(found, line)| (found.entity.clone(), found.version, line));
    let (defects, targets) = (findings.defects.into_inner(), findings.targets.into_inner());
    Read { identity, definition: definition.filter(|_| defects.is_empty()), defects, targets }
}

fn definition(root: &Place<'_>) -> Definition {
    let entity = root.required("entity").and_then(|place| {
        place.text().inspect(|name| check_name(&place, name, "empty_entity_name", name.len() + ".events".len()))
    });
    let entity = entity.unwrap_or_default();
    let version = root.optional("version").and_then(|place| {
        let version = place.count()?;
        if version == 0 {
            place.report("zero_version", "versions start at 1");
        }
        Some(version)
    });
    let schema = fields::schema(root.required("schema"));
    let (lifecycle, states) = root.required("lifecycle").and_then(|place| lifecycle(&place)).unwrap_or_default();
    let context = |site| Context { site, fields: &schema, arguments: None };
    let emit = root.optional("create").and_then(|create| create.with_keys(&["emit"])?.optional("emit"));
    Definition {
        version: version.unwrap_or(1),
        lifecycle,
        invariants: root.each("invariants", |rule| rules::rule(rule, context(Site::Invariant))),
        create: Creation { emit: emit.and_then(|emit| operations::event(&emit, context(Site::Creation))) },
        operations: root.each_named("operations", |name, place| {
            check_name(place, name, "empty_operation_name", entity.len() + 1 + name.len());
            if RESERVED_NAMES.contains(&name) {
                place
                    .report("reserved_name", &format!("every entity already has a tool “{name}”. Choose another name"));
            }
            operations::operation(place, &schema, &states)
        }),
        projections: root.each_named("projections", |_, place| projection(place, context(Site::Invariant), &states)),
        entity,
        schema,
    }
}

/// It becomes part of a tool's name.
fn check_name(place: &Place<'_>, name: &str, if_blank: &'static str, tool_length: usize) {
    if is_blank(name) {
        place.report(if_blank, "the name must not be blank");
    } else if !name.chars().all(keylend_policy::text::is_portable) {
        place.report("invalid_name", "this name becomes a tool's, so it may have only A-Z, a-z, 0-9, _ and -");
    } else if tool_length > LONGEST_TOOL_NAME {
        place.report(
            "invalid_name",
            &format!("this would make a tool's name longer than {LONGEST_TOOL_NAME} characters"),
        );
    }
}

/// Empty when the lifecycle can't be read, and then no state is blamed.
#[derive(Default)]
struct States(HashSet<String>);

impl States {
    fn named(&self, place: &Place<'_>, kind: &'static str) -> Option<String> {
        let state = place.text()?;
        if !self.0.is_empty() && !self.0.contains(&state) {
            place.report(kind, &format!("“{state}” is not one of the lifecycle's states"));
        }
        Some(state)
    }
}

fn lifecycle(place: &Place<'_>) -> Option<(Lifecycle, States)> {
    let initial = place.with_keys(&["initial", "states"])?.required("initial");
    let list = place.required("states")?;
    let (items, mut known) = (list.items()?, States::default());
    if items.is_empty() {
        list.report("empty_lifecycle", "a lifecycle needs at least one state");
    }
    let state = |place: &Place<'_>| {
        let state = place.word("empty_lifecycle_state")?;
        if !known.0.insert(state.clone()) {
            place.report("duplicate_lifecycle_state", &format!("“{state}” is listed twice"));
        }
        Some(state)
    };
    let states = items.iter().filter_map(state).collect();
    let initial = initial.and_then(|initial| known.named(&initial, "unknown_initial_state"));
    Some((Lifecycle { initial: initial.unwrap_or_default(), states }, known))
}

fn projection(place: &Place<'_>, context: Context<'_>, states: &States) -> Option<Projection> {
    let in_state = place.with_keys(&["key", "in_state"])?.optional("in_state");
    let in_state = in_state.and_then(|state| states.named(&state, "invalid_rule"));
    let place = place.required("key")?;
    let key = place.text()?;
    if !is_reference(&key) {
        place.report(INVALID_TEMPLATE, "this must be a reference, such as $fields.name");
    }
    context.template(&place, INVALID_TEMPLATE);
    Some(Projection { key, in_state })
}
