//! What a model writes, on its way to the source and to the person.

use crate::rig::Rig;
use crate::{DELETE, SELECT, plus};

const INVALID: &str = "invalid_arguments";

fn nested(depth: usize) -> String {
    plus(SELECT, "where", &format!("{}{}", "[".repeat(depth), "]".repeat(depth)))
}

#[tokio::test(start_paused = true)]
async fn the_source_gets_the_very_bytes_that_were_sent() {
    let rig = Rig::new();
    let arguments = r#"{ "z": [1.10, 123456789012345678901234567890], "a": {"confirm": "\u00e9"}, "id": "shop" }"#;
    assert_eq!(rig.query(arguments).code().await, "ok");
    assert_eq!(rig.received(), [arguments]);
}

#[tokio::test(start_paused = true)]
async fn a_key_given_twice_is_refused_at_any_depth_and_in_any_spelling() {
    let rig = Rig::new();
    for (arguments, key) in [
        (plus(SELECT, "verb", r#""delete""#), "verb"),
        (plus(SELECT, r"v\u0065rb", r#""delete""#), "verb"),
        (plus(DELETE, "where", r#"[{"and": {"total": 1, "x": 0, "total": 2}}]"#), "total"),
        (plus(&plus(DELETE, "confirm", "null"), "confirm", "null"), "confirm"),
    ] {
        assert_eq!(rig.query(&arguments).text().await, format!("{INVALID}: the key \"{key}\" is given twice."));
    }
    assert!(rig.books.lock().parsed.is_empty());
}

#[tokio::test(start_paused = true)]
async fn arguments_that_are_no_object_or_nest_too_deeply_never_reach_the_source() {
    let rig = Rig::new();
    for arguments in ["[]", "7", r#""{}""#, &nested(100), &nested(100_000)] {
        rig.assert_refused(rig.query(arguments), INVALID).await;
    }
    assert!(rig.books.lock().parsed.is_empty());
    assert_eq!(rig.query(&nested(99)).code().await, "ok");
}

#[tokio::test(start_paused = true)]
async fn the_person_is_shown_every_value() {
    let rig = Rig::new();
    let _call = rig.query(&plus(DELETE, "where", r#"{"in": [7.0, "7", null], "and": {}}"#));
    let shown: Vec<_> =
        rig.prompt().await.prompt.arguments.iter().map(|it| format!("{} = {}", it.path, it.value)).collect();
    let expected = "id = “shop”; verb = “delete”; where › in › 1 = 7.0; where › in › 2 = “7”; where › in › 3 = null; \
                    where › and = (empty)";
    assert_eq!(shown.join("; "), expected);
}

#[tokio::test(start_paused = true)]
async fn values_too_many_to_show_are_counted() {
    let rig = Rig::new();
    let _call = rig.query(&plus(DELETE, "in", &format!("{:?}", [0; 2500])));
    assert_eq!(rig.prompt().await.prompt.arguments.last().unwrap().value, "502 more values, too many to show");
}

#[tokio::test(start_paused = true)]
async fn no_invisible_character_reaches_the_window() {
    let rig = Rig::new();
    rig.edit(|token| token.name = "Claude\u{202E}".into());
    let _call = rig.query(&plus(&plus(DELETE, "label", r#""\u202e""#), r"\u202e", "1"));
    let prompt = serde_json::to_string(&rig.prompt().await.prompt).unwrap();
    assert!(!prompt.contains('\u{202E}'), "{prompt}");
    // The asker, twice in the question, a note, three parts of a sample, a value and a key.
    assert_eq!(prompt.matches("‹U+202E›").count(), 9, "{prompt}");
}
