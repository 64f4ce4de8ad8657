//! Reading definition files.
//!
//! A source keeps the text that it was given. An AI app that can write to the file can't so rewrite its own rules.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use keylend_kernel::{Catalog, Defects, LARGEST_FILE, decode};
use keylend_store::{DefinitionFile, EntitiesRecord};

use crate::LoadError;

pub const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
pub(crate) const MOST_FILES: usize = 100;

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

pub(crate) fn catalog(files: &[DefinitionFile]) -> Result<Catalog, Defects> {
    Catalog::load(files.iter().map(|file| (file.name.as_str(), file.text.as_str())))
}
