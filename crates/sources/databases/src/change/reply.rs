//! What the model is told of a change, which is nothing of a table that is hidden from it.

use keylend_gate::Reply;
use keylend_policy::Shown;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::effect::{Effect, Tally};
use super::plan::Plan;
use crate::query::{QueryVerb, Writing};
use crate::schema::Knock;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    /// Which of several, counting from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    inserted: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deleted: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ids: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    first_ids: Vec<Box<RawValue>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    new_ids: Vec<Answer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matched_nothing: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    knock_on: Vec<Value>,
}

impl Answer {
    fn count(&mut self, verb: QueryVerb, tally: &Tally) {
        if matches!(verb, QueryVerb::Insert | QueryVerb::Upsert) {
            *self.inserted.get_or_insert(0) += tally.added;
        }
        match verb {
            QueryVerb::Delete => *self.deleted.get_or_insert(0) += tally.touched,
            QueryVerb::Update | QueryVerb::Upsert => *self.updated.get_or_insert(0) += tally.touched,
            QueryVerb::Insert | QueryVerb::Select => {}
        }
    }

    /// Returns whether there are any to give.
    fn give_ids(&mut self, writing: &Writing<'_>, tally: &Tally, shown: Option<&Shown>) -> bool {
        let table = writing.table;
        let is_shown = shown.is_none_or(|shown| table.primary_key.iter().all(|key| shown.has_column(&table.name, key)));
        let ids = if tally.ids.len() as u64 == tally.added { &mut self.ids } else { &mut self.first_ids };
        ids.extend(tally.ids.iter().filter(|_| is_shown).filter_map(|id| serde_json::from_slice(id).ok()));
        !ids.is_empty()
    }
}

pub(super) fn reply(plan: &Plan<'_>, effect: &Effect, shown: Option<&Shown>, is_list: bool) -> Reply {
    let mut answer = Answer::default();
    for (number, (writing, tally)) in (1..).zip(plan.writings.iter().zip(&effect.tallies)) {
        answer.count(writing.verb, tally);
        let mut own = Answer { change: Some(number), ..Answer::default() };
        if !is_list {
            answer.give_ids(writing, tally, shown);
        } else if own.give_ids(writing, tally, shown) {
            answer.new_ids.push(own);
        } else if tally.added + tally.touched == 0 {
            answer.matched_nothing.push(number);
        }
    }
    for (&(knock, place), count) in &effect.knock_on {
        let Ok(table) = plan.schema.at(place) else { continue };
        // A change to a table that is partly hidden may be to the hidden part.
        let is_shown = |shown: &Shown| {
            if knock == Knock::Changed { shown.has_whole(&table.name) } else { shown.has_table(&table.name) }
        };
        let key = match knock {
            Knock::Deleted => "deleted",
            Knock::Changed => "updated",
            Knock::Added => "inserted",
        };
        if shown.is_none_or(is_shown) {
            answer.knock_on.push(json!({"table": table.name, key: count}));
        }
    }
    Reply::text(&serde_json::to_string(&answer).unwrap_or_default())
}
