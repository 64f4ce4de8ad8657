//! How a backup stands, as any process can tell from its files.

use jiff::Timestamp;
use keylend_store::{FileStamp, Home, Operation, Presence, Records, Stage, State, StoreError};

use super::{folder, part_of};
use crate::files;

const INTERRUPTED: &str = "interrupted: Keylend was stopped before the backup was finished. No partial copy was kept.";

/// Of a running backup. It stops short of 100, since the copy has still to reach the disk.
pub(crate) fn percent(home: &Home, operation: &Operation) -> Option<u64> {
    let Stage::Running { file, bytes, .. } = &operation.stage else { return None };
    let path = folder(home, &operation.source_id).join(file);
    let written = FileStamp::of(&part_of(&path)).or_else(|_| FileStamp::of(&path)).map_or(0, FileStamp::length);
    Some(written.saturating_mul(100).checked_div(*bytes).unwrap_or_default().min(99))
}

/// Closes the backups whose processes were killed, and sweeps up after them. It writes only if there are any.
pub fn settle(state: &State) -> Result<(), StoreError> {
    let home = state.home();
    if state.read(|records| abandoned(home, records))?.is_empty() {
        return Ok(());
    }
    state.write(|records| {
        abandoned(home, records)?.into_iter().try_for_each(|operation| {
            let Stage::Running { file, .. } = &operation.stage else { return Ok(()) };
            let (path, at) = (folder(home, &operation.source_id).join(file), Timestamp::now());
            if let Err(error) = files::erase(&part_of(&path)) {
                tracing::warn!("Part of a backup is left beside {}: {error}", path.display());
            }
            let stage =
                if path.is_file() { Stage::Succeeded { at } } else { Stage::Failed { at, error: INTERRUPTED.into() } };
            records.save_operation(&Operation { stage, ..operation })
        })
    })
}

fn abandoned(home: &Home, records: &Records<'_>) -> Result<Vec<Operation>, StoreError> {
    let mut running = records.running_operations()?;
    running.retain(|one| matches!(&one.stage, Stage::Running { process, .. } if !Presence::is_running(home, process)));
    Ok(running)
}
