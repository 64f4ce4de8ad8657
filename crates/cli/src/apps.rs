//! `keylend connect`, `disconnect` and `check`

use std::process::ExitCode;

use keylend_owner::{AppView, CheckStep, Holder, Owner};
use serde_json::json;

use crate::arguments::App;
use crate::output::{Output, local_time};
use crate::terms::TermsOptions;
use crate::{Result, account, block_on, clients};

pub fn connect(owner: &Owner, app: App, terms: TermsOptions, output: Output) -> Result {
    let terms = terms.for_new_access(owner)?;
    let AppView { name, running, .. } = owner.app(&app.id)?;
    let summary = owner.summarise(Some(&app.id), &name, &terms)?;
    account::make_room(owner, &terms, owner.connected_access(&app.id, app.config.clone())?.as_deref())?;
    let granted = owner.connect(&app.id, &terms, app.config)?;
    let access = &granted.access;
    let config = match &access.holder {
        Holder::App { config_path, .. } => Some(config_path),
        Holder::Pasted | Holder::Process => None,
    };

    let lines = [
        Some(format!("{} It ends {}.", summary.access, local_time(access.expires_at))),
        summary.privacy,
        terms.sources.is_empty().then(|| clients::NO_DATA.to_owned()),
        config.map(|path| format!("Settings: {}", path.display())),
        granted.backup.as_ref().map(|path| format!("Backup: {}", path.display())),
        granted.restart_needed.then(|| match running {
            true => {
                format!("{name} is open, and may overwrite this. Quit it fully, then run: keylend check {}", app.id)
            }
            false => format!("{name} will see this when it next starts."),
        }),
    ];
    let document = json!({
        "client": clients::document(access),
        "config": config,
        "backup": granted.backup,
        "restartNeeded": granted.restart_needed,
        "appRunning": running,
    });
    output.show(&document, &lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
}

pub fn disconnect(owner: &Owner, app: App, output: Output) -> Result {
    let (name, removed) = (owner.app(&app.id)?.name, owner.disconnect(&app.id, app.config)?);
    let words = match removed {
        true => format!("{name} no longer has access, and Keylend is out of its settings."),
        false => format!("{name} was not connected. Nothing changed."),
    };
    output.show(&json!({"removed": removed}), &(words + account::owed(owner)?))
}

pub fn check(owner: &Owner, app: App, output: Output) -> Result {
    let report = block_on(owner.check(&app.id, app.config))??;
    let line = |step: &CheckStep| format!("{} {}: {}", if step.ok { '✓' } else { '✗' }, step.title, step.detail);
    output.show(&report, &report.steps.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
