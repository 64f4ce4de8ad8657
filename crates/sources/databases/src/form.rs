//! What a column holds, and how a value must be written for its engine to store or compare it exactly.

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::Timestamp;
use keylend_store::Engine;
use sea_query::{Expr, ExprTrait, Func, Value};
use serde::Deserialize;

use crate::cell::Cell;

/// Stored in undo records, so new ones go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, BorshSerialize, BorshDeserialize)]
pub(crate) enum Kind {
    /// SQLite's columns take anything.
    Loose,
    /// The same, but declared as JSON.
    LooseJson,
    Integer,
    Decimal,
    Real,
    /// Of single precision.
    Float,
    Boolean,
    Text,
    Bytes,
    Json,
    Array,
    /// An array whose items are JSON.
    JsonArray,
    /// A date, or a date and time, with no zone.
    Local,
    Instant,
    Other,
    /// Of day, or a length of it.
    Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Form {
    pub engine: Engine,
    pub kind: Kind,
}

impl Form {
    pub const fn as_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// The column as it is to be read. MySQL would give an instant in the server's own time with no offset, and so
    /// alike for the two hours that share a name when the clocks go back.
    pub fn read(self, column: Expr) -> Expr {
        const IN_UTC: &str = "IF(UNIX_TIMESTAMP(?) > 0, \
            CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP(?) SECOND, 'Z'), CAST(? AS CHAR))";
        match (self.engine, self.kind) {
            (Engine::Mysql, Kind::Instant) => Expr::cust_with_exprs(IN_UTC, vec![column; 3]),
            _ => column,
        }
    }

    /// A value to store, or one that was read from this very column.
    pub fn stored(self, cell: &Cell<'_>) -> Expr {
        let text = match cell {
            Cell::Null => return Value::String(None).into(),
            Cell::Integer(whole) => return (*whole).into(),
            Cell::Real(real) => return (*real).into(),
            // MySQL's driver sends bytes as it does text, which the server would check and convert.
            Cell::Bytes(bytes) if self.engine == Engine::Mysql => {
                return Func::cust("UNHEX").arg(hex::encode(bytes)).into();
            }
            Cell::Bytes(bytes) => return bytes.to_vec().into(),
            Cell::Text(bytes) => match str::from_utf8(bytes) {
                Ok(text) => text,
                Err(_) if self.engine == Engine::Sqlite => return Expr::val(bytes.to_vec()).cast_as("TEXT"),
                Err(_) => return bytes.to_vec().into(),
            },
        };
        match (self.engine, self.kind) {
            // MySQL would otherwise compare them as doubles.
            (Engine::Mysql, Kind::Integer | Kind::Decimal) => {
                let scale = text.split_once('.').map_or(0, |(_, fraction)| fraction.len().min(30));
                Expr::val(text).cast_as(format!("DECIMAL(65, {scale})"))
            }
            (Engine::Mysql, Kind::Instant) if let Ok(instant) = text.parse::<Timestamp>() => {
                let utc = instant.strftime("%F %T%.6f").to_string();
                Expr::cust_with_values("CONVERT_TZ(?, '+00:00', @@session.time_zone)", [utc])
            }
            _ => text.into(),
        }
    }

    /// A value to compare with [`Self::comparable`]. It need not be one that the column could hold.
    pub fn compared(self, cell: &Cell<'_>) -> Expr {
        match (self.engine, self.kind, cell) {
            (Engine::Postgres, Kind::Integer, Cell::Integer(_)) => self.stored(cell).cast_as("int8"),
            // A date column would otherwise drop the time.
            (Engine::Postgres, Kind::Local, _) if cell.as_str().is_some_and(|text| text.contains(':')) => {
                self.stored(cell).cast_as("timestamp")
            }
            (Engine::Postgres, Kind::Integer, _) => self.stored(cell).cast_as("numeric"),
            _ => self.comparable(self.stored(cell)),
        }
    }

    pub fn comparable(self, operand: Expr) -> Expr {
        match (self.engine, self.kind) {
            (Engine::Postgres, Kind::Json) => operand.cast_as("jsonb"),
            // Both sides are laid out alike, and then compared as text, which is all that MariaDB can do.
            (Engine::Mysql, Kind::Json) => {
                exactly(Func::cust("JSON_EXTRACT").arg(operand).arg(Expr::cust("'$'")).into())
            }
            _ => operand,
        }
    }

    /// True of exactly this value: whatever the collation, and even for a type that has no equality.
    pub fn identical(self, column: Expr, cell: &Cell<'_>) -> Expr {
        match (self.engine, self.kind, cell) {
            (_, _, Cell::Null) => column.is_null(),
            (Engine::Postgres, _, Cell::Text(_)) => column.cast_as("text").eq(self.stored(cell)),
            (Engine::Mysql, Kind::Text | Kind::Json, _) => exactly(column).eq(exactly(self.stored(cell))),
            _ => column.eq(self.stored(cell)),
        }
    }
}

/// MySQL's text, freed from its character set and collation.
fn exactly(operand: Expr) -> Expr {
    operand.cast_as("CHAR").cast_as("BINARY")
}
