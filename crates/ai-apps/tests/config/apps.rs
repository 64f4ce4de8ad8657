//! Our entry in each app's shape and syntax.

use std::fs;

use keylend_ai_apps::{APPS, Entry, Found, Machine};
use serde_json::{Value, json};

use crate::{Scratch, entry};

fn after_adding(app: &str, text: &str) -> String {
    let scratch = Scratch::of(app, text);
    scratch.set(&entry("a"));
    scratch.text()
}

#[test]
fn each_json_app_gets_its_documented_entry() {
    let plain = json!({"command": "/bin/keylend", "args": ["mcp", "--client", "a"]});
    let typed = json!({"type": "stdio", "command": "/bin/keylend", "args": ["mcp", "--client", "a"]});
    let words = json!({"type": "local", "command": ["/bin/keylend", "mcp", "--client", "a"]});
    for (apps, key, expected) in [
        ("claude-desktop windsurf gemini-cli cline lm-studio", "mcpServers", &plain),
        ("claude-code cursor", "mcpServers", &typed),
        ("vscode", "servers", &typed),
        ("zed", "context_servers", &plain),
        ("opencode", "mcp", &words),
    ] {
        for app in apps.split(' ') {
            let written: Value = serde_json::from_str(&after_adding(app, "")).unwrap();
            assert_eq!(written, json!({key: {"keylend": expected}}), "{app}");
        }
    }
    let later: Value = serde_json::from_str(&after_adding("opencode", r#"{"mcp": {"servers": {}}}"#)).unwrap();
    assert_eq!(later, json!({"mcp": {"servers": {"keylend": words}}}));
}

#[test]
fn codex_gets_a_table_and_goose_a_block() {
    assert_eq!(
        after_adding("codex", "model = \"m\"\n"),
        r#"model = "m"

[mcp_servers.keylend]
command = "/bin/keylend"
args = ["mcp", "--client", "a"]
env_vars = ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"]
startup_timeout_sec = 30
tool_timeout_sec = 300
"#
    );
    assert_eq!(
        after_adding("goose", "extensions:\n  a:\n    args:\n    - x # last\nGOOSE_MODE: auto\n"),
        r#"extensions:
  a:
    args:
    - x # last
  keylend:
    type: "stdio"
    name: "keylend"
    enabled: true
    cmd: "/bin/keylend"
    args: ["mcp", "--client", "a"]
    env_keys: []
    envs: {}
    timeout: 300
GOOSE_MODE: auto
"#
    );
}

#[test]
fn a_file_and_folder_that_we_made_are_gone_after_disconnecting() {
    for app in APPS {
        let scratch = Scratch { app: app.id, ..Scratch::empty() };
        scratch.set(&entry("a"));
        scratch.set(&entry("b"));
        assert!(scratch.remove().changed);
        assert!(!scratch.path.parent().unwrap().exists(), "{}", app.id);
    }
}

#[test]
fn what_was_added_to_a_file_that_we_made_stays() {
    for (added, left) in [("\"zoom\": 2,", "\"zoom\": 2"), ("// mine", "// mine")] {
        let scratch = Scratch { app: "zed", ..Scratch::empty() };
        scratch.set(&entry("a"));
        fs::write(&scratch.path, scratch.text().replacen('{', &format!("{{\n  {added}"), 1)).unwrap();
        scratch.remove();
        assert_eq!(scratch.text(), format!("{{\n  {left}\n}}\n"));
    }
}

#[test]
fn other_peoples_files_keep_every_byte_in_every_syntax() {
    let jsonc = [
        "// only a note",
        "/* {} */\n\n",
        "{ // é\n}",
        "{\"a\":1 ,}",
        "{\"servers\": { /* none */ }}",
        "{\"servers\": {\n  // none\n}}",
        "{\"servers\": {\"a\": {} // why\n}}",
        "{\"servers\": {\n  \"a\": {} /* x\n y */ // z\n  // more\n  , // after\n}, /* end */ }",
        "{\n  \"servers\": null, // later\n}",
    ];
    let toml = [
        "\n",
        "# note",
        "a = 1\n\n\n",
        "[mcp_servers]\n",
        "mcp_servers = {}",
        "mcp_servers = {\n  a = { command = 'x' }, # why\n}\n",
        "mcp_servers.a.command = 'x'\n[b]\ntext = '''\n[mcp_servers.keylend]\n'''\n",
        "[mcp_servers]\na = { command = 'x' }\n# end\n",
    ];
    let yaml = [
        "# note",
        "---\n",
        "{}\n",
        "a: 1",
        "extensions:\nb: 1\n",
        "extensions: # none\n",
        "extensions: ~\n",
        "extensions: {}\n",
        "extensions: { a: {cmd: x} } # why\n",
        "é: ü\nextensions:\n    a:\n        text: |\n            one\n\n            two\n\n# end\nb: &b [1]\nc: *b\n...\n",
        "extensions:\n  a:\n    args: [x,\n      y]\n    empty:\n\nb: \"one\n  two\"",
    ];
    for (app, texts) in [("vscode", jsonc.as_slice()), ("codex", &toml), ("goose", &yaml)] {
        for text in texts.iter().flat_map(|text| [text.to_string(), text.replace('\n', "\r\n")]).chain([String::new()])
        {
            let scratch = Scratch::of(app, &text);
            scratch
                .config()
                .set_entry(&entry("a"), &scratch.backups)
                .unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert!(!text.contains('\r') || !scratch.text().replace("\r\n", "").contains('\n'), "{text:?}");
            scratch.set(&entry("b"));
            assert_eq!(scratch.config().entry().unwrap(), Some(entry("b")), "{text:?}");
            scratch.remove();
            assert_eq!(scratch.text(), text);
        }
    }
}

#[test]
fn an_awkward_path_stays_text_in_every_app() {
    let command = "C:\\Zoë's \"new\" tools\\$5 ${x y} #1: [a], {b} 日本\u{7f}\u{85}\u{2028}\\keylend.exe".to_owned();
    let awkward = Entry { command, args: ["\"\n", "true", "007", "~", "", "'''"].map(String::from).into() };
    for app in APPS {
        let scratch = Scratch::of(app.id, "");
        scratch.set(&awkward);
        assert_eq!(scratch.config().entry().unwrap().as_ref(), Some(&awkward), "{}", app.id);
        assert_eq!(awkward.misread_by(app, &Machine::with_home(scratch.folder.path())), None);
    }
}

#[test]
fn a_path_that_the_app_would_expand_is_noticed() {
    let machine = Machine::with_home("/home".as_ref()).with_variable("USER", "ada");
    let entry = Entry { command: "/opt/$USER/keylend".into(), args: Vec::new() };
    let misread: Vec<_> =
        APPS.iter().filter(|app| entry.misread_by(app, &machine).is_some()).map(|app| app.id).collect();
    assert_eq!(misread, ["gemini-cli"]);
}

#[test]
fn what_a_person_added_to_our_entry_survives_a_new_command() {
    for (app, text) in [
        ("cline", r#"{"mcpServers": {"keylend": {"disabled": true, "command": "/old", "args": ["x"], "timeout": 9}}}"#),
        (
            "cline",
            r#"{"mcpServers": {"keylend": {"transport": {"command": "/old", "args": ["x"]}, "disabled": true}}}"#,
        ),
        (
            "zed",
            "{\"context_servers\": {\"keylend\": {\"enabled\": false, // why\n\"command\": \"/old\", \"args\": [\"x\"]}}}",
        ),
        (
            "gemini-cli",
            r#"{"mcp": {"excluded": ["keylend"]}, "mcpServers": {"keylend": {"command": "/old", "args": ["x"]}}}"#,
        ),
        (
            "codex",
            "[mcp_servers.keylend]\ncommand = \"/old\" # why\nargs = [\"x\"]\nenabled = false\n[mcp_servers.keylend.env]\nA = 'b'\n",
        ),
        (
            "goose",
            "extensions:\n  keylend:\n    enabled: false # why\n    cmd: \"/old\"\n    args: [\"x\"]\n    timeout: 9\n",
        ),
    ] {
        let (scratch, new) = (Scratch::of(app, text), Entry { command: "/new".into(), args: vec!["y".into()] });
        scratch.set(&new);
        assert_eq!(scratch.text(), text.replace("/old", "/new").replace("\"x\"", "\"y\""));
        assert_eq!(scratch.config().found().unwrap(), Found::Command { entry: new, switched_off: true }, "{text}");
    }
}

#[test]
fn our_entry_is_mended_and_removed_however_the_app_has_rewritten_it() {
    for (app, text, left) in [
        ("codex", "a = 1\n[mcp_servers.keylend]\ncommand = 'x'\n[mcp_servers.keylend.env]\nKEPT = 'b'\n", "a = 1\n"),
        ("codex", "[mcp_servers]\nkeylend.command = 'x'\nkeylend.env.KEPT = 'b'\n", "[mcp_servers]\n"),
        (
            "goose",
            "extensions:\n  keylend:\n    cmd: x\n    args:\n    - y\n    KEPT: b\n  a: {}\n",
            "extensions:\n  a: {}\n",
        ),
    ] {
        let scratch = Scratch::of(app, text);
        scratch.set(&entry("a"));
        assert_eq!(scratch.config().entry().unwrap(), Some(entry("a")));
        assert!(scratch.text().contains("KEPT"));
        scratch.remove();
        assert_eq!(scratch.text(), left);
    }
}

#[test]
fn an_apps_file_follows_its_overrides_and_its_older_places() {
    let home = tempfile::tempdir().unwrap();
    let (machine, at) = (Machine::with_home(home.path()), |path| home.path().join(path));
    let file = |app, machine: &Machine| keylend_ai_apps::find(app).unwrap().config_path(machine);
    for (app, variable, path) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", "x/.claude.json"),
        ("codex", "CODEX_HOME", "x/config.toml"),
        ("gemini-cli", "GEMINI_CLI_HOME", "x/.gemini/settings.json"),
        ("cline", "CLINE_MCP_SETTINGS_PATH", "x"),
        ("cline", "CLINE_DIR", "x/data/settings/cline_mcp_settings.json"),
        ("goose", "GOOSE_PATH_ROOT", "x/config/config.yaml"),
    ] {
        assert_eq!(file(app, &machine.clone().with_variable(variable, at("x"))), at(path));
    }
    for (app, path) in [("opencode", ".config/opencode/opencode.jsonc"), ("lm-studio", ".cache/lm-studio/mcp.json")] {
        fs::create_dir_all(at(path).parent().unwrap()).unwrap();
        fs::write(at(path), "").unwrap();
        assert_eq!(file(app, &machine), at(path));
        assert!(keylend_ai_apps::find(app).unwrap().is_installed(&machine));
    }
    fs::write(at(".lmstudio-home-pointer"), format!("{}\n", at("x").display())).unwrap();
    assert_eq!(file("lm-studio", &machine), at("x/mcp.json"));
}
