//! What a change came to, and the digest by which an approval names that.

use std::collections::{BTreeMap, BTreeSet};

use keylend_gate::{EffectDigest, Failure};
use keylend_store::Engine;
use sha2::{Digest, Sha256};

use super::perform::MOST_DELETED_IN_REHEARSAL;
use super::plan::Plan;
use super::trail::{Section, Trail};
use crate::cell::{Row, at};
use crate::query::QueryVerb;
use crate::schema::{Knock, Link, Schema, Table, TableKind};
use crate::spreadsheets::Origin;

const MOST_IDS: usize = 100;
/// Each takes several round trips to a server.
const MOST_STEPS_UNDONE_IN_REHEARSAL: usize = 50;

/// What one query did to the table that it names.
#[derive(Default)]
pub(super) struct Tally {
    pub added: u64,
    /// Changed, or deleted.
    pub touched: u64,
    /// How many of the trail's changed or deleted rows are this query's own.
    pub in_trail: u64,
    /// The primary keys of the first added rows, as JSON.
    pub ids: Vec<Vec<u8>>,
}

pub(super) struct Effect {
    pub trail: Trail,
    /// One for each query.
    pub tallies: Vec<Tally>,
    /// What foreign keys and triggers did, by table.
    pub knock_on: BTreeMap<(Knock, usize), u64>,
    /// Where it is done to every row.
    pub whole_tables: BTreeSet<(usize, Knock)>,
    pub unseen: BTreeSet<Option<usize>>,
}

impl Tally {
    pub fn note_ids(&mut self, table: &Table, added: &[Row]) {
        let [name] = table.primary_key.as_slice() else { return };
        let Some(key) = table.column(name) else { return };
        for row in added.iter().take(MOST_IDS.saturating_sub(self.ids.len())) {
            let mut id = Vec::new();
            at(row, key.place).write_json(key.form.kind, &mut id);
            self.ids.push(id);
        }
    }
}

impl Effect {
    pub fn new(
        plan: &Plan<'_>,
        mut trail: Trail,
        tallies: Vec<Tally>,
        whole_tables: BTreeSet<(usize, Knock)>,
        unseen: BTreeSet<Option<usize>>,
    ) -> Result<Self, Failure> {
        let mut knock_on: BTreeMap<_, _> =
            trail.sections.iter().map(|section| ((section.heading.knock, section.place), section.count)).collect();
        let touched: BTreeSet<usize> = knock_on.keys().map(|&(_, place)| place).collect();
        for (writing, tally) in plan.writings.iter().zip(&tallies) {
            let touch = if writing.verb == QueryVerb::Delete { Knock::Deleted } else { Knock::Changed };
            for (knock, own) in [(touch, tally.in_trail), (Knock::Added, tally.added)] {
                knock_on
                    .entry((knock, writing.table.storage.place))
                    .and_modify(|count| *count = count.saturating_sub(own));
            }
        }
        // Which dependants went with their rows isn't known once a server's trigger has spared some of those.
        let is_known = tallies.iter().all(|tally| tally.touched >= tally.in_trail);
        knock_on.retain(|_, count| *count > 0 && is_known);

        for place in touched {
            let table = plan.schema.at(place)?;
            match table.kind {
                TableKind::View if plan.is_observed() => {}
                TableKind::View => trail.obstruct("it is made through a view, which hides where the rows are kept"),
                TableKind::Virtual => trail.obstruct("some of the rows are not kept in an ordinary table"),
                TableKind::Table if table.storage.hides_columns => {
                    trail.obstruct("it can't read all that the rows hold")
                }
                TableKind::Table if table.storage.key.is_empty() && plan.schema.engine == Engine::Sqlite => {
                    trail.obstruct("it can't tell some of the rows apart");
                }
                TableKind::Table => {}
            }
        }
        if !unseen.is_empty() {
            trail.obstruct("it may reach rows that Keylend can't see");
        }
        let done: Vec<_> = trail.sections.iter().map(|section| (section.place, section.heading.knock)).collect();
        for (place, knock) in done {
            if let Some(why) = why_not_reversible(plan.schema, plan.schema.at(place)?, knock) {
                trail.obstruct(why);
            }
        }
        Ok(Self { trail, tallies, knock_on, whole_tables, unseen })
    }

    /// The tables whose triggers on a server would fire as these rows were put back.
    pub fn reacting_to_undo<'p>(&self, plan: &Plan<'p>) -> impl Iterator<Item = &'p Table> {
        self.trail.sections.iter().filter_map(|section| {
            let opposite = match section.heading.knock {
                Knock::Deleted => Knock::Added,
                Knock::Changed => Knock::Changed,
                Knock::Added => Knock::Deleted,
            };
            plan.schema.at(section.place).ok().filter(|table| !plan.is_observed() && table.reacts_to(opposite))
        })
    }

    /// Only a change that was really tried can be, and only a small one is worth the wait.
    pub fn can_rehearse_undoing(&self, plan: &Plan<'_>) -> bool {
        let rows: u64 = self.trail.sections.iter().map(|section| section.count).sum();
        let steps: usize = plan.writings.iter().map(|writing| writing.steps.len()).sum();
        self.trail.obstacle.is_none()
            && plan.origin().is_none()
            && rows <= MOST_DELETED_IN_REHEARSAL
            && steps <= MOST_STEPS_UNDONE_IN_REHEARSAL
            && self.reacting_to_undo(plan).next().is_none()
    }

    pub fn is_nothing(&self) -> bool {
        self.trail.sections.is_empty() && self.tallies.iter().all(|tally| tally.added + tally.touched == 0)
    }

    fn sorted<T: Ord>(&self, of: impl Fn(&Section) -> T) -> Vec<(&str, Knock, T)> {
        let sections = self.trail.sections.iter();
        let mut all: Vec<_> =
            sections.map(|section| (section.heading.table.as_str(), section.heading.knock, of(section))).collect();
        all.sort();
        all
    }

    /// The same rows in another database are another effect, and so is one that can't be undone, or one on a file that has
    /// been saved since.
    pub fn digest(&self, plan: &Plan<'_>, source_id: &str, can_be_undone: bool) -> EffectDigest {
        let rows = self.sorted(|section| {
            let is_whole = self.whole_tables.contains(&(section.place, section.heading.knock));
            (section.count, section.contents, is_whole)
        });
        let doubts = (plan.can_be_rehearsed(), self.unseen.len(), can_be_undone, plan.origin().map(Origin::edition));
        EffectDigest(Sha256::digest(format!("{:?}", (source_id, rows, doubts))).into())
    }

    /// Whether it went beyond the rows that `looked` found. A trigger may have kept some from being added.
    pub fn strays_from(&self, looked: &Self) -> bool {
        let [ours, theirs] = [self, looked].map(|effect| {
            let mut rows = effect.sorted(|section| (section.count, section.identities));
            let added: u64 =
                rows.extract_if(.., |(_, knock, _)| *knock == Knock::Added).map(|(_, _, (count, _))| count).sum();
            (rows, added)
        });
        ours.0 != theirs.0 || ours.1 > theirs.1
    }
}

/// Undoing is a change too, which needs rights of its own and has a reach of its own.
pub(super) fn why_not_reversible(schema: &Schema, table: &Table, knock: Knock) -> Option<&'static str> {
    let is_blind = |link: &Link| {
        let acts = link.on_delete.changes_rows() || link.on_update.changes_rows();
        acts && schema.at(link.child).is_ok_and(|child| child.storage.hides_rows)
    };
    let reverse = match knock {
        Knock::Added => Knock::Deleted,
        Knock::Deleted => Knock::Added,
        Knock::Changed => Knock::Changed,
    };
    if table.storage.forbids.contains(&reverse) {
        return Some("the user that it signs in as isn't allowed to put the rows back as they were");
    }
    (knock == Knock::Added && (table.storage.hides_dependants || schema.links_to(table).any(is_blind)))
        .then_some("taking the new rows away might reach rows that Keylend can't see")
}
