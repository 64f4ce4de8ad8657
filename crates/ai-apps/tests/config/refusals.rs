//! Text that is refused, beyond the sample files.

use std::fs::File;

use crate::{Scratch, entry};

#[test]
fn each_mistake_is_named_with_its_line() {
    for (text, line, cause) in [
        ("\n[]", 2, "one block in curly brackets"),
        ("null", 1, "one block in curly brackets"),
        ("{\n\"mcpServers\": [{}]}", 2, "\"mcpServers\" should be a block"),
        ("{\"mcpServers\": {\r\n\"keylend\": 1,\r\n\"keylend\": 2}}", 3, "\"keylend\" appears a second time"),
        ("{\"mcpServers\": {},\r\"mcp\\u0053ervers\": {}}", 2, "first on line 1"),
        ("{\n\"a\": 1\n\"b\": 2}", 2, "a comma is missing"),
        ("{\n\"a\": [1,\n]}", 2, "a comma with nothing after it"),
        ("{\n'a': 1}", 2, "single quotes"),
        ("{\n“a”: 1}", 2, "curly quotes"),
        ("{\na: 1}", 2, "a name needs double quotes"),
        ("{\n\"a\": \"C:\\users\"}", 2, "single backslashes"),
        ("{\n\"a\": \"open,\n\"b\": 1}", 2, "no closing quote"),
        ("{\n\"a\": [1", 2, "never closed"),
        ("{\n\u{a0}\"a\": 1}", 2, "unusual space"),
        ("{\n\u{200b}\"a\": 1}", 2, "invisible character"),
        ("```json\n{}\n```", 1, "backticks"),
        ("// only a note", 1, "a comment"),
        ("{\n\"a\": 0x1F}", 2, "not valid JSON"),
        ("{}\n}", 2, "not valid JSON"),
    ] {
        let error = Scratch::holding(text).refusal();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn each_app_is_held_to_its_own_syntax() {
    for (app, text, line, cause) in [
        ("claude-code", "{\n// note\n}", 2, "a comment"),
        ("gemini-cli", "{ // é\n\u{a0}\"a\": 1}", 2, "unusual space"),
        ("zed", "{\n\"a\": 1\n\"b\": 2}", 2, "a comma is missing"),
        ("opencode", "{\"mcp\": {\"servers\": {},\n\"servers\": {}}}", 2, "a second time"),
        ("codex", "a = 1\nb = \"C:\\Users\"", 2, "single backslashes"),
        ("codex", "a = 1\nb = “x”", 2, "curly quotes"),
        ("codex", "a = 1\n[[mcp_servers]]\nb = 1", 2, "should hold servers by name"),
        ("goose", "extensions:\n\ta: 1", 2, "a tab"),
        ("goose", "a: 1\nextensions:\n- b", 2, "should hold servers by name"),
        ("goose", "a: &a {}\nextensions: *a", 2, "should hold servers by name"),
        ("goose", "a: 1\na: 2", 2, "first on line 1"),
        ("goose", "a: 1\n---\nb: 2", 2, "a second block"),
        ("goose", "```yaml\na: 1\n```", 1, "backticks"),
        ("codex", "a = 1\nb\u{a0}= 2", 2, "unusual space"),
        ("goose", "- a", 1, "each followed by a colon"),
        ("goose", &"[".repeat(100_000), 1, "not valid YAML"),
    ] {
        let error = Scratch::of(app, text).refusal();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{text:.60?}: {error}");
    }
}

#[test]
fn malformed_bytes_are_refused_and_not_guessed_at() {
    let windows_1252 = b"{\n\"a\": \"caf\xe9\"}".as_slice();
    let cut_utf_16 = b"\xff\xfe{\0\n\0}".as_slice();
    for bytes in [windows_1252, cut_utf_16] {
        let error = Scratch::holding(bytes).refusal();
        assert!(error.line() == Some(2) && error.to_string().contains("UTF-8"), "{error}");
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let text = r#"{"é": [1.5e3, true, null, "\u00e9\\"], "mcpServers": {"a": {}}}"#.as_bytes();
    for length in 1..text.len() {
        assert_eq!(Scratch::holding(&text[..length]).refusal().line(), Some(1));
    }
}

#[test]
fn nesting_is_accepted_to_512_levels_and_refused_beyond() {
    let nested = |depth: usize| format!("{}1{}", "{\"a\":".repeat(depth), "}".repeat(depth));
    assert!(Scratch::holding(nested(512)).set(&entry("a")).changed);
    for text in [nested(513), "[".repeat(1_000_000)] {
        assert!(Scratch::holding(text).refusal().to_string().contains("more than 512 levels"));
    }
}

#[test]
fn a_file_over_64_mib_is_refused() {
    let scratch = Scratch::holding("{}");
    File::options().write(true).open(&scratch.path).unwrap().set_len((64 << 20) + 1).unwrap();
    assert!(scratch.refusal().to_string().contains("larger than 64 MiB"));
}
