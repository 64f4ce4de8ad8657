use jiff::{SignedDuration, Timestamp};
use keylend_policy::{Lifetime, Standing, Token};
use proptest::prelude::*;

use crate::{DAY, HOUR, at, seeded, token};

const INSTANT: SignedDuration = SignedDuration::from_nanos(1);

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_token_in_use_ends_exactly_at_its_expiry(days in 1..=30u32, renewed in 0..90 * DAY) {
        let end = at(renewed + i64::from(days) * DAY);
        let token = Token { renewed_at: at(renewed), last_used_at: Some(end - INSTANT), ..token(days) };
        prop_assert_eq!(token.expires_at(), end);
        prop_assert_eq!((token.standing(end - INSTANT), token.standing(end)), (Standing::Live, Standing::Expired));
    }

    #[test]
    fn a_token_ends_after_seven_days_with_no_use_or_renewal(
        renewed in 0..10 * DAY,
        used in prop::option::of(0..20 * DAY),
    ) {
        let last = at(used.unwrap_or(0).max(renewed) + 7 * DAY);
        // Contact without a call is not use.
        let token = Token { renewed_at: at(renewed), last_used_at: used.map(at), last_contact_at: Some(last), ..token(30) };
        prop_assert_eq!((token.standing(last), token.standing(last + INSTANT)), (Standing::Live, Standing::Idle));
    }

    #[test]
    fn time_alone_never_brings_a_token_back(days in 1..=30u32, now in 0..40 * DAY, wait in 0..400 * DAY) {
        let is_live = |seconds| token(days).standing(at(seconds)) == Standing::Live;
        prop_assert!(is_live(now) || !is_live(now + wait));
    }
}

#[test]
fn lifetimes_run_from_an_hour_to_thirty_days() {
    for count in (0..100).chain([u32::MAX / 24 + 1, u32::MAX]) {
        assert_eq!(Lifetime::days(count).map(Lifetime::in_days).ok(), (1..=30).contains(&count).then_some(count));
        assert_eq!(Lifetime::hours(count).map(Lifetime::in_hours).ok(), (1..=24).contains(&count).then_some(count));
        for lifetime in [Lifetime::days(count), Lifetime::hours(count)].into_iter().flatten() {
            assert_eq!(Lifetime::from_stored_hours(lifetime.in_hours()), Ok(lifetime));
        }
    }
    assert!(Lifetime::from_stored_hours(0).is_err() && Lifetime::from_stored_hours(31 * 24).is_err());
}

#[test]
fn an_expiry_beyond_the_calendar_counts_as_passed() {
    assert_eq!(Token { renewed_at: Timestamp::MAX, ..token(1) }.standing(at(0)), Standing::Expired);
}

#[test]
fn the_ending_that_is_hardest_to_undo_is_the_one_reported() {
    let mut token = Token { paused: true, ..token(30) };
    let standings = |token: &Token| [HOUR, 8 * DAY, 31 * DAY].map(|now| token.standing(at(now)));
    assert_eq!(standings(&token), [Standing::Paused, Standing::Idle, Standing::Expired]);
    token.revoke("removed", at(2 * HOUR));
    assert_eq!(standings(&token), [Standing::Revoked; 3]);
}

#[test]
fn a_second_revocation_changes_nothing() {
    let mut token = token(1);
    token.revoke("first", at(1));
    token.revoke("second", at(2));
    assert_eq!((token.revoked_at, token.revoked_reason.as_deref()), (Some(at(1)), Some("first")));
}
