use keylend_policy::text::{counted, is_invisible, listed, reveal, shorten};
use keylend_policy::{Deed, InvalidTerms, Verb, checked_name};
use proptest::prelude::*;

use crate::seeded;

fn any_text() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..30).prop_map(String::from_iter)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn revealing_leaves_nothing_invisible_and_drops_nothing(text in any_text()) {
        let shown = reveal(&text);
        prop_assert!(!shown.chars().any(|c| is_invisible(c) || c.is_control() || (c.is_whitespace() && c != ' ')));
        let mut rest = shown.as_str();
        for character in text.chars() {
            let spelled = format!("‹U+{:04X}›", u32::from(character));
            rest = rest.strip_prefix(character).or_else(|| rest.strip_prefix(&spelled)).unwrap();
        }
        prop_assert_eq!(rest, "");
    }

    #[test]
    fn shortening_counts_what_it_leaves_out(text in any_text(), most in 0..30usize) {
        let kept: String = text.chars().take(most).collect();
        let expected = match text.chars().skip(most).count() {
            0 => kept,
            1 => format!("{kept}… (1 more character)"),
            cut => format!("{kept}… ({cut} more characters)"),
        };
        prop_assert_eq!(shorten(&text, most), expected);
    }
}

#[test]
fn every_default_ignorable_code_point_is_invisible() {
    let singles = [0xAD, 0x34F, 0x61C, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x3164, 0xFEFF, 0xFFA0];
    let below = [0x180B..=0x180F, 0x200B..=0x200F, 0x202A..=0x202E, 0x2060..=0x206F, 0xFE00..=0xFE0F, 0xFFF0..=0xFFF8];
    let above = [0x1BCA0..=0x1BCA3, 0x1D173..=0x1D17A, 0xE0000..=0xE0FFF];
    for code in below.into_iter().chain(above).flatten().chain(singles) {
        assert!(is_invisible(char::from_u32(code).unwrap()), "U+{code:04X}");
    }
}

#[test]
fn ordinary_writing_is_shown_as_it_is() {
    let text = "Zoë’s café, 東京, مرحبا, नमस्ते 🙂 <b>";
    assert_eq!(reveal(text), text);
}

#[test]
fn a_name_is_one_to_eighty_visible_characters() {
    assert_eq!(checked_name("  Claude Desktop\n").as_deref(), Ok("Claude Desktop"));
    assert!(checked_name(&"é".repeat(80)).is_ok());
    for name in ["", "  ", "a\nb", "Claude\u{202E}", "\u{3164}", &"a".repeat(81)] {
        assert_eq!(checked_name(name), Err(InvalidTerms::Name), "{name:?}");
    }
}

#[test]
fn sentences_read_naturally() {
    assert_eq!([0, 1, 1_002_003].map(|count| counted(count, "row")), ["0 rows", "1 row", "1,002,003 rows"]);
    assert_eq!([0, 1, 2, 3].map(|count| listed(&["a", "b", "c"][..count])), ["", "a", "a and b", "a, b and c"]);
    let deed = Deed::new(Verb::Delete, "41 orders");
    assert_eq!([deed.present(), deed.past()], ["delete 41 orders", "deleted 41 orders"]);
}
