//! `keylend connect`, `repair`, `disconnect` and `check`

use std::process::ExitCode;

use keylend_owner::{AppView, CheckStep, EntryState, Granted, Holder, Owner};
use serde_json::json;

use crate::arguments::App;
use crate::output::{Output, local_time};
use crate::terms::TermsOptions;
use crate::{Result, account, block_on, clients, import};

pub fn connect(owner: &Owner, app: App, terms: TermsOptions, output: Output) -> Result {
    let connected = owner.connected_access(&app.id, app.config.clone())?;
    let terms = match &connected {
        Some(id) => terms.over(owner, owner.access(id)?.terms)?,
        None => terms.for_new_access(owner)?,
    };
    let view = owner.app(&app.id)?;
    let summary = owner.summarise(Some(&app.id), &view.name, &terms)?;
    account::make_room(owner, &terms, connected.as_deref())?;
    let granted = owner.connect(&app.id, &terms, app.config)?;
    let lines = [
        Some(format!("{} It ends {}.", summary.access, local_time(granted.access.expires_at))),
        summary.privacy,
        terms.sources.is_empty().then(|| clients::NO_DATA.to_owned()),
    ];
    show_edit(&view, &granted, lines.into_iter().flatten().collect(), output)
}

pub fn repair(owner: &Owner, app: App, output: Output) -> Result {
    let (view, granted) = (owner.app(&app.id)?, owner.repair_app(&app.id, app.config)?);
    let said = match granted.restart_needed {
        true => format!("Keylend's command is back in {}'s settings.", view.name),
        false => "Keylend's command is as it should be. Nothing changed.".into(),
    };
    show_edit(&view, &granted, vec![said], output)
}

/// What it takes for the app to see an edit to its settings.
pub fn next_step(AppView { id, name, running, must_quit, to_reload, .. }: &AppView) -> String {
    match (running, must_quit) {
        (true, true) => format!("{name} is open, and may overwrite this. Quit it fully, then run: keylend check {id}"),
        (true, false) => format!("{name} is open. {to_reload}"),
        (false, _) => format!("{name} will see this when it next starts."),
    }
}

fn show_edit(app: &AppView, granted: &Granted, mut lines: Vec<String>, output: Output) -> Result {
    let (config, entry) = match &granted.access.holder {
        Holder::App { config_path, entry, .. } => (Some(config_path), Some(entry)),
        _ => (None, None),
    };
    lines.extend(config.map(|path| format!("Settings: {}", path.display())));
    lines.extend(granted.backup.as_ref().map(|path| format!("Backup: {}", path.display())));
    if entry == Some(&EntryState::SwitchedOff) {
        lines.push(format!("Keylend is switched off in {}, and stays off until you switch it on there.", app.name));
    } else if granted.restart_needed {
        lines.push(next_step(app));
    }
    let document = json!({
        "client": clients::document(&granted.access),
        "config": config,
        "entry": entry,
        "backup": granted.backup,
        "restartNeeded": granted.restart_needed,
        "appRunning": app.running,
    });
    output.show(&document, &lines.join("\n"))
}

pub fn disconnect(owner: &Owner, app: App, output: Output) -> Result {
    let reminder = import::reminder_for(owner, &app.id, app.config.clone());
    let (name, removed) = (owner.app(&app.id)?.name, owner.disconnect(&app.id, app.config)?);
    let words = match removed {
        true => format!("{name} no longer has access, and Keylend is out of its settings."),
        false => format!("{name} was not connected. Nothing changed."),
    };
    output.show(&json!({"removed": removed}), &(words + account::owed(owner)? + &reminder))
}

pub fn disconnect_everything(owner: &Owner, yes: bool, output: Output) -> Result {
    let what = "every AI app, and remove the data whose secrets are in the keychain";
    clients::confirm_for_good(("disconnect", "disconnected"), what, yes)?;
    let departure = owner.disconnect_everything()?;
    let lines = departure
        .done
        .iter()
        .map(|done| format!("✓ {done}"))
        .chain(departure.left.iter().map(|left| format!("✗ {left}")));
    let ending =
        if departure.left.is_empty() { "Nothing is connected to Keylend." } else { "Run this again to finish." };
    output.show(&departure, &Vec::from_iter(lines.chain([ending.into()])).join("\n"))?;
    Ok(if departure.left.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn check(owner: &Owner, app: App, output: Output) -> Result {
    let report = block_on(owner.check(&app.id, app.config))??;
    let line = |step: &CheckStep| format!("{} {}: {}", if step.ok { '✓' } else { '✗' }, step.title, step.detail);
    output.show(&report, &report.steps.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
