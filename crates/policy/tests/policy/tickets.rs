use keylend_policy::{Ticket, TicketKey, approval_is_fresh};
use proptest::prelude::*;

use crate::{at, seeded};

fn ticket(key: u8, [token, tool, arguments, nonce]: &[String; 4]) -> Ticket {
    TicketKey::new([key; 64]).ticket(token, tool, arguments, nonce.as_bytes())
}

fn any_parts() -> impl Strategy<Value = [String; 4]> {
    prop::array::uniform4(".{0,8}")
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_ticket_differs_when_any_part_does(parts in any_parts(), place in 0..4usize, extra: char) {
        let mut other = parts.clone();
        prop_assert_eq!(ticket(1, &parts), ticket(1, &other));
        prop_assert_ne!(ticket(1, &parts), ticket(2, &other));
        other[place].push(extra);
        prop_assert_ne!(ticket(1, &parts), ticket(1, &other));
    }

    #[test]
    fn text_cannot_slide_from_one_part_to_the_next(parts in any_parts(), place in 0..3usize, moved: char) {
        let (mut left, mut right) = (parts.clone(), parts);
        left[place].push(moved);
        right[place + 1].insert(0, moved);
        prop_assert_ne!(ticket(1, &left), ticket(1, &right));
    }

    #[test]
    fn a_ticket_needs_no_escaping(parts in any_parts()) {
        let text = ticket(1, &parts).to_string();
        prop_assert!(text.len() == 32 && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)));
    }

    #[test]
    fn an_approval_is_good_in_its_own_window_and_the_next(window in 0..100_000i64, offset in 0..120i64) {
        let opens = window * 120;
        let is_fresh = |seconds| approval_is_fresh(at(opens + offset), at(opens + seconds));
        prop_assert_eq!([offset, 119, 120, 239].map(is_fresh), [true; 4]);
        // A clock that was set back does not keep it alive.
        prop_assert_eq!([240, 100_000, -1].map(is_fresh), [false; 3]);
    }
}
