//! A call's input, read as loosely as Entity Runtime reads it: unknown keys are ignored, and blank text is refused.

use keylend_kernel::{Map, Value};
use keylend_policy::text::listed;

use crate::Refusal;
use crate::commit::Recording;

const LONGEST_ID: usize = 1000;

/// One that creates a record, or runs an operation on it.
#[derive(Clone, Debug)]
pub struct Call {
    pub(crate) entity: String,
    pub(crate) id: String,
    pub(crate) recording: Recording,
    pub(crate) act: Act,
}

#[derive(Clone, Debug)]
pub(crate) enum Act {
    Create { version: u32, fields: Value },
    Execute { operation: String, expected_revision: i64, arguments: Value },
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a>(&'a Map);

impl Call {
    /// `tool` is "create" or an operation, and `versions` are those in which a record may be created.
    pub fn read(entity: &str, tool: &str, input: &Value, versions: &[u32]) -> Result<Self, Refusal> {
        let input = Input::of(Some(input), "the input")?;
        let recording = Input::of(input.0.get("recording"), "\"recording\"")?;
        if !recording.0.contains_key("actor") {
            return Err(must_be("actor", "text or null"));
        }
        let recording = Recording {
            record_id: recording.text("record_id")?,
            recorded_at: recording.text("recorded_at")?,
            correlation: recording.optional_text("correlation")?,
            causation: recording.optional_text("causation")?,
            actor: recording.optional_text("actor")?,
        };
        let values = |key: &str| input.0.get(key).cloned().unwrap_or(Value::Map(Map::new()));
        let act = if tool == "create" {
            Act::Create { version: input.version(versions)?, fields: values("fields") }
        } else {
            let revision = input.whole("expected_revision", 1, i64::MAX)?;
            let expected_revision = revision.ok_or_else(|| must_be("expected_revision", "given, as get returns it"))?;
            Act::Execute { operation: tool.into(), expected_revision, arguments: values("arguments") }
        };
        Ok(Self { entity: entity.into(), id: input.text("id")?, recording, act })
    }
}

impl<'a> Input<'a> {
    pub fn of(value: Option<&'a Value>, what: &str) -> Result<Self, Refusal> {
        value.and_then(Value::map).map(Self).ok_or_else(|| Refusal::Input(format!("{what} must be an object.")))
    }

    fn given(self, key: &str) -> Option<&'a Value> {
        self.0.get(key).filter(|value| **value != Value::Null)
    }

    pub fn text(self, key: &str) -> Result<String, Refusal> {
        self.optional_text(key)?.ok_or_else(|| must_be(key, "given, as text"))
    }

    fn optional_text(self, key: &str) -> Result<Option<String>, Refusal> {
        let is_fit = |text: &&str| !text.trim().is_empty() && text.chars().nth(LONGEST_ID).is_none();
        let read = |value: &Value| value.text().filter(is_fit).map(Into::into);
        let wanted = || must_be(key, "text that is not blank, of 1,000 characters at most");
        self.given(key).map(|value| read(value).ok_or_else(wanted)).transpose()
    }

    /// Some models give "" for an argument that they have no use for.
    pub fn filter(self, key: &str) -> Result<Option<String>, Refusal> {
        if self.given(key).and_then(Value::text) == Some("") { Ok(None) } else { self.optional_text(key) }
    }

    pub fn whole(self, key: &str, least: i64, most: i64) -> Result<Option<i64>, Refusal> {
        let read = |value: &Value| value.number()?.whole()?.try_into().ok().filter(|n| (least..=most).contains(n));
        let limit = if most == i64::MAX { String::new() } else { format!(" to {most}") };
        let wanted = || must_be(key, &format!("a whole number from {least}{limit}"));
        self.given(key).map(|value| read(value).ok_or_else(wanted)).transpose()
    }

    fn version(self, versions: &[u32]) -> Result<u32, Refusal> {
        let version = match (self.whole("version", 1, i64::MAX)?, versions) {
            (None, [only]) => Some(*only),
            (given, _) => versions.iter().copied().find(|&version| Some(version.into()) == given),
        };
        version.ok_or_else(|| must_be("version", &format!("one of {}", listed(versions.iter().map(u32::to_string)))))
    }
}

pub(crate) fn must_be(key: &str, wanted: &str) -> Refusal {
    Refusal::Input(format!("\"{key}\" must be {wanted}."))
}
