//! Cells on their way to and from MySQL.

use mysql_async::consts::ColumnType;
use mysql_async::{Column, Row, Value};

use crate::cell::Cell;

const BINARY: u16 = 63;

pub(super) fn parameter(cell: Cell<'_>) -> Value {
    match cell {
        Cell::Null => Value::NULL,
        Cell::Integer(whole) => Value::Int(whole),
        Cell::Real(real) => Value::Double(real),
        Cell::Text(bytes) | Cell::Bytes(bytes) => Value::Bytes(bytes.into_owned()),
    }
}

pub(super) fn cells(row: &Row) -> Vec<Cell<'_>> {
    let columns = row.columns_ref().iter().enumerate();
    columns.map(|(place, column)| row.as_ref(place).map_or(Cell::Null, |value| cell(value, column))).collect()
}

fn cell<'a>(value: &'a Value, column: &Column) -> Cell<'a> {
    let unsigned = |whole: u64| i64::try_from(whole).map_or_else(|_| Cell::text(whole.to_string()), Cell::Integer);
    let fraction =
        |micros: u32| if micros == 0 { String::new() } else { format!(".{micros:06}").trim_end_matches('0').into() };
    match (value, column.column_type()) {
        (Value::NULL, _) => Cell::Null,
        (&Value::Int(whole), _) => Cell::Integer(whole),
        (&Value::UInt(whole), _) => unsigned(whole),
        (&Value::Float(real), _) => Cell::Real(real.into()),
        (&Value::Double(real), _) => Cell::Real(real),
        (Value::Date(year, month, day, ..), ColumnType::MYSQL_TYPE_DATE) => {
            Cell::text(format!("{year:04}-{month:02}-{day:02}"))
        }
        (&Value::Date(year, month, day, hour, minute, second, micros), _) => {
            Cell::text(format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{}", fraction(micros)))
        }
        (&Value::Time(is_negative, days, hour, minute, second, micros), _) => {
            let (sign, hours) = (if is_negative { "-" } else { "" }, u64::from(days) * 24 + u64::from(hour));
            Cell::text(format!("{sign}{hours:02}:{minute:02}:{second:02}{}", fraction(micros)))
        }
        (Value::Bytes(bits), ColumnType::MYSQL_TYPE_BIT) => {
            unsigned(bits.iter().fold(0, |whole, &byte| whole << 8 | u64::from(byte)))
        }
        (Value::Bytes(text), ColumnType::MYSQL_TYPE_NEWDECIMAL | ColumnType::MYSQL_TYPE_JSON) => {
            Cell::Text(text.into())
        }
        (Value::Bytes(bytes), _) if column.character_set() == BINARY => Cell::Bytes(bytes.into()),
        (Value::Bytes(text), _) => Cell::Text(text.into()),
    }
}
