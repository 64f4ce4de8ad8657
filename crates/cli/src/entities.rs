//! `keylend source add entities` and `reload`

use std::path::PathBuf;

use clap::{Args, Subcommand};
use keylend_owner::{EntitiesView, EntityView, Owner};
use keylend_policy::text::counted;
use keylend_store::Filled;

use crate::Result;
use crate::output::Output;

#[derive(Subcommand)]
pub enum EntitiesCommand {
    /// Load a source's entity definitions again, from the same files or from these. Its records stay
    Reload {
        name: String,
        #[arg(value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        filled: FilledOptions,
    },
}

#[derive(Args, Default)]
pub struct FilledOptions {
    /// An operation's argument that Keylend fills in with who is acting, as it does `actor`; repeat for more
    #[arg(long, value_name = "NAME")]
    actor_argument: Vec<String>,
    /// One that it fills in with agent or human, as it does `actor_role`; repeat for more
    #[arg(long, value_name = "NAME")]
    role_argument: Vec<String>,
}

impl FilledOptions {
    pub fn given(&self) -> Option<Filled> {
        let filled = Filled { actor: self.actor_argument.clone(), role: self.role_argument.clone() };
        (filled != Filled::default()).then_some(filled)
    }
}

pub fn run(owner: &Owner, command: EntitiesCommand, output: Output) -> Result {
    let EntitiesCommand::Reload { name, files, filled } = command;
    show(owner, "Loaded", &owner.reload_entities(&name, &files, filled.given())?, output)
}

pub fn show(owner: &Owner, done: &str, source: &EntitiesView, output: Output) -> Result {
    let line = |EntityView { entity, version, retired, states, .. }: EntityView| {
        let records = counted(states.iter().map(|state| state.records.unsigned_abs()).sum(), "record");
        let (states, remark) =
            (Vec::from_iter(states.into_iter().map(|state| state.title)), if retired { ", retired" } else { "" });
        format!("\n{entity}, version {version}{remark}: {} ({records})", states.join(", "))
    };
    let lines = String::from_iter(owner.entity_views(&source.name)?.into_iter().map(line));
    output.show(
        source,
        &format!("{done} “{}”: {}{lines}\nTools: {}", source.name, place(source), source.tools.join(", ")),
    )
}

pub fn place(source: &EntitiesView) -> String {
    let files = if source.files.is_empty() { "Keylend's sample".into() } else { source.files.join(", ") };
    files + if source.outdated { " (changed since it was loaded)" } else { "" }
}
