//! The order in which rows can be added so that each one's foreign keys hold at once.

use std::collections::{BTreeSet, HashMap};

use super::past::Touched;
use crate::cell::{Cell, at};
use crate::change::trail::hash;
use crate::schema::{Link, Schema};

pub(super) struct Placed<'a> {
    pub touched: &'a Touched<'a>,
    /// It refers only to rows of a lower level.
    pub level: usize,
    /// Columns that have to be null at first, since they lead round in a circle.
    pub postponed: Vec<usize>,
}

struct Edge<'a> {
    child: usize,
    link: &'a Link,
    is_met: bool,
}

/// Parents first.
pub(super) fn parents_first<'a>(rows: Vec<&'a Touched<'a>>, schema: &Schema) -> Vec<Placed<'a>> {
    let mut dependants = edges(&rows, schema);
    let mut placed: Vec<_> =
        rows.into_iter().map(|touched| Placed { touched, level: usize::MAX, postponed: Vec::new() }).collect();
    let mut unmet: HashMap<usize, usize> = HashMap::new();
    for edge in dependants.values().flatten() {
        *unmet.entry(edge.child).or_default() += 1;
    }
    let mut ready: Vec<usize> = (0..placed.len()).filter(|row| !unmet.contains_key(row)).collect();
    let mut meet = |edge: &mut Edge<'_>, ready: &mut Vec<usize>| {
        if let (false, Some(count)) = (std::mem::replace(&mut edge.is_met, true), unmet.get_mut(&edge.child)) {
            *count -= 1;
            ready.extend(Some(edge.child).filter(|_| *count == 0));
        }
    };
    for level in 0.. {
        if ready.is_empty() {
            for edge in dependants.values_mut().flatten().filter(|edge| !edge.is_met) {
                let Some(child) = placed.get_mut(edge.child) else { continue };
                let table = child.touched.of.table;
                let columns = edge.link.pairs.iter().filter_map(|&(from, _)| table.stored_at(from));
                let nullable: Vec<usize> =
                    columns.filter(|column| !column.not_null).map(|column| column.place).collect();
                if !nullable.is_empty() && !table.storage.key.is_empty() {
                    child.postponed.extend(nullable);
                    meet(edge, &mut ready);
                }
            }
        }
        // Any that are left could only have been added with their checks deferred, and go last.
        if ready.is_empty() {
            break;
        }
        for row in std::mem::take(&mut ready) {
            placed.get_mut(row).into_iter().for_each(|row| row.level = level);
            dependants.remove(&row).into_iter().flatten().for_each(|mut edge| meet(&mut edge, &mut ready));
        }
    }
    placed.sort_by_key(|row| row.level);
    placed
}

/// By row, the rows that refer to it.
fn edges<'s>(rows: &[&Touched<'_>], schema: &'s Schema) -> HashMap<usize, Vec<Edge<'s>>> {
    let tables: BTreeSet<usize> = rows.iter().map(|row| row.of.table.storage.place).collect();
    let mut dependants: HashMap<usize, Vec<Edge<'s>>> = HashMap::new();
    for link in schema.links.iter().filter(|link| tables.contains(&link.child) && tables.contains(&link.parent)) {
        let keys = |table: usize, side: fn(&(usize, usize)) -> usize| {
            let of_table = rows.iter().enumerate().filter(move |(_, row)| row.of.table.storage.place == table);
            of_table.filter_map(move |(number, row)| {
                let cells: Vec<_> = link.pairs.iter().map(|pair| at(row.row(), side(pair))).collect();
                let folded: Vec<_> = cells.iter().map(|cell| folded(cell)).collect();
                cells.iter().all(|cell| !cell.is_null()).then(|| (hash(cells), hash(&folded), number))
            })
        };
        let (exactly, loosely): (HashMap<_, _>, HashMap<_, _>) =
            keys(link.parent, |pair| pair.1).map(|(exact, folded, row)| ((exact, row), (folded, row))).unzip();
        for (exact, folded, child) in keys(link.child, |pair| pair.0) {
            if let Some(&parent) = exactly.get(&exact).or(loosely.get(&folded)).filter(|&&parent| parent != child) {
                dependants.entry(parent).or_default().push(Edge { child, link, is_met: false });
            }
        }
    }
    dependants
}

/// As a collation that ignores case and trailing spaces would have it.
fn folded<'a>(cell: &Cell<'a>) -> Cell<'a> {
    cell.as_str().map_or_else(|| cell.clone(), |text| Cell::text(text.trim_end().to_lowercase()))
}
