//! Checks that a workbook is no larger than it looks, before calamine gives it memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::damaged;
use crate::SheetError;
use crate::error::MOST_CELLS_HELD;

/// The sizes that it declares are checked first, since that is instant, and then the real ones.
/// Returns whether it may have merged cells, which would take another reading to find.
pub(super) fn require_modest(archive: &mut ZipArchive<BufReader<File>>, limit: u64) -> Result<bool, SheetError> {
    let mut room = limit << 20;
    let declared = (0..archive.len()).map(|index| archive.by_index_raw(index).map_or(0, |part| part.size()));
    if declared.fold(0, u64::saturating_add) > room {
        return Err(SheetError::UnpacksTooLarge(limit));
    }
    let mut sink = MergeSpotter(false);
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| match error {
            zip::result::ZipError::UnsupportedArchive(zip::result::ZipError::PASSWORD_REQUIRED) => SheetError::Password,
            error => damaged(error),
        })?;
        let size = io::copy(&mut part.take(room + 1), &mut sink).map_err(damaged)?;
        room = room.checked_sub(size).ok_or(SheetError::UnpacksTooLarge(limit))?;
    }
    Ok(sink.0)
}

struct MergeSpotter(bool);

impl Write for MergeSpotter {
    /// The word comes three times at least, so it can't be missed by falling across two pieces.
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.0 = self.0 || memchr::memmem::find(piece, b"mergeCell").is_some();
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// An OpenDocument sheet is held as one rectangle, so a stray cell far from the rest would ask for gigabytes.
/// So would a long text in a cell that is repeated.
pub(super) fn require_compact(archive: &mut ZipArchive<BufReader<File>>, limit: u64) -> Result<(), SheetError> {
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml").map_err(damaged)?));
    let (mut buffer, mut earlier_cells) = (Vec::new(), 0);
    let [mut row, mut column, mut height, mut width] = [0_u64; 4];
    let [mut rows_repeated, mut copies, mut text] = [1_u64, 1, 0];
    // Whatever is wrong with the XML, calamine will name: it may only be encrypted.
    while let Some(event) = xml.read_event_into(&mut buffer).ok().filter(|event| *event != Event::Eof) {
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            match tag.local_name().as_ref() {
                "table" => (earlier_cells, row, height, width) = (earlier_cells + height * width, 0, 0, 0),
                "table-row" => {
                    rows_repeated = repeats(tag, "table:number-rows-repeated");
                    (row, column) = (row + rows_repeated, 0);
                }
                "table-cell" | "covered-table-cell" => {
                    let across = repeats(tag, "table:number-columns-repeated");
                    (column, copies) = (column + across, across.saturating_mul(rows_repeated));
                    let value = tag.try_get_attribute("office:string-value").ok().flatten();
                    text =
                        copies.saturating_mul(value.map_or(0, |value| value.value.len() as u64)).saturating_add(text);
                    if matches!(event, Event::Start(_)) || tag.attributes_raw().contains("office:") {
                        (height, width) = (row, width.max(column));
                    }
                }
                // A run of spaces.
                "s" => text = copies.saturating_mul(repeats(tag, "text:c")).saturating_add(text),
                _ => {}
            }
        } else if let Event::Text(words) = &event {
            text = copies.saturating_mul(words.trim().len() as u64).saturating_add(text);
        }
        if height.saturating_mul(width).saturating_add(earlier_cells) > MOST_CELLS_HELD as u64 {
            return Err(SheetError::TooSpread);
        }
        if text > limit << 20 {
            return Err(SheetError::UnpacksTooLarge(limit));
        }
        buffer.clear();
    }
    Ok(())
}

fn repeats(tag: &BytesStart<'_>, attribute: &str) -> u64 {
    let given = tag.try_get_attribute(attribute).ok().flatten();
    given.map_or(1, |given| given.value.parse().unwrap_or(u32::MAX).into())
}
