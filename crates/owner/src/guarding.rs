//! Lockdown and access rules, on this computer's server.

use std::net::IpAddr;

use jiff::Timestamp;
use keylend_policy::{Deed, Token, Verb};
use keylend_store::{AccessRule, Admission, Guard, RuleMode, RuleOrder};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Owner, Problem};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(export)]
pub enum RuleChange {
    Enforce,
    Report,
    Remove,
}

impl Owner {
    pub fn guard(&self) -> Result<Guard, Problem> {
        Ok(self.state.read(|records| records.guard())?)
    }

    pub fn set_locked_down(&self, is_locked_down: bool) -> Result<(), Problem> {
        if self.guard()?.is_locked_down != is_locked_down {
            self.state.write(|records| records.set_locked_down(is_locked_down))?;
            self.record(if is_locked_down { Verb::Start } else { Verb::End }, "a lockdown of the server".into(), None);
        }
        Ok(())
    }

    pub fn add_rule(&self, order: &RuleOrder, mode: RuleMode) -> Result<AccessRule, Problem> {
        let rule = AccessRule { mode, ..order.rule().map_err(Problem::invalid)? };
        self.state.write(|records| {
            records.guard()?.require_room().map_err(Problem::invalid)?;
            records.save_rule(&rule).map_err(Problem::from)
        })?;
        self.record(Verb::Add, format!("a rule for requests {}", rule.words()), None);
        Ok(rule)
    }

    /// Somebody far away, given as their session and address, can't make a change that would shut them out.
    pub fn change_rule(&self, id: &str, change: RuleChange, by: Option<(&Token, IpAddr)>) -> Result<(), Problem> {
        let rule = self.state.write(|records| {
            let found = records.guard()?.rules.into_iter().find(|rule| rule.id == id);
            let rule = found.ok_or_else(|| Problem::invalid("No access rule has that id."))?;
            match change {
                RuleChange::Enforce => records.save_rule(&AccessRule { mode: RuleMode::Enforce, ..rule.clone() }),
                RuleChange::Report => records.save_rule(&AccessRule { mode: RuleMode::Report, ..rule.clone() }),
                RuleChange::Remove => records.remove_rule(id),
            }?;
            match by {
                Some((_, address)) if records.guard()?.admission(address, Timestamp::now()) == Admission::Refused => {
                    Err(Problem::invalid(format!(
                        "That would shut this computer ({address}) out now, so nothing was changed."
                    )))
                }
                _ => Ok(rule),
            }
        })?;
        let (verb, start) = match change {
            RuleChange::Enforce => (Verb::Start, "enforcing "),
            RuleChange::Report => (Verb::Pause, ""),
            RuleChange::Remove => (Verb::Remove, ""),
        };
        self.record_as(
            by.map(|(session, _)| session),
            Deed::new(verb, format!("{start}the rule for requests {}", rule.words())),
        );
        Ok(())
    }
}
