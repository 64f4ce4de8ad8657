//! Described queries: read from JSON, checked against the schema, and built into statements with bound values.

mod condition;
mod dates;
mod fields;
mod outputs;
mod scope;
mod select;
mod together;
mod value;
mod write;

pub(crate) use condition::joined;
pub(crate) use fields::{Fields, choices};
use keylend_gate::Failure;
pub(crate) use keylend_policy::rows::QueryVerb;
pub(crate) use select::Selection;
use serde_json::Value;
pub(crate) use value::refuse_long_numbers;
pub(crate) use write::{Cells, Step, Writing};

/// Only its verb has been read. The rest waits until that verb is authorised.
pub struct Query {
    pub verb: QueryVerb,
    body: Value,
}

impl Query {
    pub fn new(query: Option<Value>) -> Result<Self, Failure> {
        const SHAPE: &str = "\"query\" must be an object with exactly one verb: select, insert, update, delete or \
            upsert. There is no raw SQL. For example: {\"select\": {\"from\": \"orders\", \"limit\": 5}}";
        let Some(mut query @ Value::Object(_)) = query else { return Err(Failure::invalid(SHAPE)) };
        let fields = Fields::of(&query, "\"query\"", &QueryVerb::NAMED.map(|(name, _)| name))?;
        let mut given = QueryVerb::NAMED.into_iter().filter(|(name, _)| fields.get(name).is_some());
        let (Some((name, verb)), None) = (given.next(), given.next()) else { return Err(Failure::invalid(SHAPE)) };
        Ok(Self { verb, body: query.get_mut(name).map(Value::take).unwrap_or_default() })
    }

    /// Unchecked: for History alone.
    pub fn table_as_written(&self) -> &str {
        let named = QueryVerb::TABLE_KEYS.iter().filter_map(|key| self.body.get(key));
        named.into_iter().find_map(|table| table.get(0).unwrap_or(table).as_str()).unwrap_or("?")
    }
}
