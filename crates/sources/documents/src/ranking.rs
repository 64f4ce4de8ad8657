//! From a query to its best passages.

use std::cmp::Reverse;

use crate::index::{Found, Index, Indexed};
use crate::passages::Passage;
use crate::words::Query;

pub(crate) struct Ranked {
    /// Which of the query's attempts found it.
    pub attempt: usize,
    pub page: Indexed,
    pub passage: Passage,
}

pub(crate) fn search(index: &Index, query: &Query, limit: usize) -> rusqlite::Result<Vec<Ranked>> {
    let (mut hits, attempts) = (Vec::<Ranked>::new(), query.attempts());
    for (attempt, expression) in attempts.iter().chain(&query.last_resort()).enumerate() {
        if hits.len() >= limit || (attempt == attempts.len() && !hits.is_empty()) {
            break;
        }
        let of_part = |Found { page, passages }| {
            passages.into_iter().map(|(words, passage)| (words, page.clone(), passage)).collect()
        };
        let mut passages = in_turns(index.search(expression, limit)?.into_iter().map(of_part).collect());
        passages.sort_by_key(|(words, ..)| Reverse(*words));
        for (_, page, passage) in passages {
            if hits.len() < limit && !hits.iter().any(|hit| hit.page.path == page.path && hit.passage == passage) {
                hits.push(Ranked { attempt, page, passage });
            }
        }
    }
    Ok(hits)
}

/// The first of each list, then the second of each, and so on.
pub(crate) fn in_turns<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut all: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    all.sort_by_key(|(turn, _)| *turn);
    all.into_iter().map(|(_, item)| item).collect()
}
