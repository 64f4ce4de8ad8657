//! Previewing and making changes to rows, on any engine.

mod after;
mod effect;
pub mod listing;
mod observe;
mod perform;
mod plan;
pub(crate) mod record;
mod reply;
mod spool;
pub(crate) mod sql;
pub(crate) mod trail;
mod walk;
mod words;

use effect::Effect;
use keylend_gate::{Cleared, Done, EffectDigest, Failure, Forecast, Preview};
use keylend_policy::Shown;
use keylend_store::{Home, Receipt, SourceRecord};
use perform::{Pass, perform};
use plan::Plan;
pub(crate) use plan::numbered;
use words::Words;

use crate::fault::unsaved;
use crate::lens::Lens;
use crate::query::Query;
use crate::schema::Knock;
use crate::statement::Transaction;
use crate::undo;

/// The queries of one call, which are all done or none.
pub(crate) struct Change<'a> {
    pub queries: &'a [Query],
    /// They were given as a list, even if it is of one.
    pub is_list: bool,
    pub database: &'a SourceRecord,
    pub shown: Option<&'a Shown>,
    pub home: &'a Home,
}

impl Change<'_> {
    pub fn preview(&self, transaction: &mut dyn Transaction) -> Result<Forecast, Failure> {
        let schema = transaction.schema();
        let lens = Lens::new(&schema, self.shown);
        let plan = Plan::new(self.queries, &schema, &lens)?;
        if plan.only_adds() {
            return Ok(Forecast::OnlyAdds);
        }
        let pass = if plan.can_be_rehearsed() { Pass::Rehearsal } else { Pass::Look };
        let mut effect = perform(&plan, pass, transaction, self.home).map_err(|failure| self.veiled(failure))?;
        if effect.is_nothing() {
            return Ok(Forecast::NoEffect(self.done(&plan, &effect)));
        }
        if pass == Pass::Rehearsal
            && effect.can_rehearse_undoing(&plan)
            && !undo::rehearse(&mut effect.trail.draft, plan.is_observed(), transaction)
                .map_err(|failure| self.veiled(failure))?
        {
            effect.trail.obstruct("the database's own rules wouldn't let these rows be put back");
        }
        let words = Words { plan: &plan, effect: &effect, database: self.database };
        Ok(Forecast::NeedsApproval(Preview {
            record: None,
            deed: words.deed(),
            notes: words.notes(self.shown),
            name_to_type: words.name_to_type(),
            samples: effect.trail.sections.iter().map(listing::sample).collect(),
            effect: effect.digest(&plan, &self.database.id, effect.trail.obstacle.is_none()),
            listing: Some(effect.trail.draft.finish().map_err(unsaved)?.into_temp_path()),
        }))
    }

    pub fn run<R>(
        &self,
        transaction: &mut dyn Transaction,
        cleared: &Cleared<R>,
        receipt: Receipt,
    ) -> Result<Done, Failure> {
        let schema = transaction.schema();
        let lens = Lens::new(&schema, self.shown);
        let plan = Plan::new(self.queries, &schema, &lens)?;
        let effect = match cleared.approved_effect() {
            Some(approved) => self.perform_as(approved, &plan, transaction)?,
            None if plan.only_adds() => {
                perform(&plan, Pass::Real, transaction, self.home).map_err(|failure| self.veiled(failure))?
            }
            None => return Err(Failure::EffectChanged),
        };
        let done = self.done(&plan, &effect);
        let last_word = &|| cleared.call().still_stands();
        match effect.trail.obstacle {
            Some(_) => transaction.commit(last_word)?,
            None => {
                let may_have_twins = effect.trail.sections.iter().any(|section| {
                    let is_keyless = schema.at(section.place).is_ok_and(|table| table.storage.key.is_empty());
                    is_keyless && section.heading.knock == Knock::Added
                });
                let reverse =
                    undo::Reverse { draft: effect.trail.draft, is_observed: plan.is_observed(), may_have_twins };
                reverse.commit_with(transaction, self.home, &self.database.id, receipt, last_word)?;
            }
        }
        Ok(done)
    }

    /// Fails unless the rows are those that were approved.
    fn perform_as(
        &self,
        approved: EffectDigest,
        plan: &Plan<'_>,
        transaction: &mut dyn Transaction,
    ) -> Result<Effect, Failure> {
        // Whether undo was promised, if these are the rows.
        let promise = |effect: &Effect| {
            let promised =
                [true, false].into_iter().find(|&can| effect.digest(plan, &self.database.id, can) == approved);
            promised.ok_or(Failure::EffectChanged)
        };
        let (mut effect, was_promised) = if plan.can_be_rehearsed() {
            let effect = perform(plan, Pass::Real, transaction, self.home)?;
            let was_promised = promise(&effect)?;
            (effect, was_promised)
        } else {
            let looked = perform(plan, Pass::Look, transaction, self.home)?;
            let was_promised = promise(&looked)?;
            let effect = perform(plan, Pass::Real, transaction, self.home)?;
            match effect.strays_from(&looked) {
                false => (effect, was_promised),
                true if plan.has_many_steps() => return Err(entangled()),
                true => return Err(Failure::EffectChanged),
            }
        };
        if !was_promised {
            // Only the preview tries the undoing.
            effect.trail.obstruct("the owner was told so");
        }
        match &effect.trail.obstacle {
            Some(why) if was_promised => Err(Failure::new(
                "undo_unavailable",
                format!("the owner was told that this could be undone, and Keylend can't: {why}. Nothing was changed."),
            )),
            _ => Ok(effect),
        }
    }

    /// Nobody is asked about a write that fails. If a caller could tell which of its changes had failed, or how, it
    /// could end each list with a sure failure, and try value after value against a rule on a hidden column.
    fn veiled(&self, failure: Failure) -> Failure {
        const CODES: [&str; 5] =
            ["constraint_failed", "invalid_value", "invalid_arguments", "query_failed", "database_forbidden"];
        if self.shown.is_none() || !CODES.iter().any(|code| failure.has_code(code)) {
            return failure;
        }
        Failure::new(
            "constraint_failed",
            "the database doesn't accept this: a value may not fit, be missing or be taken, or a row may be referred to. \
             Keylend says no more, because part of the database is hidden from this connection. Nothing was changed.",
        )
    }

    fn done(&self, plan: &Plan<'_>, effect: &Effect) -> Done {
        let deed = Words { plan, effect, database: self.database }.deed();
        Done { reply: reply::reply(plan, effect, self.shown, self.is_list), deed }
    }
}

fn entangled() -> Failure {
    Failure::new(
        "changes_entangled",
        "an earlier change alters which rows a later one reaches, and triggers kept that from being previewed. \
         Nothing was changed. Send those changes in separate calls, in order.",
    )
}
