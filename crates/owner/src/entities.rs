//! Entities: adding their definitions, loading those again, and looking at their records.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use keylend_databases::AddError;
use keylend_databases::library::{place_for, shareable};
use keylend_entities::{EntityView, Ledger, LoadError, Mount, RecordFilter, RecordHistory, RecordPage, files, library};
use keylend_policy::text::{counted, reveal};
use keylend_policy::{Verb, checked_name};
use keylend_store::{DefinitionFile, EntitiesRecord, Filled, SourceKind, SourceRecord, new_id};
use serde::Serialize;
use ts_rs::TS;

use crate::{Owner, Problem};

const SAMPLE_NAME: &str = "expenses";

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export)]
pub struct EntitiesView {
    pub name: String,
    pub title: String,
    /// The names of its entities.
    pub entities: Vec<String>,
    /// The paths of its definitions, to show. The sample has none.
    pub files: Vec<String>,
    /// A file has changed since it was loaded. The earlier text applies until it is loaded again.
    pub outdated: bool,
    pub filled: Filled,
    /// As AI apps are given them.
    pub tools: Vec<String>,
    /// The file that holds its records, and every other entity's.
    pub store: PathBuf,
}

impl Owner {
    /// Oldest first.
    pub fn entities(&self) -> Result<Vec<EntitiesView>, Problem> {
        Ok(self
            .state
            .read(|records| records.sources())?
            .iter()
            .filter_map(|source| self.entities_view(source).ok())
            .collect())
    }

    /// Whether the source of this name is a set of entities. Nothing is loaded to find out.
    pub fn is_entities(&self, name: &str) -> Result<bool, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        Ok(sources.iter().any(|source| source.is_named(name) && source.entities().is_some()))
    }

    /// Without a name it is named after the first file. Files that were added before are loaded again.
    pub fn add_entities(&self, paths: &[PathBuf], name: Option<&str>, filled: Filled) -> Result<EntitiesView, Problem> {
        let named_after = paths.first().map_or(Path::new(""), PathBuf::as_path);
        self.add_definitions(self.definitions(paths)?, name.map(checked_name).transpose()?, named_after, filled)
    }

    /// There is only ever one sample, so adding it again returns it.
    pub fn add_sample_entities(&self) -> Result<EntitiesView, Problem> {
        self.add_definitions(vec![files::sample()], None, SAMPLE_NAME.as_ref(), Filled::default())
    }

    /// From the same files, unless `paths` gives others. Its records stay.
    pub fn reload_entities(&self, name: &str, paths: &[PathBuf], filled: Filled) -> Result<EntitiesView, Problem> {
        let source = self.entities_named(name)?;
        let record = record_of(&source)?;
        let files = match (paths, record.paths().as_slice()) {
            ([], []) => record.files.clone(),
            ([], paths) | (paths, _) => self.definitions(paths)?,
        };
        self.redefine(&source, |record| (files, filled.over(&record.filled)))
    }

    /// Applies to the very next call. The files are not read.
    pub fn set_filled_arguments(&self, name: &str, filled: Filled) -> Result<EntitiesView, Problem> {
        self.redefine(&self.entities_named(name)?, |record| (record.files.clone(), filled))
    }

    pub fn entity_views(&self, name: &str) -> Result<Vec<EntityView>, Problem> {
        Ok(self.mount(name)?.views()?)
    }

    /// From "refund.create" to the name under which it is listed, and switched off.
    pub fn entity_tools(&self, name: &str) -> Result<BTreeMap<String, String>, Problem> {
        Ok(record_of(&self.entities_named(name)?)?.listed_names.clone())
    }

    pub fn entity_records(&self, name: &str, filter: &RecordFilter) -> Result<RecordPage, Problem> {
        Ok(self.mount(name)?.records(filter)?)
    }

    pub fn record_history(
        &self,
        name: &str,
        entity: &str,
        id: &str,
        before: Option<i64>,
    ) -> Result<RecordHistory, Problem> {
        Ok(self.mount(name)?.history(entity, id, before)?)
    }

    /// For good, with their history. Returns how many there were.
    pub fn erase_records(&self, entity: &str) -> Result<usize, Problem> {
        // Under the state's lock, so that no source takes the entity up meanwhile.
        let erased = self.state.write(|records| {
            let is_defined =
                |source: &&SourceRecord| source.entities().is_some_and(|record| record.entities().contains(entity));
            match records.sources()?.iter().find(is_defined) {
                Some(source) => {
                    Err(Problem::invalid(format!("“{}” still has “{entity}”. Remove it first.", source.name)))
                }
                None => Ok(Ledger::at(self.state.home().entities_file()).erase(entity)?),
            }
        })?;
        if erased > 0 {
            self.record(
                Verb::Delete,
                format!("{}, for good", counted(erased as u64, &format!("{entity} record"))),
                None,
            );
        }
        Ok(erased)
    }

    /// Its records stay where they are, to be found if it is added again.
    pub(crate) fn remove_entities(&self, source: &SourceRecord) -> Result<Option<PathBuf>, Problem> {
        self.state.write(|records| records.remove_source(&source.id))?;
        Ok(Some(self.state.home().entities_file()).filter(|store| store.exists()))
    }

    fn definitions(&self, paths: &[PathBuf]) -> Result<Vec<DefinitionFile>, Problem> {
        let resolved = |path: &PathBuf| {
            shareable(self.state.home(), path).map_err(|cause| AddError::Unusable { path: path.clone(), cause })
        };
        Ok(files::read_files(&paths.iter().map(resolved).collect::<Result<Vec<_>, _>>()?)?)
    }

    fn add_definitions(
        &self,
        files: Vec<DefinitionFile>,
        name: Option<String>,
        named_after: &Path,
        filled: Filled,
    ) -> Result<EntitiesView, Problem> {
        let paths = |files: &[DefinitionFile]| {
            std::collections::BTreeSet::from_iter(files.iter().map(|file| file.path.clone()))
        };
        let is_same =
            |source: &SourceRecord| source.entities().is_some_and(|record| paths(&record.files) == paths(&files));
        let placed = self.state.write(|records| {
            let name = match place_for(&records.sources()?, is_same, name, named_after)? {
                Ok(name) => name,
                Err(existing) => return Ok(Err(existing)),
            };
            let record = library::settle(self.state.home(), records, None, files.clone(), filled.clone())?;
            let source = SourceRecord::new(new_id(), name, SourceKind::Entities(record.into()));
            records.add_source(&source)?;
            Ok::<_, Problem>(Ok(source))
        })?;
        match placed {
            Ok(source) => {
                self.note_new(&source);
                self.entities_view(&source)
            }
            Err(source) => self.redefine(&source, |record| (files, filled.over(&record.filled))),
        }
    }

    fn redefine(
        &self,
        source: &SourceRecord,
        change: impl FnOnce(&EntitiesRecord) -> (Vec<DefinitionFile>, Filled),
    ) -> Result<EntitiesView, Problem> {
        let changed = self.state.write(|records| {
            // Read again under the lock, or one that was removed meanwhile would come back.
            let now = records.sources()?.into_iter().find(|now| now.id == source.id);
            let now = now.ok_or_else(|| Problem::invalid(format!("“{}” has been removed.", source.name)))?;
            let (files, filled) = change(record_of(&now)?);
            let record = library::settle(self.state.home(), records, Some(&now), files, filled);
            let record = record.map_err(|error| reloading(error, &now))?;
            let changed = SourceRecord { kind: SourceKind::Entities(record.into()), ..now };
            records.add_source(&changed)?;
            Ok::<_, Problem>(changed)
        })?;
        if changed != *source {
            self.record(Verb::Change, format!("the definitions of {}", changed.title()), None);
        }
        self.entities_view(&changed)
    }

    fn entities_named(&self, name: &str) -> Result<SourceRecord, Problem> {
        self.source_of_kind(name, "a set of entities", |source| source.entities().is_some())
    }

    fn mount(&self, name: &str) -> Result<Mount, Problem> {
        let source = self.entities_named(name)?;
        Ok(Mount::new(self.state.home().entities_file(), record_of(&source)?, Some(&source))?)
    }

    fn entities_view(&self, source: &SourceRecord) -> Result<EntitiesView, Problem> {
        let record = record_of(source)?;
        Ok(EntitiesView {
            name: source.name.clone(),
            title: source.title(),
            entities: record.entities().into_iter().map(Into::into).collect(),
            files: record.paths().iter().map(|path| reveal(&path.to_string_lossy())).collect(),
            outdated: files::is_outdated(record),
            filled: record.filled.clone(),
            tools: record.listed_names.values().cloned().collect(),
            store: self.state.home().entities_file(),
        })
    }
}

fn reloading(error: LoadError, source: &SourceRecord) -> Problem {
    match error {
        // The name was right when it was given, so it is the definition that has changed.
        LoadError::UnknownArgument(name) if source.entities().is_some_and(|record| record.filled.has(&name)) => {
            Problem::invalid(format!(
                "Keylend fills in “{name}”, but no operation has that argument now. \
                 Put it back, or first stop filling it in, under Settings › Advanced on the source's page."
            ))
        }
        error => error.into(),
    }
}

fn record_of(source: &SourceRecord) -> Result<&EntitiesRecord, Problem> {
    source.entities().ok_or_else(|| Problem::invalid(format!("“{}” is not a set of entities.", source.name)))
}
