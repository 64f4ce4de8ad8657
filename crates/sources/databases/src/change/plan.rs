//! What the schema alone tells of a change: which tables it may reach, and so how it can be previewed.

use std::collections::BTreeSet;

use keylend_gate::Failure;
use keylend_store::Engine;

use crate::lens::Lens;
use crate::query::{Query, QueryVerb, Step, Writing};
use crate::schema::{Action, Knock, Link, Schema, Table};
use crate::spreadsheets::Origin;

pub(crate) struct Plan<'a> {
    /// The whole of it, whatever the token sees.
    pub schema: &'a Schema,
    pub writings: Vec<Writing<'a>>,
    /// The tables in which one row may be reached by two ways.
    pub revisited: BTreeSet<usize>,
    /// A trigger, a rule or a view may take part.
    has_surprises: bool,
}

impl<'a> Plan<'a> {
    pub fn new(queries: &[Query], schema: &'a Schema, lens: &'a Lens<'a>) -> Result<Self, Failure> {
        let plan = |(number, query)| {
            let mut writing =
                Writing::plan(query, lens.schema()).map_err(|failure| numbered(failure, number, queries.len()))?;
            writing.table = schema.at(writing.table.storage.place)?;
            if let Some(why) = writing.table.read_only {
                let message = format!("{:?} is read-only: {why}. Nothing was changed.", writing.table.name);
                return Err(Failure::new("database_read_only", message));
            }
            if writing.table.storage.lacks_transactions {
                return Err(Failure::new(
                    "table_unsafe",
                    format!(
                        "{:?} is stored without transactions, as by MyISAM, so a write that failed halfway could not be \
                         taken back. It can only be read until the owner converts it to InnoDB. Nothing was changed.",
                        writing.table.name
                    ),
                ));
            }
            Ok(writing)
        };
        let writings: Vec<Writing<'a>> = queries.iter().enumerate().map(plan).collect::<Result<_, _>>()?;
        let files: BTreeSet<usize> = writings
            .iter()
            .filter(|writing| writing.table.storage.origin.is_some())
            .map(|writing| writing.table.storage.place)
            .collect();
        if files.len() > 1 {
            return Err(Failure::invalid(
                "two files can't be replaced at the same instant, so one call changes one spreadsheet. Nothing was \
                 changed. Send each file's changes in a call of its own.",
            ));
        }

        let (mut reached, mut ways) = (BTreeSet::new(), BTreeSet::new());
        for writing in &writings {
            reach(schema, writing, &mut reached, &mut ways)?;
        }
        let mut ends: Vec<usize> = ways.iter().filter_map(|&way| Some(schema.links.get(way)?.child)).collect();
        ends.extend(writings.iter().map(|writing| writing.table.storage.place).collect::<BTreeSet<_>>());
        ends.sort_unstable();
        let revisited = ends.chunk_by(PartialEq::eq).filter_map(|alike| alike.get(1).copied()).collect();
        let has_surprises =
            reached.iter().any(|&(place, knock)| schema.at(place).is_ok_and(|table| table.reacts_to(knock)));
        Ok(Self { schema, writings, revisited, has_surprises })
    }

    /// The spreadsheet that it changes.
    pub fn origin(&self) -> Option<&Origin> {
        self.writings.first()?.table.storage.origin.as_ref()
    }

    pub fn only_adds(&self) -> bool {
        self.writings.iter().all(|writing| writing.verb == QueryVerb::Insert && writing.table.is_plain())
    }

    /// SQLite's triggers stay inside the transaction, and it tells of each row that they touch.
    pub fn is_observed(&self) -> bool {
        self.has_surprises && self.schema.engine == Engine::Sqlite
    }

    /// A server's trigger can do what no rollback takes back, so none may fire before a person has approved.
    pub fn can_be_rehearsed(&self) -> bool {
        !self.has_surprises || self.is_observed()
    }

    pub fn has_many_steps(&self) -> bool {
        self.writings.iter().map(|writing| writing.steps.len()).sum::<usize>() > 1
    }
}

/// Adds what may be done to which table, and the numbers of the links that lead there.
fn reach(
    schema: &Schema,
    writing: &Writing<'_>,
    reached: &mut BTreeSet<(usize, Knock)>,
    ways: &mut BTreeSet<usize>,
) -> Result<(), Failure> {
    let mut set = BTreeSet::new();
    for step in &writing.steps {
        if let Step::Update { set: cells, .. } | Step::Upsert { set: cells, .. } = step {
            set.extend(cells.iter().map(|(column, _)| column.place));
        }
    }
    let place = writing.table.storage.place;
    if matches!(writing.verb, QueryVerb::Insert | QueryVerb::Upsert) {
        reached.insert((place, Knock::Added));
    }
    let mut pending: Vec<(&Table, Option<BTreeSet<usize>>)> = match writing.verb {
        QueryVerb::Delete => vec![(writing.table, None)],
        QueryVerb::Update | QueryVerb::Upsert => vec![(writing.table, Some(set))],
        QueryVerb::Insert | QueryVerb::Select => Vec::new(),
    };
    let mut followed = BTreeSet::new();
    while let Some((table, set)) = pending.pop() {
        let knock = if set.is_some() { Knock::Changed } else { Knock::Deleted };
        reached.insert((table.storage.place, knock));
        let is_moved = |link: &Link| set.as_ref().is_none_or(|set| is_moved(link, |place| set.contains(&place)));
        for (way, link) in schema.links.iter().enumerate() {
            if link.parent != table.storage.place || !is_moved(link) || !followed.insert((way, knock)) {
                continue;
            }
            ways.insert(way);
            match link.action_on(knock) {
                Action::Cascade if knock == Knock::Deleted => pending.push((schema.at(link.child)?, None)),
                Action::Restrict | Action::Nothing => {}
                _ => pending.push((schema.at(link.child)?, Some(link.pairs.iter().map(|&(from, _)| from).collect()))),
            }
        }
    }
    Ok(())
}

/// Whether an update may change what `link` refers to.
pub(super) fn is_moved(link: &Link, is_set: impl Fn(usize) -> bool) -> bool {
    link.pairs.is_empty() || link.pairs.iter().any(|&(_, to)| is_set(to))
}

/// Says which of several changes it was.
pub(crate) fn numbered(mut failure: Failure, number: usize, of: usize) -> Failure {
    if let (Failure::Failed { message, .. } | Failure::Quoting { message, .. }, 2..) = (&mut failure, of) {
        message.insert_str(0, &format!("in change {} of {of}, ", number + 1));
    }
    failure
}
