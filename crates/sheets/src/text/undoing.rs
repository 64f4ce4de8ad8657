//! Taking a change back out of a text file, which may have been saved again since. Lines are put back as they were
//! written, so that hidden columns and each cell's spelling return too.

use std::collections::{BTreeSet, HashMap};

use borsh::{BorshDeserialize, BorshSerialize};

use super::document::{Document, Line};
use super::records::line_ends;

/// One line that a change added, altered or removed. Stored in undo records.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Hunk {
    /// How many lines the changed file has above it.
    at: usize,
    kind: Kind,
    /// How many lines of the changed file are like it.
    twins: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
enum Kind {
    /// Not changed. Without them, the other lines would mean something else.
    Headings(String),
    Added(String),
    Altered {
        before: String,
        after: String,
    },
    Removed {
        text: String,
        end: String,
        /// Other lines ended so too. If none does any longer, the file's line ends have been converted.
        was_end_usual: bool,
        below: Option<String>,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    Headings,
    /// A row's number and its text.
    Changed(usize, String),
    ExistsAgain(String),
}

impl Kind {
    fn sought(&self) -> &String {
        let (Self::Headings(text) | Self::Added(text) | Self::Altered { after: text, .. } | Self::Removed { text, .. }) =
            self;
        text
    }
}

/// By key, where such lines are.
struct Places(HashMap<u64, BTreeSet<usize>>);

impl Places {
    fn of(lines: &[Line<'_>], keys: impl Iterator<Item = u64>) -> Self {
        let mut places: HashMap<u64, BTreeSet<usize>> = keys.map(|key| (key, BTreeSet::new())).collect();
        for (at, line) in lines.iter().enumerate() {
            places.get_mut(&line.key).map(|places| places.insert(at));
        }
        Self(places)
    }

    fn count(&self, key: u64) -> usize {
        self.0.get(&key).map_or(0, BTreeSet::len)
    }

    fn nearest(&self, key: u64, at: usize) -> Option<usize> {
        let places = self.0.get(&key)?;
        let either_side = places.range(..at).next_back().into_iter().chain(places.range(at..).next());
        either_side.min_by_key(|place| place.abs_diff(at)).copied()
    }

    fn claim(&mut self, key: u64, at: usize) -> Option<usize> {
        self.nearest(key, at).filter(|place| self.0.get_mut(&key).is_some_and(|places| places.remove(place)))
    }
}

impl<'a> Document<'a> {
    /// Each change is a place among the lines as they now are, the line that was there, and whether one is there now.
    pub(super) fn hunks(&self, header_row: u32, changes: Vec<(usize, Option<Line<'_>>, bool)>) -> Vec<Hunk> {
        let ends = self.ends_in_use();
        let text_at = |at: usize| self.lines.get(at).map(|line| line.text.to_string());
        let headings = (header_row as usize).checked_sub(1).and_then(|at| Some((at, Kind::Headings(text_at(at)?), 0)));
        let changes =
            changes.into_iter().map(|(at, before, is_there)| match (before, self.lines.get(at).filter(|_| is_there)) {
                (Some(Line { text, end, key }), None) => {
                    let below = at.checked_sub(1).and_then(text_at);
                    (
                        at,
                        Kind::Removed { text: text.into(), end: end.into(), was_end_usual: ends.contains(&end), below },
                        key,
                    )
                }
                (before, after) => {
                    let (key, after) = after.map(|line| (line.key, line.text.to_string())).unwrap_or_default();
                    let altered = |before: Line<'_>| Kind::Altered { before: before.text.into(), after: after.clone() };
                    (at, before.map_or_else(|| Kind::Added(after.clone()), altered), key)
                }
            });
        let changes: Vec<_> = headings.into_iter().chain(changes).collect();
        let places = Places::of(&self.lines, changes.iter().map(|(_, _, key)| *key));
        changes.into_iter().map(|(at, kind, key)| Hunk { at, kind, twins: places.count(key) }).collect()
    }

    /// Does nothing unless every line can be put back.
    pub fn undo(&mut self, hunks: &[Hunk]) -> Result<(), Vec<Obstacle>> {
        let mut known: HashMap<&str, u64> = HashMap::new();
        for Hunk { kind, .. } in hunks {
            let below = if let Kind::Removed { below, .. } = kind { below.as_ref() } else { None };
            for text in below.into_iter().chain([kind.sought()]) {
                known.entry(text).or_insert_with(|| self.line(text.clone(), "").key);
            }
        }
        let key = |text: &str| known.get(text).copied().unwrap_or_default();
        let [all, mut unclaimed] = [(); 2].map(|()| Places::of(&self.lines, known.values().copied()));
        let ends = self.ends_in_use();

        let (mut obstacles, mut first_data) = (Vec::new(), 0);
        let (mut replaced, mut restored) = (HashMap::new(), HashMap::<usize, Vec<Line<'a>>>::new());
        for Hunk { at, kind, twins } in hunks {
            let (text, sought) = (kind.sought().clone(), key(kind.sought()));
            match kind {
                Kind::Headings(_) => first_data = all.nearest(sought, *at).ok_or(vec![Obstacle::Headings])? + 1,
                Kind::Removed { .. } if all.count(sought) > *twins => obstacles.push(Obstacle::ExistsAgain(text)),
                Kind::Removed { end, was_end_usual, below, .. } => {
                    let under = below.as_ref().and_then(|below| all.nearest(key(below), at.saturating_sub(1)));
                    let at = under.map_or(*at, |place| place + 1).min(self.lines.len()).max(first_data);
                    let end = line_ends(end.as_bytes()).next().unwrap_or_default();
                    let end = if *was_end_usual && !ends.contains(&end) { self.line_end } else { end };
                    restored.entry(at).or_default().push(Line { text: text.into(), end, key: sought });
                }
                Kind::Added(_) | Kind::Altered { .. } => match unclaimed.claim(sought, *at) {
                    Some(place) if all.count(sought) >= *twins => {
                        replaced
                            .insert(place, if let Kind::Altered { before, .. } = kind { Some(before) } else { None });
                    }
                    _ => obstacles.push(Obstacle::Changed(at + 1, text)),
                },
            }
        }
        if !obstacles.is_empty() {
            return Err(obstacles);
        }
        let old = std::mem::take(&mut self.lines);
        for (at, line) in old.into_iter().map(Some).chain([None]).enumerate() {
            self.lines.extend(restored.remove(&at).unwrap_or_default());
            let Some(line) = line else { break };
            match replaced.get(&at) {
                Some(Some(before)) => self.lines.push(self.line(before.to_string(), line.end)),
                Some(None) if line.end.is_empty() => self.lines.last_mut().into_iter().for_each(|last| last.end = ""),
                Some(None) => {}
                None => self.lines.push(line),
            }
        }
        let (line_end, inner) = (self.line_end, self.lines.iter_mut().rev().skip(1));
        inner.filter(|line| line.end.is_empty()).for_each(|line| line.end = line_end);
        Ok(())
    }

    fn ends_in_use(&self) -> Vec<&'static str> {
        ["\r\n", "\n", "\r"].into_iter().filter(|end| self.lines.iter().any(|line| line.end == *end)).collect()
    }
}
