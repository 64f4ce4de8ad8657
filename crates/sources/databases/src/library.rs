//! Which databases there are: adding, making and removing them.

mod bin;
mod details;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use bin::{Binned, binned, bring_back, can_bring_back, erase, remove, restore};
use details::LONGEST_DESCRIPTION;
pub(crate) use details::current;
pub use details::{Relabelling, relabel, set_paused};
use keylend_gate::Failure;
use keylend_policy::text::is_invisible;
use keylend_policy::{InvalidTerms, checked_name};
use keylend_store::{FileStamp, Home, Origin, Records, SourceKind, SourceRecord, State, StoreError, View, new_id};
use rusqlite::Connection;
use tokio_util::sync::CancellationToken;

use crate::budget::Budget;
use crate::layout::Layout;
use crate::sqlite::{Session, failure};
use crate::{files, sample};

const FOLDER: &str = "databases";
const SAMPLE_NAME: &str = "shop";
const MOST_CREATED: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum AddError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Name(#[from] InvalidTerms),
    #[error("There is already data named “{0}”. Choose another name.")]
    NameTaken(String),
    #[error("That has already been added, as “{0}”.")]
    AlreadyAdded(String),
    #[error("{} can't be added: {cause}", path.display())]
    Unusable { path: PathBuf, cause: String },
    #[error("A database file in Keylend's folder can't be saved or moved: {0}")]
    Disk(#[from] io::Error),
    #[error(transparent)]
    Address(#[from] crate::hosted::AddressError),
    #[error("This computer has no keychain for the password. Keep it in a file or a variable instead, and name that.")]
    NoKeychain,
    #[error(transparent)]
    Keychain(keylend_store::keychain::KeychainError),
    #[error("A description is one line of up to {LONGEST_DESCRIPTION} characters, all of them visible.")]
    Description,
    #[error("That database has been removed.")]
    Removed,
    #[error("The owner has paused that database.")]
    PausedByOwner,
    #[error("That is no longer in the bin.")]
    NotInBin,
    #[error("That database has been added again since, as “{0}”.")]
    AddedAgain(String),
    #[error("{0}")]
    Refused(Failure),
}

/// A source, and whether it was there before.
pub struct Added {
    pub source: SourceRecord,
    pub is_new: bool,
}

/// Empty for a source that is not a file or a folder.
pub fn path_of(home: &Home, source: &SourceRecord) -> PathBuf {
    let path = source.file().map(|(path, _)| path).or(source.spreadsheet().map(|record| record.path.as_path()));
    path.map(|path| home.path().join(path)).unwrap_or_default()
}

/// The databases that a token reaches.
pub(crate) fn among(view: &View) -> impl Iterator<Item = &SourceRecord> {
    view.sources.iter().filter(|source| source.engine().is_some())
}

pub(crate) fn is_our_file(source: &SourceRecord) -> bool {
    origin(source).is_some_and(|origin| origin != Origin::File)
}

pub fn add_sample(state: &State) -> Result<Added, AddError> {
    state.write(|records| {
        let sources = records.sources()?;
        if let Some(source) = sources.iter().find(|source| origin(source) == Some(Origin::Sample)) {
            return Ok(Added { source: source.clone(), is_new: false });
        }
        let name = free_name(&sources, SAMPLE_NAME);
        Ok(Added { source: make(state.home(), records, name, Origin::Sample, sample::fill)?, is_new: true })
    })
}

/// The file is left where it is, and is not written to.
pub fn add_file(state: &State, file: &Path, name: Option<&str>) -> Result<Added, AddError> {
    let name = name.map(checked_name).transpose()?;
    let path = usable(state.home(), file).map_err(|cause| AddError::Unusable { path: file.to_owned(), cause })?;
    state.write(|records| {
        let sources = records.sources()?;
        let name = match place_for(&sources, |source| path_of(state.home(), source) == path, name, file)? {
            Ok(name) => name,
            Err(source) => return Ok(Added { source, is_new: false }),
        };
        let source = SourceRecord::new(new_id(), name, SourceKind::Sqlite { path, origin: Origin::File });
        records.add_source(&source)?;
        Ok(Added { source, is_new: true })
    })
}

/// The name for the owner's file, or else the source that it is already.
pub fn place_for(
    sources: &[SourceRecord],
    is_same: impl Fn(&SourceRecord) -> bool,
    name: Option<String>,
    file: &Path,
) -> Result<Result<String, SourceRecord>, AddError> {
    match (sources.iter().find(|source| is_same(source)), name) {
        (Some(source), Some(name)) if !source.is_named(&name) => Err(AddError::AlreadyAdded(source.name.clone())),
        (Some(source), _) => Ok(Err(source.clone())),
        (None, Some(name)) => require_free(sources, name).map(Ok),
        (None, None) => Ok(Ok(free_name(sources, &name_after(file)))),
    }
}

/// The token that asked for the database reaches it, and no other does.
pub(crate) fn create(state: &State, layout: &Layout, token_id: &str) -> Result<SourceRecord, AddError> {
    state.write(|records| {
        let sources = records.sources()?;
        if sources.iter().filter(|source| origin(source) == Some(Origin::Created)).count() >= MOST_CREATED {
            let message =
                format!("AI apps have already created {MOST_CREATED} databases. Ask the owner to remove some.");
            return Err(AddError::Refused(Failure::new("limit_reached", message)));
        }
        let name = require_free(&sources, layout.name.clone())?;
        let fill = |connection: &Connection| layout.statements.iter().try_for_each(|sql| connection.execute_batch(sql));
        let source = make(state.home(), records, name, Origin::Created, fill)?;
        // A token reaches nothing that the session which made it doesn't.
        let maker = records.token(token_id)?;
        for id in [Some(token_id), maker.as_ref().and_then(|maker| maker.kind.issuer())].into_iter().flatten() {
            records.update_token(id, |token| token.sources.push(source.id.clone()))?;
        }
        Ok(source)
    })
}

fn origin(source: &SourceRecord) -> Option<Origin> {
    source.file().map(|(_, origin)| origin)
}

/// With links resolved.
pub fn shareable(home: &Home, file: &Path) -> Result<PathBuf, String> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "there is no such file.".to_owned(),
        _ => format!("{error}."),
    };
    let path = dunce::canonicalize(file).map_err(unreadable)?;
    if path.starts_with(home.path()) {
        return Err("it is in Keylend's own folder, which is never shared. Copy it somewhere else first.".into());
    }
    if path.to_str().is_none() {
        return Err("its name is not valid Unicode. Rename it first.".into());
    }
    Ok(path)
}

fn usable(home: &Home, file: &Path) -> Result<PathBuf, String> {
    let path = shareable(home, file)?;
    FileStamp::of(&path).map_err(|error| format!("{error}."))?;
    let budget = Budget::full(&CancellationToken::new());
    match Session::read_only(&path).and_then(|mut session| session.read(&budget, |_, schema| Ok(schema.tables.len()))) {
        Ok(0) => Err("it is empty: it has no tables.".into()),
        Ok(_) => Ok(path),
        Err(Failure::Failed { message, .. } | Failure::Quoting { message, .. }) => Err(message),
        Err(other) => Err(other.to_string()),
    }
}

/// The file appears whole or not at all. The caller holds the state's lock, so nobody else takes its name meanwhile.
fn make(
    home: &Home,
    records: &Records<'_>,
    name: String,
    origin: Origin,
    fill: impl FnOnce(&Connection) -> rusqlite::Result<()>,
) -> Result<SourceRecord, AddError> {
    let folder = home.path().join(FOLDER);
    let claimed: Vec<_> = records.sources()?.iter().map(|source| path_of(home, source)).collect();
    let path = free_path(&folder, &name, &claimed)?;
    let draft = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
    let filled = Connection::open(&draft).and_then(|mut connection| {
        let transaction = connection.transaction()?;
        transaction.pragma_update(None, "user_version", 1)?;
        fill(&transaction)?;
        transaction.commit()
    });
    filled.map_err(|error| AddError::Refused(failure(error)))?;
    draft.persist_noclobber(&path).map_err(|failed| failed.error)?;
    let path = path.strip_prefix(home.path()).unwrap_or(&path).to_owned();
    let source = SourceRecord::new(new_id(), name, SourceKind::Sqlite { path, origin });
    records.add_source(&source)?;
    Ok(source)
}

pub(crate) fn require_free(sources: &[SourceRecord], name: String) -> Result<String, AddError> {
    if sources.iter().any(|source| source.is_named(&name)) { Err(AddError::NameTaken(name)) } else { Ok(name) }
}

/// "shop", "shop-2", "shop-3" and so on.
pub(crate) fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1_u64..).map(move |number| if number == 1 { name.to_owned() } else { format!("{name}-{number}") })
}

pub(crate) fn free_name(sources: &[SourceRecord], wanted: &str) -> String {
    numbered(wanted).find(|name| !sources.iter().any(|source| source.is_named(name))).unwrap_or_default()
}

/// `claimed` belong to sources, even when their files have gone.
fn free_path(folder: &Path, name: &str, claimed: &[PathBuf]) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let is_free = |path: &PathBuf| {
        !claimed.contains(path) && !path.exists() && !files::companions(path).iter().any(|left| left.exists())
    };
    Ok(numbered(&files::stem_for(name)).map(|stem| folder.join(stem + ".db")).find(is_free).unwrap_or_default())
}

fn name_after(file: &Path) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let visible: String = stem.chars().map(|c| if is_invisible(c) { ' ' } else { c }).take(64).collect();
    checked_name(&visible).unwrap_or_else(|_| "data".into())
}
