//! References such as `$fields.total`, and the values that hold them.

use std::borrow::Cow;

use crate::{Refusal, Value};

/// Of one value. `[$fields.x, $fields.x]` doubles at each operation.
pub(crate) const LARGEST_VALUE: usize = 256 << 10;

/// What references find during one decision.
pub(crate) struct Scope<'a> {
    pub id: &'a str,
    pub entity: &'a str,
    pub version: u32,
    pub fields: &'a Value,
    pub old_fields: &'a Value,
    pub arguments: &'a Value,
    pub from_state: &'a str,
    pub to_state: &'a str,
}

/// A reference, with its `$`.
pub(crate) fn reference(template: &Value) -> Option<&str> {
    template.text().filter(|text| is_reference(text))
}

pub(crate) fn is_reference(text: &str) -> bool {
    text.starts_with('$') && !text.starts_with("$$")
}

impl<'a> Scope<'a> {
    pub fn find(&self, reference: &str) -> Option<Cow<'a, Value>> {
        let (root, path) = reference.split_once('.').map_or((reference, None), |(root, path)| (root, Some(path)));
        let owned = |text: &str| Some(Cow::Owned(text.into()));
        let root = match root {
            "$fields" => self.fields,
            "$old_fields" => self.old_fields,
            "$args" => self.arguments,
            "$id" => return owned(self.id),
            "$entity" => return owned(self.entity),
            "$version" => return Some(Cow::Owned(self.version.into())),
            "$from_state" => return owned(self.from_state),
            "$to_state" | "$state" => return owned(self.to_state),
            _ => return None,
        };
        path.map_or(Some(root), |path| root.at(path)).map(Cow::Borrowed)
    }

    /// `room` is shared by all the templates of a decision.
    pub fn resolve(&self, template: &Value, room: &mut usize) -> Result<Value, Refusal> {
        let mut absent = None;
        let value = fill(template, room, &mut |reference| {
            self.find(reference).or_else(|| {
                absent.get_or_insert_with(|| format!("{reference} finds nothing."));
                None
            })
        });
        value.ok_or_else(|| absent.map_or_else(too_large, Refusal::Template))
    }
}

pub(crate) fn too_large() -> Refusal {
    Refusal::Template("the result is over the limit of 1 MiB.".into())
}

/// `None` if any reference finds nothing, or there is no more room. Every reference is looked for all the same.
pub(crate) fn fill<'a>(
    template: &Value,
    room: &mut usize,
    find: &mut impl FnMut(&str) -> Option<Cow<'a, Value>>,
) -> Option<Value> {
    match template {
        Value::Text(text) if is_reference(text) => {
            let found = find(text).filter(|_| *room > 0)?;
            *room = room.saturating_sub(found.size());
            (*room > 0).then(|| found.into_owned())
        }
        Value::Text(text) => Some(text.strip_prefix('$').unwrap_or(text).into()),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(|item| fill(item, room, find)).collect();
            items.into_iter().collect()
        }
        Value::Map(map) => {
            let members: Vec<_> =
                map.iter().map(|(key, value)| Some((key.clone(), fill(value, room, find)?))).collect();
            members.into_iter().collect::<Option<_>>().map(Value::Map)
        }
        other => Some(other.clone()),
    }
}
