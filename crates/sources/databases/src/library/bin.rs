//! Removing a database, and bringing it back. No file is erased unless the owner asks for that.

use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::{SignedDuration, Timestamp};
use keylend_store::{
    Home, Origin, Password, Receipt, Records, Removal, SourceKind, SourceRecord, State, StoreError, keychain, new_id,
};

use super::{AddError, FOLDER, free_name, free_path, is_our_file, name_after, origin, path_of};
use crate::{backups, files, spreadsheets};

const UNDONE_WITHIN: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A database that can be brought back.
#[derive(Clone, Debug)]
pub struct Binned {
    /// The id that it had as a source, or else its file's name.
    pub id: String,
    pub name: String,
    /// Absent for one that was only disconnected.
    pub file: Option<PathBuf>,
    /// Absent for a file that an earlier Keylend put there.
    pub removal: Option<Removal>,
}

/// Returns where its file went. The owner's own file is never moved, and a server is never contacted.
pub fn remove(state: &State, source: &SourceRecord, receipt: Option<Receipt>) -> Result<Option<PathBuf>, AddError> {
    let home = state.home();
    let (binned, key) = moving_files(state, |records, moved| {
        let Some(source) = records.sources()?.into_iter().find(|current| current.id == source.id) else {
            return Ok((None, None));
        };
        records.remove_source(&source.id)?;
        forget_stale(home, records)?;
        if let Some(Password::Keychain { key }) = source.hosted().map(|hosted| &hosted.password) {
            return Ok((None, Some(key.clone())));
        }
        let path = path_of(home, &source);
        let binned = (is_our_file(&source) && path.exists()).then(|| free_path(&home.bin(), &source.name, &[]));
        let binned = binned.transpose()?;
        if let Some(binned) = &binned {
            moved.rename(&path, binned)?;
        }
        let name = binned.as_deref().and_then(file_name);
        records.save_removal(&Removal { source, binned: name, receipt, at: Timestamp::now() })?;
        Ok((binned, None))
    })?;
    if let Some(Err(error)) = source.spreadsheet().map(|_| files::erase(&spreadsheets::copy_of(home, source))) {
        tracing::warn!("The copy of “{}” is still in Keylend's folder: {error}", source.name);
    }
    // Access has ended by now, which a locked keychain must not prevent.
    if let Some(Err(error)) = key.map(|key| keychain::delete(&key)) {
        tracing::warn!("The password of “{}” is still in the keychain. {error}", source.name);
    }
    Ok(binned)
}

/// Newest first, and then the files that have no record.
pub fn binned(state: &State) -> Result<Vec<Binned>, AddError> {
    state.read(|records| contents(state.home(), records))
}

/// Under its old name, or one like it if that has been taken.
pub fn restore(state: &State, id: &str) -> Result<SourceRecord, AddError> {
    put_back(state, |item| item.id == id)
}

/// Whether [`bring_back`] has something to work with.
pub fn can_bring_back(state: &State, receipt: Receipt) -> bool {
    let look = |records: &Records<'_>| {
        let removal = records.removals()?.into_iter().find(|removal| is_undone_by(removal, receipt));
        let item = removal.and_then(|removal| recorded(state.home(), removal));
        let sources = records.sources()?;
        Ok::<_, StoreError>(item.is_some_and(|item| require_absent(&item, &sources).is_ok()))
    };
    state.read(look).unwrap_or_default()
}

/// Reverses the removal that a line of History stands for.
pub fn bring_back(state: &State, receipt: Receipt) -> Result<SourceRecord, AddError> {
    put_back(state, |item| item.removal.as_ref().is_some_and(|removal| is_undone_by(removal, receipt)))
}

/// Erases its file in the bin, its backups and its record. The owner's own file stays where it is.
pub fn erase(state: &State, id: &str) -> Result<Binned, AddError> {
    state.write(|records| {
        let item = find(state.home(), records, |item| item.id == id)?;
        if let Some(Removal { source, .. }) = &item.removal {
            backups::erase_all(state.home(), &source.id)?;
            records.forget_removal(&source.id)?;
        }
        item.file.as_deref().map_or(Ok(()), files::erase)?;
        Ok(item)
    })
}

fn put_back(state: &State, is_meant: impl Fn(&Binned) -> bool) -> Result<SourceRecord, AddError> {
    let home = state.home();
    moving_files(state, |records, moved| {
        let (item, sources) = (find(home, records, is_meant)?, records.sources()?);
        require_absent(&item, &sources)?;
        let unrecorded = SourceKind::Sqlite { path: PathBuf::new(), origin: Origin::Created };
        let mut source = match item.removal {
            Some(removal) => removal.source,
            None => SourceRecord::new(new_id(), String::new(), unrecorded),
        };
        source.name = free_name(&sources, &item.name);
        if is_our_file(&source) {
            let claimed: Vec<_> = sources.iter().map(|other| path_of(home, other)).collect();
            let mut path = path_of(home, &source);
            // With no file in the bin, an unclaimed one at its old place is its own, from a move that was cut short.
            if claimed.contains(&path) || (item.file.is_some() && path.exists()) {
                path = free_path(&home.path().join(FOLDER), &source.name, &claimed)?;
            }
            item.file.map_or(Ok(()), |file| moved.rename(&file, &path))?;
            let is_sample = |source: &SourceRecord| origin(source) == Some(Origin::Sample);
            // There is only ever one sample.
            let origin =
                if is_sample(&source) && !sources.iter().any(is_sample) { Origin::Sample } else { Origin::Created };
            source.kind = SourceKind::Sqlite { path: path.strip_prefix(home.path()).unwrap_or(&path).into(), origin };
        }
        records.add_source(&source)?;
        records.forget_removal(&source.id)?;
        Ok(source)
    })
}

/// The owner's file or server may have been added again since.
fn require_absent(item: &Binned, sources: &[SourceRecord]) -> Result<(), AddError> {
    let theirs = item.removal.as_ref().map(|removal| &removal.source).filter(|source| !is_our_file(source));
    let is_same = |one: &SourceRecord, other: &SourceRecord| {
        one.kind == other.kind
            || one.spreadsheet().zip(other.spreadsheet()).is_some_and(|(one, other)| one.path == other.path)
    };
    match theirs.and_then(|source| sources.iter().find(|other| is_same(source, other))) {
        Some(twin) => Err(AddError::AddedAgain(twin.name.clone())),
        None => Ok(()),
    }
}

fn is_undone_by(removal: &Removal, receipt: Receipt) -> bool {
    removal.receipt == Some(receipt) && is_recent(removal)
}

fn is_recent(removal: &Removal) -> bool {
    Timestamp::now().duration_since(removal.at) <= UNDONE_WITHIN
}

fn find(home: &Home, records: &Records<'_>, is_meant: impl Fn(&Binned) -> bool) -> Result<Binned, AddError> {
    contents(home, records)?.into_iter().find(is_meant).ok_or(AddError::NotInBin)
}

fn contents(home: &Home, records: &Records<'_>) -> Result<Vec<Binned>, AddError> {
    let mut items: Vec<_> = records.removals()?.into_iter().filter_map(|removal| recorded(home, removal)).collect();
    for file in files::in_folder(&home.bin())? {
        let is_listed = items.iter().any(|item| item.file.as_ref() == Some(&file));
        if let Some(id) = file_name(&file).filter(|name| name.ends_with(".db") && !is_listed) {
            items.push(Binned { id, name: name_after(&file), file: Some(file), removal: None });
        }
    }
    Ok(items)
}

/// A record lasts for as long as Keylend holds any of the data, since that could not be found without it.
fn recorded(home: &Home, removal: Removal) -> Option<Binned> {
    let source = &removal.source;
    let file = removal.binned.as_ref().map(|name| home.bin().join(name)).filter(|file| file.is_file());
    let can_reconnect = is_recent(&removal) && (!is_our_file(source) || path_of(home, source).is_file());
    let has_backups = || !backups::list(home, &source.id).is_ok_and(|backups| backups.is_empty());
    let is_kept = file.is_some() || can_reconnect || has_backups();
    is_kept.then(|| Binned { id: source.id.clone(), name: source.name.clone(), file, removal: Some(removal.clone()) })
}

/// Otherwise the record of a file that was taken out by hand would claim the next file of that name.
fn forget_stale(home: &Home, records: &Records<'_>) -> Result<(), StoreError> {
    records.removals()?.into_iter().try_for_each(|removal| match recorded(home, removal.clone()) {
        None => records.forget_removal(&removal.source.id),
        Some(Binned { file: None, .. }) if removal.binned.is_some() => {
            records.save_removal(&Removal { binned: None, ..removal })
        }
        Some(_) => Ok(()),
    })
}

fn file_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_str()?.to_owned())
}

/// Files that have been moved, from and to.
#[derive(Default)]
struct Moved(Vec<(PathBuf, PathBuf)>);

impl Moved {
    /// A database's journal goes with it.
    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        let companions = files::companions(from).into_iter().zip(files::companions(to));
        for (from, to) in [(from.into(), to.into())].into_iter().chain(companions.filter(|(from, _)| from.exists())) {
            fs::rename(&from, &to)?;
            self.0.push((from, to));
        }
        Ok(())
    }
}

/// A change to the state, whose files go back if it can't be saved.
fn moving_files<T>(
    state: &State,
    change: impl FnOnce(&Records<'_>, &mut Moved) -> Result<T, AddError>,
) -> Result<T, AddError> {
    let mut moved = Moved::default();
    state.write(|records| change(records, &mut moved)).inspect_err(|_| {
        for (from, to) in &moved.0 {
            let _ = fs::rename(to, from);
        }
    })
}
