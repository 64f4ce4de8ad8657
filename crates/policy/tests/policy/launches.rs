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
        address("https://example.com/mcp?apiKey=s3cr3t-Value", &[]),
        address("https://example.com/mcp", &[("X-Api-Key", secret)]),
    ] {
        assert!(launch.credentials().contains(&secret), "{launch}");
        assert!(!launch.masked().private_parts().iter().any(|part| part.contains(secret)), "{launch}");
        assert!(!format!("{launch:?}").contains(secret));
    }
}

#[test]
fn what_may_be_an_id_is_stored_as_a_secret_but_left_in_results() {
    let id = "0123456789abcdef0123456789abcdef";
    for launch in [
        command(&[], &[("NOTION_DATABASE_ID", id)]),
        command(&[id], &[]),
        command(&[], &[("PASSWORD", "postgres")]),
        Launch::Address { url: format!("https://example.com/s/{id}/mcp"), headers: Vec::new() },
    ] {
        assert!(launch.is_private() && launch.credentials().is_empty(), "{launch}");
        assert_ne!(launch.masked(), launch);
    }
}
