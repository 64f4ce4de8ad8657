//! Conditions, which are true, false or unknown.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde::{Serialize, Serializer};

use crate::template::{LARGEST_VALUE, Scope, fill, reference};
use crate::{BrokenRule, Rule, Value, read_time};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Condition {
    Exists(Value),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    #[serde(untagged)]
    Literal(bool),
    #[serde(untagged)]
    Compare(Comparison),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Comparison {
    pub operator: Operator,
    pub operands: [Value; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operator {
    Eq,
    Ne,
    Gt,
    Gte,
    Lt,
    Lte,
    In,
    Contains,
    Before,
    After,
    StartsWith,
    EndsWith,
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(self.operator, &self.operands)])
    }
}

impl Condition {
    /// The references that it compares with `word`, or with a list that has it.
    pub fn compared_with(&self, word: &str) -> Vec<&str> {
        let has_word = |operand: &Value| match operand {
            Value::List(items) => items.contains(&word.into()),
            other => other.text() == Some(word),
        };
        match self {
            Self::Literal(_) | Self::Exists(_) => Vec::new(),
            Self::Not(inner) => inner.compared_with(word),
            Self::All(children) | Self::Any(children) => {
                children.iter().flat_map(|child| child.compared_with(word)).collect()
            }
            Self::Compare(Comparison { operands, .. }) => {
                operands.iter().filter(|_| operands.iter().any(has_word)).filter_map(reference).collect()
            }
        }
    }
}

/// Fails at the first rule that is not true.
pub(crate) fn require(rules: &[Rule], scope: &Scope<'_>) -> Result<(), BrokenRule> {
    for (number, rule) in (1_u32..).zip(rules) {
        let mut reading = Reading { scope, unresolved: BTreeSet::new() };
        let truth = reading.truth(&rule.assert);
        if truth != Some(true) {
            return Err(BrokenRule {
                name: rule.name.clone().unwrap_or_else(|| format!("number {number}")),
                message: rule.message.clone(),
                unresolved: truth.is_none().then(|| reading.unresolved.into_iter().collect()),
            });
        }
    }
    Ok(())
}

struct Reading<'a> {
    scope: &'a Scope<'a>,
    unresolved: BTreeSet<String>,
}

impl Reading<'_> {
    /// `None` is unknown. Nothing short-circuits, so that every missing reference is reported.
    fn truth(&mut self, condition: &Condition) -> Option<bool> {
        match condition {
            Condition::Literal(truth) => Some(*truth),
            Condition::Exists(operand) => {
                Some(Reading { scope: self.scope, unresolved: BTreeSet::new() }.operand(operand).is_some())
            }
            Condition::Not(inner) => self.truth(inner).map(|truth| !truth),
            Condition::All(children) => self.settled_by(false, children),
            Condition::Any(children) => self.settled_by(true, children),
            Condition::Compare(Comparison { operator, operands }) => self.compare(*operator, operands),
        }
    }

    fn settled_by(&mut self, decisive: bool, children: &[Condition]) -> Option<bool> {
        let truths: Vec<_> = children.iter().map(|child| self.truth(child)).collect();
        if truths.contains(&Some(decisive)) { Some(decisive) } else { (!truths.contains(&None)).then_some(!decisive) }
    }

    /// A reference that finds null is missing, but a null that is written out is a value.
    fn operand(&mut self, template: &Value) -> Option<Value> {
        fill(template, &mut (4 * LARGEST_VALUE), &mut |reference| {
            self.scope.find(reference).filter(|found| **found != Value::Null).or_else(|| {
                self.unresolved.insert(reference.into());
                None
            })
        })
    }

    fn compare(&mut self, operator: Operator, templates: &[Value; 2]) -> Option<bool> {
        if matches!(operator, Operator::Before | Operator::After) {
            let [left, right] = templates.each_ref().map(|template| {
                let moment = self.operand(template)?.text().and_then(read_time);
                self.unresolved.extend(reference(template).filter(|_| moment.is_none()).map(Into::into));
                moment
            });
            return Some(if operator == Operator::Before { left? < right? } else { left? > right? });
        }
        let [left, right] = templates.each_ref().map(|template| self.operand(template));
        let (left, right) = (left?, right?);
        let order = || left.number().zip(right.number()).map(|(left, right)| left.compare(right));
        let texts = left.text().zip(right.text());
        Some(match operator {
            Operator::Eq => left.equals(&right),
            Operator::Ne => !left.equals(&right),
            Operator::Gt => order().is_some_and(Ordering::is_gt),
            Operator::Gte => order().is_some_and(Ordering::is_ge),
            Operator::Lt => order().is_some_and(Ordering::is_lt),
            Operator::Lte => order().is_some_and(Ordering::is_le),
            Operator::In => matches!(right, Value::List(_)) && contains(&right, &left),
            Operator::Contains => contains(&left, &right),
            Operator::StartsWith => texts.is_some_and(|(text, affix)| text.starts_with(affix)),
            Operator::EndsWith => texts.is_some_and(|(text, affix)| text.ends_with(affix)),
            Operator::Before | Operator::After => return None,
        })
    }
}

fn contains(container: &Value, sought: &Value) -> bool {
    match (container, sought) {
        (Value::List(items), _) => items.iter().any(|item| item.equals(sought)),
        (Value::Text(text), Value::Text(part)) => text.contains(part),
        (Value::Map(map), Value::Text(key)) => map.contains_key(key),
        _ => false,
    }
}
