//! Cells on their way to and from PostgreSQL.

use std::error::Error;
use std::fmt::Write;

use bytes::BytesMut;
use tokio_postgres::types::{Format, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use crate::cell::Cell;

type Converted<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// Sent as text, which the server reads as whatever type the statement calls for.
#[derive(Debug)]
pub(super) struct Parameter<'a>(pub Cell<'a>);

pub(super) struct Received<'a>(pub Cell<'a>);

pub(super) fn is_understood(of: &Type) -> bool {
    matches!(*of, Type::INT8 | Type::INT4 | Type::INT2 | Type::BOOL | Type::TEXT | Type::VARCHAR | Type::BYTEA)
}

fn is_bytes(of: &Type) -> bool {
    if let Kind::Domain(base) = of.kind() { is_bytes(base) } else { *of == Type::BYTEA }
}

impl ToSql for Parameter<'_> {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Converted<IsNull> {
        match &self.0 {
            Cell::Null => return Ok(IsNull::Yes),
            Cell::Integer(whole) => write!(out, "{whole}")?,
            Cell::Real(real) => write!(out, "{real}")?,
            Cell::Text(bytes) | Cell::Bytes(bytes) => out.extend_from_slice(bytes),
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, of: &Type) -> Format {
        if matches!(self.0, Cell::Bytes(_)) && is_bytes(of) { Format::Binary } else { Format::Text }
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Received<'a> {
    fn from_sql(of: &Type, raw: &'a [u8]) -> Converted<Self> {
        Ok(Self(match *of {
            Type::INT8 => Cell::Integer(i64::from_sql(of, raw)?),
            Type::INT4 => Cell::Integer(i32::from_sql(of, raw)?.into()),
            Type::INT2 => Cell::Integer(i16::from_sql(of, raw)?.into()),
            Type::BOOL => Cell::Integer(bool::from_sql(of, raw)?.into()),
            Type::BYTEA => Cell::Bytes(raw.into()),
            _ => Cell::Text(raw.into()),
        }))
    }

    fn from_sql_null(_: &Type) -> Converted<Self> {
        Ok(Self(Cell::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}
