//! Numbers that keep their spelling, and are compared and added as exact decimals.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::BigDecimal;
use serde::Serialize;
use serde_json::value::RawValue;

/// Of digits, and of the exponent. Adding 1 to 1e999999999 would otherwise take a gigabyte.
const LONGEST: usize = 1000;

/// Equal only as written: `1` is not `1.0`. [`Self::compare`] goes by value.
#[derive(Clone, Debug, Serialize)]
pub struct Number(Box<RawValue>);

impl Number {
    /// `None` unless it is a JSON number within the limit.
    pub fn new(written: &str) -> Option<Self> {
        let exponent = written.split_once(['e', 'E']).map_or(Ok(0), |(_, exponent)| exponent.parse::<isize>());
        let is_number = written.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        (is_number && written.len() <= LONGEST && exponent.ok()?.unsigned_abs() <= LONGEST).then_some(())?;
        RawValue::from_string(written.into()).ok().map(Self)
    }

    pub fn as_str(&self) -> &str {
        self.0.get()
    }

    /// If it is written as a whole number that fits an `i64` or a `u64`.
    pub fn whole(&self) -> Option<i128> {
        self.as_str().parse().ok().filter(|whole| (i128::from(i64::MIN)..=u64::MAX.into()).contains(whole))
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match self.whole().zip(other.whole()) {
            Some((left, right)) => left.cmp(&right),
            None => self.exact().cmp(&other.exact()),
        }
    }

    pub(crate) fn plus(&self, other: &Self) -> Option<Self> {
        Self::new(&(self.exact() + other.exact()).to_plain_string())
    }

    fn exact(&self) -> BigDecimal {
        // Every JSON number parses.
        self.as_str().parse().unwrap_or_default()
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}
