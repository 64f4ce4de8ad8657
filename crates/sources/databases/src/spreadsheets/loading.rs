//! Bringing a copy up to date. Only the files that have changed are read, and all in one transaction.

use std::collections::HashSet;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use keylend_gate::Failure;
use keylend_sheets::SheetError;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

use super::copying::quoted;
use super::filling::{Filler, Stop};
use super::listing::{self, Edition, Listed};
use super::manifest::{Loaded, Manifest};
use super::{COPY_ID, Sheets, corrections};
use crate::fault::unsaved;
use crate::files;
use crate::sqlite::failure;

/// Another process may be at the same work.
const LOCK_WAIT: Duration = Duration::from_millis(200);
/// A file that is saved again while it is read is read this often, at most.
const TRIES: usize = 3;

#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub file: &'a str,
    /// Of all the files that are to be read, by size.
    pub percent: u8,
}

/// Told often how reading is getting on. It stops, with nothing changed, when this returns false.
pub type Watch<'a> = &'a dyn Fn(Progress<'_>) -> bool;

pub(crate) struct Loader<'a> {
    sheets: &'a Sheets,
    watch: Watch<'a>,
    /// A file that Keylend has just changed, which is to be read as it was before. Otherwise deleting the one date
    /// that showed the day to come first would turn its column into text.
    rewritten: Option<(&'a Loaded, Edition)>,
}

impl<'a> Loader<'a> {
    pub const fn new(sheets: &'a Sheets, watch: Watch<'a>) -> Self {
        Self { sheets, watch, rewritten: None }
    }

    pub const fn having_rewritten(self, file: &'a Loaded, edition: Edition) -> Self {
        Self { rewritten: Some((file, edition)), ..self }
    }

    pub fn refresh(&self) -> Result<Manifest, Failure> {
        let is_spoilt = |error: &rusqlite::Error| {
            matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
        };
        let mut has_erased = false;
        loop {
            match self.try_to_refresh() {
                Ok(manifest) => return Ok(manifest),
                Err(Stop::Copy(error)) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                    std::thread::sleep(Duration::from_millis(10));
                    (self.watch)(Progress { file: "", percent: 0 }).then_some(()).ok_or(Failure::Cancelled)?;
                }
                Err(Stop::Copy(error)) if is_spoilt(&error) && !std::mem::replace(&mut has_erased, true) => {
                    files::erase(&self.sheets.copy).map_err(unsaved)?;
                }
                Err(Stop::Copy(error)) => return Err(failure(error)),
                Err(Stop::Failed(failure)) => return Err(failure),
                Err(Stop::Sheet(error)) => return Err(Failure::new("database_unreadable", error.to_string())),
                Err(Stop::Enough) => return Err(Failure::Cancelled),
            }
        }
    }

    fn try_to_refresh(&self) -> Result<Manifest, Stop> {
        let (listed, mut connection) = (listing::files(&self.sheets.record)?, self.open()?);
        let looking = connection.transaction()?;
        if let Some(manifest) = Manifest::read(&looking)?.filter(|manifest| self.is_current(manifest, &listed)) {
            return Ok(manifest);
        }
        drop(looking);
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let manifest = self.reload(&transaction, &listing::files(&self.sheets.record)?)?;
        transaction.commit()?;
        // With a log, other tables can be queried while one is loaded. The first load does without, and so writes each
        // page once. Left to itself the log would stay as large as the copy. A reader may hinder either step, at no loss.
        let _ = connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA wal_checkpoint(TRUNCATE)");
        Ok(manifest)
    }

    fn open(&self) -> Result<Connection, Stop> {
        self.sheets.copy.parent().map_or(Ok(()), fs::create_dir_all).map_err(unsaved)?;
        let connection = Connection::open(&self.sheets.copy)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.execute_batch("PRAGMA page_size = 8192; PRAGMA synchronous = NORMAL")?;
        Ok(connection)
    }

    fn is_current(&self, manifest: &Manifest, listed: &[Listed]) -> bool {
        manifest.revision == self.sheets.record.revision
            && manifest.files.len() == listed.len()
            && manifest.files.iter().zip(listed).all(|(loaded, listed)| is_as_listed(loaded, listed))
    }

    fn reload(&self, connection: &Connection, listed: &[Listed]) -> Result<Manifest, Stop> {
        let (old, record) = (Manifest::read(connection)?.unwrap_or_default(), &self.sheets.record);
        if self.is_current(&old, listed) {
            return Ok(old);
        }
        let before = |listed: &Listed| old.files.iter().find(|loaded| loaded.name == listed.name);
        let precedents = corrections::precedents(record);
        let is_good = |loaded: &Loaded| {
            old.revision == record.revision || (old.precedents == precedents && loaded.follows(record))
        };
        let kept: Vec<Option<&Arc<Loaded>>> = listed
            .iter()
            .map(|listed| before(listed).filter(|loaded| is_as_listed(loaded, listed) && is_good(loaded)))
            .collect();
        let names = kept.iter().flatten().flat_map(|loaded| &loaded.tables).map(|table| table.name.to_lowercase());
        let mut taken: HashSet<String> = names.collect();
        drop_tables_but(connection, &taken)?;

        let size = |listed: &Listed| listed.edition.map_or(0, |edition| edition.length) as f32 + 1.0;
        let total: f32 =
            listed.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).map(|(listed, _)| size(listed)).sum();
        let (mut files, mut done) = (Vec::new(), 0.0);
        for (listed, kept) in listed.iter().zip(kept) {
            if let Some(kept) = kept {
                files.push(kept.clone());
                continue;
            }
            let tell = |part: f32| {
                let percent = ((done + part * size(listed)) / total * 100.0).min(99.0) as u8;
                (self.watch)(Progress { file: &listed.name, percent })
            };
            let filler = Filler { connection, record, listed, taken: &taken, tell: &tell };
            let loaded = self.load(&filler, before(listed).map(Arc::as_ref))?;
            taken.extend(loaded.tables.iter().map(|table| table.name.to_lowercase()));
            files.push(loaded.into());
            done += size(listed);
        }
        let manifest = Manifest { revision: record.revision.clone(), precedents, files };
        connection.pragma_update(None, "application_id", COPY_ID)?;
        manifest.write(connection)?;
        Ok(manifest)
    }

    /// A file that can't be read becomes tables that say why, and never leaves its old rows behind.
    fn load(&self, filler: &Filler<'_>, before: Option<&Loaded>) -> Result<Loaded, Stop> {
        let (path, mut tries) = (&filler.listed.path, 0);
        loop {
            filler.connection.execute_batch("SAVEPOINT file")?;
            let edition = Edition::once_settled(path).map_err(SheetError::from);
            let seen = edition.as_ref().ok().copied();
            let model = self.rewritten.filter(|(file, new)| file.name == filler.listed.name && Some(*new) == seen);
            let filled = edition.map_err(Stop::from).and_then(|_| filler.fill(model.map(|(file, _)| file)));
            let edition = seen.filter(|&seen| Edition::of(path).ok() == Some(seen));
            tries += 1;
            let is_final = edition.is_some() || seen.is_none() || tries == TRIES;
            match filled {
                Ok(loaded) if is_final => {
                    filler.connection.execute_batch("RELEASE file")?;
                    return Ok(Loaded { edition, ..loaded });
                }
                Ok(_) | Err(Stop::Sheet(_)) => filler.connection.execute_batch("ROLLBACK TO file; RELEASE file")?,
                Err(stop) => return Err(stop),
            }
            if let (Err(Stop::Sheet(error)), true) = (filled, is_final) {
                let edition = edition.filter(|_| !matches!(error, SheetError::Io(_)));
                let dialect = model.and_then(|(file, _)| file.dialect);
                return Ok(Loaded { edition, dialect, ..filler.unreadable(&error, before) });
            }
        }
    }
}

fn is_as_listed(loaded: &Loaded, listed: &Listed) -> bool {
    loaded.edition.is_some()
        && (&loaded.name, &loaded.stem, loaded.edition) == (&listed.name, &listed.stem, listed.edition)
}

fn drop_tables_but(connection: &Connection, kept: &HashSet<String>) -> rusqlite::Result<()> {
    let mut all = connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'")?;
    let names: Vec<String> = all.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let mut unwanted = names.iter().filter(|name| !kept.contains(&name.to_lowercase()));
    unwanted.try_for_each(|name| connection.execute_batch(&format!("DROP TABLE {}", quoted(name))))
}
