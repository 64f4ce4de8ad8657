//! Reading definition files, and settling where their records go and what their tools are called.
//!
//! A source keeps the text that it was given. An AI app that can write to the file can't so rewrite its own rules.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use keylend_kernel::{Catalog, Defects, Definition, LARGEST_FILE, decode};
use keylend_policy::text::{counted, reveal};
use keylend_store::{
    DefinitionFile, EntitiesRecord, Filled, Home, Namer, Pinned, Records, SourceRecord, StoreError, new_id,
};

use crate::tools::dotted_names;
use crate::{Ledger, Mount, Refusal};

pub const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const MOST_FILES: usize = 100;
const FOLDER: &str = "entities";
const LEDGER: &str = "entities.db";
/// What Entity Runtime leaves at the root of its own stores.
const FOREIGN_MARKS: [&str; 2] = [".entity-store-format", ".entity-store-lock"];

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Defects(#[from] Defects),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Ledger(#[from] Refusal),
    #[error("{} can't be read: {cause}", reveal(&path.to_string_lossy()))]
    Unreadable { path: PathBuf, cause: String },
    #[error("Give from 1 to {MOST_FILES} definition files.")]
    FileCount,
    #[error("“{entity}” is already defined by “{other}”. Load the new files there, or rename the entity.")]
    Taken { entity: String, other: String },
    #[error(
        "Version {version} of “{entity}” no longer has the state “{state}”, and {records} would be stuck in it. \
         Keep that state, or give the changed definition a new version."
    )]
    Stranded { entity: String, version: u32, state: String, records: String },
    #[error(
        "{} holds Entity Runtime's own store, which Keylend does not open. It was left as it is. \
         Give --store a new folder, or keep these records by adding that program as a server: \
         keylend source add server --name entities -- entity mcp --definition FILE --store DIR",
        .0.display()
    )]
    ForeignStore(PathBuf),
    #[error("No operation has an argument “{0}” for Keylend to fill in. Check its spelling.")]
    UnknownArgument(String),
    #[error("Keylend can fill in “{0}” with the actor or with the role, but not with both.")]
    FilledTwice(String),
    #[error("--store must be a folder, and {} is not one.", .0.display())]
    NotAFolder(PathBuf),
}

pub fn sample() -> DefinitionFile {
    DefinitionFile { path: None, name: "expense.yaml".into(), text: include_str!("expense.yaml").into() }
}

pub fn read_files(paths: &[PathBuf]) -> Result<Vec<DefinitionFile>, LoadError> {
    if !(1..=MOST_FILES).contains(&paths.len()) {
        return Err(LoadError::FileCount);
    }
    paths.iter().map(|path| read_file(path)).collect()
}

fn read_file(path: &Path) -> Result<DefinitionFile, LoadError> {
    let unreadable = |cause: &str| LoadError::Unreadable { path: path.into(), cause: cause.into() };
    let mut bytes = Vec::new();
    match fs::metadata(path) {
        Ok(found) if found.is_file() => {
            let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
            read.map_err(|error| unreadable(&format!("{error}.")))?
        }
        Ok(_) => return Err(unreadable("it is not a file.")),
        Err(_) => return Err(unreadable("there is no such file.")),
    };
    if bytes.len() as u64 > LARGEST_FILE {
        return Err(unreadable("it is over the limit of 1 MiB for a definition."));
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let text = decode(&name, &bytes).map_err(|defect| Defects(vec![defect]))?;
    Ok(DefinitionFile { path: Some(path.into()), name, text })
}

/// Whether any of its files now says something else. One that has gone is not missed.
pub fn is_outdated(record: &EntitiesRecord) -> bool {
    let differs = |file: &DefinitionFile, path: &Path| !read_file(path).is_ok_and(|now| now.text == file.text);
    record.files.iter().any(|file| file.path.as_deref().is_some_and(|path| path.is_file() && differs(file, path)))
}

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
    let record = EntitiesRecord { files, retired: Vec::new(), store: LEDGER.into(), filled, listed_names };
    let mount = Mount::new(store, &record, None)?;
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
    let store = earlier.map(|record| record.store.clone()).or_else(|| left_behind(home, &sources, &catalog));
    let store = store.unwrap_or_else(|| {
        Path::new(FOLDER).join(format!("{:.40}-{:.8}.db", catalog.entities().next().unwrap_or_default(), new_id()))
    });
    let retired = retire(&Ledger::at(home.path().join(&store)), &mut catalog, earlier)?;
    check_filled(&catalog, &filled)?;
    let listed_names = listed_names(&catalog, earlier, Namer::new("", records.names_listed_elsewhere(own_id)?));
    Ok(EntitiesRecord { files, retired, store, filled, listed_names })
}

fn catalog(files: &[DefinitionFile]) -> Result<Catalog, Defects> {
    Catalog::load(files.iter().map(|file| (file.name.as_str(), file.text.as_str())))
}

/// A mistyped name would leave the real argument for the model to choose.
fn check_filled(catalog: &Catalog, filled: &Filled) -> Result<(), LoadError> {
    let operations =
        || catalog.entities().flat_map(|entity| catalog.versions(entity)).flat_map(|found| found.operations.values());
    let is_taken = |name: &&String| {
        operations().any(|found| found.arguments.additional_fields || found.arguments.fields.contains_key(*name))
    };
    if let Some(name) = filled.actor.iter().chain(&filled.role).find(|name| !is_taken(name)) {
        return Err(LoadError::UnknownArgument(reveal(name)));
    }
    let twice = filled.actors().find(|name| filled.roles().any(|role| role == *name));
    twice.map_or(Ok(()), |name| Err(LoadError::FilledTwice(reveal(name))))
}

/// A tool keeps the name that it had, since an AI app may never read the list again.
fn listed_names(
    catalog: &Catalog,
    earlier: Option<&EntitiesRecord>,
    mut namer: Namer<'_>,
) -> std::collections::BTreeMap<String, String> {
    let kept = earlier.map(|record| record.listed_names.clone()).unwrap_or_default();
    kept.values().for_each(|name| namer.reserve(Pinned::Tool, name));
    let mut name = |dotted: &String| kept.get(dotted).cloned().unwrap_or_else(|| namer.name(Pinned::Tool, dotted));
    dotted_names(catalog).into_iter().map(|dotted| (dotted.clone(), name(&dotted))).collect()
}

/// The ledger of a source that was removed, if it has records of these entities.
fn left_behind(home: &Home, sources: &[SourceRecord], catalog: &Catalog) -> Option<PathBuf> {
    let is_claimed =
        |store: &PathBuf| sources.iter().filter_map(SourceRecord::entities).any(|record| record.store == *store);
    let has_any = |store: &PathBuf| {
        let ledger = Ledger::at(home.path().join(store));
        catalog
            .entities()
            .any(|entity| ledger.read(|books| books.counts(entity)).is_ok_and(|counts| !counts.is_empty()))
    };
    let stores =
        fs::read_dir(home.path().join(FOLDER)).ok()?.flatten().map(|entry| Path::new(FOLDER).join(entry.file_name()));
    stores.filter(|store| store.extension().is_some_and(|ending| ending == "db") && !is_claimed(store)).find(has_any)
}

/// Adds the versions that records still keep but the files no longer define, and returns their snapshots.
fn retire(ledger: &Ledger, catalog: &mut Catalog, earlier: Option<&EntitiesRecord>) -> Result<Vec<String>, LoadError> {
    let entities: Vec<String> = catalog.entities().filter(|_| ledger.path().exists()).map(Into::into).collect();
    let mounted = earlier.and_then(|record| Mount::new(Path::new(""), record, None).ok());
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
