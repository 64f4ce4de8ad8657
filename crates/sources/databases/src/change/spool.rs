//! Rows set aside during a change, on disk once they are many.

use std::io::{self, BufReader, BufWriter, Seek, Write};

use borsh::{BorshDeserialize, BorshSerialize};
use keylend_gate::Failure;
use keylend_store::Home;
use tempfile::SpooledTempFile;

use crate::cell::{Cell, Row};
use crate::fault::unsaved;

const KEPT_IN_MEMORY: usize = 256 << 10;
const LARGEST_BATCH: usize = 4 << 20;

pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    rows: u64,
}

impl Spool {
    pub fn new(home: &Home) -> Self {
        Self { file: BufWriter::new(tempfile::spooled_tempfile_in(KEPT_IN_MEMORY, home.previews())), rows: 0 }
    }

    pub fn add(&mut self, row: &[Cell<'_>]) -> Result<(), Failure> {
        self.rows += 1;
        row.serialize(&mut self.file).map_err(unsaved)
    }

    /// From the first row, at most `most` at a time.
    pub fn batches(
        &mut self,
        most: usize,
        mut each: impl FnMut(Vec<Row>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let rewound: io::Result<()> = self.file.flush().and_then(|()| self.file.rewind());
        rewound.map_err(unsaved)?;
        let mut file = BufReader::new(self.file.get_mut());
        let (mut batch, mut size) = (Vec::new(), 0);
        for left in (0..self.rows).rev() {
            let row = Row::deserialize_reader(&mut file).map_err(unsaved)?;
            size += row.iter().map(Cell::size).sum::<usize>();
            batch.push(row);
            if left == 0 || batch.len() == most || size > LARGEST_BATCH {
                each(std::mem::take(&mut batch))?;
                size = 0;
            }
        }
        Ok(())
    }
}
