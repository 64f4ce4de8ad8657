//! `keylend source pause`, `resume`, `rename`, `describe`, `backup`, `backups`, `restore`, `delete-backup` and `bin`

use clap::Subcommand;
use keylend_owner::{BackupReason, BackupView, BinItem, Owner, Problem};
use keylend_policy::text::{counted, grouped, reveal};
use serde_json::json;

use crate::output::{Output, local_time, table};
use crate::{Result, clients};

#[derive(Subcommand)]
pub enum UpkeepCommand {
    /// Keep every AI app out of a database, until you resume it
    Pause { name: String },
    /// Let AI apps use a paused database again
    Resume { name: String },
    /// Give a database another name. Tokens go on reaching it
    Rename { name: String, new_name: String },
    /// Tell AI apps what a database holds. An empty description removes it
    Describe { name: String, description: String },
    /// Back up a SQLite database now
    Backup { name: String },
    /// List a database's backups, newest first
    Backups { name: String },
    /// Put a backup in a database's place. What it holds now is backed up first
    Restore {
        name: String,
        /// Its id, from `keylend source backups`
        backup: String,
    },
    /// Erase one backup
    DeleteBackup {
        name: String,
        backup: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// List, restore and erase removed databases
    Bin {
        #[command(subcommand)]
        command: Option<BinCommand>,
    },
}

#[derive(Subcommand)]
pub enum BinCommand {
    /// List what can be brought back, newest first
    List,
    /// Bring a database back, for the tokens that reached it
    Restore {
        /// Its name or its id
        item: String,
    },
    /// Erase a removed database and its backups. Your own file stays where it is
    Delete {
        /// Its name or its id
        item: String,
        /// Don't ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(owner: &Owner, command: UpkeepCommand, output: Output) -> Result {
    match command {
        UpkeepCommand::Pause { name } => {
            let source = owner.set_database_paused(&name, true)?;
            output.show(&source, &format!("No AI app can use “{}” until you resume it.", source.name))
        }
        UpkeepCommand::Resume { name } => {
            let source = owner.set_database_paused(&name, false)?;
            output.show(&source, &format!("AI apps that were given “{}” can use it.", source.name))
        }
        UpkeepCommand::Rename { name, new_name } => {
            let source = owner.update_database(&name, Some(&new_name), None)?;
            output.show(&source, &format!("It is now called “{}”.", source.name))
        }
        UpkeepCommand::Describe { name, description } => {
            let source = owner.update_database(&name, None, Some(&description))?;
            let done = if source.description.is_some() { "Saved" } else { "Removed" };
            output.show(&source, &format!("{done} the description of “{}”.", source.name))
        }
        UpkeepCommand::Backup { name } => {
            let backup = owner.back_up(&name)?;
            output.show(&backup, &format!("Made the backup {}: {}", backup.id, backup.path.display()))
        }
        UpkeepCommand::Backups { name } => {
            let backups = owner.backups(&name)?;
            output.show(&backups, &table(["ID", "MADE", "SIZE", "WHY"], backups.iter().map(backup_row), "No backups."))
        }
        UpkeepCommand::Restore { name, backup } => {
            let done = owner.restore_backup(&name, &backup)?;
            let kept = done.replaced.as_ref().map(|kept| format!(" What it replaced is in the backup {}.", kept.id));
            let made = local_time(done.restored.at);
            output.show(&done, &format!("Restored “{name}” as it was at {made}.{}", kept.unwrap_or_default()))
        }
        UpkeepCommand::DeleteBackup { name, backup, yes } => {
            if owner.backups(&name)?.iter().any(|found| found.id == backup) {
                confirm_erasing(&format!("the backup {backup} of “{name}”"), yes)?;
            }
            owner.delete_backup(&name, &backup)?;
            output.show(&json!({"deleted": backup}), &format!("Erased the backup {backup}."))
        }
        UpkeepCommand::Bin { command } => bin(owner, command.unwrap_or(BinCommand::List), output),
    }
}

fn bin(owner: &Owner, command: BinCommand, output: Output) -> Result {
    let items = owner.bin()?;
    match command {
        BinCommand::List => {
            let heading = ["ID", "NAME", "REMOVED", "BACKUPS", "WHERE"];
            output.show(&items, &table(heading, items.iter().map(bin_row), "The bin is empty."))
        }
        BinCommand::Restore { item } => {
            let source = owner.restore_from_bin(&meant(&items, &item)?.id)?;
            output.show(&source, &format!("Restored “{}”: {}", source.name, source.place))
        }
        BinCommand::Delete { item, yes } => {
            let BinItem { id, name, file, backups, .. } = meant(&items, &item)?;
            let what = if file.is_some() { "the file" } else { "Keylend's record" };
            let with = if *backups > 0 { format!(", with {}", counted(*backups as u64, "backup")) } else { "".into() };
            let what = format!("{what} of “{name}”{with}");
            confirm_erasing(&what, yes)?;
            owner.delete_from_bin(id)?;
            output.show(&json!({"deleted": id}), &format!("Erased {what}."))
        }
    }
}

fn meant<'a>(items: &'a [BinItem], word: &str) -> Result<&'a BinItem> {
    let named: Vec<_> = items.iter().filter(|item| item.name.to_lowercase() == word.to_lowercase()).collect();
    let how_many = match (items.iter().find(|item| item.id == word), named.as_slice()) {
        (Some(item), _) | (None, &[item]) => return Ok(item),
        (None, []) => "Nothing",
        (None, _) => "More than one database",
    };
    let hint = "To see what is there, with ids, run: keylend source bin";
    Err(Problem::invalid(format!("{how_many} in the bin is called “{}”. {hint}", reveal(word))).into())
}

pub fn confirm_erasing(what: &str, yes: bool) -> Result<()> {
    clients::confirm_for_good(("erase", "erased"), what, yes)
}

fn backup_row(backup: &BackupView) -> [String; 4] {
    let why = match backup.reason {
        BackupReason::Owner => "you asked",
        BackupReason::AiApp => "an AI app asked",
        BackupReason::BeforeRestore => "replaced by a restore",
        BackupReason::Damaged => "damaged, and replaced by a restore",
    };
    [backup.id.clone(), local_time(backup.at), format!("{} kB", grouped(backup.bytes.div_ceil(1000))), why.into()]
}

fn bin_row(item: &BinItem) -> [String; 5] {
    let removed = item.removed_at.map_or("unknown".into(), local_time);
    [reveal(&item.id), item.name.clone(), removed, item.backups.to_string(), item.place.clone()]
}
