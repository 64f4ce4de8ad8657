//! `keylend import`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use keylend_owner::{AppServers, AppView, ImportRequest, MoveOutcome, Owner, ServerOutcome, Terms};
use keylend_policy::text::{counted, listed, reveal};
use serde_json::json;

use crate::arguments::App;
use crate::output::{Output, local_time};
use crate::terms::TermsOptions;
use crate::{Result, account, apps, clients};

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    app: App,
    /// A server, by its name in the AI app; repeat for more [default: all]
    #[arg(long = "server", value_name = "NAME")]
    servers: Vec<String>,
    /// Show its servers, and change nothing
    #[arg(long, conflicts_with_all = ["servers", "put_back", "forget", "TermsOptions"])]
    list: bool,
    /// Return moved servers to its settings
    #[arg(long, conflicts_with_all = ["forget", "TermsOptions"])]
    put_back: bool,
    /// Erase Keylend's copy of a moved server's entry, so that it can't be put back
    #[arg(long, requires = "servers", conflicts_with = "TermsOptions")]
    forget: bool,
    /// Open the browser for a server that wants a sign-in
    #[arg(long)]
    sign_in: bool,
    #[command(flatten)]
    terms: TermsOptions,
}

pub fn run(owner: &Owner, import: Import, output: Output) -> Result {
    let (view, config) = (owner.app(&import.app.id)?, import.app.config.clone());
    if import.list {
        let servers = owner.app_servers(&view.id, config)?;
        output.show(&servers, &listing(&view, &servers))
    } else if import.forget {
        owner.forget_moved(&view.id, config, &import.servers)?;
        output.show(&json!({"forgotten": import.servers}), "Keylend's copy is erased, so it can't be put back.")
    } else if import.put_back {
        let mut names = import.servers;
        if names.is_empty() {
            names = owner.moved_servers(&view.id, config.clone())?.into_iter().map(|server| server.name).collect();
        }
        let servers = owner.put_back(&view.id, config, &names)?;
        let nothing = servers.is_empty().then(|| format!("No server was moved from {}. Nothing changed.", view.name));
        report(&view, &servers, nothing.into_iter().collect(), json!({}), output)
    } else {
        move_in(owner, &view, import, output)
    }
}

fn move_in(
    owner: &Owner,
    view: &AppView,
    Import { app, mut servers, terms, sign_in, .. }: Import,
    output: Output,
) -> Result {
    let AppServers { config_path, direct, .. } = owner.app_servers(&app.id, app.config)?;
    let mut left = Vec::new();
    if servers.is_empty() {
        let (movable, stuck): (Vec<_>, Vec<_>) = direct.into_iter().partition(|server| server.obstacle.is_none());
        (servers, left) = (movable.into_iter().map(|server| server.name).collect(), stuck);
    }
    let connected =
        owner.connected_access(&app.id, Some(config_path.clone()))?.map(|id| owner.access(&id)).transpose()?;
    let terms = terms.over(owner, connected.as_ref().map_or_else(Terms::for_import, |access| access.terms.clone()))?;
    match connected {
        _ if servers.is_empty() => {}
        Some(access) if access.terms == terms => {}
        Some(access) => {
            account::make_room(owner, &terms, Some(&access.id))?;
            owner.edit(&access.id, None, &terms)?;
        }
        None => account::make_room(owner, &terms, None)?,
    }
    let is_usual = terms.capabilities == Terms::for_import().capabilities;
    let request = ImportRequest { app: app.id, config: Some(config_path), servers, terms: Some(terms), sign_in };
    let imported = owner.import(&request)?;

    let mut notes: Vec<String> = left
        .iter()
        .map(|server| format!("- {} stays. {}", reveal(&server.name), server.obstacle.as_deref().unwrap_or_default()))
        .collect();
    if imported.servers.is_empty() {
        notes.push(format!("{} has no server that can be moved. Nothing changed.", view.name));
    }
    if let Some(access) = imported.access.as_ref().filter(|_| imported.newly_connected) {
        let why = if is_usual { " It may read and write, since it had those servers' full power before." } else { "" };
        notes.push(format!(
            "{} is now connected, until {}.{why} {}",
            view.name,
            local_time(access.expires_at),
            access.summary
        ));
    }
    let document = json!({
        "left": left,
        "client": imported.access.as_ref().map(clients::document),
        "newlyConnected": imported.newly_connected,
    });
    report(view, &imported.servers, notes, document, output)
}

/// Fails if any server did.
fn report(
    app: &AppView,
    servers: &[ServerOutcome],
    notes: Vec<String>,
    mut document: serde_json::Value,
    output: Output,
) -> Result {
    let line = |ServerOutcome { name, outcome }: &ServerOutcome| match (reveal(name), outcome) {
        (name, MoveOutcome::Moved { source, tools, tools_lost }) => {
            let lost = if tools_lost.is_empty() {
                String::new()
            } else {
                format!(" Its access doesn't allow {}.", listed(tools_lost))
            };
            format!("✓ {name} is behind Keylend, as “{source}” with {}.{lost}", counted(tools.len() as u64, "tool"))
        }
        (name, MoveOutcome::PutBack { source_removed }) => {
            let source = if *source_removed { "and has left Keylend" } else { "and its source stays in Keylend" };
            format!("✓ {name} is back in {}'s settings, {source}.", app.name)
        }
        (name, MoveOutcome::Failed { problem }) => format!("✗ {name} stays where it is. {problem}"),
    };
    let failures = servers.iter().filter(|server| matches!(server.outcome, MoveOutcome::Failed { .. })).count();
    let next_step = (failures < servers.len()).then(|| apps::next_step(app));
    if let Some(members) = document.as_object_mut() {
        members.insert("servers".into(), json!(servers));
    }
    output.show(&document, &servers.iter().map(line).chain(notes).chain(next_step).collect::<Vec<_>>().join("\n"))?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn listing(app: &AppView, AppServers { direct, moved, .. }: &AppServers) -> String {
    let mut lines = vec![format!("{} reaches {} directly.", app.name, counted(direct.len() as u64, "server"))];
    for server in direct {
        let launch = server.launch.as_ref().map(ToString::to_string).unwrap_or_default();
        lines.push(reveal(&format!("  {}  {launch}", server.name)));
        lines.extend(server.obstacle.as_ref().map(|obstacle| format!("    Can't be moved. {obstacle}")));
    }
    if !moved.is_empty() {
        lines.push(format!("These were moved. To put them back, run: keylend import {} --put-back", app.id));
    }
    lines.extend(moved.iter().map(|server| {
        let state = match (&server.source, server.is_given) {
            (Some(source), true) => format!("behind Keylend, as “{source}”"),
            (Some(source), false) => format!("“{source}”, which {} has no access to now", app.name),
            (None, _) => "removed from Keylend".into(),
        };
        format!("  {}  {state}", reveal(&server.name))
    }));
    lines.join("\n")
}

/// For a command that has just cut an app off from servers that were moved out of its settings.
pub fn reminder(app_id: &str) -> String {
    format!("\nKeylend still has the settings that it moved. To return them, run: keylend import {app_id} --put-back")
}

/// Empty if none were moved. Ending access must not fail over a reminder.
pub fn reminder_for(owner: &Owner, app_id: &str, config: Option<PathBuf>) -> String {
    if owner.moved_servers(app_id, config).is_ok_and(|moved| !moved.is_empty()) {
        reminder(app_id)
    } else {
        String::new()
    }
}
