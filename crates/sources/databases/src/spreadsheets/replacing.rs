//! Putting new contents in the place of a person's file, all at once or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use keylend_gate::Failure;
use keylend_policy::text::shorten;
use keylend_sheets::{Document, Hunk, SheetError};

use super::describing::path_of;
use super::listing::Edition;
use super::manifest::Loaded;
use super::{Loader, Sheets};
use crate::fault::Fault;
use crate::files;

const DRAFT_PREFIX: &str = ".keylend-draft-";
/// By then, whatever left it has long been settled.
const DRAFT_KEPT: Duration = Duration::from_secs(24 * 60 * 60);

/// What undoes a change to a file. Stored in undo records.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Patch {
    pub file: String,
    pub hunks: Vec<Hunk>,
}

/// New contents, waiting beside their file. A draft that is still there after a crash shows that they never took its place.
pub(crate) struct Draft {
    /// The end of the draft's name.
    pub witness: i64,
    path: PathBuf,
    file: Arc<Loaded>,
}

pub(crate) fn draft_path(sheets: &Sheets, witness: i64) -> PathBuf {
    let record = &sheets.record;
    let folder = if record.is_folder { &record.path } else { record.path.parent().unwrap_or(&record.path) };
    folder.join(format!("{DRAFT_PREFIX}{witness}"))
}

pub(super) fn refusal(file: &Loaded, error: &SheetError) -> Failure {
    let code = match error {
        SheetError::Unwritable(error) if error.kind() == io::ErrorKind::StorageFull => return Fault::DiskFull.into(),
        SheetError::Unencodable(..) | SheetError::Unfit { .. } | SheetError::WouldMisread => "invalid_value",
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
    Err(Failure::new("file_changed", message))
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

impl Draft {
    pub fn write(sheets: &Sheets, file: &Arc<Loaded>, bytes: &[u8]) -> Result<Self, Failure> {
        let witness = fastrand::i64(1..);
        let draft = Self { witness, path: draft_path(sheets, witness), file: file.clone() };
        let write = || {
            let original = fs::metadata(path_of(&sheets.record, file))?;
            let mut new = File::create_new(&draft.path)?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Anyone may keep a group that they are in, but only root another's ownership.
                let _ = fchown(&new, Some(original.uid()), Some(original.gid()))
                    .or_else(|_| fchown(&new, None, Some(original.gid())));
            }
            // Some file systems have no permissions to set.
            let _ = new.set_permissions(original.permissions());
            new.write_all(bytes)?;
            new.sync_all()?;
            files::sync_folder_of(&draft.path);
            Ok(())
        };
        write().map_err(|error| unwritable(file, error))?;
        sweep_beside(&draft.path);
        Ok(draft)
    }

    /// If this fails, the draft stays until it is dropped.
    pub fn publish(&self, sheets: &Sheets) -> Result<(), Failure> {
        let path = path_of(&sheets.record, &self.file);
        require_unchanged(&path, &self.file)?;
        fs::rename(&self.path, &path).map_err(|error| unwritable(&self.file, error))?;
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

/// A process that was killed before it had saved its undo record leaves a draft that nothing names.
fn sweep_beside(draft: &Path) {
    for entry in draft.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age().is_some_and(|age| age > DRAFT_KEPT) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
