//! `keylend source`

use keylend_owner::{Owner, SourceView};
use keylend_store::Engine;
use serde_json::json;

use crate::arguments::{SourceCommand, SourceKind};
use crate::output::{Output, table};
use crate::{Result, account, documents, entities, hosted, import, servers, spreadsheets, upkeep};

pub fn run(owner: &Owner, command: SourceCommand, output: Output) -> Result {
    match command {
        SourceCommand::Add { kind } => add(owner, kind, output),
        SourceCommand::List => {
            let (sources, servers, account) = (owner.sources()?, owner.servers()?, owner.account()?);
            let rows = sources.iter().map(|source| [source.name.clone(), place(source)]);
            let rows = rows.chain(servers.iter().map(|server| [server.name.clone(), servers::place(server)]));
            let (sets, folders) = (owner.entities()?, owner.documents()?);
            let rows = rows.chain(sets.iter().map(|set| [set.name.clone(), entities::place(set)]));
            let rows = rows.chain(folders.iter().map(|folder| [folder.name.clone(), documents::place(folder)]));
            let rows = rows.chain(account.iter().map(|account| [account.name.clone(), account.address.clone()]));
            let all: Vec<_> = sources
                .iter()
                .map(|source| json!(source))
                .chain(servers.iter().map(|server| json!(server)))
                .chain(sets.iter().map(|set| json!(set)))
                .chain(folders.iter().map(|folder| json!(folder)))
                .chain(account.iter().map(|account| json!(account)))
                .collect();
            output.show(&all, &table(["NAME", "WHERE"], rows, "No data yet. Try: keylend source add sample"))
        }
        SourceCommand::Publish { name } => documents::set_public(owner, &name, true, output),
        SourceCommand::Unpublish { name } => documents::set_public(owner, &name, false, output),
        SourceCommand::Upkeep(command) => upkeep::run(owner, command, output),
        SourceCommand::Spreadsheet(command) => spreadsheets::run(owner, command, output),
        SourceCommand::Entities(command) => entities::run(owner, command, output),
        SourceCommand::Server(command) => servers::run(owner, command, output),
        SourceCommand::Remove { name } => {
            let reminders: String = owner.moved_from(&name)?.iter().map(|app| import::reminder(app)).collect();
            let has_records = owner.is_entities(&name)?;
            let whereabouts =
                if has_records { "Its records come back if you add it again. They are in" } else { "Its file is now" };
            let moved_to = owner.remove_source(&name)?;
            let fate = moved_to
                .as_ref()
                .map_or("No file was touched.".into(), |path| format!("{whereabouts} {}", path.display()));
            output.show(&json!({"removed": name, "movedTo": moved_to}), &format!("Removed “{name}”. {fate}{reminders}"))
        }
    }
}

fn add(owner: &Owner, kind: SourceKind, output: Output) -> Result {
    let earlier = owner.source_names()?;
    let again = match kind {
        SourceKind::Postgres(_) | SourceKind::Mysql(_) | SourceKind::Entities { sample: false, .. } => "Updated",
        _ => "Already added",
    };
    let done = |name: &str| if earlier.iter().any(|earlier| earlier == name) { again } else { "Added" };
    let source = match kind {
        SourceKind::Sample => owner.add_sample()?,
        SourceKind::Sqlite { file, name } => owner.add_sqlite(&file, name.as_deref())?,
        SourceKind::Postgres(options) => hosted::add(owner, Engine::Postgres, options)?,
        SourceKind::Mysql(options) => hosted::add(owner, Engine::Mysql, options)?,
        SourceKind::Spreadsheet { path, name } => {
            return spreadsheets::add(owner, &path, name.as_deref(), done, output);
        }
        SourceKind::Entities { sample, files, name, filled } => {
            let source = if sample {
                owner.add_sample_entities()?
            } else {
                owner.add_entities(&files, name.as_deref(), filled.given())?
            };
            return entities::show(owner, done(&source.name), &source, output);
        }
        SourceKind::Documents { folder, name } => return documents::add(owner, &folder, name.as_deref(), done, output),
        SourceKind::Prorm { api_url, mcp_url } => return account::add(owner, api_url, mcp_url, output),
        SourceKind::Server(options) => return servers::add(owner, options, output),
    };
    output.show(&source, &format!("{} “{}”: {}", done(&source.name), source.name, place(&source)))
}

fn place(source: &SourceView) -> String {
    let remark = |applies: bool, words: &'static str| if applies { words } else { "" };
    [&source.place, remark(source.missing, " (missing)"), remark(source.paused_by.is_some(), " (paused)")].concat()
}
