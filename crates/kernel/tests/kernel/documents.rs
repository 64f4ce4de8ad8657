use keylend_kernel::decode;

use crate::{LIFECYCLE, defects, json, load, with_go};

fn default_of(yaml: &str) -> String {
    load(&with_go(&format!("x: {{type: json, default: {yaml}}}"), "")).schema.fields["x"]
        .default
        .as_ref()
        .unwrap()
        .to_string()
}

#[test]
fn scalars_are_read_as_yaml_1_2_reads_them() {
    let written = "[on, no, 007, 1.10, +1, .5, 1., -1e3, 0x10, 1_000, ~, True, '1', !!str 2, 0.12345678901234567890123, 2026-01-02, -, e5]";
    let read = r#"["on","no","007",1.10,1,0.5,1.0,-1e3,16,"1_000",null,true,"1","2",0.12345678901234567890123,"2026-01-02","-","e5"]"#;
    assert_eq!(default_of(&written.replace(", -,", ", '-',")), read);
}

#[test]
fn a_file_as_people_save_it_loads_like_a_clean_one() {
    let clean = with_go("größe: {type: enum, values: [小, كبير]}", "")
        + "invariants:\n- assert: true\n  message: |\n    two\n    lines\n";
    let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    for bytes in [
        windows.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        format!("---\n{clean}...\n---\n").into_bytes(),
    ] {
        assert_eq!(load(&decode("it.yaml", &bytes).unwrap()), load(&clean));
    }
    let tabbed = serde_json::to_string_pretty(&json(&load(&clean).snapshot())).unwrap().replace("  ", "\t");
    assert_eq!(load(&tabbed), load(&clean));
    assert_eq!(decode("it.yaml", b"a: 1\nb: caf\xE9\n").unwrap_err().line, 2);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let fragments: String =
        (1..30).map(|n| format!("  f{n}: [{{$ref: '#/$defs/f{0}'}}, {{$ref: '#/$defs/f{0}'}}]\n", n - 1)).collect();
    for (text, lines, words) in [
        ("a:\n  b: 1\n\tc: 2".to_owned(), 3..=3, "tab"),
        ("a:\n\tb: 1".into(), 2..=2, "tab"),
        ("a:\n  \t- 1\n  \tb: 1".into(), 2..=3, "tab"),
        ("```yaml\na: 1\n```".into(), 1..=1, "code fence"),
        ("a:\n\u{A0}\u{A0}b: 1".into(), 2..=2, "no-break spaces"),
        ("a: 1\nb: 2\n'a': 3".into(), 3..=3, "repeated from line 1"),
        ("a: &a {}\nb:\n  <<: *a".into(), 3..=3, "merge key"),
        ("a: 1\n---\nb: 2".into(), 2..=2, "second document"),
        ("\na: !thing 1".into(), 2..=2, "tag"),
        ("a: .inf".into(), 1..=1, "finite"),
        ("a: &a [*a]".into(), 1..=1, "inside itself"),
        ("# nothing".into(), 1..=1, "empty"),
        (format!("\na: {}", "[".repeat(100_000)), 2..=2, "128 levels"),
        (format!("\n{}1", "- ".repeat(200)), 2..=2, "128 levels"),
        (format!("a0: &a0 1\n{aliases}"), 15..=17, "100,000 values"),
        (format!("$defs:\n  f0: 1\n{fragments}a: {{$ref: '#/$defs/f29'}}"), 2..=20, "100,000 values"),
        ("$defs:\n  f: {k: {$ref: '#/$defs/f'}}\na: {$ref: '#/$defs/f'}".into(), 2..=2, "refers to itself"),
        ("\na: {$ref: '#/$defs/f'}".into(), 2..=2, "no fragment"),
        ("\na: {$ref: '#/schema'}".into(), 2..=2, "#/$defs/"),
        ("$defs: {f: 1}\na: {$ref: '#/$defs/f', k: 1}".into(), 2..=2, "mapping"),
    ] {
        let found = defects(&text);
        assert!(
            found.len() == 1 && lines.contains(&found[0].line) && found[0].message.contains(words),
            "{text:.80}\n{found:?}"
        );
    }
}

#[test]
fn fragments_merge_at_every_depth() {
    let text = format!(
        "$defs:\n  a/b: [{{type: string, min_length: 1, max_length: 5}}]
  base: {{entity: base, schema: {{fields: {{x: {{$ref: '#/$defs/a~1b/0'}}}}}}, {LIFECYCLE}}}
$ref: '#/$defs/base'\nentity: it\nschema: {{fields: {{x: {{max_length: 9}}, y: {{type: json}}}}}}\nlifecycle: {{states: [a]}}"
    );
    let plain = "entity: it\nlifecycle: {initial: a, states: [a]}
schema: {fields: {x: {type: string, min_length: 1, max_length: 9}, y: {type: json}}}";
    assert_eq!(load(&text), load(plain));
}
