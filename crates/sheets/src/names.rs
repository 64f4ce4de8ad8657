//! The columns' names.

use std::collections::HashSet;

use keylend_policy::text::{is_invisible, shorten};

use crate::Row;
use crate::header::is_detail;

const LONGEST_NAME: usize = 200;
/// The name by which SQLite is given each row's number.
const RESERVED: &str = "_rowid_";

/// "A" for 0, and "AA" for 26.
pub fn column_letters(place: usize) -> String {
    let last = char::from(b'A' + (place % 26) as u8);
    (place / 26).checked_sub(1).map(column_letters).unwrap_or_default() + last.encode_utf8(&mut [0; 4])
}

/// `groups` is the row just above the headings, which tells repeated ones apart.
pub(crate) fn names(places: &[usize], header: &Row, groups: Option<&Row>) -> Vec<String> {
    let one_line = |text: &str| {
        let words = text.split(|c: char| c.is_whitespace() || is_invisible(c)).filter(|word| !word.is_empty());
        shorten(&words.collect::<Vec<_>>().join(" "), LONGEST_NAME)
    };
    let groups = groups.filter(|groups| groups.filled() > 1 && !is_detail(groups));
    let mut taken = HashSet::from([RESERVED.to_owned()]);
    let name = |&place: &usize| {
        let own = header.cell(place).map(|cell| cell.text);
        let is_repeated = header.cells().filter(|cell| Some(cell.text) == own).count() > 1;
        let group = groups.and_then(|groups| groups.cells().rfind(|cell| cell.column <= place));
        let name = match (own, group) {
            (Some(own), Some(group)) if is_repeated => one_line(&[group.text, " ", own].concat()),
            (None, Some(group)) if group.column == place => one_line(group.text),
            _ => one_line(own.unwrap_or_default()),
        };
        let name = if name.is_empty() { format!("Column {}", column_letters(place)) } else { name };
        let is_anothers = |name: &str| header.cells().any(|cell| cell.text.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number: u32| format!("{name} {number}")).filter(|name| !is_anothers(name));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    places.iter().map(name).collect()
}
