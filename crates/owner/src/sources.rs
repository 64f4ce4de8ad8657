//! Adding and removing data.

use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};

use keylend_databases::library::{self, Added};
use keylend_policy::Verb;
use keylend_policy::text::{listed, reveal};
use keylend_store::{Engine, Hosted, Origin, Pinned, SourceKind, SourceRecord, Tls};

use crate::{Owner, Problem, SourceView, SpreadsheetKind};

impl Owner {
    /// Oldest first.
    pub fn sources(&self) -> Result<Vec<SourceView>, Problem> {
        Ok(self
            .state
            .read(|records| records.sources())?
            .iter()
            .filter(|source| source.engine().is_some())
            .map(|source| self.source_view(source))
            .collect())
    }

    /// Of every kind.
    pub fn source_names(&self) -> Result<Vec<String>, Problem> {
        Ok(self.state.read(|records| records.sources())?.into_iter().map(|source| source.name).collect())
    }

    /// The tools of the servers and entities among these sources, withheld ones too, under their listed names.
    pub fn tools_of(&self, source_names: &[String]) -> Result<Vec<String>, Problem> {
        self.state.read(|records| {
            let (sources, mut names) = (records.sources()?, Vec::new());
            for name in source_names {
                let source = named(&sources, name)?;
                names.extend(source.entities().into_iter().flat_map(|record| record.listed_names.values().cloned()));
                let heads = records.pin_heads(&source.id)?.into_iter();
                names.extend(heads.filter(|head| head.offer == Pinned::Tool).map(|head| head.listed_name));
            }
            Ok(names)
        })
    }

    /// There is only ever one sample, so adding it again returns it.
    pub fn add_sample(&self) -> Result<SourceView, Problem> {
        Ok(self.note_added(library::add_sample(&self.state)?))
    }

    /// Without a name, it is named after its file. A file that was added before is returned as it is.
    pub fn add_sqlite(&self, file: &Path, name: Option<&str>) -> Result<SourceView, Problem> {
        Ok(self.note_added(library::add_file(&self.state, file, name)?))
    }

    /// Returns where the data is now, if Keylend was keeping it. The owner's own file stays where it is.
    pub fn remove_source(&self, name: &str) -> Result<Option<PathBuf>, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        let source = named(&sources, name)?;
        let binned = match source.kind {
            SourceKind::Prorm(_) => self.remove_account(source).map(|()| None)?,
            SourceKind::Server(_) => keylend_servers::library::remove(&self.state, source).map(|()| None)?,
            SourceKind::Entities(_) => self.remove_entities(source)?,
            SourceKind::Documents { .. } => self.remove_documents(source).map(|()| None)?,
            SourceKind::Sqlite { .. } | SourceKind::Hosted(_) | SourceKind::Spreadsheet(_) => {
                library::remove(&self.state, source, None)?
            }
        };
        self.record(Verb::Remove, format!("{} from Keylend", source.title()), None);
        Ok(binned)
    }

    pub(crate) fn note_added(&self, Added { source, is_new }: Added) -> SourceView {
        if is_new {
            self.note_new(&source);
        }
        self.source_view(&source)
    }

    pub(crate) fn note_new(&self, source: &SourceRecord) {
        self.record(Verb::Add, format!("{} to Keylend", source.title()), None);
    }

    /// `kind` completes "“Shop” is not …".
    pub(crate) fn source_of_kind(
        &self,
        name: &str,
        kind: &str,
        is_of_kind: impl Fn(&SourceRecord) -> bool,
    ) -> Result<SourceRecord, Problem> {
        let source = named(&self.state.read(|records| records.sources())?, name)?.clone();
        if is_of_kind(&source) {
            Ok(source)
        } else {
            Err(Problem::invalid(format!("“{}” is not {kind}.", source.name)))
        }
    }

    pub(crate) fn source_view(&self, source: &SourceRecord) -> SourceView {
        let file = library::path_of(self.state.home(), source);
        let place = source.hosted().map_or_else(|| file.to_string_lossy().into_owned(), address);
        let kind = |is_folder| if is_folder { SpreadsheetKind::Folder } else { SpreadsheetKind::File };
        let (spreadsheet, is_here) =
            (source.spreadsheet().map(|record| kind(record.is_folder)), source.hosted().is_none());
        SourceView {
            name: source.name.clone(),
            title: source.title(),
            engine: source.engine().unwrap_or(Engine::Sqlite),
            spreadsheet,
            place: reveal(&place),
            description: source.upkeep.description.clone(),
            paused_by: source.upkeep.paused_by,
            encrypted: source.hosted().map(|hosted| hosted.tls != Tls::Off),
            origin: source.file().map(|(_, origin)| origin).or(spreadsheet.map(|_| Origin::File)),
            missing: is_here && !(file.is_file() || (file.is_dir() && spreadsheet == Some(SpreadsheetKind::Folder))),
            path: is_here.then_some(file),
        }
    }
}

fn address(Hosted { user, host, port, database, .. }: &Hosted) -> String {
    let host = if host.parse::<Ipv6Addr>().is_ok() { &format!("[{host}]") } else { host };
    format!("{user}@{host}:{port}/{database}")
}

pub(crate) fn database_named<'a>(sources: &'a [SourceRecord], name: &str) -> Result<&'a SourceRecord, Problem> {
    let source = named(sources, name)?;
    source.engine().map(|_| source).ok_or_else(|| Problem::invalid(format!("“{}” is not a database.", source.name)))
}

pub(crate) fn named<'a>(sources: &'a [SourceRecord], name: &str) -> Result<&'a SourceRecord, Problem> {
    sources.iter().find(|source| source.is_named(name)).ok_or_else(|| {
        let known = match sources {
            [] => "None has been added yet.".to_owned(),
            _ => format!("You have {}.", listed(sources.iter().map(|source| format!("“{}”", source.name)))),
        };
        Problem::invalid(format!("There is no data named “{}”. {known}", reveal(name)))
    })
}
