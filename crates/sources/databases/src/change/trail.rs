//! All that a change does, gathered a row at a time: counts, a digest, and the record.

use std::collections::HashSet;

use borsh::BorshSerialize;
use keylend_gate::Failure;
use keylend_store::Home;
use sha2::{Digest, Sha256};

use super::record::{Change, Draft, Entry, Heading};
use crate::cell::{Cell, Row, at};
use crate::fault::unsaved;
use crate::schema::{Knock, Table};

const SAMPLE_ROWS: usize = 5;
const LARGEST_UNDO: usize = 128 << 20;
const TOO_LARGE: &str = "its rows come to more than the 128 MiB that it keeps for one change";
/// A preview may only estimate the rows as they will be, and must not promise what the real ones then overrun.
const LARGEST_RECORD: usize = LARGEST_UNDO + LARGEST_UNDO / 2;

pub(crate) struct Section {
    pub heading: Heading,
    pub place: usize,
    pub count: u64,
    /// How many are in the record.
    pub listed: u64,
    pub first: Vec<Change>,
    /// Sums of hashes, since an engine gives rows in any order.
    pub contents: u128,
    pub identities: u128,
}

pub(crate) struct Trail {
    pub sections: Vec<Section>,
    pub draft: Draft,
    /// Completes "Keylend can't undo this: ".
    pub obstacle: Option<String>,
    /// A row that this very change wrote may hold the time, or a random value, and would never match its preview.
    written: Option<HashSet<u128>>,
    estimated: usize,
    recorded: usize,
}

pub(crate) fn hash<'a, 'b: 'a>(cells: impl IntoIterator<Item = &'a Cell<'b>>) -> u128 {
    thread_local!(static BYTES: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) });
    let mut bytes = BYTES.take();
    bytes.clear();
    for cell in cells {
        // Writing to memory fails only for a NaN, which no engine gives as a number.
        let _ = cell.serialize(&mut bytes);
    }
    let digest = Sha256::digest(&bytes);
    BYTES.set(bytes);
    digest.first_chunk().copied().map_or(0, u128::from_le_bytes)
}

pub(crate) fn hash_at(row: &[Cell<'_>], places: &[usize]) -> u128 {
    hash(places.iter().map(|&place| at(row, place)))
}

/// The same for no two rows of a database, except for twins in a table with no key.
pub(crate) fn identity(table: &Table, row: &[Cell<'_>]) -> u128 {
    let key = &table.storage.key;
    // SQLite lets a primary key be null, any number of times.
    let own =
        if key.is_empty() || key.iter().any(|&place| at(row, place).is_null()) { hash(row) } else { hash_at(row, key) };
    own ^ table.storage.place as u128
}

fn size(row: &[Cell<'_>]) -> usize {
    row.iter().map(Cell::size).sum()
}

impl Trail {
    pub fn new(home: &Home, may_touch_its_own_rows: bool) -> Result<Self, Failure> {
        let (draft, written) = (Draft::new(home).map_err(unsaved)?, may_touch_its_own_rows.then(HashSet::new));
        Ok(Self { sections: Vec::new(), draft, obstacle: None, written, estimated: 0, recorded: 0 })
    }

    pub fn obstruct(&mut self, why: impl Into<String>) {
        self.obstacle.get_or_insert_with(|| why.into());
    }

    /// Whether the rows as they become are needed exactly, and not only to be shown.
    pub fn needs_exact_rows(&self) -> bool {
        self.obstacle.is_none() || self.written.is_some()
    }

    pub fn section(&mut self, table: &Table, knock: Knock) -> Result<(usize, &mut Section), Failure> {
        let place = table.storage.place;
        let known = self.sections.iter().rposition(|section| section.place == place && section.heading.knock == knock);
        let number = known.unwrap_or(self.sections.len());
        if known.is_none() {
            let heading = Heading::of(table, knock);
            self.draft.add(&Entry::Section(heading.clone())).map_err(unsaved)?;
            let first = Vec::new();
            self.sections.push(Section { heading, place, count: 0, listed: 0, first, contents: 0, identities: 0 });
        }
        let section =
            self.sections.get_mut(number).ok_or_else(|| Failure::new("internal_error", "a list was cut short."));
        Ok((number, section?))
    }

    pub fn begin_step(&mut self) -> Result<(), Failure> {
        if self.recorded > LARGEST_RECORD { Ok(()) } else { self.draft.add(&Entry::Step).map_err(unsaved) }
    }

    /// Counts a row that is about to be deleted or changed. `growth` is the size of its new values.
    pub fn note(&mut self, table: &Table, knock: Knock, before: &[Cell<'_>], growth: usize) -> Result<(), Failure> {
        let identity = identity(table, before);
        let is_own = self.written.as_ref().is_some_and(|written| written.contains(&identity));
        let (_, section) = self.section(table, knock)?;
        section.count += 1;
        section.identities = section.identities.wrapping_add(identity);
        if !is_own {
            section.contents = section.contents.wrapping_add(hash(before));
        }
        self.estimated += if knock == Knock::Deleted { size(before) } else { 2 * size(before) + growth };
        if self.estimated > LARGEST_UNDO {
            self.obstruct(TOO_LARGE);
        }
        Ok(())
    }

    pub fn record(&mut self, table: &Table, before: Option<Row>, after: Option<Row>) -> Result<(), Failure> {
        if let (Some(written), Some(after)) = (&mut self.written, &after) {
            written.insert(identity(table, after));
        }
        self.recorded += before.iter().chain(&after).map(|row| size(row)).sum::<usize>();
        if self.recorded > LARGEST_RECORD {
            self.obstruct(TOO_LARGE);
            return Ok(());
        }
        let (number, section) = self.section(table, knock_of(&before, &after))?;
        let change = Change { section: number, before, after };
        section.listed += 1;
        if section.first.len() < SAMPLE_ROWS {
            section.first.push(change.clone());
        }
        self.draft.add(&Entry::Row(change)).map_err(unsaved)
    }
}

pub(crate) const fn knock_of(before: &Option<Row>, after: &Option<Row>) -> Knock {
    match (before, after) {
        (None, _) => Knock::Added,
        (_, None) => Knock::Deleted,
        _ => Knock::Changed,
    }
}
