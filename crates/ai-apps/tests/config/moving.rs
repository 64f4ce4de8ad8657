//! Taking a server's entry out, and putting it back.

use std::fs;

use keylend_ai_apps::Cutting;

use crate::{Scratch, entry};

const SECRET: &str = "sk-test-4f9a8b7c6d5e";

fn files() -> [(&'static str, String); 5] {
    [
        ("cursor", r#"{"mcpServers":{"a":{"command":"a","env":{"KEY":"@"}},"b":{"command":"b"},"c":{"url":"https://c"}}}"#),
        (
            "vscode",
            "{\"servers\": {\n  // first\n  \"a\": { \"command\": \"a\", // inside\n    \"env\": {\"KEY\": \"@\"} }, // after\n  \
             // second\n  \"b\": {\"command\": \"b\"} ,\n\n  \"c\": {\"url\": \"https://c\"} // last\n}}",
        ),
        (
            "codex",
            "[mcp_servers.a]\r\n# inside\r\ncommand = 'a'\r\n\r\n# second\r\n[mcp_servers.\"b\"]\r\ncommand = 'b' # why\r\n\r\n\
             [mcp_servers.a.env]\r\nKEY = '@'\r\n[other]\r\n[mcp_servers.c]\r\nurl = 'https://c'",
        ),
        ("codex", "mcp_servers = { a = { command = 'a', env.KEY = '@' }, b = {command='b'}, c = {url='https://c'} }\n"),
        (
            "goose",
            "extensions:\n  a:\n    cmd: a # inside\n    envs:\n      KEY: '@'\n  # second\n  b: {cmd: b}\n\n  c:\n    uri: https://c\nz: 1\n",
        ),
    ]
    .map(|(app, text)| (app, text.replace('@', SECRET)))
}

fn take(scratch: &Scratch, name: &str) -> Cutting {
    let server = scratch.servers().into_iter().find(|server| server.name == name).unwrap();
    let cutting = scratch.config().cutting(&server).unwrap_or_else(|error| panic!("{}: {error}", scratch.text()));
    scratch.config().take_out(&server, &scratch.backups).unwrap();
    serde_json::from_str(&serde_json::to_string(&cutting).unwrap()).unwrap()
}

fn names(scratch: &Scratch) -> String {
    scratch.servers().into_iter().map(|server| server.name).collect()
}

#[test]
fn other_peoples_files_keep_every_byte_when_servers_are_moved_and_put_back() {
    for (app, text) in files() {
        for (order, connects) in [("abc", true), ("cba", true), ("bac", false), ("cab", false), ("b", false)] {
            let scratch = Scratch::of(app, &text);
            if connects {
                scratch.set(&entry("a"));
            }
            let cuttings: Vec<_> = order.chars().map(|name| take(&scratch, &name.to_string())).collect();
            assert_eq!(names(&scratch).len(), 3 - order.len());
            assert_eq!(scratch.text().contains("second"), text.contains("second"));
            for cutting in cuttings.iter().rev() {
                assert!(scratch.config().put_back(cutting, &scratch.backups).unwrap().changed);
                assert!(!scratch.config().put_back(cutting, &scratch.backups).unwrap().changed);
            }
            scratch.remove();
            assert_eq!(scratch.text(), text, "{order}");
        }
    }
}

#[test]
fn an_entry_keeps_its_text_when_the_file_has_changed_or_gone() {
    for (app, text) in files() {
        let scratch = Scratch::of(app, &text);
        let launch = scratch.servers().remove(0).launch;
        let cutting = take(&scratch, "a");
        for changed in [format!("\n{}", scratch.text()), String::new()] {
            fs::write(&scratch.path, &changed).unwrap();
            scratch.config().put_back(&cutting, &scratch.backups).unwrap();
            assert_eq!(scratch.servers().into_iter().find(|server| server.name == "a").unwrap().launch, launch);
            assert!(changed.is_empty() || scratch.text().contains("inside") == text.contains("inside"), "{text}");
        }
    }
}

#[test]
fn a_moved_servers_secret_is_left_in_no_backup() {
    for (app, text) in files() {
        let scratch = Scratch::of(app, text.replace(SECRET, "sk-test-older").replace("second", SECRET));
        scratch.set(&entry("a"));
        fs::write(&scratch.path, &text).unwrap();
        scratch.set(&entry("b"));
        take(&scratch, "a");
        let kept: Vec<_> = fs::read_dir(&scratch.backups)
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect();
        assert_eq!(kept.iter().filter(|backup| backup.contains("https://c")).count(), 2, "{app}");
        assert!(!kept.concat().contains("sk-test") && !scratch.text().contains("sk-test"), "{kept:?}");
    }
}

#[test]
fn a_persons_edit_is_never_undone_by_moving_or_putting_back() {
    let file = |command| format!(r#"{{"mcpServers": {{"a": {{"command": "{command}"}}}}}}"#);
    let scratch = Scratch::holding(file("first"));
    let listed = scratch.servers().remove(0);
    let cutting = take(&scratch, "a");
    fs::write(&scratch.path, file("edited")).unwrap();
    assert!(scratch.config().take_out(&listed, &scratch.backups).is_err());
    let error = scratch.config().put_back(&cutting, &scratch.backups).unwrap_err();
    assert!(error.to_string().contains("other settings under the name “a”"), "{error}");
    assert_eq!(scratch.text(), file("edited"));
}

#[test]
fn a_backup_keeps_a_server_that_differs_only_in_its_key() {
    let server = |key: &str| serde_json::json!({"command": "x", "env": {"KEY": key}});
    let servers = serde_json::json!({"a": server(SECRET), "b": server("sk-other-0123456789"), "copy": server(SECRET)});
    let scratch = Scratch::holding(serde_json::json!({"mcpServers": servers}).to_string());
    let backup = scratch.set(&entry("a")).backup.unwrap();
    take(&scratch, "a");
    let kept: serde_json::Value = serde_json::from_slice(&fs::read(backup).unwrap()).unwrap();
    assert_eq!(kept, serde_json::json!({"mcpServers": {"b": server("sk-other-0123456789")}}));
}

#[test]
fn a_secret_in_a_comment_or_an_unused_setting_makes_the_text_private() {
    for (extra, place) in [
        (r#""timeout": 60"#, None),
        (r#""description": "Pass the key files to it""#, None),
        (r#""autoApprove": ["listS3BucketsByRegionAndOwner", "get_token", "read"]"#, None),
        ("// \"API_KEY\": \"abc\"\n", Some("A comment in it")),
        (r#""password": "abc""#, Some("Its “password”")),
        (r#""description": "Use ghp_0123456789abcdefghij here""#, Some("Its “description”")),
        (r#""env": {"MODE": "a", "API_KEY": "abc"}"#, Some("Its “API_KEY”")),
        (r#""args": ["--token", "abc"]"#, Some("Its command")),
    ] {
        let scratch =
            Scratch::of("vscode", format!("{{\"servers\": {{\"auth\": {{\"command\": \"/x/secret.js\", {extra}}}}}}}"));
        let server = scratch.servers().remove(0);
        let found = scratch.config().cutting(&server).unwrap().private_place(&server.launch.unwrap());
        assert_eq!(found.as_deref(), place, "{extra}");
    }
}
