//! Putting new contents in the place of a person's file, all at once or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_sheets::{Document, Hunk, SheetError};

use super::describing::{CHANGED, path_of};
use super::listing::Edition;
use super::manifest::Loaded;
use super::{Loader, Sheets};
use crate::fault::Fault;
use crate::files;

const DRAFT_PREFIX: &str = ".keylend-draft-";

/// What undoes a change to a file. Stored in undo records.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Patch {
    pub file: String,
    /// As JSON.
    pub dialect: String,
    pub hunks: Vec<Hunk>,
}

/// New contents, waiting beside their file. A draft that is still there after a crash shows that they never took its place.
pub(crate) struct Draft {
    /// The end of the draft's name.
    pub witness: i64,
    path: PathBuf,
    file: Arc<Loaded>,
    /// Its lock tells it from one that a killed process left.
    open: Option<File>,
}

impl Sheets {
    fn folder(&self) -> &Path {
        self.record.path.parent().filter(|_| !self.record.is_folder).unwrap_or(&self.record.path)
    }

    pub fn draft_path(&self, witness: i64) -> PathBuf {
        self.folder().join(format!("{DRAFT_PREFIX}{}-{witness}", self.id))
    }

    /// Erases the drafts of processes that were killed before they had saved an undo record.
    pub fn sweep_drafts(&self, is_any_unsettled: impl Fn() -> bool) {
        let start = [DRAFT_PREFIX, &self.id].concat();
        for entry in fs::read_dir(self.folder()).into_iter().flatten().flatten() {
            // The lock is held until the draft has gone, so that a maker who is only about to take it finds out.
            if entry.file_name().to_string_lossy().starts_with(&start)
                && let Ok(draft) = File::open(entry.path())
                && draft.try_lock().is_ok()
                && !is_any_unsettled()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

pub(super) fn refusal(file: &Loaded, error: &SheetError) -> Failure {
    let code = match error {
        SheetError::Unwritable(error) if error.kind() == io::ErrorKind::StorageFull => return Fault::DiskFull.into(),
        SheetError::OddQuotes | SheetError::Unencodable(..) | SheetError::Unfit { .. } | SheetError::WouldMisread => {
            "invalid_value"
        }
        _ => "database_read_only",
    };
    Failure::new(code, format!("“{}” can't be changed: {error}. Nothing was changed.", shorten(&file.name, 80)))
}

fn unwritable(file: &Loaded, error: io::Error) -> Failure {
    refusal(file, &SheetError::Unwritable(error))
}

fn require_unchanged(path: &Path, file: &Loaded) -> Result<(), Failure> {
    if file.edition.is_some() && Edition::of(path).ok() == file.edition {
        return Ok(());
    }
    let message = format!("“{}” was saved by another program meanwhile. Nothing was changed.", shorten(&file.name, 80));
    Err(Failure::new(CHANGED, message))
}

/// Gives `work` the file as it was loaded, and returns its new bytes.
pub(crate) fn rewrite<T, E: From<Failure>>(
    sheets: &Sheets,
    file: &Loaded,
    work: impl FnOnce(&mut Document<'_>) -> Result<T, E>,
) -> Result<(T, Vec<u8>), E> {
    let (path, refused) = (path_of(&sheets.record, file), |error: SheetError| refusal(file, &error));
    let dialect = file.dialect.ok_or_else(|| refused(SheetError::NotText))?;
    let bytes = keylend_sheets::read_whole(&path).map_err(refused)?;
    require_unchanged(&path, file)?;
    let text = dialect.decode(&bytes).map_err(refused)?;
    let mut document = Document::new(&text, dialect).map_err(refused)?;
    let outcome = work(&mut document)?;
    Ok((outcome, document.bytes().map_err(refused)?))
}

impl Patch {
    /// The file as it must be taken if these lines are to fit it. `None` if it has been saved in another form.
    pub fn fitted(&self, sheets: &Sheets, file: &Loaded) -> Result<Option<Arc<Loaded>>, Failure> {
        let now = file.dialect.ok_or_else(|| refusal(file, &SheetError::NotText))?;
        let bytes =
            keylend_sheets::read_whole(&path_of(&sheets.record, file)).map_err(|error| refusal(file, &error))?;
        let dialect = serde_json::from_str(&self.dialect).ok().and_then(|earlier| now.continuing(earlier, &bytes));
        Ok(dialect.map(|dialect| Loaded { dialect: Some(dialect), ..file.clone() }.into()))
    }
}

/// Until it is locked, another process may take it for abandoned and erase it.
fn create_locked(path: &Path) -> io::Result<File> {
    loop {
        let new = File::create_new(path)?;
        let _ = new.lock();
        if path.try_exists()? {
            return Ok(new);
        }
    }
}

impl Draft {
    pub fn write(sheets: &Sheets, file: &Arc<Loaded>, bytes: &[u8]) -> Result<Self, Failure> {
        let witness = fastrand::i64(1..);
        let mut draft = Self { witness, path: sheets.draft_path(witness), file: file.clone(), open: None };
        let write = || {
            let original = fs::metadata(path_of(&sheets.record, file))?;
            let mut new = create_locked(&draft.path)?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Anyone may keep a group that they are in, but only root another's ownership.
                let _ = fchown(&new, Some(original.uid()), Some(original.gid()))
                    .or_else(|_| fchown(&new, None, Some(original.gid())));
            }
            // Some file systems have no permissions to set, as some have no locks.
            let _ = new.set_permissions(original.permissions());
            new.write_all(bytes)?;
            new.sync_all()?;
            files::sync_folder_of(&draft.path);
            Ok(new)
        };
        draft.open = Some(write().map_err(|error| unwritable(file, error))?);
        Ok(draft)
    }

    /// If this fails, the draft stays until it is dropped.
    pub fn publish(&mut self, sheets: &Sheets) -> Result<(), Failure> {
        let path = path_of(&sheets.record, &self.file);
        require_unchanged(&path, &self.file)?;
        fs::rename(&self.path, &path).map_err(|error| unwritable(&self.file, error))?;
        self.open = None;
        files::sync_folder_of(&path);
        Ok(())
    }

    /// Reads the published file as its predecessor was read. If that fails, the next call will read it.
    pub fn reload(&self, sheets: &Sheets) {
        if let Ok(edition) = Edition::of(&path_of(&sheets.record, &self.file)) {
            let _ = Loader::new(sheets, &|_| true).having_rewritten(&self.file, edition).refresh();
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
