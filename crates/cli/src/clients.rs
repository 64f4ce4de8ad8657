//! `keylend mcp clients`, `pause` and `resume`

use std::io::{IsTerminal, Write, stderr, stdin};

use jiff::Timestamp;
use keylend_owner::{AccessView, Holder, Owner, Removed, Terms};
use keylend_policy::text::capitalised;
use keylend_policy::{Capabilities, Standing, Token};
use serde_json::{Value, json};

use crate::arguments::ClientsCommand;
use crate::output::{Output, local_time, table};
use crate::{Result, account, import, ticks};

pub const HEADING: [&str; 6] = ["ID", "NAME", "STATE", "ENDS", "LAST USED", "CAPABILITIES"];
pub const NO_DATA: &str = "It reaches no data. Data is not included later by itself: name it with --source.";

pub fn run(owner: &Owner, command: ClientsCommand, output: Output) -> Result {
    if let Some(credential) = keylend_prorm::Credential::from_environment().transpose()? {
        return account::run(&owner.desk(Some(credential)), command, true, output);
    }
    let _ = owner.settle();
    match command {
        ClientsCommand::Create { hosted: true, .. } | ClientsCommand::List { account: true, .. } => {
            account::run(&owner.desk(None), command, false, output)
        }
        ClientsCommand::Revoke { ref id, .. }
            if owner.access(id).is_err() && owner.account()?.is_some_and(|account| !account.delegated) =>
        {
            account::run(&owner.desk(None), command, false, output)
        }
        ClientsCommand::Create { name, terms, .. } => create(owner, &name, &terms.for_new_access(owner)?, output),
        ClientsCommand::List { all, .. } => list(owner, all, false, output),
        ClientsCommand::Edit { id, name, terms, unlock } => {
            let before = owner.access(&id)?.terms;
            let terms =
                terms.over(owner, if unlock { Terms { lock: None, account_lock: None, ..before } } else { before })?;
            account::make_room(owner, &terms, Some(&id))?;
            let granted = owner.edit(&id, name.as_deref(), &terms)?;
            let restart =
                if granted.restart_needed { "\nRestart the AI app, so that it sees its new tools." } else { "" };
            output.show(&document(&granted.access), &(described(&granted.access) + restart))
        }
        ClientsCommand::Renew { id, days } => {
            account::make_room(owner, &owner.access(&id)?.terms, Some(&id))?;
            let access = owner.renew(&id, days)?;
            output.show(&document(&access), &described(&access))
        }
        ClientsCommand::Revoke { id, yes } => revoke(owner, &id, yes, output),
    }
}

pub fn set_paused(owner: &Owner, client: Option<&str>, paused: bool, output: Output) -> Result {
    client.map_or_else(|| owner.set_all_paused(paused), |id| owner.set_paused(id, paused))?;
    let words = match (client, paused) {
        (None, true) => "Every AI app is paused. To undo that, run: keylend resume",
        (None, false) => "AI apps are no longer paused, except any that you paused one by one.",
        (Some(_), true) => "Paused.",
        (Some(_), false) if owner.is_all_paused()? => {
            "Resumed, but every AI app is paused until you run: keylend resume"
        }
        (Some(_), false) => "Resumed.",
    };
    output.show(&json!({"paused": paused}), words)
}

pub fn document(access: &AccessView) -> Value {
    json!({
        "id": access.id,
        "clientName": access.name,
        "state": access.standing,
        "caps": held(access),
        "preset": access.preset,
        "sources": access.terms.sources,
        "resource": access.terms.account_lock.as_ref().map_or_else(|| json!(access.terms.lock), |lock| json!(lock)),
        "teamId": access.terms.team,
        "accountEnded": access.account_ended,
        "tools": access.tools,
        "switchedOff": access.terms.switched_off,
        "shown": access.terms.shown,
        "extras": access.extras,
        "holder": access.holder,
        "createdAt": access.created_at,
        "expiresAt": access.expires_at,
        "lastSeenAt": access.last_used_at,
        "lastContactAt": access.last_contact_at,
        "revokedAt": access.revoked_at,
        "revokedReason": access.revoked_reason,
    })
}

fn held(access: &AccessView) -> Capabilities {
    Capabilities::of(&access.terms.capabilities).with(Capabilities::of(&access.managing))
}

pub fn described(access: &AccessView) -> String {
    let ticks: String = ticks::sentences(&access.terms).map(|sentence| format!("\n{sentence}")).collect();
    format!("{} (id {})\n{} It ends {}.{ticks}", access.name, access.id, access.summary, local_time(access.expires_at))
}

fn create(owner: &Owner, name: &str, terms: &Terms, output: Output) -> Result {
    account::make_room(owner, terms, None)?;
    let issued = owner.create_token(name, terms)?;
    let settings: Value = serde_json::from_str(&issued.settings)?;
    let words = format!(
        "{}{}\n\nThis token is shown once:\n  {}\n\nSettings to paste into the AI app:\n{}",
        described(&issued.access),
        if terms.sources.is_empty() { format!("\n{NO_DATA}") } else { String::new() },
        issued.token,
        issued.settings
    );
    output.show(&json!({"token": issued.token, "client": document(&issued.access), "settings": settings}), &words)
}

pub fn list(owner: &Owner, all: bool, of_sessions: bool, output: Output) -> Result {
    let is_current = |token: &Token| matches!(token.standing(Timestamp::now()), Standing::Live | Standing::Paused);
    let mut accesses = owner.accesses(|token| token.kind.is_session() == of_sessions && (all || is_current(token)))?;
    if owner.is_all_paused()? {
        accesses
            .iter_mut()
            .filter(|access| access.standing == Standing::Live)
            .for_each(|access| access.standing = Standing::Paused);
    }
    let row = |access: &AccessView| {
        [
            access.id.clone(),
            access.name.clone(),
            format!("{:?}", access.standing).to_lowercase(),
            local_time(access.expires_at),
            // A session is mostly used to make tokens, which is no call of a tool.
            access.last_used_at.max(access.last_contact_at.filter(|_| of_sessions)).map_or("never".into(), local_time),
            held(access).to_string(),
        ]
    };
    let mut words = table(HEADING, accesses.iter().map(row), "No tokens.");
    for AccessView { id, name, terms, .. } in &accesses {
        words.extend(ticks::sentences(terms).map(|sentence| format!("\n{name} (id {id}): {sentence}")));
    }
    output.show(&accesses.iter().map(document).collect::<Vec<_>>(), &words)
}

pub fn revoke(owner: &Owner, id: &str, yes: bool, output: Output) -> Result {
    let AccessView { name, holder, .. } = owner.access(id)?;
    confirm_revoking(&format!("{name}'s token"), yes)?;
    let Removed { entry_left, revocation_pending, .. } = owner.revoke(id)?;
    let left =
        entry_left.as_ref().map(|why| format!(" Keylend's entry is still in its settings, and no longer works. {why}"));
    let reminder = match holder {
        Holder::App { app, config_path, .. } => import::reminder_for(owner, &app, Some(config_path)),
        _ => String::new(),
    };
    let words = format!("{name}'s token is revoked.{}{}{reminder}", left.unwrap_or_default(), account::owed(owner)?);
    output.show(&json!({"client": document(&owner.access(id)?), "entryLeft": entry_left, "revocationPending": revocation_pending}), &words)
}

pub fn confirm_revoking(what: &str, yes: bool) -> Result<()> {
    confirm_for_good(("revoke", "revoked"), what, yes)
}

/// For what can't be undone. The verb is given as it is asked, and as it is once done.
pub fn confirm_for_good((verb, done): (&str, &str), what: &str, yes: bool) -> Result<()> {
    if yes || confirmed(&format!("{} {what}? This can't be undone. [y/N] ", capitalised(verb)))? {
        return Ok(());
    }
    let hint =
        if stdin().is_terminal() { String::new() } else { format!(" To {verb} without being asked, add --yes.") };
    Err(format!("Nothing was {done}.{hint}").into())
}

pub fn confirmed(question: &str) -> Result<bool> {
    write!(stderr(), "{question}")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
