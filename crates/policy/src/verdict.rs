//! The decision: may this token see this tool, and may it make this call?

use jiff::Timestamp;

use crate::registry::{Scope, ToolRules};
use crate::{Capability, Ended, Refusal, Token};

/// What a call would do to the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Adds,
    /// Deletes or overwrites.
    Destroys,
    Unknown,
}

/// What one call asks for, beyond its tool's own rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intent {
    /// For a tool whose calls differ: a `select` needs less than a `delete`.
    pub needs: Option<Capability>,
    /// The id of the resource that it names, when the token reaches one of that name.
    pub resource: Option<String>,
    pub effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    /// Only a person's approval lets it through.
    Ask,
    Refuse(Refusal),
}

/// Time plays no part: some AI apps never read the list again, so an ended or paused token keeps it.
pub fn is_listed(token: &Token, tool: &ToolRules) -> bool {
    let in_scope = match tool.scope {
        Scope::Caller => return true,
        Scope::OneResource | Scope::Public => true,
        Scope::AllResources => token.lock.is_none(),
    };
    let held = tool.needs.is_empty() || token.capabilities.overlaps(tool.needs);
    let can_step_up = token.kind.is_whole_session() || token.kind.device().is_some();
    in_scope && held && (!tool.step_up || can_step_up) && token.revoked_at.is_none()
}

pub fn decide(token: &Token, tool: &ToolRules, intent: &Intent, now: Timestamp) -> Verdict {
    let outside_lock = tool.scope == Scope::OneResource && token.lock.is_some() && token.lock != intent.resource;
    let out_of_reach = intent.resource.as_deref().is_some_and(|id| !token.reaches(id));
    if !is_listed(token, tool) || outside_lock || out_of_reach {
        return Verdict::Refuse(Refusal::NoSuchTool);
    }
    let is_published = tool.scope == Scope::Public && tool.needs.is_empty();
    let still_answers =
        |ended: &Ended| tool.scope == Scope::Caller || (is_published && *ended == Ended::SessionOver && !token.paused);
    if let Some(ended) = token.ended(now).filter(|ended| !still_answers(ended)) {
        return Verdict::Refuse(ended.into());
    }
    if let Some(missing) = intent.needs.filter(|&needed| !token.capabilities.contains(needed)) {
        return Verdict::Refuse(Refusal::CapabilityMissing(missing));
    }
    if tool.step_up && token.kind.device().is_some_and(|device| device.stepped_up_until(now).is_none()) {
        return Verdict::Refuse(Refusal::StepUpRequired);
    }
    match intent.effect {
        Effect::Reads | Effect::Adds if !tool.destructive => Verdict::Allow,
        Effect::Reads | Effect::Adds | Effect::Destroys | Effect::Unknown => Verdict::Ask,
    }
}
