//! Looking after a database: its name, its pause and its backups.

use jiff::tz::TimeZone;
use keylend_databases::backups::{self, Backup, BackupError};
use keylend_databases::library::{self, Relabelling};
use keylend_policy::Verb;
use keylend_store::{Pauser, SourceRecord};

use crate::{BackupView, Owner, Problem, RestoredBackup, SourceView, sources};

impl Owner {
    /// No AI app can lift this pause, and resuming lifts an AI app's too.
    pub fn set_database_paused(&self, name: &str, paused: bool) -> Result<SourceView, Problem> {
        let mut database = self.database(name)?;
        let wanted = paused.then_some(Pauser::Owner);
        if std::mem::replace(&mut database.upkeep.paused_by, wanted) != wanted {
            library::set_paused(&self.state, &database.id, paused, Pauser::Owner)?;
            self.record(if paused { Verb::Pause } else { Verb::Resume }, database.title(), None);
        }
        Ok(self.source_view(&database))
    }

    /// What is absent stays as it is, and an empty description removes it. Tokens go on reaching the database.
    pub fn update_database(
        &self,
        name: &str,
        new_name: Option<&str>,
        description: Option<&str>,
    ) -> Result<SourceView, Problem> {
        let change = Relabelling { name: new_name.map(Into::into), description: description.map(Into::into) };
        let (before, after) = library::relabel(&self.state, &self.database(name)?.id, &change)?;
        if before.name != after.name {
            self.record(Verb::Change, format!("the name of {} to “{}”", before.title(), after.name), None);
        }
        if before.upkeep != after.upkeep {
            self.record(Verb::Change, format!("the description of {}", after.title()), None);
        }
        Ok(self.source_view(&after))
    }

    /// Returns once the copy is on disk.
    pub fn back_up(&self, name: &str) -> Result<BackupView, Problem> {
        let database = self.database(name)?;
        let backup = backups::take(&self.state, &database)?;
        self.record(Verb::Make, format!("a backup of {}", database.title()), None);
        Ok(backup.into())
    }

    /// Newest first.
    pub fn backups(&self, name: &str) -> Result<Vec<BackupView>, Problem> {
        backups::settle(&self.state)?;
        let found = backups::list(self.state.home(), &self.database(name)?.id).map_err(BackupError::from)?;
        Ok(found.into_iter().map(Into::into).collect())
    }

    /// What the database holds now is backed up first.
    pub fn restore_backup(&self, name: &str, backup_id: &str) -> Result<RestoredBackup, Problem> {
        let database = self.database(name)?;
        let (restored, replaced) = backups::restore(&self.state, &database, backup_id)?;
        self.record(Verb::Restore, format!("{} from its backup of {}", database.title(), date(&restored)), None);
        Ok(RestoredBackup { restored: restored.into(), replaced: replaced.map(Into::into) })
    }

    pub fn delete_backup(&self, name: &str, backup_id: &str) -> Result<(), Problem> {
        let database = self.database(name)?;
        let backup = backups::erase(self.state.home(), &database, backup_id)?;
        self.record(Verb::Delete, format!("the backup of {} from {}", database.title(), date(&backup)), None);
        Ok(())
    }

    fn database(&self, name: &str) -> Result<SourceRecord, Problem> {
        sources::database_named(&self.state.read(|records| records.sources())?, name).cloned()
    }
}

fn date(backup: &Backup) -> String {
    backup.at.to_zoned_datetime(TimeZone::system()).strftime("%-d %B %Y at %H:%M").to_string()
}
