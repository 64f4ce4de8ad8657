//! The options that say what a token may do.

use clap::{Args, value_parser};
use keylend_owner::{Owner, Problem, Resource, ResourceKind, Terms};
use keylend_policy::{Capabilities, Lifetime, Preset};

use crate::ticks::TickOptions;

#[derive(Args)]
pub struct TermsOptions {
    /// A quick pick: docs, read or write
    #[arg(long, conflicts_with = "caps")]
    preset: Option<Preset>,
    /// Capabilities, such as resource:read,data:*
    #[arg(long, value_name = "A,B")]
    caps: Option<Capabilities>,
    /// How long it lasts, from 1 to 30 [new access: 30]
    #[arg(long, value_name = "N", value_parser = days())]
    days: Option<u32>,
    /// Data that it reaches; repeat for more [new access: all there is now]
    #[arg(long = "source", value_name = "NAME")]
    sources: Vec<String>,
    /// Lock it to one source, or at prorm to database:ID or store:ID
    #[arg(long, value_name = "NAME")]
    resource: Option<String>,
    /// The prorm team that it acts in
    #[arg(long, value_name = "UUID")]
    team: Option<String>,
    /// Switch off a tool of a server or an entity, by its listed name; repeat for more
    #[arg(long, value_name = "TOOL")]
    without: Vec<String>,
    /// Switch one on again
    #[arg(long, value_name = "TOOL")]
    with: Vec<String>,
    #[command(flatten)]
    ticks: TickOptions,
}

pub fn days() -> clap::builder::RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=i64::from(Lifetime::MOST_DAYS))
}

impl TermsOptions {
    pub fn for_new_access(self, owner: &Owner) -> Result<Terms, Problem> {
        self.over(owner, Terms { sources: owner.source_names()?, ..usual_terms() })
    }

    /// `unchosen` is what a session gets when no capabilities are named. With none, it gets the manual alone.
    pub fn for_session(self, owner: &Owner, unchosen: Option<Capabilities>) -> Result<Terms, Problem> {
        let sources =
            if unchosen.is_some() || self.chooses_capabilities() { owner.source_names()? } else { Vec::new() };
        let capabilities = unchosen.unwrap_or(Preset::Docs.capabilities()).into();
        self.over(owner, Terms { sources, capabilities, ..usual_terms() })
    }

    pub const fn chooses_capabilities(&self) -> bool {
        self.preset.is_some() || self.caps.is_some()
    }

    /// For a token that reaches prorm alone.
    pub fn for_account(self) -> Result<Terms, Problem> {
        if !self.ticks.is_empty() {
            return Err(Problem::invalid("Tables can't be chosen for a token that goes straight to prorm."));
        }
        let account_lock = self.resource.as_deref().map(account_resource);
        Ok(Terms { account_lock, ..self.unlocked_over(usual_terms()) })
    }

    /// `terms`, with whatever was given in place of its own.
    pub fn over(mut self, owner: &Owner, mut terms: Terms) -> Result<Terms, Problem> {
        self.switch_tools(owner, &mut terms)?;
        if !self.sources.is_empty() {
            terms.sources.clone_from(&self.sources);
        }
        self.ticks.apply_to(owner, &mut terms)?;
        let Some(name) = self.resource.take() else { return Ok(self.unlocked_over(terms)) };
        let is_local = owner.account()?.is_none()
            || owner
                .source_names()?
                .iter()
                .any(|source| source != "prorm" && source.to_lowercase() == name.to_lowercase());
        let (lock, account_lock) = if is_local { (Some(name), None) } else { (None, Some(account_resource(&name))) };
        Ok(Terms { lock, account_lock, ..self.unlocked_over(terms) })
    }

    /// A mistyped name is an error: it must not leave the tool on unnoticed.
    fn switch_tools(&self, owner: &Owner, terms: &mut Terms) -> Result<(), Problem> {
        let known = owner.tools_of(if self.sources.is_empty() { &terms.sources } else { &self.sources })?;
        if let Some(unknown) = self.without.iter().chain(&self.with).find(|tool| !known.contains(tool)) {
            return Err(Problem::invalid(format!(
                "None of its servers or entities has a tool listed as “{}”. To see a server's tools, run: keylend source show NAME. An entity's are like refund_create",
                keylend_policy::text::reveal(unknown)
            )));
        }
        terms.switched_off.retain(|tool| !self.with.contains(tool));
        terms.switched_off.extend(self.without.iter().cloned());
        Ok(())
    }

    fn unlocked_over(self, terms: Terms) -> Terms {
        let sources = if self.sources.is_empty() { terms.sources } else { self.sources };
        Terms {
            capabilities: self.caps.or(self.preset.map(Preset::capabilities)).map_or(terms.capabilities, Into::into),
            days: self.days.unwrap_or(terms.days),
            team: self.team.or(terms.team.filter(|_| sources.iter().any(|name| name.eq_ignore_ascii_case("prorm")))),
            sources,
            ..terms
        }
    }
}

fn usual_terms() -> Terms {
    Terms {
        capabilities: Preset::default().capabilities().into(),
        sources: Vec::new(),
        lock: None,
        account_lock: None,
        team: None,
        switched_off: Vec::new(),
        shown: Default::default(),
        days: Lifetime::MOST_DAYS,
    }
}

fn account_resource(name: &str) -> Resource {
    let with_kind = name.split_once(':').and_then(|(kind, id)| Resource::named(kind, id));
    with_kind.unwrap_or_else(|| Resource { kind: ResourceKind::Database, id: name.into() })
}
