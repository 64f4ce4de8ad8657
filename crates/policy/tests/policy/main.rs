//! The rules, held to the design by examples and by seeded properties.
#![cfg(test)]

mod capabilities;
mod launches;
mod lifetimes;
mod secrets;
mod text;
mod tickets;
mod verdicts;

use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Capabilities, Capability, Lifetime, Token, TokenKind};
use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::RngSeed;

const HOUR: i64 = 60 * 60;
const DAY: i64 = 24 * HOUR;

/// The same cases on every run, so there are no regression files to keep.
fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 1024,
        rng_seed: RngSeed::Fixed(0x4B4C_4E44),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Seconds from a moment at which a two-minute window opens.
fn at(seconds: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000).unwrap() + SignedDuration::from_secs(seconds)
}

fn token(days: u32) -> Token {
    Token::new("id".into(), "Claude".into(), TokenKind::Pasted, Lifetime::days(days).unwrap(), at(0))
}

fn any_capabilities() -> impl Strategy<Value = Capabilities> {
    subsequence(Capability::ALL, 0..=Capability::ALL.len()).prop_map(Capabilities::from)
}
