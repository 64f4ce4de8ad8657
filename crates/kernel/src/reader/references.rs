//! Checking that each reference is one that its place may use, and leads to something that is declared.

use super::place::Place;
use crate::document::Shape;
use crate::template::is_reference;
use crate::{FieldKind, Schema, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Site {
    Precondition,
    Invariant,
    /// A `set`, or an operation's event.
    Operation,
    Creation,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub site: Site,
    pub fields: &'a Schema,
    pub arguments: Option<&'a Schema>,
}

/// What is known of a reference's value before any record exists.
pub(super) struct Target<'a> {
    /// Absent where no schema says.
    pub kind: Option<&'a FieldKind>,
    pub is_always_there: bool,
}

impl<'a> Context<'a> {
    /// Reports each bad reference in it as a defect of that kind.
    pub fn template(self, place: &Place<'_>, kind: &'static str) -> Value {
        self.check(place, kind);
        place.node.value()
    }

    fn check(self, place: &Place<'_>, kind: &'static str) {
        match &place.node.shape {
            Shape::List(_) => place.items().iter().flatten().for_each(|item| self.check(item, kind)),
            Shape::Map(_) => place.members().iter().flatten().for_each(|(_, member)| self.check(member, kind)),
            Shape::Scalar(Value::Text(text)) if is_reference(text) => {
                self.target(text).err().into_iter().for_each(|cause| place.report(kind, &cause));
            }
            Shape::Scalar(_) => {}
        }
    }

    fn roots(self) -> &'static [&'static str] {
        match self.site {
            Site::Precondition => &["$fields", "$old_fields", "$args", "$from_state", "$to_state"],
            Site::Invariant => &["$fields", "$state"],
            Site::Operation => &["$fields", "$old_fields", "$args", "$from_state", "$to_state", "$state"],
            Site::Creation => &["$fields", "$to_state", "$state"],
        }
    }

    pub fn target(self, reference: &str) -> Result<Target<'a>, String> {
        let mut segments = reference.split('.');
        let (root, roots) =
            (segments.next().unwrap_or_default(), [&["$id", "$entity", "$version"], self.roots()].concat());
        if !roots.contains(&root) {
            return Err(format!(
                "“{root}” can't be used here. These can: {}. For a plain $, write $$",
                roots.join(", ")
            ));
        }
        let schema = match root {
            "$fields" | "$old_fields" => Some(self.fields),
            _ => self.arguments.filter(|_| root == "$args"),
        };
        let mut within = schema.map(|schema| (&schema.fields, schema.additional_fields));
        let mut target = Target { kind: None, is_always_there: true };
        for segment in segments {
            let Some((fields, is_open)) = within else {
                return Err(format!("{reference} goes inside a value that has no “{segment}”"));
            };
            let field = match fields.get(segment) {
                Some(field) if field.kind != FieldKind::Json => field,
                None if !is_open || segment.is_empty() => {
                    return Err(format!("{reference} names “{segment}”, which is not declared"));
                }
                json => return Ok(Target { kind: json.map(|field| &field.kind), is_always_there: false }),
            };
            let is_always_there =
                target.is_always_there && (field.required || field.default.is_some() && root == "$args");
            target = Target { kind: Some(&field.kind), is_always_there };
            within = match &field.kind {
                FieldKind::Object { properties, additional_properties } => Some((properties, *additional_properties)),
                _ => None,
            };
        }
        Ok(target)
    }
}
