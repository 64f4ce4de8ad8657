//! `keylend doctor`

use std::process::ExitCode;

use keylend_owner::{Finding, Fix, Owner};
use keylend_store::Home;

use crate::output::Output;
use crate::{Result, this_program};

pub fn run(home: &Home, output: Output) -> Result {
    let diagnosis = Owner::diagnose(home, &this_program()?);
    let line = |Finding { subject, ok, detail, fix }: &Finding| {
        let fix = fix.as_ref().and_then(command).map(|command| format!("\n  To mend it: keylend {command}"));
        format!("{} {subject}: {detail}{}", if *ok { '✓' } else { '✗' }, fix.unwrap_or_default())
    };
    output.show(&diagnosis, &diagnosis.findings.iter().map(line).collect::<Vec<_>>().join("\n"))?;
    Ok(if diagnosis.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn command(fix: &Fix) -> Option<String> {
    let on_source = |verb: &str, name: &str| Some(format!("source {verb} {}", shlex::try_quote(name).ok()?));
    match fix {
        Fix::ResumeAll => Some("resume".into()),
        Fix::Connect => Some("connect claude-desktop".into()),
        Fix::Disconnect { id } => Some(format!("mcp clients revoke {id} --yes")),
        Fix::Resume { id } => Some(format!("resume --client {id}")),
        Fix::Renew { id } => Some(format!("mcp clients renew {id}")),
        Fix::Repair { app, .. } => Some(format!("repair {app}")),
        Fix::Edit { id } => Some(format!("mcp clients edit {id} --source NAME")),
        Fix::ResumeDatabase { name } => on_source("resume", name),
        Fix::Review { name } => on_source("review", name),
        Fix::Reload { name } => on_source("reload", name),
        Fix::OpenSource { .. } | Fix::ShowFile { .. } => None,
    }
}
