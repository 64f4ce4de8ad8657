use keylend_policy::{Launch, Setting};

fn settings(pairs: &[(&str, &str)]) -> Vec<Setting> {
    pairs.iter().map(|(name, value)| Setting { name: name.to_string(), value: value.to_string() }).collect()
}

fn command(args: &[&str], variables: &[(&str, &str)]) -> Launch {
    let args = args.iter().map(ToString::to_string).collect();
    Launch::Command { command: "npx".into(), args, variables: settings(variables), folder: None }
}

#[test]
fn a_server_that_is_told_only_of_files_needs_no_keychain() {
    let launch = command(
        &["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/home/a/My notes", "--key-file", "/etc/k"],
        &[("MEMORY_FILE_PATH", "C:\\notes\\memory.json"), ("DEBUG", "true")],
    );
    assert!(!launch.is_private());
    assert_eq!(launch.masked(), launch);
}

#[test]
fn a_secret_is_found_wherever_readmes_put_it() {
    let secret = "s3cr3t-Value";
    let address = |url: &str, headers| Launch::Address { url: url.into(), headers: settings(headers) };
    for launch in [
        command(&[], &[("GITHUB_PERSONAL_ACCESS_TOKEN", secret)]),
        command(&[], &[("DATABASE_URL", "postgres://me:s3cr3t-Value@db/shop")]),
        command(&[], &[("HEADERS", r#"{"Authorization": "Bearer s3cr3t-Value"}"#)]),
        command(&["--api-key", secret], &[]),
        command(&["--access-token=s3cr3t-Value"], &[]),
        command(&["run", "-e", "SLACK_TOKEN=s3cr3t-Value"], &[]),
        command(&["--header", "Authorization: Bearer s3cr3t-Value"], &[]),
        command(&["postgres://me:s3cr3t-Value@db/shop"], &[]),
        command(&["Server=db;Password=s3cr3t-Value;Database=shop"], &[]),
        command(&["-c", "npx -y figma-mcp --figma-api-key s3cr3t-Value --stdio"], &[]),
        command(&["-c", "GITHUB_TOKEN=s3cr3t-Value npx server"], &[]),
        command(&["--header=X-API-Key: s3cr3t-Value"], &[]),
        command(&["--env=DB_PASSWORD=s3cr3t-Value"], &[]),
        command(&["--header", "Authorization: Token s3cr3t-Value"], &[]),
        command(&["--config", r#"{"region":"eu","apiKey":"s3cr3t-Value"}"#], &[]),
        command(&["--config", r#""{\"apiKey\":\"s3cr3t-Value\"}""#], &[]),
        command(&["root:s3cr3t-Value@tcp(db:3306)/shop"], &[]),
        command(&["scott/s3cr3t-Value@db"], &[]),
        Launch::Command {
            command: "env API_TOKEN=s3cr3t-Value npx".into(),
            args: vec![],
            variables: vec![],
            folder: None,
        },
        address("https://example.com/mcp", &[("Authorization", "Token s3cr3t-Value")]),
        address("https://example.com/mcp?apiKey=s3cr3t-Value", &[]),
        address("https://example.com/mcp", &[("X-Api-Key", secret)]),
    ] {
        assert!(launch.credentials().contains(&secret), "{launch}");
        assert!(!launch.masked().private_parts().iter().any(|part| part.contains(secret)), "{launch}");
        assert!(!format!("{launch:?}").contains(secret));
    }
}

#[test]
fn usual_arguments_and_choices_need_no_keychain() {
    let digest = format!("mcp/fetch:1.2@sha256:{}", "0a".repeat(32));
    let commit = format!("git+https://example.com/a/b@{}", "a0".repeat(20));
    for args in [
        &["run", "-i", "--rm", "-p", "8080:80", "-e", "GITHUB_PERSONAL_ACCESS_TOKEN", &digest][..],
        &["--mount", "type=bind,src=/tmp/a1b2c3d4e5f6a7b8c9,dst=/data", "mcp/filesystem"],
        &["--from", &commit, "github.com/a/b@latest", "npm:notes@1.2.3", "--no-auth", "stdio"],
        &["-p", "@scope/tool", "https://example.com:8443/@team/mcp", "--auth-type", "none", "--max-tokens=4096"],
        &["/tmp/0123456789abcdef0123/server.mjs", "postgresql://localhost/mydb"],
        &["-e", "send({ progressToken: token, key: 1 })"],
    ] {
        let variables =
            [("NODE_ENV", "production"), ("FASTMCP_LOG_LEVEL", "WARNING"), ("MEMORY_FILE_PATH", "memory.json")];
        assert_eq!(command(args, &variables).private_parts(), [""; 0], "{args:?}");
    }
}

#[test]
fn a_key_with_no_telling_name_is_kept_out_of_the_stored_copy() {
    let hex = "9f8e7d6c5b4a39281706f5e4d3c2b1a0";
    for (secret, args) in [
        ("S3cretPass8", &["-u", "root", "-p", "S3cretPass8"][..]),
        ("hunter", &["-p", "hunter"]),
        ("S3cretPass8", &["--login=S3cretPass8"]),
        ("ab/Cd9x", &["postgresql://app:ab/Cd9x@db/shop"]),
        ("a;b c", &["--password=a;b c"]),
        (hex, &[&format!("AC{}/SK{}:{hex}", "1".repeat(32), "2".repeat(32))]),
        ("ghp_abcdefghijklmnopqrst", &["https://ghp_abcdefghijklmnopqrst@example.com/a.git"]),
        ("sk-ak-abcdefghijklmnopqrst", &["https://example.com/mcp/sk-ak-abcdefghijklmnopqrst/sse"]),
    ] {
        let Launch::Command { args: stored, .. } = command(args, &[]).masked() else { panic!() };
        assert!(!stored.concat().contains(secret), "{stored:?}");
    }
}

#[test]
fn what_may_be_an_id_is_stored_as_a_secret_but_left_in_results() {
    let id = "0123456789abcdef0123456789abcdef";
    for launch in [
        command(&[], &[("NOTION_DATABASE_ID", id)]),
        command(&[id], &[]),
        command(&[], &[("JIRA_PROJECT_KEY", "PLATFORM2"), ("JIRA_AUTH_EMAIL", "a1@example.com")]),
        command(&[], &[("TOKENIZER_NAME", "cl100k_base"), ("AWS_ROLE_SESSION_NAME", "laptop-2027")]),
        command(&[], &[("PASSWORD", "postgres")]),
        Launch::Address { url: format!("https://example.com/s/{id}/mcp"), headers: Vec::new() },
    ] {
        assert!(launch.is_private() && launch.credentials().is_empty(), "{launch}");
        assert_ne!(launch.masked(), launch);
    }
}
