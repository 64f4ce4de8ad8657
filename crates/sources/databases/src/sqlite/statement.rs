//! Binding values into statements, and putting cells into JSON or words.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use keylend_gate::Failure;
use keylend_policy::text::counted;
use rusqlite::CachedStatement;
use rusqlite::types::ValueRef;
use sea_query::{Value, Values};
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Session, failure};

impl Session {
    pub(super) fn prepare(&self, (sql, values): (String, Values)) -> Result<CachedStatement<'_>, Failure> {
        let mut statement = self.connection.prepare_cached(&sql).map_err(failure)?;
        for (place, value) in (1_usize..).zip(&values.0) {
            statement.raw_bind_parameter(place, Cell::of(value)?.0).map_err(failure)?;
        }
        Ok(statement)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a>(pub ValueRef<'a>);

impl<'a> Cell<'a> {
    pub fn of(value: &'a Value) -> Result<Self, Failure> {
        Ok(Self(match value {
            Value::String(None) => ValueRef::Null,
            Value::String(Some(text)) => ValueRef::Text(text.as_bytes()),
            Value::BigInt(Some(whole)) => ValueRef::Integer(*whole),
            Value::Int(Some(whole)) => ValueRef::Integer((*whole).into()),
            Value::BigUnsigned(Some(count)) => ValueRef::Integer(i64::try_from(*count).unwrap_or(i64::MAX)),
            Value::Double(Some(real)) => ValueRef::Real(*real),
            Value::Bytes(Some(bytes)) => ValueRef::Blob(bytes),
            other => return Err(Failure::new("internal_error", format!("{other:?} can't be bound."))),
        }))
    }

    pub fn in_words(self) -> Option<String> {
        match self.0 {
            ValueRef::Null => None,
            ValueRef::Integer(whole) => Some(whole.to_string()),
            ValueRef::Real(real) => Some(format!("{real:?}")),
            ValueRef::Text(text) => Some(String::from_utf8_lossy(text).into_owned()),
            ValueRef::Blob(bytes) => Some(format!("({})", counted(bytes.len() as u64, "byte"))),
        }
    }

    pub fn size(self) -> usize {
        self.0.as_bytes().map_or(0, <[u8]>::len)
    }

    pub fn write_json(self, out: &mut Vec<u8>) {
        // Writing to memory can't fail.
        let _ = serde_json::to_writer(out, &self);
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            ValueRef::Null => out.serialize_none(),
            ValueRef::Integer(whole) => out.serialize_i64(whole),
            ValueRef::Real(real) if real.is_finite() => out.serialize_f64(real),
            // JSON has no such number, and null would be a wrong answer.
            ValueRef::Real(real) => out.serialize_str(if real > 0.0 { "Infinity" } else { "-Infinity" }),
            ValueRef::Text(text) => out.serialize_str(&String::from_utf8_lossy(text)),
            ValueRef::Blob(bytes) => {
                let mut object = out.serialize_map(Some(1))?;
                object.serialize_entry("base64", &STANDARD.encode(bytes))?;
                object.end()
            }
        }
    }
}
