//! `keylend rules` and `keylend lockdown`

use clap::Subcommand;
use keylend_owner::{Owner, RuleChange};
use keylend_store::{AccessRule, RuleMode, RuleOrder};
use serde_json::json;

use crate::Result;
use crate::output::{Output, table};

#[derive(Subcommand)]
pub enum RulesCommand {
    /// Allow a range of addresses, a span of hours, or both together
    #[command(group = clap::ArgGroup::new("what").args(["range", "hours"]).multiple(true).required(true))]
    Add {
        /// Such as 192.168.1.0/24
        #[arg(long)]
        range: Option<String>,
        /// Such as 08:00-18:00
        #[arg(long)]
        hours: Option<String>,
        /// Such as Europe/Berlin [default: this computer's]
        #[arg(long, value_name = "ZONE", requires = "hours")]
        time_zone: Option<String>,
        /// Enforce it at once, instead of starting in report mode
        #[arg(long)]
        enforce: bool,
    },
    /// List the rules
    List,
    /// Once any rule is enforced, a request has to fit one that is
    Enforce { id: String },
    /// Put a rule back in report mode
    Report { id: String },
    /// Remove a rule
    Remove { id: String },
}

pub fn rules(owner: &Owner, command: Option<RulesCommand>, output: Output) -> Result {
    match command.unwrap_or(RulesCommand::List) {
        RulesCommand::Add { range, hours, time_zone, enforce } => {
            let mode = if enforce { RuleMode::Enforce } else { RuleMode::Report };
            let rule = owner.add_rule(&RuleOrder { range, hours, time_zone }, mode)?;
            return output.show(&rule, &listed(std::slice::from_ref(&rule)));
        }
        RulesCommand::List => {}
        RulesCommand::Enforce { id } => owner.change_rule(&id, RuleChange::Enforce, None)?,
        RulesCommand::Report { id } => owner.change_rule(&id, RuleChange::Report, None)?,
        RulesCommand::Remove { id } => owner.change_rule(&id, RuleChange::Remove, None)?,
    }
    let rules = owner.guard()?.rules;
    output.show(&rules, &listed(&rules))
}

fn listed(rules: &[AccessRule]) -> String {
    let row = |rule: &AccessRule| [rule.id.clone(), format!("{:?}", rule.mode).to_lowercase(), rule.words()];
    table(["ID", "MODE", "ALLOWS REQUESTS"], rules.iter().map(row), "No rules, so requests are let in from anywhere.")
}

pub fn lockdown(owner: &Owner, lift: bool, output: Output) -> Result {
    owner.set_locked_down(!lift)?;
    let words = match lift {
        true => "The server is not locked down. Sessions and tokens that you have not revoked work again.",
        false => {
            "The server refuses every session and token. Revoke any that you distrust, then run: keylend lockdown --lift"
        }
    };
    output.show(&json!({"lockedDown": !lift}), words)
}
