//! Reads rows on a thread of their own, so that one core decodes while another works on what it has read.

use std::sync::mpsc;
use std::thread;

use crate::SheetError;
use crate::packed::Packed;

/// In bytes. Large enough that handing over costs little, and small enough to stay in a core's cache.
const BATCH: usize = 256 << 10;
const BATCHES_AHEAD: usize = 4;

/// Why the reading ended early.
pub(crate) enum Ended {
    Failed(SheetError),
    Unwanted,
}

impl From<SheetError> for Ended {
    fn from(error: SheetError) -> Self {
        Self::Failed(error)
    }
}

/// Its rows are used again, to spare their allocations.
#[derive(Default)]
struct Batch<T> {
    rows: Vec<T>,
    count: usize,
    size: usize,
}

pub(crate) fn read_ahead<Slot: Clone + Send, E: From<SheetError>>(
    read: impl FnOnce(&mut dyn FnMut(&Packed<Slot>) -> Result<(), Ended>) -> Result<(), Ended> + Send,
    each: &mut dyn FnMut(&Packed<Slot>) -> Result<(), E>,
) -> Result<(), E> {
    let ((full, filled), (empty, emptied)) =
        (mpsc::sync_channel::<Batch<Packed<Slot>>>(BATCHES_AHEAD), mpsc::channel());
    let fill = move || {
        let mut batch = Batch::<Packed<Slot>>::default();
        read(&mut |row| {
            batch.rows.resize_with(batch.rows.len().max(batch.count + 1), Packed::default);
            batch.rows.get_mut(batch.count).into_iter().for_each(|spare| spare.copy_from(row));
            (batch.count, batch.size) = (batch.count + 1, batch.size + row.size());
            if batch.size >= BATCH {
                let next = emptied.try_recv().unwrap_or_default();
                full.send(std::mem::replace(&mut batch, next)).map_err(|_| Ended::Unwanted)?;
            }
            Ok(())
        })?;
        full.send(batch).map_err(|_| Ended::Unwanted)
    };
    thread::scope(|scope| {
        let reader = thread::Builder::new().spawn_scoped(scope, fill).map_err(SheetError::from)?;
        for Batch { rows, count, size } in filled {
            rows.iter().take(count).try_for_each(&mut *each)?;
            // One with an outsize row is let go, or in time every row would have room for one.
            let _ = empty.send(Batch { rows: if size < 2 * BATCH { rows } else { Vec::new() }, count: 0, size: 0 });
        }
        match reader.join() {
            Ok(Ok(()) | Err(Ended::Unwanted)) => Ok(()),
            Ok(Err(Ended::Failed(error))) => Err(error.into()),
            Err(_) => Err(SheetError::Damaged("its contents make no sense".into()).into()),
        }
    })
}
