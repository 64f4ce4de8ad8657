//! History, as sentences.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use keylend_policy::text::{grouped, listed, reveal};
use keylend_policy::{Deed, Token, Verb};
use keylend_store::{Activity, Entry, EntryId, Outcome, Sought, SourceRecord, StoreError};

use crate::extras::Offers;
use crate::{HistoryFilter, HistoryItem, HistoryLine, HistoryPage, Owner, Problem, ReadRun};

/// For one page, so that it comes as quickly after a million reads in a row.
const MOST_FOLDED: u32 = 5000;

impl Owner {
    /// Newest first, with nothing folded.
    pub fn history(
        &self,
        filter: &HistoryFilter,
        before: Option<EntryId>,
        limit: u32,
    ) -> Result<Vec<HistoryItem>, Problem> {
        let entries = self.activity()?.find(&self.sought(filter)?, before, limit)?;
        let offers = Offers::new(self);
        Ok(entries.into_iter().map(|(id, entry)| self.item(id, entry, &offers)).collect())
    }

    /// Up to `limit` lines, with each run of reads folded into one. It may have fewer and still not be the last.
    pub fn history_page(
        &self,
        filter: &HistoryFilter,
        before: Option<EntryId>,
        limit: u32,
    ) -> Result<HistoryPage, Problem> {
        let (mut runs, mut next, mut seen, zone) = (Vec::<Run>::new(), None, 0, TimeZone::system());
        self.activity()?.each(&self.sought(filter)?, before, |id, entry| {
            seen += 1;
            let is_taken = seen <= MOST_FOLDED && runs.last_mut().is_some_and(|run| run.take(&entry, &zone));
            if !is_taken && (seen > MOST_FOLDED || runs.len() >= limit as usize) {
                next = Some(id + 1);
                return ControlFlow::Break(());
            }
            if !is_taken {
                runs.push(Run {
                    id,
                    count: 1,
                    since: entry.at,
                    sources: BTreeSet::from([entry.source.clone()]),
                    newest: entry,
                });
            }
            ControlFlow::Continue(())
        })?;
        let (offers, sources) = (Offers::new(self), self.state.read(|records| records.sources()).unwrap_or_default());
        let line = |run: Run| HistoryLine { run: run.folded(&sources), item: self.item(run.id, run.newest, &offers) };
        Ok(HistoryPage { lines: runs.into_iter().map(line).collect(), next })
    }

    /// Lets go of what is too old, and readies the rest to be searched. After very many calls this takes seconds.
    pub fn tend_history(&self) -> Result<(), Problem> {
        // One of its own, so that History can be shown meanwhile.
        let activity = Activity::open(self.state.home())?;
        activity.thin(Timestamp::now())?;
        Ok(activity.index()?)
    }

    pub(crate) fn sought(
        &self,
        HistoryFilter { asker, source, outcome, search }: &HistoryFilter,
    ) -> Result<Sought, Problem> {
        let source = source.as_ref().map(|name| self.source_of_kind(name, "", |_| true)).transpose()?;
        Ok(Sought {
            asker: asker.clone(),
            source: source.map(|source| source.id),
            outcome: *outcome,
            words: search.clone(),
        })
    }

    fn item(&self, id: EntryId, entry: Entry, offers: &Offers<'_>) -> HistoryItem {
        let (offer, allowed_until) = offers.of(&entry);
        HistoryItem { undo: self.undo_standing(id, &entry), offer, allowed_until, ..plain_item(id, entry) }
    }

    pub(crate) fn activity(&self) -> Result<&Activity, StoreError> {
        if let Some(activity) = self.activity.get() {
            return Ok(activity);
        }
        let opened = Activity::open(self.state.home())?;
        Ok(self.activity.get_or_init(|| opened))
    }

    /// What the owner did stands, whether or not it can be recorded.
    pub(crate) fn record(&self, verb: Verb, object: String, token: Option<&Token>) {
        self.append(Entry::by_owner(Deed::new(verb, object), token.map(|token| token.id.clone()), Timestamp::now()));
    }

    pub(crate) fn append(&self, entry: Entry) {
        if let Err(error) = self.activity().and_then(|activity| activity.append(&[entry])) {
            tracing::warn!("That is missing from History. {error}");
        }
    }
}

struct Run {
    id: EntryId,
    newest: Entry,
    count: u32,
    since: Timestamp,
    sources: BTreeSet<Option<String>>,
}

impl Run {
    fn take(&mut self, entry: &Entry, zone: &TimeZone) -> bool {
        let kind = |entry: &Entry| {
            let day = entry.at.to_zoned_datetime(zone.clone()).date();
            (entry.is_read && entry.outcome == Outcome::Done && entry.asker.is_some()).then_some((day, entry.is_test))
        };
        let belongs =
            entry.token_id == self.newest.token_id && kind(entry).is_some_and(|own| Some(own) == kind(&self.newest));
        if belongs {
            (self.count, self.since) = (self.count + 1, entry.at);
            self.sources.insert(entry.source.clone());
        }
        belongs
    }

    fn folded(&self, sources: &[SourceRecord]) -> Option<ReadRun> {
        let read = sources.iter().filter(|source| self.sources.contains(&Some(source.id.clone())));
        let from = Some(listed(read.map(SourceRecord::title))).filter(|titles| !titles.is_empty());
        let from = from.map(|titles| format!(" in {titles}")).unwrap_or_default();
        let sentence =
            reveal(&format!("{} looked things up{from} {} times.", who(&self.newest), grouped(self.count.into())));
        (self.count > 1).then_some(ReadRun { count: self.count, since: self.since, sentence })
    }
}

/// With nothing to be done about it.
pub(crate) fn plain_item(id: EntryId, entry: Entry) -> HistoryItem {
    let shown = |text: Option<String>| text.as_deref().map(reveal);
    HistoryItem {
        id,
        undo: None,
        offer: None,
        allowed_until: None,
        at: entry.at,
        sentence: reveal(&sentence(&entry)),
        outcome: entry.outcome,
        by_owner: entry.asker.is_none(),
        token_id: entry.token_id,
        tool: shown(entry.tool),
        arguments: shown(entry.arguments),
        detail: shown(entry.detail),
    }
}

fn who(entry: &Entry) -> String {
    match &entry.asker {
        Some(name) if entry.is_test => format!("A test of {name}'s connection"),
        Some(name) => name.clone(),
        None => "You".to_owned(),
    }
}

fn sentence(entry: &Entry) -> String {
    let (who, act) = (who(entry), entry.deed.present());
    let (you, your) = entry.answered_by.as_ref().map_or(("You", "your".into()), |name| (name, format!("{name}'s")));
    match (entry.outcome, entry.approved) {
        (Outcome::Done, _) => format!("{who} {}.", entry.deed.past()),
        (Outcome::Approved, _) => format!("{who} {}, with {your} approval.", entry.deed.past()),
        (Outcome::Waiting, false) => format!("{who} is asking to {act}."),
        (Outcome::Waiting, true) => format!("{you} let {who} {act}. It isn't done yet."),
        (Outcome::Running, _) => format!("{who} has started to {act}."),
        (Outcome::Declined, _) => format!("{you} didn't let {who} {act}."),
        (Outcome::Unknown, _) if entry.detail.is_some() => {
            format!("{who} tried to {act}, and no clear answer came: outcome unknown.")
        }
        (Outcome::Unknown, _) => format!("{who} had started to {act} when Keylend was stopped: outcome unknown."),
        (Outcome::Failed, true) if entry.deed.verb == Verb::Run => {
            format!("{you} let {who} {act}, but it didn't work.")
        }
        (Outcome::Refused | Outcome::Failed | Outcome::Withdrawn | Outcome::Unanswered, true) => {
            format!("{you} let {who} {act}, but it wasn't done.")
        }
        (Outcome::Refused, false) => format!("{who} tried to {act}, and Keylend refused."),
        (Outcome::Failed, false) => format!("{who} tried to {act}, but it didn't work."),
        (Outcome::Withdrawn, false) => format!("{who} asked to {act}, then withdrew. Nothing was done."),
        (Outcome::Unanswered, false)
            if entry.detail.as_ref().is_some_and(|why| why.starts_with("approval_unavailable")) =>
        {
            format!("{who} asked to {act}, but Keylend's window wasn't there to ask you. Nothing was done.")
        }
        (Outcome::Unanswered, false) => format!("{who} asked to {act}, but got no answer. Nothing was done."),
    }
}
