//! "Allow this for an hour": working out what a refused call lacked, and lending just that.

use std::cell::OnceCell;

use jiff::{SignedDuration, Timestamp};
use keylend_gate::Routes;
use keylend_policy::registry::{self, Scope};
use keylend_policy::text::reveal;
use keylend_policy::{Capabilities, EXTRA_LASTS, Extra, Intent, Standing, Token, TokenKind, Verb, Wish, source_of};
use keylend_store::{Entry, EntryId, Outcome, SourceRecord, View};
use serde::Serialize;
use ts_rs::TS;

use crate::{AccessView, Owner, Problem, access};

const OFFERED_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Clone, Debug, Serialize, TS)]
#[ts(export)]
pub struct ExtraView {
    /// "Use every table of Payroll as it can its other data"
    pub allows: String,
    #[ts(as = "String")]
    pub until: Timestamp,
}

impl Owner {
    /// `offer` is the sentence that the owner was shown, if they were shown one. Destructive calls still ask.
    pub fn allow_for_an_hour(&self, line: EntryId, offer: Option<&str>) -> Result<AccessView, Problem> {
        let (entry, offers) = (self.activity()?.entry(line)?, Offers::new(self));
        let found = entry.as_ref().and_then(|entry| Some((offers.of(entry).0?, offers.wish(entry)?)));
        let (_, (token, wish)) = found.filter(|(now, _)| offer.is_none_or(|shown| shown == now)).ok_or_else(|| {
            Problem::invalid("That is not a call of the last day which more access would let through, or the access has changed since.")
        })?;
        let allowed = allows(&wish, &offers.known().1);
        self.state.write(|records| {
            let mut token = access::find_unrevoked(records, &token.id)?;
            token
                .extras
                .push(Extra { wish, until: Timestamp::now().checked_add(EXTRA_LASTS).map_err(Problem::failed)? });
            Ok::<_, Problem>(records.save_token(&token)?)
        })?;
        self.record(Verb::Give, format!("{} an hour to {allowed}", token.name), Some(&token));
        self.access(&token.id)
    }

    /// Applies to the very next call.
    pub fn end_extras(&self, id: &str) -> Result<AccessView, Problem> {
        let token = self.state.write(|records| {
            let token = access::find_unrevoked(records, id)?;
            records.save_token(&Token { extras: Vec::new(), ..token.clone() })?;
            Ok::<_, Problem>(token)
        })?;
        if !token.extras.is_empty() {
            self.record(Verb::End, format!("{}'s extra access", token.name), Some(&token));
        }
        self.access(id)
    }
}

pub(crate) fn views(token: &Token, sources: &[SourceRecord]) -> Vec<ExtraView> {
    let view = |Extra { wish, until }: &Extra| ExtraView {
        allows: keylend_policy::text::capitalised(&allows(wish, sources)),
        until: *until,
    };
    token.extras.iter().map(view).collect()
}

/// Completes "Let Claude …".
fn allows(Wish { tool, capability, source, adds_source, switches_on }: &Wish, sources: &[SourceRecord]) -> String {
    let known = sources.iter().find(|known| Some(&known.id) == source.as_ref());
    let title = known.map_or_else(|| "data that has been removed".into(), SourceRecord::title);
    let is_about_rows = !switches_on
        && [registry::RUN_QUERY, registry::APPLY_CHANGES].iter().any(|rules| *tool == format!("db_{}", rules.suffix));
    let place = source.as_ref().map(|_| format!(" (in {title} only)")).unwrap_or_default();
    let power = match capability {
        Some(capability) if is_about_rows => Some(format!("{}{place}", capability.explanation())),
        _ if *switches_on => Some(format!("use the tool “{tool}”, which you switched off{place}")),
        _ => capability.map(|_| format!("use the tool “{tool}”{place}")),
    };
    let all = if known.is_some_and(|source| source.engine().is_some()) { "every table of " } else { "" };
    let reach = adds_source.then(|| format!("use {all}{title} as it can its other data"));
    reveal(&Vec::from_iter(reach.into_iter().chain(power)).join(", and "))
}

/// Reads the state only once a line needs it.
pub(crate) struct Offers<'a> {
    owner: &'a Owner,
    known: OnceCell<(Routes, Vec<SourceRecord>)>,
}

impl<'a> Offers<'a> {
    pub const fn new(owner: &'a Owner) -> Self {
        Self { owner, known: OnceCell::new() }
    }

    /// An account is left out: its service holds each token to what it was minted with.
    fn known(&self) -> &(Routes, Vec<SourceRecord>) {
        self.known.get_or_init(|| {
            let mut sources = self.owner.state.read(|records| records.sources()).unwrap_or_default();
            sources.retain(|source| source.account().is_none());
            (self.owner.routes(), sources)
        })
    }

    /// The question to put to the owner, or else until when they have said yes.
    pub fn of(&self, entry: &Entry) -> (Option<String>, Option<Timestamp>) {
        let Some((token, wish)) = self.wish(entry) else { return (None, None) };
        match token.extras.iter().find(|extra| extra.wish == wish) {
            Some(extra) => (None, Some(extra.until)),
            None => {
                (Some(format!("For an hour, {} can {}.", reveal(&token.name), allows(&wish, &self.known().1))), None)
            }
        }
    }

    fn wish(&self, entry: &Entry) -> Option<(Token, Wish)> {
        let now = Timestamp::now();
        let is_unknown_database =
            entry.detail.as_ref().is_some_and(|detail| detail.starts_with("not_found: there is no database"));
        let was_refused = entry.outcome == Outcome::Refused || is_unknown_database;
        let token_id = entry
            .token_id
            .as_ref()
            .filter(|_| was_refused && !entry.is_test && now.duration_since(entry.at) < OFFERED_FOR)?;
        let token = self.owner.state.read(|records| records.token(token_id)).ok()??;
        let is_owners = matches!(token.kind, TokenKind::App { .. } | TokenKind::Pasted);
        (token.standing(now) == Standing::Live && is_owners).then_some(())?;

        let (routes, sources) = self.known();
        let (ids, capabilities) = (sources.iter().map(|source| source.id.clone()).collect(), Capabilities::DELEGABLE);
        let almighty = Token { capabilities, sources: ids, ..access::blank(String::new(), TokenKind::Pasted) };
        let view = View { token: almighty, sources: sources.clone(), loan: None };
        let (tool, intent) = routes.intent(&view, entry.tool.as_ref()?, entry.arguments.clone())?;
        // History keeps only the start of long arguments, which an insert often has.
        let Intent { needs, resource, .. } = intent.or_else(|| as_recorded(entry))?;
        let source = resource.as_deref().map(source_of);

        let is_beyond_lock = token.lock.is_some()
            && (tool.rules.scope == Scope::AllResources
                || (tool.rules.scope == Scope::OneResource && token.lock != resource));
        let names_nothing = tool.rules.scope == Scope::OneResource && source.is_none();
        // Making a database would add it to the token for good.
        (!is_beyond_lock && !names_nothing && tool.rules != registry::CREATE_DATABASE).then_some(())?;
        let for_tool = || tool.rules.needs.iter().next().filter(|_| !token.capabilities.overlaps(tool.rules.needs));
        let capability = needs.filter(|&needed| !token.capabilities.contains(needed)).or_else(for_tool);
        let adds_source = source.is_some_and(|id| !token.reaches(id));
        let switches_on = token.switched_off.contains(&tool.name);
        let is_lacking = capability.is_some() || adds_source || switches_on;
        let wish =
            Wish { tool: tool.name.clone(), capability, source: source.map(Into::into), adds_source, switches_on };
        is_lacking.then_some((token, wish))
    }
}

fn as_recorded(entry: &Entry) -> Option<Intent> {
    let named = entry.detail.as_ref()?.strip_prefix("capability_missing: this needs ")?.split(',').next()?;
    let needs = Capabilities::DELEGABLE.iter().find(|capability| capability.id() == named)?;
    Some(Intent { needs: Some(needs), resource: entry.source.clone(), effect: keylend_policy::Effect::Unknown })
}
