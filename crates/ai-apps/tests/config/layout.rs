//! How our entry is written into, and taken out of, files laid out in different ways.

use keylend_ai_apps::{Edit, Entry};

use crate::{Scratch, entry};

const COMPACT: &str = r#"{"command":"/bin/keylend","args":["mcp","--client","a"]}"#;
const UNCHANGED: Edit = Edit { changed: false, backup: None };

fn after_adding(text: &str) -> String {
    let scratch = Scratch::holding(text);
    scratch.set(&entry("a"));
    scratch.text()
}

#[test]
fn our_entry_copies_the_files_indentation_and_line_ends() {
    let before = "{\n\t\"mcpServers\": {}\n}";
    let after = "{\n\t\"mcpServers\": {\n\t\t\"keylend\": {\n\t\t\t\"command\": \"/bin/keylend\",\n\
                 \t\t\t\"args\": [\"mcp\", \"--client\", \"a\"]\n\t\t}\n\t}\n}";
    for (indent, newline) in [("\t", "\n"), ("  ", "\r\n"), ("    ", "\r"), ("", "\n")] {
        let restyled = |text: &str| text.replace('\t', indent).replace('\n', newline);
        assert_eq!(after_adding(&restyled(before)), restyled(after));
    }
}

#[test]
fn a_file_on_one_line_stays_on_one_line() {
    assert_eq!(after_adding(r#"{"a":1}"#), format!(r#"{{"a":1,"mcpServers":{{"keylend":{COMPACT}}}}}"#));
}

#[test]
fn other_peoples_files_keep_every_byte_however_they_are_laid_out() {
    let surroundings = ["{\"mcpServers\":@}", " {\n\t\"é\" : 1 ,\n\t\"mcpServers\" :\n\t@ ,\r\n\"keylend\":2 }\n\n"];
    let servers =
        ["{}", "{ }", "{\n\n\t}", "{\"a\":{}}", "{ \"a\" : 1 , \"a\" : 2 }", "{\r\n   \"a\": {\"keylend\": 1}  \n\n}"];
    for text in surroundings.iter().flat_map(|outer| servers.map(|servers| outer.replace('@', servers))) {
        let scratch = Scratch::holding(&text);
        scratch.set(&entry("a"));
        assert_eq!(scratch.config().entry().unwrap(), Some(entry("a")), "{text}");
        scratch.remove();
        assert_eq!(scratch.text(), text);
    }
}

#[test]
fn other_peoples_files_keep_every_byte_wherever_our_entry_has_been_moved() {
    let file = |servers: &[&str]| format!("{{\n  \"mcpServers\": {{\n    {}\n  }}\n}}", servers.join(",\n    "));
    let (ours, a, b) = ("\"keyl\\u0065nd\": {\"url\": \"old\"}", "\"a\": {}", "\"b\": {}");
    for servers in [[ours, a, b], [a, ours, b], [a, b, ours]] {
        let scratch = Scratch::holding(file(&servers));
        scratch.set(&entry("a"));
        assert!(!scratch.text().contains("old"));
        scratch.remove();
        assert_eq!(scratch.text(), file(&[a, b]));
    }
}

#[test]
fn setting_the_entry_that_is_there_changes_nothing() {
    let text =
        r#"{"mcpServers": {"keylend": { "args": ["mcp", "--client", "a"], "env": {}, "command": "/bin/keylend" }}}"#;
    let scratch = Scratch::holding(text);
    assert_eq!(scratch.set(&entry("a")), UNCHANGED);
    assert_eq!(scratch.text(), text);
    assert!(!scratch.backups.exists());
}

#[test]
fn a_byte_order_mark_is_dropped_even_when_the_entry_is_right() {
    let text = format!(r#"{{"mcpServers":{{"keylend":{COMPACT}}}}}"#);
    assert_eq!(after_adding(&format!("\u{feff}{text}")), text);
}

#[test]
fn removing_an_absent_entry_changes_nothing() {
    for text in ["", " \r\n", "\u{feff}{}", r#"{"mcpServers": null}"#, r#"{"mcpServers": {"a": {}}}"#] {
        let scratch = Scratch::holding(text);
        assert_eq!(scratch.remove(), UNCHANGED);
        assert_eq!(scratch.text(), text);
    }
}

#[test]
fn an_entry_of_another_shape_reads_as_none() {
    for shape in ["null", r#"["keylend", []]"#, r#"{"url": "x"}"#, r#"{"command": "keylend", "args": [{}]}"#] {
        let scratch = Scratch::holding(format!(r#"{{"mcpServers": {{"keylend": {shape}}}}}"#));
        assert_eq!(scratch.config().entry().unwrap(), None, "{shape}");
    }
}

#[test]
fn an_awkward_command_is_read_back_as_it_was_set() {
    let awkward = Entry { command: r"C:\Users\Zoë\new tools\keylend.exe".into(), args: vec!["\"\n".into()] };
    let scratch = Scratch::holding(" \r\n");
    scratch.set(&awkward);
    assert_eq!(scratch.config().entry().unwrap(), Some(awkward));
}
