//! `list` and `events`, a page at a time.

use std::ops::ControlFlow;

use keylend_kernel::{Event, Value};
use serde::{Deserialize, Serialize};

use crate::books::Selection;
use crate::call::{Input, must_be};
use crate::{Books, Refusal};

pub(crate) const PAGE: i64 = 1000;
pub(crate) const LONGEST_PAGE: i64 = 10_000;
/// A page is given twice in a reply, and MCP clients drop a connection at 10 MiB.
const LARGEST_PAGE: usize = 1 << 20;

/// With `items` alone when they are all that there is.
#[derive(Debug, Serialize)]
pub struct Page<T, Cursor> {
    pub items: Vec<T>,
    /// What to give as `after` for the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Cursor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<i64>,
}

impl Books<'_> {
    /// `states` are those that the entity has.
    pub fn list(&self, entity: &str, input: &Value, states: &[&str]) -> Result<Page<String, String>, Refusal> {
        let input = Input::of(Some(input), "the input")?;
        let (state, prefix, after) = (input.filter("state")?, input.filter("prefix")?, input.filter("after")?);
        if state.as_deref().is_some_and(|state| !states.contains(&state)) {
            return Err(must_be("state", &format!("one of {}", states.join(", "))));
        }
        let all =
            Selection { entity, state: state.as_deref(), prefix: prefix.as_deref().unwrap_or_default(), after: "" };
        let limit = input.whole("limit", 1, LONGEST_PAGE)?.unwrap_or(PAGE);
        let mut items = self.ids(Selection { after: after.as_deref().unwrap_or_default(), ..all }, limit + 1)?;
        let (found, mut size) = (items.len(), 0);
        items.truncate(limit.try_into().unwrap_or_default());
        items.retain(|id| {
            size += id.len();
            size <= LARGEST_PAGE
        });
        let next = items.last().filter(|_| found > items.len()).cloned();
        // Counted for the first page alone, or reading them all would take a time that grows with their square.
        let total = (next.is_some() && after.is_none()).then(|| self.count(all)).transpose()?;
        Ok(Page { items, next, total })
    }

    /// Oldest first. One revision's events are never split between pages.
    pub fn events(&self, entity: &str, input: &Value) -> Result<Page<Event, i64>, Refusal> {
        #[derive(Deserialize)]
        struct Decided {
            revision: i64,
            events: Vec<Event>,
        }
        let input = Input::of(Some(input), "the input")?;
        let (id, after) = (input.text("id")?, input.whole("after", 0, i64::MAX)?.unwrap_or(0));
        let (mut page, mut size) = (Page { items: Vec::new(), next: None, total: None }, 0);
        self.existing(entity, &id)?;
        self.each_decision((entity, &id), after, |json| {
            let Decided { revision, events } = serde_json::from_str(json)?;
            size += if events.is_empty() { 0 } else { json.len() };
            if !events.is_empty()
                && !page.items.is_empty()
                && (page.items.len() >= PAGE as usize || size > LARGEST_PAGE)
            {
                page.next = Some(revision - 1);
                return Ok(ControlFlow::Break(()));
            }
            page.items.extend(events);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(page)
    }
}
