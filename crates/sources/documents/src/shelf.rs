//! One folder, or the manual, with its index kept in step with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use keylend_store::{Home, leftovers};
use rusqlite::{Connection, ErrorCode};

use crate::folder::{Contents, Folder, Stamp};
use crate::index::{FORMAT, Index, Indexed};
use crate::passages::Passage;
use crate::ranking::{self, Ranked};
use crate::watching::Lookout;
use crate::words::Query;
use crate::{DocumentHit, DocumentPage, DocumentText, manual};

/// Looking through this many files takes a millisecond or two, and misses nothing.
const MOST_UNWATCHED: usize = 500;
/// A network drive may report no changes at all.
const LOOKOUT_TRUSTED: Duration = Duration::from_secs(5 * 60);
const LONGEST_ADDITION: Duration = Duration::from_secs(10 * 60);
const BATCH: usize = 500;

/// Told each file's path and how many percent are done. Reading stops when this returns false.
pub type Watch<'a> = &'a dyn Fn(&str, u8) -> bool;

#[derive(Debug, thiserror::Error)]
pub enum ShelfError {
    #[error("its folder has been moved or deleted.")]
    Missing,
    #[error("its folder can't be read: {0}.")]
    Unreadable(String),
    #[error("it is over the limit of 100,000 pages, or of a million files of any kind. Choose a smaller folder.")]
    TooLarge,
    #[error("its index can't be used: {0}.")]
    Index(#[from] rusqlite::Error),
    #[error("reading it was stopped.")]
    Stopped,
}

pub struct Shelf {
    /// What its slugs start with.
    pub(crate) name: String,
    /// With the path of its index. Absent for the manual.
    folder: Option<(Folder, PathBuf)>,
    index: Option<Index>,
    lookout: Option<Lookout>,
    /// Absent until the index has been brought wholly up to date.
    listed_at: Option<Instant>,
    /// It will be asked again, so a lookout is worth its cost.
    pub(crate) is_kept: bool,
}

impl Shelf {
    /// `root` has its links resolved.
    pub fn of_folder(home: &Home, source_id: &str, name: &str, root: &Path) -> Self {
        let index = home.document_indexes().join(format!("{source_id}.{FORMAT}.db"));
        Self {
            name: name.into(),
            folder: Some((Folder { root: root.into(), home: home.path().into() }, index)),
            ..Self::manual()
        }
    }

    /// Erases the indexes that belong to none of these sources, as an addition that was killed leaves.
    pub fn sweep(home: &Home, source_ids: &[&str]) {
        leftovers::sweep(&home.document_indexes(), LONGEST_ADDITION, |path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            source_ids.iter().any(|id| name.starts_with(&format!("{id}.{FORMAT}.")))
        });
    }

    pub fn manual() -> Self {
        Self { name: manual::NAME.into(), folder: None, index: None, lookout: None, listed_at: None, is_kept: false }
    }

    /// Erases its index, which holds the text of its pages.
    pub fn erase_index(&mut self) {
        (self.index, self.listed_at) = (None, None);
        for (ending, (_, index)) in ["db", "db-wal", "db-shm"].into_iter().zip(self.folder.iter().cycle()) {
            let _ = fs::remove_file(index.with_extension(ending));
        }
    }

    /// In the order of their slugs, those whose slug or title holds `filter`.
    pub fn pages(&mut self, filter: &str, watch: Watch<'_>) -> Result<Vec<DocumentPage>, ShelfError> {
        let (pages, filter) = (self.current(watch, Index::pages)?, filter.trim().to_lowercase());
        let is_meant =
            |page: &DocumentPage| [&page.slug, &page.title].iter().any(|text| text.to_lowercase().contains(&filter));
        Ok(pages.into_iter().map(|page| self.page(page)).filter(is_meant).collect())
    }

    /// The slug is only ever looked up among the pages, and never made into a path.
    pub fn read(&mut self, slug: &str, watch: Watch<'_>) -> Result<Option<DocumentText>, ShelfError> {
        let Some(path) = slug.strip_prefix(&self.name).and_then(|rest| rest.strip_prefix('/')) else { return Ok(None) };
        let mut found = self.current(watch, |index| index.pages_at(path))?;
        if found.is_empty() || !found.iter().all(|page| self.is_as_indexed(page)) {
            self.listed_at = None;
            found = self.current(watch, |index| index.pages_at(path))?;
        }
        let Ok([page]) = <[Indexed; 1]>::try_from(found) else { return Ok(None) };
        let Contents { text, problem } = self.contents(&page.path);
        Ok(Some(DocumentText { page: self.page(Indexed { problem: problem.map(Into::into), ..page }), text }))
    }

    /// The best first.
    pub fn search(&mut self, query: &str, limit: usize, watch: Watch<'_>) -> Result<Vec<DocumentHit>, ShelfError> {
        let ranked = Query::new(query).map(|query| self.ranked(&query, limit, watch)).transpose()?;
        Ok(ranked.into_iter().flatten().map(|(_, hit)| hit).collect())
    }

    /// Each with the number of the attempt that found it, which can be compared between shelves as scores can't.
    pub(crate) fn ranked(
        &mut self,
        query: &Query,
        limit: usize,
        watch: Watch<'_>,
    ) -> Result<Vec<(usize, DocumentHit)>, ShelfError> {
        let mut found = self.current(watch, |index| ranking::search(index, query, limit))?;
        if !found.iter().all(|found| self.is_as_indexed(&found.page)) {
            self.listed_at = None;
            found = self.current(watch, |index| ranking::search(index, query, limit))?;
        }
        let hit = |Ranked { attempt, page, passage: Passage { heading, text } }| {
            let DocumentPage { slug, title, .. } = self.page(page);
            (attempt, DocumentHit { slug, title, heading: Some(heading).filter(|words| !words.is_empty()), text })
        };
        Ok(found.into_iter().map(hit).collect())
    }

    /// News of a change may still be on its way, and what has been deleted must not be given out meanwhile.
    fn is_as_indexed(&self, page: &Indexed) -> bool {
        self.folder.iter().all(|(folder, _)| folder.stamp(&page.path).as_ref() == Some(&page.stamp))
    }

    fn page(&self, Indexed { path, title, problem, .. }: Indexed) -> DocumentPage {
        DocumentPage { slug: format!("{}/{path}", self.name), title, problem }
    }

    fn contents(&self, path: &str) -> Contents {
        match &self.folder {
            Some((folder, _)) => folder.read(path),
            None => {
                let text = manual::PAGES.iter().find(|(name, _)| *name == path).map_or("", |(_, text)| text);
                Contents { text: text.replace('\r', ""), problem: None }
            }
        }
    }

    /// A damaged index is made afresh.
    fn current<T>(&mut self, watch: Watch<'_>, look: impl Fn(&Index) -> rusqlite::Result<T>) -> Result<T, ShelfError> {
        let attempt = |shelf: &mut Self| {
            let mut index = shelf.index.take().map_or_else(|| shelf.open(), Ok)?;
            shelf.refresh(&mut index, watch)?;
            Ok(look(shelf.index.insert(index))?)
        };
        match attempt(self) {
            Err(ShelfError::Index(error))
                if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) =>
            {
                self.erase_index();
                attempt(self)
            }
            outcome => outcome,
        }
    }

    fn open(&self) -> Result<Index, ShelfError> {
        let Some((_, index)) = &self.folder else { return Ok(Index::new(Connection::open_in_memory()?)?) };
        // If this fails, so will the opening.
        let _ = index.parent().map(fs::create_dir_all);
        Ok(Index::new(Connection::open(index)?)?)
    }

    fn refresh(&mut self, index: &mut Index, watch: Watch<'_>) -> Result<(), ShelfError> {
        let identity = || self.folder.as_ref().and_then(|(folder, _)| folder.identity());
        self.lookout.take_if(|lookout| lookout.identity != identity());
        let is_quiet = |at: Instant| {
            self.lookout.as_ref().is_some_and(|lookout| !lookout.take_news()) && at.elapsed() < LOOKOUT_TRUSTED
        };
        if self.listed_at.is_some_and(|at| self.folder.is_none() || is_quiet(at)) {
            return Ok(());
        }
        let (began, mut files) = (Instant::now(), std::collections::HashMap::new());
        self.listed_at = None;
        let mut stale = index.stamps()?;
        match &self.folder {
            Some((folder, _)) => {
                // A lookout that was posted before the listing has missed nothing.
                if self.is_kept && self.lookout.is_none() && stale.len() > MOST_UNWATCHED {
                    self.lookout = Lookout::over(folder).inspect(|lookout| _ = lookout.take_news());
                }
                let listing = folder.list().inspect_err(|_| self.lookout = None)?;
                if self.is_kept && self.lookout.is_none() && listing.entries > MOST_UNWATCHED {
                    self.lookout = Lookout::over(folder);
                }
                files = listing.files;
            }
            None => files.extend(manual::PAGES.iter().map(|(name, _)| ((*name).to_owned(), Stamp(String::new())))),
        }
        files.retain(|path, stamp| stale.remove(path).as_ref() != Some(stamp));
        let mut changes: Vec<_> = stale.into_keys().map(|path| (path, None)).collect();
        changes.extend(files.into_iter().map(|(path, stamp)| (path, Some(stamp))));
        changes.sort_by(|(left, _), (right, _)| left.cmp(right));
        self.apply(index, &changes, watch)?;
        self.listed_at = Some(began);
        Ok(())
    }

    /// A page with no stamp has gone. What has been done is kept if reading is stopped.
    fn apply(
        &self,
        index: &mut Index,
        changes: &[(String, Option<Stamp>)],
        watch: Watch<'_>,
    ) -> Result<(), ShelfError> {
        let keywords = if self.folder.is_none() { "Keylend manual" } else { "" };
        for (done, some) in (0..).step_by(BATCH).zip(changes.chunks(BATCH)) {
            let batch = index.batch()?;
            for (done, (path, stamp)) in (done..).zip(some) {
                if !watch(path, u8::try_from(done * 100 / changes.len()).unwrap_or(100)) {
                    return Err(ShelfError::Stopped);
                }
                match stamp {
                    Some(stamp) if batch.has(path, stamp)? => {}
                    Some(stamp) => {
                        batch.remove(path).and_then(|()| batch.add(path, stamp, &self.contents(path), keywords))?
                    }
                    None => batch.remove(path)?,
                }
            }
            batch.commit()?;
        }
        if changes.len() > BATCH {
            index.tidy()?;
        }
        if !changes.is_empty() {
            index.empty_log()?;
        }
        Ok(())
    }
}
