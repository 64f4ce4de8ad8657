//! Settling a set of definitions against the other sources, and against the records that there are already.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use keylend_kernel::{Catalog, Definition};
use keylend_policy::text::{counted, reveal};
use keylend_store::{DefinitionFile, EntitiesRecord, Filled, Home, Namer, Pinned, Records, SourceRecord};

use crate::files::{catalog, read_files};
use crate::tools::dotted_names;
use crate::{Ledger, LoadError, Mount};

const LEDGER: &str = "entities.db";
/// What Entity Runtime leaves at the root of its own stores.
const FOREIGN_MARKS: [&str; 2] = [".entity-store-format", ".entity-store-lock"];

/// For `keylend mcp --definition`.
pub fn mount_alone(paths: &[PathBuf], store: &Path, filled: Filled) -> Result<Mount, LoadError> {
    let files = read_files(paths)?;
    let catalog = catalog(&files)?;
    check_filled(&catalog, &filled)?;
    let listed_names = listed_names(&catalog, None, Namer::new("", []));
    if FOREIGN_MARKS.iter().any(|mark| fs::symlink_metadata(store.join(mark)).is_ok()) {
        return Err(LoadError::ForeignStore(store.into()));
    }
    if store.exists() && !store.is_dir() {
        return Err(LoadError::NotAFolder(store.into()));
    }
    let record = EntitiesRecord { files, retired: Vec::new(), filled, listed_names };
    let mount = Mount::new(store.join(LEDGER), &record, None)?;
    if mount.ledger.path().exists() {
        mount.ledger.read(|_| Ok(()))?;
    }
    Ok(mount)
}

/// The record of a new source, or the next one of `existing`. The caller saves it, under the same lock.
pub fn settle(
    home: &Home,
    records: &Records<'_>,
    existing: Option<&SourceRecord>,
    files: Vec<DefinitionFile>,
    filled: Filled,
) -> Result<EntitiesRecord, LoadError> {
    let (mut catalog, sources) = (catalog(&files)?, records.sources()?);
    let (own_id, earlier) = (existing.map_or("", |source| &source.id), existing.and_then(SourceRecord::entities));
    for other in sources.iter().filter(|source| source.id != own_id) {
        let is_theirs = |entity: &&str| other.entities().is_some_and(|theirs| theirs.entities().contains(entity));
        if let Some(entity) = catalog.entities().find(is_theirs) {
            return Err(LoadError::Taken { entity: entity.into(), other: other.name.clone() });
        }
    }
    let retired = retire(&Ledger::at(home.entities_file()), &mut catalog, earlier)?;
    check_filled(&catalog, &filled)?;
    let listed_names = listed_names(&catalog, earlier, Namer::new("", records.names_listed_elsewhere(own_id)?));
    Ok(EntitiesRecord { files, retired, filled, listed_names })
}

/// A mistyped name would leave the real argument for the model to choose.
fn check_filled(catalog: &Catalog, filled: &Filled) -> Result<(), LoadError> {
    let is_taken = |name: &&String| {
        catalog.entities().flat_map(|entity| catalog.versions(entity)).any(|definition| {
            let is_declared =
                definition.operations.values().any(|operation| operation.arguments.fields.contains_key(*name));
            is_declared || (!name.contains('.') && definition.snapshot().contains(&format!("\"$args.{name}\"")))
        })
    };
    if let Some(name) =
        filled.actor.iter().chain(&filled.role).find(|name| !is_taken(name) && !Filled::default().has(name))
    {
        return Err(LoadError::UnknownArgument(reveal(name)));
    }
    let twice = filled.actors().find(|name| filled.roles().any(|role| role == *name));
    twice.map_or(Ok(()), |name| Err(LoadError::FilledTwice(reveal(name))))
}

/// A tool keeps the name that it had, since an AI app may never read the list again.
fn listed_names(catalog: &Catalog, earlier: Option<&EntitiesRecord>, mut namer: Namer<'_>) -> BTreeMap<String, String> {
    let kept = earlier.map(|record| record.listed_names.clone()).unwrap_or_default();
    kept.values().for_each(|name| namer.reserve(Pinned::Tool, name));
    let mut name = |dotted: &String| kept.get(dotted).cloned().unwrap_or_else(|| namer.name(Pinned::Tool, dotted));
    dotted_names(catalog).into_iter().map(|dotted| (dotted.clone(), name(&dotted))).collect()
}

/// Adds the versions that records still keep but the files no longer define, and returns their snapshots.
fn retire(ledger: &Ledger, catalog: &mut Catalog, earlier: Option<&EntitiesRecord>) -> Result<Vec<String>, LoadError> {
    let entities: Vec<String> = catalog.entities().filter(|_| ledger.path().exists()).map(Into::into).collect();
    let mounted = earlier.and_then(|record| Mount::new(ledger.path().into(), record, None).ok());
    let mut retired = Vec::new();
    for entity in entities {
        for count in ledger.read(|books| books.counts(&entity))? {
            match catalog.find(&entity, count.version) {
                Ok(definition) if definition.lifecycle.states.contains(&count.state) => {}
                Ok(_) => {
                    let records = counted(count.records.unsigned_abs(), "record");
                    return Err(LoadError::Stranded {
                        entity,
                        version: count.version,
                        state: reveal(&count.state),
                        records,
                    });
                }
                Err(_) => {
                    let last = mounted.as_ref().and_then(|mount| mount.catalog.find(&entity, count.version).ok());
                    let snapshot = match last {
                        Some(definition) => Some(definition.snapshot()),
                        None => ledger.read(|books| books.snapshot(&entity, count.version))?,
                    };
                    snapshot
                        .as_deref()
                        .and_then(Definition::from_snapshot)
                        .into_iter()
                        .for_each(|old| catalog.add(old));
                    retired.extend(snapshot);
                }
            }
        }
    }
    Ok(retired)
}
