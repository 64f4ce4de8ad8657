use keylend_policy::{TokenSecret, mask_secrets};
use proptest::prelude::*;

use crate::seeded;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_issued_secret_is_masked_wherever_it_stands(random: [u8; 32], before in "[a-z \"é]{0,9}", after in "[ \"é].{0,9}") {
        let text = format!("{before}{}{after}", TokenSecret::new(random).expose()).repeat(2);
        prop_assert_eq!(mask_secrets(&text), format!("{before}keylend_dt_…{after}").repeat(2));
    }

    #[test]
    fn a_secret_that_holds_the_mark_again_is_masked_whole(mut body in "[A-Za-z0-9_-]{39}", place in 0..=39usize) {
        body.insert_str(place, "_dt_");
        let text = format!("use prorm_dt_{body}.");
        prop_assert_eq!(mask_secrets(&text), "use prorm_dt_….");
    }

    #[test]
    fn short_names_are_left_alone(text in "([a-z]{0,5}(_dt_)?[a-z]{0,15}[ .é]){0,4}") {
        prop_assert_eq!(mask_secrets(&text), text.as_str());
    }

    #[test]
    fn a_pasted_secret_hashes_as_the_issued_one_does(random: [u8; 32], other: [u8; 32]) {
        let secret = TokenSecret::new(random);
        prop_assert_eq!(TokenSecret::pasted(&format!(" {}\r\n", secret.expose())).hash(), secret.hash());
        prop_assert_eq!(TokenSecret::new(other).hash() == secret.hash(), other == random);
    }
}

#[test]
fn the_hash_is_sha_256() {
    assert!(TokenSecret::pasted("abc").hash().0.starts_with(&[0xBA, 0x78, 0x16, 0xBF, 0x8F, 0x01, 0xCF, 0xEA]));
}

#[test]
fn debug_output_hides_the_secret() {
    assert!(!format!("{:?}", TokenSecret::pasted("hunter2")).contains("hunter2"));
}
