//! Other servers' entries, in each app's spelling.

use std::fs;

use keylend_policy::{Launch, Setting};

use crate::Scratch;

/// Unmasked, on one line.
pub fn spelt(launch: &Launch) -> String {
    let pairs =
        |settings: &[Setting]| settings.iter().map(|one| format!(" {}={}", one.name, one.value)).collect::<String>();
    match launch {
        Launch::Command { command, args, variables, folder } => {
            let folder = folder.as_ref().map(|folder| format!(" in {folder}")).unwrap_or_default();
            format!("{command}[{}]{}{folder}", args.join("|"), pairs(variables))
        }
        Launch::Address { url, headers } => format!("{url}{}", pairs(headers)),
    }
}

fn holding(app: &str, entry: &str) -> Scratch {
    let text = match app {
        "codex" => format!("[mcp_servers.s]\n{entry}"),
        "goose" => format!("extensions:\n  developer: {{type: builtin}}\n  s: {entry}"),
        "vscode" => format!("{{\"servers\": {{\"s\": {entry}}}}}"),
        "zed" => format!("{{\"context_servers\": {{\"s\": {entry}}}}}"),
        "opencode" => format!("{{\"mcp\": {{\"s\": {entry}}}}}"),
        _ => format!("{{\"mcpServers\": {{\"keylend\": {{\"command\": \"k\"}}, \"s\": {entry}}}}}"),
    };
    Scratch::of(app, text)
}

#[test]
fn each_spelling_reads_as_the_same_kind_of_launch() {
    for (app, entry, expected) in [
        (
            "claude-desktop",
            r#"{"command": "a b", "args": ["${TEAM}", 8], "env": {"B": "$TEAM", "A": 1}}"#,
            "a b[${TEAM}|8] A=1 B=$TEAM",
        ),
        (
            "claude-code",
            r#"{"command": "a", "args": ["${WORD}", "${NO:-x}", "$TEAM", "${OWN}"], "env": {"OWN": "o"}}"#,
            "a[swordfish|x|$TEAM|${OWN}] OWN=o WORD=swordfish",
        ),
        (
            "claude-code",
            r#"{"type": "http", "url": "https://h/sse", "headers": {"T": "${TEAM}"}}"#,
            "https://h/sse T=blue",
        ),
        (
            "cursor",
            r#"{"command": "${userHome}/a", "envFile": "${userHome}/.env", "env": {"B": "${env:TEAM}"}}"#,
            "~/a[] A=p$ss word B=blue",
        ),
        ("vscode", r#"{"type": "stdio", "command": "a", "env": {"A": null}, "cwd": "~/x"}"#, "a[] in ~/x"),
        (
            "claude-code",
            r#"{"command": "docker", "args": ["-e", "WORD", "--env=TEAM", "-e", "A", "-e", "B=c"], "env": {"A": "1"}}"#,
            "docker[-e|WORD|--env=TEAM|-e|A|-e|B=c] A=1 TEAM=blue WORD=swordfish",
        ),
        ("claude-code", r#"{"command": "node", "args": ["-e", "WORD"]}"#, "node[-e|WORD]"),
        ("claude-desktop", r#"{"command": "docker", "args": ["-e", "WORD"]}"#, "docker[-e|WORD]"),
        ("windsurf", r#"{"serverUrl": "https://h"}"#, "https://h"),
        ("zed", r#"{"command": {"path": "a", "args": ["b"], "env": {"C": "d"}}}"#, "a[b] C=d"),
        ("gemini-cli", r#"{"command": "a", "args": ["$PLACE/x", "pa$sword", "5$"]}"#, "a[~/new/x|pa$sword|5$]"),
        ("gemini-cli", r#"{"httpUrl": "https://h"}"#, "https://h"),
        ("cline", r#"{"transport": {"type": "streamableHttp", "url": "https://h"}, "disabled": false}"#, "https://h"),
        (
            "opencode",
            r#"{"type": "local", "command": ["/a", "{file:~/key}"], "environment": {"B": "{file:~/key}"}}"#,
            "/a[k] B=k FILE_1_SECRET=k",
        ),
        ("codex", "command = 'a'\nenv_vars = ['TEAM', 'NO']\nenv.A = '${TEAM}'", "a[] A=${TEAM} TEAM=blue"),
        (
            "codex",
            "url = 'https://h'\nbearer_token_env_var = 'TEAM'\nhttp_headers.B = 'c'\nenv_http_headers.D = 'TEAM'",
            "https://h Authorization=Bearer blue B=c D=blue",
        ),
        (
            "goose",
            "{type: stdio, cmd: a, args: [1.10, 007], envs: {A: 8}, env_keys: [A, TEAM]}",
            "a[1.10|007] A=8 TEAM=blue",
        ),
        ("goose", "{type: streamable_http, uri: 'https://h', envs: {K: v}, headers: {A: 'x ${K}'}}", "https://h A=x v"),
    ] {
        let scratch = holding(app, entry);
        let home = scratch.folder.path();
        fs::write(home.join(".env"), "\u{feff}# note\r\nexport A=\"p$ss word\"\r\nB=overridden\r\n").unwrap();
        fs::write(home.join("key"), "k\n").unwrap();
        let [server] = scratch.servers().try_into().ok().unwrap();
        assert_eq!((server.name.as_str(), server.obstacle), ("s", None), "{entry}");
        assert_eq!(spelt(&server.launch.unwrap()).replace(home.to_str().unwrap(), "~"), expected);
    }
}

#[test]
fn a_server_that_cannot_be_moved_says_why() {
    for (app, entry, reason) in [
        ("vscode", r#"{"command": "a", "env": {"KEY": "${input:key}"}}"#, "${input:key}"),
        ("vscode", r#"{"command": "a", "sandboxEnabled": true}"#, "sandbox"),
        ("cursor", r#"{"command": "a", "envFile": "${workspaceFolder}/.env"}"#, "folder that the app has open"),
        ("cursor", r#"{"command": "a", "envFile": "~/none"}"#, "could not be read"),
        ("cursor", r#"{"url": "https://h/sse?x"}"#, "old SSE"),
        ("cursor", r#"{"url": "https://h", "auth": {"CLIENT_ID": "x"}}"#, "sign-in settings"),
        ("claude-code", r#"{"type": "sse", "url": "https://h"}"#, "old SSE"),
        ("claude-code", r#"{"type": "ws", "url": "wss://h"}"#, "only its own app"),
        ("claude-code", r#"{"command": "a", "args": ["."]}"#, "folder that the app has open"),
        ("gemini-cli", r#"{"command": "a", "args": ["$NOT_SET"]}"#, "NOT_SET, which is not set"),
        ("claude-code", r#"{"command": "/bin/docker", "args": ["run", "--env", "PAT", "image"]}"#, "variable PAT"),
        ("cursor", r#"{"command": "a", "args": ["${env:TEAM}"]}"#, "variable TEAM, which Keylend couldn't keep hidden"),
        ("cursor", r#"{"command": "a", "args": ["${env:WORD}"], "env": {"WORD": "x"}}"#, "couldn't keep hidden"),
        ("cursor", r#"{"url": "https://h/${env:WORD}/mcp"}"#, "couldn't keep hidden"),
        ("goose", "{uri: 'https://h/${WORD}', env_keys: [WORD]}", "couldn't keep hidden"),
        ("cline", r#"{"command": "a", "disabled": true}"#, "switched off"),
        ("codex", "command = 'a'\nenabled = false", "switched off"),
        ("goose", "{cmd: a, env_keys: [KEY]}", "app's own keychain"),
        ("zed", r#"{"settings": {}}"#, "no command and no address"),
        ("claude-desktop", r#"{"command": "C:\\x\\keylend.exe"}"#, "Keylend itself"),
        ("claude-desktop", r#"{"command": "a", "args": "b"}"#, "\"args\""),
        ("claude-desktop", r#"{"command": "a", "env": ["b"]}"#, "\"env\""),
        ("claude-desktop", "7", "no command"),
    ] {
        let said = holding(app, entry).servers().remove(0).obstacle.unwrap().to_string();
        assert!(said.contains(reason), "{entry}: {said}");
    }
}

#[test]
fn an_entrys_tool_lists_are_read() {
    for (app, entry, allowed) in [
        ("gemini-cli", r#"{"command": "x", "includeTools": ["a", "b(c)"], "excludeTools": ["a"]}"#, "b"),
        ("windsurf", r#"{"command": "x", "disabledTools": ["b"]}"#, "ac"),
        ("codex", "command = 'x'\nenabled_tools = []", ""),
        ("goose", "{cmd: x, available_tools: []}", "abc"),
        ("goose", "{cmd: x, available_tools: [c]}", "c"),
    ] {
        let tools = holding(app, entry).servers().remove(0).tools;
        assert_eq!(["a", "b", "c"].into_iter().filter(|tool| tools.allows(tool)).collect::<String>(), allowed);
    }
}

#[test]
fn a_value_from_a_variable_or_a_file_is_never_shown() {
    for (app, entry, can_move) in [
        ("cursor", r#"{"command": "a", "args": ["-x", "${env:WORD}"]}"#, true),
        ("gemini-cli", r#"{"command": "a", "args": ["--as=$WORD"]}"#, true),
        ("opencode", r#"{"command": ["a", "{file:~/word}"]}"#, true),
        ("cursor", r#"{"url": "https://h/?token=${env:WORD}"}"#, true),
        ("cursor", r#"{"url": "https://h/${env:WORD}"}"#, false),
        ("goose", "{uri: 'https://h/${K}', envs: {K: swordfish}}", false),
    ] {
        let scratch = holding(app, entry);
        fs::write(scratch.folder.path().join("word"), "swordfish").unwrap();
        let server = scratch.servers().remove(0);
        assert_eq!(server.obstacle.is_none(), can_move, "{entry}");
        assert!(!spelt(&server.launch.unwrap().masked()).contains("swordfish"), "{entry}");
    }
}

#[test]
fn opencodes_tool_switches_are_read() {
    for (switches, allowed, against_entry) in [
        (r#"{"my_s_*": false}"#, "", None),
        (r#"{"my_s_b": false, "other_*": false}"#, "ac", None),
        (r#"{"*_s_?": false, "my_s_c": true}"#, "c", None),
        (r#"{"*": false, "my_s*": true}"#, "abc", Some("tools")),
    ] {
        let text = format!(r#"{{"mcp": {{"my.s": {{"command": ["x"]}}}}, "tools": {switches}}}"#);
        let scratch = Scratch::of("opencode", text);
        let tools = scratch.servers().remove(0).tools;
        assert_eq!(["a", "b", "c"].into_iter().filter(|tool| tools.allows(tool)).collect::<String>(), allowed);
        assert_eq!(scratch.config().setting_against_entry().unwrap(), against_entry);
    }
}
