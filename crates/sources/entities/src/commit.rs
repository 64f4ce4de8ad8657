//! A decision as it was recorded.

use keylend_kernel::{Decision, Instance};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Recording {
    pub record_id: String,
    pub recorded_at: String,
    pub correlation: Option<String>,
    pub causation: Option<String>,
    pub actor: Option<String>,
}

/// Serialises as `{instance, envelope}`.
#[derive(Clone, Debug)]
pub struct Commit {
    pub(crate) recording: Recording,
    /// The whole definition by which it was decided.
    pub(crate) definition: String,
    pub(crate) decision: Decision,
    pub(crate) is_by_person: bool,
}

impl Serialize for Commit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            instance: &'a Instance,
            envelope: Envelope<'a>,
        }
        #[derive(Serialize)]
        struct Envelope<'a> {
            #[serde(flatten)]
            recording: &'a Recording,
            record: Record<'a>,
        }
        #[derive(Serialize)]
        struct Record<'a> {
            definition: &'a RawValue,
            #[serde(flatten)]
            decision: &'a Decision,
        }
        let Self { recording, definition, decision, .. } = self;
        let record =
            Record { definition: serde_json::from_str(definition).map_err(serde::ser::Error::custom)?, decision };
        Whole { instance: &decision.result, envelope: Envelope { recording, record } }.serialize(serializer)
    }
}
