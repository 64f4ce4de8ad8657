//! The commands that act on a prorm account.

use std::env;
use std::io::{IsTerminal, Write, stderr, stdin};

use keylend_owner::{AccountDesk, AccountToken, AccountTokenState, Owner, Terms};
use keylend_policy::text::reveal;
use serde_json::{Value, json};

use crate::arguments::ClientsCommand;
use crate::output::{Output, local_time, table};
use crate::{Result, clients};

pub fn add(owner: &Owner, api_url: Option<String>, mcp_url: Option<String>, output: Output) -> Result {
    let (api_url, mcp_url) = match (api_url, mcp_url) {
        (None, None) => (env::var("PRORM_API_URL").ok(), env::var("PRORM_MCP_URL").ok()),
        given => given,
    };
    let pasted = if stdin().is_terminal() {
        rpassword::prompt_password("Paste your prorm token (it won't be shown): ")?
    } else {
        crate::launch::input()?
    };
    let account = owner.add_prorm(&pasted, api_url.as_deref(), mcp_url.as_deref())?;
    output.show(&account, &format!("Added “{}”: {}. Its token is in the keychain.", account.name, account.address))
}

/// With `is_given`, the account is that of `PRORM_TOKEN`.
pub fn run(desk: &AccountDesk<'_>, command: ClientsCommand, is_given: bool, output: Output) -> Result {
    match command {
        ClientsCommand::Create { name, terms, hosted } => {
            let terms = terms.for_account()?;
            warn_of(desk.displaced(None)?)?;
            let made = if hosted { desk.create_hosted(&name, &terms)? } else { desk.create(&name, &terms)? };
            let id = reveal(made.record.get("id").and_then(Value::as_str).unwrap_or_default());
            let mut words = format!("Token for {} (id {id}). It is shown once:\n  {}", name.trim(), made.token);
            let mut document = json!({"token": made.token, "client": made.record});
            if let (true, Some(document)) = (hosted, document.as_object_mut()) {
                words += &format!("\n\nSettings to paste:\n{}\n\nOr, for Claude Code:\n  {}", made.mcp_remote, made.claude_code);
                document.extend([("mcpRemote".into(), serde_json::from_str(&made.mcp_remote)?), ("claudeCode".into(), made.claude_code.into())]);
            }
            output.show(&document, &words)
        }
        ClientsCommand::List { all, .. } => list(desk, all, output),
        ClientsCommand::Revoke { id, yes } => {
            clients::confirm_revoking("that prorm token", yes)?;
            let words = match desk.revoke(&id)? {
                None => return output.show(&json!({"revoked": id, "revocationPending": false}), "The token is revoked."),
                Some(why) if is_given => return Err(format!("The token is not revoked yet. {why} Run this command again.").into()),
                Some(why) => format!("prorm has not been told yet, and Keylend will keep trying. {why}"),
            };
            output.show(&json!({"revoked": id, "revocationPending": true}), &words)
        }
        ClientsCommand::Edit { .. } | ClientsCommand::Renew { .. } => {
            Err("prorm can't edit or renew a token: create another, and revoke this one. For Keylend's own tokens, unset PRORM_TOKEN.".into())
        }
    }
}

/// Names the token that this access's own would end, before that is minted.
pub fn make_room(owner: &Owner, terms: &Terms, access_id: Option<&str>) -> Result<()> {
    let is_shared =
        |name: &String| terms.lock.is_none() && terms.sources.iter().any(|source| source.eq_ignore_ascii_case(name));
    match owner.account()?.is_some_and(|account| is_shared(&account.name)) {
        true => warn_of(owner.displaced_token(access_id)?),
        false => Ok(()),
    }
}

pub fn owed(owner: &Owner) -> Result<&'static str> {
    let is_owed = owner.account()?.is_some_and(|account| account.pending_revocations > 0);
    Ok(if is_owed { " prorm has not been told yet, and Keylend will keep trying." } else { "" })
}

fn warn_of(displaced: Option<AccountToken>) -> Result<()> {
    let Some(token) = displaced else { return Ok(()) };
    writeln!(
        stderr(),
        "The prorm account has five live tokens. A sixth ends “{}” (id {}), the least recently used.",
        token.name,
        reveal(&token.id)
    )?;
    if stdin().is_terminal() && !clients::confirmed("Go on? [y/N] ")? {
        Err("Nothing was changed.".into())
    } else {
        Ok(())
    }
}

fn list(desk: &AccountDesk<'_>, all: bool, output: Output) -> Result {
    let mut tokens = desk.tokens()?;
    tokens.retain(|token| all || matches!(token.state, AccountTokenState::Live | AccountTokenState::Revoking));
    let row = |token: &AccountToken| {
        let [ends, used] = [token.expires_at, token.last_used_at].map(|at| at.map_or("never".into(), local_time));
        [
            reveal(&token.id),
            token.name.clone(),
            format!("{:?}", token.state).to_lowercase(),
            ends,
            used,
            token.capabilities.join(", "),
        ]
    };
    let document = |token: &AccountToken| {
        let mut record = token.record.as_object().cloned().unwrap_or_default();
        record.extend([("state".into(), json!(token.state)), ("accessId".into(), json!(token.access_id))]);
        record
    };
    output.show(
        &tokens.iter().map(document).collect::<Vec<_>>(),
        &table(clients::HEADING, tokens.iter().map(row), "No tokens."),
    )
}
