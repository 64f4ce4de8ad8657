/// Tauri offers an unlisted command to every window. Listing one makes it need a permission in `capabilities/`.
const COMMANDS: &[&str] = &[
    "overview",
    "choices",
    "history",
    "watch_changes",
    "add_sample",
    "choose_sqlite_file",
    "remove_source",
    "add_prorm",
    "account_choices",
    "account_tokens",
    "revoke_account_token",
    "displaced_token",
    "create_hosted_token",
    "settle",
    "summarise",
    "connect",
    "repair",
    "create_token",
    "edit",
    "renew",
    "set_paused",
    "set_all_paused",
    "revoke",
    "test_connection",
    "start_practice",
    "show_file",
    "watch_queue",
    "present",
    "answer",
    "pause_asker",
    "end_practice",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let manifest = tauri_build::AppManifest::new().commands(COMMANDS);
    Ok(tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))?)
}
