//! History, as sentences.

use jiff::Timestamp;
use keylend_policy::text::reveal;
use keylend_policy::{Deed, Token, Verb};
use keylend_store::{Activity, Entry, EntryId, Outcome, StoreError};

use crate::{HistoryItem, Owner, Problem, UndoStanding};

impl Owner {
    /// Newest first.
    pub fn history(
        &self,
        before: Option<EntryId>,
        limit: u32,
        token_id: Option<&str>,
    ) -> Result<Vec<HistoryItem>, Problem> {
        let page = self.activity()?.page(before, limit, token_id)?.into_iter();
        Ok(page.map(|(id, entry)| item(id, self.undo_standing(id, &entry), entry)).collect())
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
        let entry = Entry::by_owner(Deed::new(verb, object), token.map(|token| token.id.clone()), Timestamp::now());
        if let Err(error) = self.activity().and_then(|activity| activity.append(&[entry])) {
            tracing::warn!("That is missing from History. {error}");
        }
    }
}

fn item(id: EntryId, undo: Option<UndoStanding>, entry: Entry) -> HistoryItem {
    let shown = |text: Option<String>| text.as_deref().map(reveal);
    HistoryItem {
        id,
        undo,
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

fn sentence(entry: &Entry) -> String {
    let who = match &entry.asker {
        Some(name) if entry.is_test => format!("A test of {name}'s connection"),
        Some(name) => name.clone(),
        None => "You".to_owned(),
    };
    let act = entry.deed.present();
    match (entry.outcome, entry.approved) {
        (Outcome::Done, _) => format!("{who} {}.", entry.deed.past()),
        (Outcome::Approved, _) => format!("{who} {}, with your approval.", entry.deed.past()),
        (Outcome::Waiting, false) => format!("{who} is asking to {act}."),
        (Outcome::Waiting, true) => format!("You let {who} {act}. It isn't done yet."),
        (Outcome::Running, _) => format!("{who} has started to {act}."),
        (Outcome::Declined, _) => format!("You didn't let {who} {act}."),
        (Outcome::Unknown, _) if entry.detail.is_some() => {
            format!("{who} tried to {act}, and no clear answer came: outcome unknown.")
        }
        (Outcome::Unknown, _) => format!("{who} had started to {act} when Keylend was stopped: outcome unknown."),
        (Outcome::Failed, true) if entry.deed.verb == Verb::Run => format!("You let {who} {act}, but it didn't work."),
        (Outcome::Refused | Outcome::Failed | Outcome::Withdrawn | Outcome::Unanswered, true) => {
            format!("You let {who} {act}, but it wasn't done.")
        }
        (Outcome::Refused, false) => format!("{who} tried to {act}, and Keylend refused."),
        (Outcome::Failed, false) => format!("{who} tried to {act}, but it didn't work."),
        (Outcome::Withdrawn, false) => format!("{who} asked to {act}, then withdrew. Nothing was done."),
        (Outcome::Unanswered, false) => format!("{who} asked to {act}, but got no answer. Nothing was done."),
    }
}
