//! Servers as READMEs give them.

use keylend_ai_apps::read_snippet;

use crate::reading::spelt;

fn read(text: &str) -> String {
    let servers = read_snippet(text).unwrap_or_else(|error| panic!("{text}: {error}"));
    let line = |(name, launch): &(Option<String>, _)| format!("{}: {}", name.as_deref().unwrap_or("?"), spelt(launch));
    servers.iter().map(line).collect::<Vec<_>>().join("; ")
}

#[test]
fn every_form_of_the_same_server_reads_alike() {
    let entry = r#"{"command": "npx", "args": ["-y", "a b"], "env": {"KEY": "v"}}"#;
    for form in [
        r#"{"mcpServers": {"s": @}}"#,
        r#"{"mcp": {"inputs": [{"id": "x"}], "servers": {"s": @}}}"#,
        "// settings.json\n{\n  ...\n  \"context_servers\": {\"s\": @, /* more */},\n}",
        r#""s": @"#,
        "\"s\": @, // mine",
        r#""mcpServers": {"s": @},"#,
        "Install it:\n```sh\nnpm i s\n```\nThen add:\r\n```json\r\n{\"s\": @}\r\n```\r\nDone.",
        "\u{feff}{\u{a0}“mcpServers”:\u{200b} {“s”: @}}",
        r#"{"mcp": {"s": {"type": "local", "command": ["npx", "-y", "a b"], "environment": {"KEY": "v"}}}}"#,
        "# config.toml\n[mcp_servers.s]\ncommand = \"npx\"\nargs = [\"-y\", \"a b\"]\nenv = { KEY = \"v\" }",
        "extensions:\n  s:\n    cmd: npx\n    args: [-y, a b]\n    envs: {KEY: v}",
        "claude mcp add s -e KEY=v -- npx -y 'a b'",
        "$ claude mcp add --transport stdio --scope=user --env KEY=v s \\\n  npx -y \"a b\"",
        "codex mcp add s --env KEY=v -- npx -y a\\ b",
        "claude mcp add-json --scope user s '@'",
        r#"code --add-mcp '{"name": "s", "command": "npx", "args": ["-y", "a b"], "env": {"KEY": "v"}}'"#,
    ] {
        assert_eq!(read(&form.replace('@', entry)), "s: npx[-y|a b] KEY=v", "{form}");
    }
    for form in
        [entry, "KEY=v npx -y 'a b'", "`env KEY=\"v\" npx\u{a0}-y “a b”`\n", "# start it\n$ KEY=v npx -y ‘a b’ # so"]
    {
        assert_eq!(read(form), "?: npx[-y|a b] KEY=v", "{form}");
    }
}

#[test]
fn addresses_paths_and_marks_stay_as_written() {
    let home = std::env::home_dir().unwrap().display().to_string();
    for (text, expected) in [
        (" https://h/mcp?a=1&b=$C \n", "?: https://h/mcp?a=1&b=$C"),
        ("claude mcp add -t http s https://h -H 'Authorization: Bearer x'", "s: https://h Authorization=Bearer x"),
        (r#""C:\Program Files\node.exe" C:\new\s.js"#, r"?: C:\Program Files\node.exe[C:\new\s.js]"),
        ("s '$KEY' pa$s <folder> https://h?a&b é", "?: s[$KEY|pa$s|<folder>|https://h?a&b|é]"),
        ("s ~/a \"$HOME/b\" '~'", &format!("?: s[{home}/a|{home}/b|~]")),
        (r#"{"command": "s", "args": ["“a”", "H:${OWN}"], "env": {"OWN": "$X"}}"#, "?: s[“a”|H:${OWN}] OWN=$X"),
        (r#"{"a": {"command": "x"}, "url": {"url": "https://h"}}"#, "a: x[]; url: https://h"),
    ] {
        assert_eq!(read(text), expected);
    }
}

#[test]
fn a_refusal_names_the_cause_and_never_a_secret() {
    for (text, cause) in [
        (" \n```\n```", "Paste a server's"),
        (&"s3cret ".repeat(10_000), "64 KiB"),
        ("{\"command\": \"a\",\n\"env\": {\"KEY\": \"s3cret}}", "line 2: some text has no closing quote"),
        ("[mcp_servers.a]\nkey = s3cret", "line 2"),
        (r#"{"mcpServers": {"a": {"key": "s3cret"}}}"#, "no server"),
        (r#"{"a": {"type": "sse", "url": "https://h/s3cret"}}"#, "“a” can't be added as it is. It uses the old SSE"),
        (r#"{"url": "https://h", "headers": {"A": "${input:token}"}}"#, "${input:token}"),
        (r#"{"url": "https://h/${PATH}"}"#, "a value for PATH"),
        (r#"{"command": "a", "args": ["{file:/etc/hostname}"]}"#, "from a file"),
        ("KEY=$PATH a", "a value for PATH"),
        ("a 's3cret", "never closed"),
        ("cd a && b s3cret", "more than one command"),
        ("a\nb", "more than one command"),
        ("a $(b)", "needs a shell"),
        ("KEY=s3cret", "the program to start"),
        ("claude mcp add --client-secret=s3cret a b", "--client-secret"),
    ] {
        let said = read_snippet(text).unwrap_err().to_string();
        assert!(said.contains(cause) && !said.contains("s3cret"), "{text:.80}: {said}");
    }
}

#[test]
fn a_snippet_cut_short_anywhere_is_read_or_refused() {
    let text = "claude mcp add é -e A=\"${HOME}\\\"é\" -H 'é: é' -- ~/é \\\n $HOME\\é `";
    let outcomes: Vec<bool> = text.char_indices().map(|(at, _)| read_snippet(text.split_at(at).0).is_ok()).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}
