//! `keylend sessions`

use clap::Subcommand;
use keylend_owner::{Holder, Owner, Problem};
use keylend_policy::Capabilities;
use serde_json::json;

use crate::output::Output;
use crate::terms::TermsOptions;
use crate::{Result, account, clients};

#[derive(Subcommand)]
pub enum SessionsCommand {
    /// Make a bearer that can call tools, and make tokens with no more than it has. It is shown once
    ///
    /// With no --preset or --caps it holds every capability. `keylend mcp clients edit` and `renew` take its id.
    Create {
        /// Whose it is. Sessions of one name are one account, which may have five live tokens
        #[arg(long)]
        name: String,
        #[command(flatten)]
        terms: Box<TermsOptions>,
    },
    /// List sessions, never showing their secrets
    List {
        /// Include the revoked and the expired
        #[arg(long)]
        all: bool,
    },
    /// End a session for good, with the tokens that it made
    Revoke {
        id: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(owner: &Owner, command: Option<SessionsCommand>, output: Output) -> Result {
    match command.unwrap_or(SessionsCommand::List { all: false }) {
        SessionsCommand::Create { name, terms } => {
            let (manages, terms) =
                (!terms.chooses_capabilities(), terms.for_session(owner, Some(Capabilities::DELEGABLE))?);
            account::make_room(owner, &terms, None)?;
            let (session, secret) = owner.create_session(&name, &terms, manages)?;
            let words = format!(
                "{}{}\n\nThis sign-in is shown once. It is for a person: give an AI app a token instead.\n  {}",
                clients::described(&session),
                if terms.sources.is_empty() { format!("\n{}", clients::NO_DATA) } else { String::new() },
                secret.expose()
            );
            let document = json!({"token": secret.expose(), "id": session.id, "session": clients::document(&session)});
            output.show(&document, &words)
        }
        SessionsCommand::List { all } => clients::list(owner, all, true, output),
        SessionsCommand::Revoke { id, yes } => match owner.access(&id)?.holder {
            Holder::Session => clients::revoke(owner, &id, yes, output),
            _ => {
                Err(Problem::invalid("That is a token, not a session. To end it, run: keylend mcp clients revoke")
                    .into())
            }
        },
    }
}
