//! A lifetime and a name, each checked as it is chosen.

use jiff::SignedDuration;

use crate::text;

const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidTerms {
    #[error("Access lasts from 1 to 30 days.")]
    Days,
    #[error("A narrowed session lasts from 1 to 24 hours.")]
    Hours,
    #[error("A name needs 1 to {LONGEST_NAME} characters, all of them visible.")]
    Name,
}

/// How long a token lasts from its creation or renewal: one hour to thirty days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lifetime {
    hours: u32,
}

impl Lifetime {
    pub const DAY: Self = Self { hours: 24 };
    pub const MOST_DAYS: u32 = 30;

    pub fn days(days: u32) -> Result<Self, InvalidTerms> {
        (1..=Self::MOST_DAYS).contains(&days).then(|| Self { hours: days * 24 }).ok_or(InvalidTerms::Days)
    }

    pub fn hours(hours: u32) -> Result<Self, InvalidTerms> {
        match hours {
            1..=24 => Ok(Self { hours }),
            _ => Err(InvalidTerms::Hours),
        }
    }

    /// The inverse of [`Self::in_hours`].
    pub fn from_stored_hours(hours: u32) -> Result<Self, InvalidTerms> {
        Self::hours(hours).or_else(|_| Self::days(hours / 24))
    }

    pub const fn in_hours(self) -> u32 {
        self.hours
    }

    pub const fn in_days(self) -> u32 {
        self.hours.div_ceil(24)
    }

    pub fn duration(self) -> SignedDuration {
        SignedDuration::from_hours(self.hours.into())
    }
}

/// Trims a name for a token or a source, and refuses one that could not be shown honestly.
pub fn checked_name(name: &str) -> Result<String, InvalidTerms> {
    let name = name.trim();
    let fits = (1..=LONGEST_NAME).contains(&name.chars().count()) && !name.chars().any(text::is_invisible);
    fits.then(|| name.to_owned()).ok_or(InvalidTerms::Name)
}
