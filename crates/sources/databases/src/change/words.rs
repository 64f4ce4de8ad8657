//! What the owner is told of a change.

use std::collections::BTreeMap;

use keylend_policy::rows::{self, is_bulk, rows};
use keylend_policy::text::{counted, grouped, listed, shorten};
use keylend_policy::{Deed, Shown, Verb, checked_name};
use keylend_store::SourceRecord;

use super::effect::Effect;
use super::plan::Plan;
use crate::query::QueryVerb;
use crate::schema::Knock;
use crate::undo::DAYS_KEPT;

/// More than these would bury the question.
const MOST_TABLES_IN_QUESTION: usize = 2;

pub(super) struct Words<'a> {
    pub plan: &'a Plan<'a>,
    pub effect: &'a Effect,
    pub database: &'a SourceRecord,
}

const fn does(knock: Knock) -> &'static str {
    match knock {
        Knock::Deleted => "deletes",
        Knock::Changed => "changes",
        Knock::Added => "adds",
    }
}

impl Words<'_> {
    fn name(&self, place: usize) -> &str {
        self.plan.schema.at(place).map_or("?", |table| &table.name)
    }

    fn quoted(&self, place: usize) -> String {
        format!("“{}”", shorten(self.name(place), 60))
    }

    /// The verb and the table, if every query has the same.
    fn uniform(&self) -> Option<(QueryVerb, usize)> {
        let mut all = self.plan.writings.iter().map(|writing| (writing.verb, writing.table.storage.place));
        all.next().filter(|first| all.all(|other| other == *first))
    }

    fn total(&self, of: impl Fn(&super::effect::Tally) -> u64) -> u64 {
        self.effect.tallies.iter().map(of).sum()
    }

    fn deleted(&self) -> u64 {
        let sections = self.effect.trail.sections.iter();
        sections.filter(|section| section.heading.knock == Knock::Deleted).map(|section| section.count).sum()
    }

    /// The rows that go with a delete's own because they belong to them, which a trigger's need not.
    fn belongings(&self) -> Vec<(usize, u64)> {
        let is_cascade = !self.plan.is_observed() && matches!(self.uniform(), Some((QueryVerb::Delete, _)));
        let deleted = self.effect.knock_on.iter().filter(|((knock, _), _)| is_cascade && *knock == Knock::Deleted);
        deleted.map(|(&(_, place), &count)| (place, count)).collect()
    }

    /// Whether the question has room for their tables, and would read well with them.
    fn names_belongings(&self) -> bool {
        let belongings = self.belongings();
        let is_apart = belongings.iter().all(|&(place, _)| !self.is_target(place));
        (1..=MOST_TABLES_IN_QUESTION).contains(&belongings.len()) && is_apart
    }

    fn is_target(&self, place: usize) -> bool {
        self.plan.writings.iter().any(|writing| writing.table.storage.place == place)
    }

    pub fn deed(&self) -> Deed {
        let title = self.database.title();
        let Some((verb, place)) = self.uniform() else {
            let deleting = Some(self.deleted())
                .filter(|&rows| rows > 0)
                .map(|rows| format!(", deleting {}", counted(rows, "row")));
            let changes = counted(self.plan.writings.len() as u64, "change");
            return Deed::new(Verb::Make, format!("{changes} in {title}{}", deleting.unwrap_or_default()));
        };
        let (count, belongings) = (self.total(|tally| tally.added + tally.touched), self.belongings());
        let theirs = match belongings.len() {
            0 => return rows::deed(verb, Some(count), self.name(place), &title),
            _ if self.names_belongings() => {
                listed(belongings.iter().map(|&(place, count)| rows(Some(count), self.name(place))))
            }
            _ => counted(belongings.iter().map(|(_, count)| count).sum(), "related row"),
        };
        let their = if count == 1 { "its" } else { "their" };
        Deed::new(Verb::Delete, format!("{} and {their} {theirs} from {title}", rows(Some(count), self.name(place))))
    }

    /// The most important first.
    pub fn notes(&self, shown: Option<&Shown>) -> Vec<String> {
        let (effect, mut notes) = (self.effect, Vec::new());
        let is_in_question = self.names_belongings();
        for &(place, knock) in effect.whole_tables.iter().filter(|&&(place, _)| is_in_question || self.is_target(place))
        {
            notes.push(match self.uniform() {
                Some((_, target)) if target == place => "That is every row in the table.".to_owned(),
                _ => format!("It {} every row of {}.", does(knock), self.quoted(place)),
            });
        }
        notes.extend(self.own_rows());
        for (&(knock, place), &count) in &effect.knock_on {
            let is_all = effect.whole_tables.contains(&(place, knock)) && !self.is_target(place);
            let all = if is_all { ", emptying that table" } else { "" };
            if knock != Knock::Deleted || !is_in_question {
                notes.push(format!("It also {} {}{all}.", does(knock), rows(Some(count), self.name(place))));
            }
        }
        let mut hidden: Vec<usize> = effect.knock_on.keys().map(|&(_, place)| place).collect();
        hidden.retain(|&place| shown.is_some_and(|shown| !shown.has_table(self.name(place))));
        hidden.sort_unstable();
        hidden.dedup();
        if !hidden.is_empty() {
            let tables = listed(hidden.iter().map(|&place| self.quoted(place)));
            notes.push(format!("This reaches {tables}, which you have hidden from this AI app. It won't be told."));
        }
        notes.extend(effect.unseen.iter().map(|place| {
            let tables = place.map_or("other tables".into(), |place| self.quoted(place));
            format!("It may also delete or change rows of {tables}, which Keylend can't see.")
        }));
        let idle = effect.tallies.iter().filter(|tally| tally.added + tally.touched == 0).count();
        if idle > 0 {
            let verb = if idle == 1 { "matches" } else { "match" };
            notes.push(format!(
                "{} of the {} changes {verb} no row.",
                grouped(idle as u64),
                grouped(effect.tallies.len() as u64)
            ));
        }
        if self.deleted() > 0 && self.plan.origin().is_some_and(|origin| origin.hides_columns()) {
            notes.push("Whole rows go, including the columns that you have hidden.".into());
        }
        let totals = self.plan.origin().and_then(|origin| origin.totals());
        notes.extend(totals.map(|rows| format!("The file's totals, in {rows}, are left as they are.")));
        notes.extend(self.doubt());
        notes.push(self.undoing());
        notes
    }

    /// What the question leaves unsaid of the queries' own rows.
    fn own_rows(&self) -> Vec<String> {
        match self.uniform() {
            Some((QueryVerb::Upsert, _)) => {
                let (touched, added) = (self.total(|tally| tally.touched), self.total(|tally| tally.added));
                vec![format!("It overwrites {} and adds {}.", counted(touched, "row"), grouped(added))]
            }
            Some(_) => Vec::new(),
            None => {
                let mut counts: BTreeMap<(Knock, usize), u64> = BTreeMap::new();
                for (writing, tally) in self.plan.writings.iter().zip(&self.effect.tallies) {
                    let touch = if writing.verb == QueryVerb::Delete { Knock::Deleted } else { Knock::Changed };
                    *counts.entry((touch, writing.table.storage.place)).or_default() += tally.touched;
                    *counts.entry((Knock::Added, writing.table.storage.place)).or_default() += tally.added;
                }
                counts.retain(|_, count| *count > 0);
                let note =
                    |((knock, place), count)| format!("It {} {}.", does(knock), rows(Some(count), self.name(place)));
                counts.into_iter().map(note).collect()
            }
        }
    }

    fn doubt(&self) -> Option<String> {
        let sections = self.effect.trail.sections.iter();
        let mut reacting: Vec<usize> = sections
            .filter(|section| {
                self.plan.schema.at(section.place).is_ok_and(|table| table.reacts_to(section.heading.knock))
            })
            .map(|section| section.place)
            .collect();
        reacting.sort_unstable();
        reacting.dedup();
        let tables = listed(reacting.iter().map(|&place| self.quoted(place)));
        (!reacting.is_empty()).then(|| match self.plan.is_observed() && self.effect.trail.obstacle.is_none() {
            true => format!("The automatic rules (triggers) of {tables} take part. What they do is counted here."),
            false => format!("The automatic rules (triggers) of {tables} may do more than is shown here."),
        })
    }

    fn undoing(&self) -> String {
        match &self.effect.trail.obstacle {
            Some(why) => format!("Keylend can't undo this: {why}."),
            None if self.effect.reacting_to_undo(self.plan).next().is_some() => format!(
                "You can put these rows back from History for {DAYS_KEPT} days, if the automatic rules (triggers) allow. \
                 What else those do is not undone."
            ),
            None if self.plan.can_be_rehearsed() || self.doubt().is_none() => {
                format!("You can undo this from History for {DAYS_KEPT} days.")
            }
            None => format!(
                "You can put these rows back from History for {DAYS_KEPT} days, but not undo what the rules did."
            ),
        }
    }

    /// For emptying a table, or deleting a great many rows.
    pub fn name_to_type(&self) -> Option<String> {
        let deletions = || self.plan.writings.iter().filter(|writing| writing.verb == QueryVerb::Delete);
        let is_emptied = |place| self.effect.whole_tables.contains(&(place, Knock::Deleted));
        let sections = self.effect.trail.sections.iter().filter(|section| section.heading.knock == Knock::Deleted);
        let emptied = deletions().map(|writing| writing.table.storage.place).find(|&place| is_emptied(place));
        let is_needed = emptied.is_some()
            || is_bulk(self.deleted(), false)
            || sections.clone().any(|section| is_bulk(section.count, is_emptied(section.place)));
        let target = deletions().chain(&self.plan.writings).next().map(|writing| writing.table.storage.place);
        let name = emptied.or(target).and_then(|place| checked_name(self.name(place)).ok());
        is_needed.then(|| name.unwrap_or_else(|| self.database.name.clone()))
    }
}
