//! Removed databases: seeing them, bringing them back, and erasing them.

use keylend_databases::backups;
use keylend_databases::library::{self, Binned};
use keylend_policy::Verb;
use keylend_policy::text::{capitalised, reveal};
use keylend_store::{Engine, FileStamp};

use crate::{BinItem, Owner, Problem, SourceView};

impl Owner {
    /// Newest first.
    pub fn bin(&self) -> Result<Vec<BinItem>, Problem> {
        Ok(library::binned(&self.state)?.into_iter().map(|item| self.bin_item(item)).collect())
    }

    /// The tokens that reached it do so again, unless they have been edited since.
    pub fn restore_from_bin(&self, id: &str) -> Result<SourceView, Problem> {
        let source = library::restore(&self.state, id)?;
        self.record(Verb::Restore, format!("{} from the bin", source.title()), None);
        Ok(self.source_view(&source))
    }

    /// With its backups. The owner's own file, or a server, is only forgotten.
    pub fn delete_from_bin(&self, id: &str) -> Result<(), Problem> {
        let erased = library::erase(&self.state, id)?;
        self.record(Verb::Delete, format!("{} from the bin, for good", capitalised(&erased.name)), None);
        Ok(())
    }

    fn bin_item(&self, Binned { id, name, file, removal }: Binned) -> BinItem {
        let source = removal.as_ref().map(|removal| &removal.source);
        let in_bin = file.as_ref().map(|file| reveal(&file.to_string_lossy()));
        let backups = source.and_then(|source| backups::list(self.state.home(), &source.id).ok());
        BinItem {
            id,
            title: capitalised(&name),
            name,
            engine: source.and_then(|source| source.engine()).unwrap_or(Engine::Sqlite),
            spreadsheet: source.and_then(|source| self.source_view(source).spreadsheet),
            bytes: file.as_deref().and_then(|file| FileStamp::of(file).ok()).map(FileStamp::length),
            file,
            place: in_bin.or_else(|| source.map(|source| self.source_view(source).place)).unwrap_or_default(),
            backups: backups.map_or(0, |backups| backups.len()),
            removed_at: removal.map(|removal| removal.at),
        }
    }
}
