//! `keylend source add entities`, `reload` and `erase-records`

use std::path::PathBuf;

use clap::{Args, Subcommand};
use keylend_owner::{EntitiesView, EntityView, Owner};
use keylend_policy::text::{counted, listed, reveal};
use keylend_store::Filled;
use serde_json::json;

use crate::Result;
use crate::output::Output;
use crate::upkeep::confirm_erasing;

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
    /// Erase the records of an entity that no source defines any longer
    EraseRecords {
        entity: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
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
    pub fn given(&self) -> Filled {
        Filled { actor: self.actor_argument.clone(), role: self.role_argument.clone() }
    }
}

pub fn run(owner: &Owner, command: EntitiesCommand, output: Output) -> Result {
    match command {
        EntitiesCommand::Reload { name, files, filled } => {
            show(owner, "Loaded", &owner.reload_entities(&name, &files, filled.given())?, output)
        }
        EntitiesCommand::EraseRecords { entity, yes } => {
            confirm_erasing(&format!("every “{}” record, with its history", reveal(&entity)), yes)?;
            let erased = owner.erase_records(&entity)?;
            output.show(&json!({"erased": erased}), &format!("Erased {}.", counted(erased as u64, "record")))
        }
    }
}

pub fn show(owner: &Owner, done: &str, source: &EntitiesView, output: Output) -> Result {
    let line = |EntityView { entity, version, retired, states, .. }: EntityView| {
        let records = counted(states.iter().map(|state| state.records.unsigned_abs()).sum(), "record");
        let (states, remark) =
            (Vec::from_iter(states.into_iter().map(|state| state.title)), if retired { ", retired" } else { "" });
        format!("\n{entity}, version {version}{remark}: {} ({records})", states.join(", "))
    };
    let filled = listed(source.filled.actors().chain(source.filled.roles()));
    let lines =
        String::from_iter(owner.entity_views(&source.name)?.into_iter().map(line)) + "\nKeylend fills in: " + &filled;
    output.show(
        source,
        &format!("{done} “{}”: {}{lines}\nTools: {}", source.name, place(source), source.tools.join(", ")),
    )
}

pub fn place(source: &EntitiesView) -> String {
    let files = if source.files.is_empty() { "Keylend's sample".into() } else { source.files.join(", ") };
    files + if source.outdated { " (changed since it was loaded)" } else { "" }
}
