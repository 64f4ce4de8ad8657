//! A change's rows as the approval window shows them: the first few, and then any page of the rest.

use std::fs::File;
use std::io;

use keylend_gate::Sample;
use keylend_policy::rows::rows;
use keylend_policy::text::capitalised;
use keylend_store::Home;

use super::record::{Change, Entry, Heading, entries};
use super::trail::Section;
use crate::cell::{Cell, at};
use crate::form::Kind;
use crate::schema::Knock;

const PAGE_ROWS: usize = 100;
/// In characters.
const CONTEXT: usize = 30;

pub(super) fn sample(section: &Section) -> Sample {
    let Heading { table, knock, .. } = &section.heading;
    let fate = match knock {
        Knock::Deleted => "to delete",
        Knock::Changed => "to change",
        Knock::Added => "to add",
    };
    let mut caption = capitalised(&format!("{} {fate}", rows(Some(section.count), table)));
    if section.listed < section.count {
        caption += if section.listed == 0 { ", which can't be listed" } else { ", too many to list them all" };
    }
    Sample { caption, listed: section.listed, ..laid_out(&section.heading, section.first.first(), &section.first) }
}

/// Up to 100 rows, from `offset`, of the sample with this number in a prompt that names `listing`.
pub fn page(home: &Home, listing: &str, sample: usize, offset: usize) -> io::Result<Sample> {
    if !listing.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Err(io::ErrorKind::InvalidFilename.into());
    }
    let file = File::open(home.previews().join(listing))?;
    let (mut headings, mut first, mut changes, mut passed) = (Vec::new(), None, Vec::new(), 0);
    for entry in entries(&file)? {
        match entry? {
            Entry::Section(heading) => headings.push(heading),
            Entry::Row(change) if change.section == sample => {
                first.get_or_insert_with(|| change.clone());
                passed += 1;
                changes.extend(Some(change).filter(|_| passed > offset));
            }
            Entry::Row(_) | Entry::Step | Entry::End(_) | Entry::Patch(_) => {}
        }
        if changes.len() == PAGE_ROWS {
            break;
        }
    }
    let heading = headings.get(sample).ok_or(io::ErrorKind::NotFound)?;
    Ok(laid_out(heading, first.as_ref(), &changes).revealed())
}

/// The key comes first, and then the columns that change in the section's `first` row.
fn laid_out(heading: &Heading, first: Option<&Change>, changes: &[Change]) -> Sample {
    let pair = first.and_then(|change| change.before.as_ref().zip(change.after.as_ref()));
    let mut columns: Vec<_> = heading.columns.iter().take(heading.shown).enumerate().collect();
    columns.sort_by_key(|&(place, _)| {
        (
            !heading.primary_key.contains(&place),
            pair.is_none_or(|(before, after)| at(before, place) == at(after, place)),
        )
    });
    let mut sample =
        Sample { columns: columns.iter().map(|(_, (name, _))| name.clone()).collect(), ..Sample::default() };
    for change in changes {
        let cells = columns.iter().map(|&(place, (_, kind))| (place, *kind));
        match (&change.before, &change.after) {
            (Some(before), Some(after)) => {
                let (before, after) =
                    cells.map(|(place, kind)| contrasted(at(before, place), at(after, place), kind)).unzip();
                sample.rows.push(before);
                sample.after.push(after);
            }
            (Some(row), None) | (None, Some(row)) => {
                sample.rows.push(cells.map(|(place, kind)| at(row, place).in_words(kind)).collect());
            }
            (None, None) => {}
        }
    }
    sample
}

/// The window has room for only the start of a value, so two that differ are shown from just before they do.
fn contrasted(before: &Cell<'_>, after: &Cell<'_>, kind: Kind) -> (Option<String>, Option<String>) {
    match (before.in_words(kind), after.in_words(kind)) {
        (Some(old), Some(new)) if before != after && old == new => (Some(old), Some(new + " (not the same)")),
        (Some(old), Some(new)) if before != after => {
            let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
            let from = |text: String| match shared > 2 * CONTEXT {
                true => "…".chars().chain(text.chars().skip(shared - CONTEXT)).collect(),
                false => text,
            };
            (Some(from(old)), Some(from(new)))
        }
        same => same,
    }
}
