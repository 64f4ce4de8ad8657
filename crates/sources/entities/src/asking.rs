//! Which steps wait for a person, and what that person is shown.

use std::collections::BTreeSet;

use keylend_gate::{EffectDigest, FieldChange, Preview, RecordChange};
use keylend_kernel::{Decision, Operation, Refusal as KernelRefusal, Value};
use keylend_policy::text::{listed, shorten};
use keylend_policy::{Deed, Verb};
use sha2::{Digest, Sha256};

use crate::host::{Host, person};
use crate::planning::{Plan, Step};
use crate::{Books, Call, Commit, Mount, Refusal};

pub(crate) enum Course<'a> {
    Repeat(Box<Commit>),
    /// The AI app may take this step by itself.
    Free(Box<Step<'a>>),
    /// The step as a person would take it, and why the AI app's own was refused, if it was.
    Ask(Box<Step<'a>>, Option<KernelRefusal>),
}

impl Mount {
    /// With no `approver`, the person is this computer's.
    pub(crate) fn course(
        &self,
        books: &Books<'_>,
        call: &Call,
        ai_app: &str,
        approver: Option<&str>,
    ) -> Result<Course<'_>, Refusal> {
        let plan = |actor: &str, is_person| {
            books.plan(&self.catalog, call, Some(Host { filled: &self.filled, actor, is_person }))
        };
        let refused = match plan(ai_app, false) {
            Ok(Plan::Repeat(commit)) => return Ok(Course::Repeat(commit)),
            Ok(Plan::New(step)) if !step.destroys() && !step.claims_to_be_human() => return Ok(Course::Free(step)),
            Ok(Plan::New(_)) => None,
            Err(Refusal::Kernel(refusal)) => Some(refusal),
            Err(other) => return Err(other),
        };
        match (plan(&approver.map_or_else(person, Into::into), true), refused) {
            (Ok(Plan::Repeat(commit)), _) => Ok(Course::Repeat(commit)),
            (Ok(Plan::New(step)), refused) => Ok(Course::Ask(step, refused)),
            // Where the role can't be "human", the AI app's own refusal says more.
            (Err(Refusal::Kernel(KernelRefusal::Validation(_))), Some(own)) if own.kind() != "validation" => {
                Err(own.into())
            }
            (Err(refusal), _) => Err(self.explained(refusal)),
        }
    }

    /// The model never sent a value that the host filled in, and can't mend it.
    fn explained(&self, mut refusal: Refusal) -> Refusal {
        if let Refusal::Kernel(KernelRefusal::Validation(mistakes)) = &mut refusal {
            let is_filled = |path: &str| path.strip_prefix("arguments.").is_some_and(|name| self.filled.has(name));
            for mistake in mistakes.iter_mut().filter(|mistake| is_filled(&mistake.path)) {
                mistake.message += " (Keylend fills this in, so the owner has to change the definition to accept it)";
            }
        }
        refusal
    }

    /// "the refund “refund-104” in Refunds". A model chose the id, so only a plain one may stand in a sentence.
    pub(crate) fn named(&self, entity: &str, id: &str) -> String {
        let is_plain = id.chars().count() <= 40 && id.chars().all(|c| c.is_alphanumeric() || "-_.:/#@".contains(c));
        match is_plain {
            true => format!("the {} “{id}”{}", spaced(entity), self.place),
            false => format!("one {}{}", spaced(entity), self.place),
        }
    }

    pub(crate) fn deed(&self, decision: &Decision) -> Deed {
        let record = self.named(&decision.entity, &decision.id);
        match &decision.command.operation {
            None => Deed::new(Verb::Create, record),
            Some(operation) if decision.from_state.as_ref() == Some(&decision.to_state) => running(operation, &record),
            Some(_) => Deed::new(Verb::Mark, format!("{record} as {}", shorten(&spaced(&decision.to_state), 60))),
        }
    }

    pub(crate) fn preview(&self, step: &Step<'_>, refused: Option<KernelRefusal>) -> Preview {
        let (Commit { decision, recording, .. }, overwritten) = (&step.commit, step.overwritten());
        let rule = refused.map(|refusal| match refusal {
            KernelRefusal::Precondition(rule) | KernelRefusal::Invariant(rule) => {
                rule.message.map(|why| format!(": {why}"))
            }
            _ => None,
        });
        let rule = rule.or((!step.destroys()).then_some(None));
        let notes = [
            rule.map(|why| {
                format!("Its rules leave this to a person{}.", why.unwrap_or_default().trim_end_matches('.'))
            }),
            step.is_final().then(|| format!("This is final: nothing leads out of “{}”.", spaced(&decision.to_state))),
            (!overwritten.is_empty()).then(|| format!("It sets {}.", listed(overwritten))),
            recording.actor.as_ref().map(|_| "It will be recorded in your name, and Keylend can't undo it.".into()),
        ];
        let record = RecordChange {
            entity: spaced(&decision.entity),
            id: decision.id.clone(),
            operation: spaced(decision.command.operation.as_deref().unwrap_or("create")),
            from_state: spaced(decision.from_state.as_deref().unwrap_or_default()),
            to_state: spaced(&decision.to_state),
            fields: field_changes(step.before.as_ref().map(|before| &before.fields), &decision.result.fields),
        };
        Preview {
            notes: notes.into_iter().flatten().collect(),
            record: Some(record.into()),
            ..Preview::of(self.deed(decision), step.effect())
        }
    }
}

impl Step<'_> {
    fn operation(&self) -> Option<&Operation> {
        self.definition.operations.get(self.commit.decision.command.operation.as_ref()?)
    }

    fn destroys(&self) -> bool {
        let from = self.commit.decision.from_state.as_ref();
        self.operation().zip(from).is_some_and(|(operation, from)| self.definition.destroys(operation, from))
    }

    /// Through an argument that the owner has not named as a role, though a rule reads it as one.
    fn claims_to_be_human(&self) -> bool {
        let Some((operation, arguments)) = self.operation().zip(self.commit.decision.command.arguments.as_ref()) else {
            return false;
        };
        let roles =
            |word| operation.arguments_compared_with(word).into_iter().filter_map(|path| arguments.at(path)?.text());
        roles("human").any(|role| role == "human") || roles("agent").any(|role| role != "agent")
    }

    fn overwritten(&self) -> Vec<String> {
        self.operation().into_iter().flat_map(Operation::sets).map(|name| format!("“{}”", spaced(name))).collect()
    }

    fn is_final(&self) -> bool {
        let Decision { from_state, to_state, .. } = &self.commit.decision;
        from_state.as_ref().is_some_and(|from| self.definition.is_ending(from, to_state))
    }

    /// All that would be recorded, apart from the time.
    pub fn effect(&self) -> EffectDigest {
        let Commit { recording, definition, decision, .. } = &self.commit;
        let whole = serde_json::to_vec(&(&recording.actor, definition, &self.before, decision)).unwrap_or_default();
        EffectDigest(Sha256::digest(whole).into())
    }
}

pub(crate) fn running(operation: &str, record: &str) -> Deed {
    Deed::new(Verb::Run, format!("“{}” on {record}", spaced(operation)))
}

/// "amount cents"
pub(crate) fn spaced(name: &str) -> String {
    name.replace('_', " ")
}

/// Every field that it has before or after.
pub(crate) fn field_changes(before: Option<&Value>, after: &Value) -> Vec<FieldChange> {
    let sides = [before.and_then(Value::map), after.map()];
    let names: BTreeSet<&String> = sides.iter().flatten().flat_map(|fields| fields.keys()).collect();
    let change = |name: &String| {
        let [before, after] = sides.map(|fields| fields?.get(name));
        FieldChange {
            name: spaced(name),
            is_changed: before != after,
            before: before.map(in_words),
            after: after.map(in_words),
        }
    };
    names.into_iter().map(change).collect()
}

pub(crate) fn in_words(value: &Value) -> String {
    value.text().map_or_else(|| value.to_string(), Into::into)
}
