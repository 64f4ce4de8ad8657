//! Entity definitions, and the decisions that follow from them. Nothing here does I/O, reads a clock or makes an id.

mod catalog;
mod condition;
mod decision;
mod defect;
mod definition;
mod document;
mod json_schema;
mod number;
mod reader;
mod refusal;
mod schema;
mod template;
mod time;
mod value;

pub use catalog::{Catalog, RESERVED_NAMES};
pub use decision::{Command, Decision, Event, Instance};
pub use defect::{Defect, Defects};
pub use definition::{Definition, Operation, Rule, Transition};
pub use document::{LARGEST_FILE, decode};
pub use number::Number;
pub use refusal::{BrokenRule, Refusal};
pub use schema::{Field, FieldKind, Mistake, Schema};
pub use time::read_time;
pub use value::{Map, Value};

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}
