//! Folders of documents: adding them, and seeing them as an AI app does.

use std::path::{Path, PathBuf};

use keylend_databases::AddError;
use keylend_databases::library::{place_for, shareable};
use keylend_documents::{DocumentHit, DocumentPage, DocumentText, MANUAL_NAME, Shelf, ShelfError};
use keylend_policy::text::reveal;
use keylend_policy::{Verb, checked_name};
use keylend_store::{SourceKind, SourceRecord, new_id};
use serde::Serialize;
use ts_rs::TS;

use crate::{Owner, Problem, Progress, Watch};

const HITS: usize = 20;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct DocumentsView {
    pub name: String,
    pub title: String,
    /// Its path, to show.
    pub place: String,
    pub path: PathBuf,
    /// The folder is no longer where it was.
    pub missing: bool,
    /// Anyone who can reach `keylend serve` can read it.
    pub public: bool,
}

impl Owner {
    /// Oldest first. The manual is not among them: every token that may read documents has it.
    pub fn documents(&self) -> Result<Vec<DocumentsView>, Problem> {
        let sources = self.state.read(|records| records.sources())?;
        Shelf::sweep(self.state.home(), &Vec::from_iter(sources.iter().map(|source| source.id.as_str())));
        Ok(sources.iter().filter_map(|source| Some(view(source, source.documents()?))).collect())
    }

    /// It is read first, and nothing is written to it. One that was added before is returned as it is.
    pub fn add_documents(&self, folder: &Path, name: Option<&str>, watch: Watch<'_>) -> Result<DocumentsView, Problem> {
        let (name, unusable) =
            (name.map(checked_name).transpose()?, |cause| AddError::Unusable { path: folder.into(), cause });
        let path = shareable(self.state.home(), folder).map_err(unusable)?;
        if !path.is_dir() {
            return Err(unusable("it is a file. Choose the folder that holds your documents.".into()).into());
        }
        // Slugs start with the name, so the manual's is taken.
        let manual =
            [SourceRecord::new(String::new(), MANUAL_NAME.into(), SourceKind::Documents { path: PathBuf::new() })];
        let is_same = |source: &SourceRecord| source.documents() == Some(&path);
        let place = |sources: &[SourceRecord]| place_for(&[sources, &manual].concat(), is_same, name.clone(), &path);
        if let Err(existing) = place(&self.state.read(|records| records.sources())?)? {
            return Ok(view(&existing, &path));
        }
        let id = new_id();
        let mut shelf = Shelf::of_folder(self.state.home(), &id, "", &path);
        let placed = match shelf.pages("", &|file, percent| watch(Progress { file, percent })) {
            Ok(pages) if pages.is_empty() => Err(unusable("it has no Markdown or text files (.md or .txt).".into())),
            Err(error) => Err(unusable(error.to_string())),
            Ok(_) => self.state.write(|records| {
                let placed = place(&records.sources()?)?;
                let source = placed.map_or_else(
                    |existing| existing,
                    |name| SourceRecord::new(id.clone(), name, SourceKind::Documents { path: path.clone() }),
                );
                records.add_source(&source)?;
                Ok(source)
            }),
        };
        match placed.as_ref().ok().filter(|source| source.id == id) {
            Some(source) => self.note_new(source),
            None => shelf.erase_index(),
        }
        Ok(view(&placed?, &path))
    }

    /// Without a name, here and below, the manual's.
    pub fn document_pages(
        &self,
        name: Option<&str>,
        filter: &str,
        watch: Watch<'_>,
    ) -> Result<Vec<DocumentPage>, Problem> {
        self.on_shelf(name, watch, |shelf, watch| shelf.pages(filter, watch))
    }

    pub fn search_documents(
        &self,
        name: Option<&str>,
        query: &str,
        watch: Watch<'_>,
    ) -> Result<Vec<DocumentHit>, Problem> {
        self.on_shelf(name, watch, |shelf, watch| shelf.search(query, HITS, watch))
    }

    pub fn document_text(&self, name: Option<&str>, slug: &str, watch: Watch<'_>) -> Result<DocumentText, Problem> {
        let found = self.on_shelf(name, watch, |shelf, watch| shelf.read(slug, watch))?;
        found.ok_or_else(|| Problem::invalid(format!("There is no page “{}”. It may have been moved.", reveal(slug))))
    }

    pub fn set_documents_public(&self, name: &str, is_public: bool) -> Result<(), Problem> {
        let id = self.folder(name)?.id;
        let changed = self.state.write(|records| {
            let is_due = |source: &SourceRecord| source.id == id && source.is_public() != is_public;
            let Some(mut source) = records.sources()?.into_iter().find(is_due) else { return Ok(None) };
            source.upkeep.is_public = is_public;
            records.add_source(&source).map(|()| Some(source))
        })?;
        if let Some(source) = changed {
            self.record(
                Verb::Make,
                format!("{} {}", source.title(), if is_public { "public" } else { "private" }),
                None,
            );
        }
        Ok(())
    }

    fn folder(&self, name: &str) -> Result<SourceRecord, Problem> {
        self.source_of_kind(name, "a folder of documents", |source| source.documents().is_some())
    }

    pub(crate) fn remove_documents(&self, source: &SourceRecord) -> Result<(), Problem> {
        self.state.write(|records| records.remove_source(&source.id))?;
        self.shelf(source).erase_index();
        Ok(())
    }

    fn shelf(&self, source: &SourceRecord) -> Shelf {
        let of_folder = |folder| Shelf::of_folder(self.state.home(), &source.id, &source.name, folder);
        source.documents().map_or_else(Shelf::manual, of_folder)
    }

    fn on_shelf<T>(
        &self,
        name: Option<&str>,
        watch: Watch<'_>,
        look: impl FnOnce(&mut Shelf, keylend_documents::Watch<'_>) -> Result<T, ShelfError>,
    ) -> Result<T, Problem> {
        let source = name.map(|name| self.folder(name));
        let mut shelf = source.transpose()?.map_or_else(Shelf::manual, |source| self.shelf(&source));
        look(&mut shelf, &|file, percent| watch(Progress { file, percent })).map_err(|error| {
            Problem::failed(reveal(&format!("“{}” can't be read: {error}", name.unwrap_or("The manual"))))
        })
    }
}

fn view(source: &SourceRecord, path: &Path) -> DocumentsView {
    let (name, title, place) = (source.name.clone(), source.title(), reveal(&path.to_string_lossy()));
    DocumentsView { name, title, place, path: path.into(), missing: !path.is_dir(), public: source.is_public() }
}
