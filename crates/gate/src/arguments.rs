//! A call's arguments. They stay raw JSON, so that what a person approves is what the source gets.

use keylend_policy::text::{counted, reveal, reveal_lines, shorten};
use keylend_wire::{Members, canonical, check_strictly, each_value};
use serde::Deserialize;

use crate::{Argument, Failure};

const MOST_SHOWN: usize = 2000;
/// A value may be a whole file, so this is shared among them. Each still gets its start.
const MOST_CHARACTERS_SHOWN: usize = 500_000;
const LEAST_SHOWN_OF_EACH: usize = 2000;

/// A JSON object with no repeated key and a bounded depth.
#[derive(Debug)]
pub struct Arguments(String);

impl Arguments {
    /// Also returns the value of `confirm_key`, which the source never sees.
    pub(crate) fn check(raw: Option<String>, confirm_key: Option<&str>) -> Result<(Self, Option<String>), Failure> {
        let raw = raw.unwrap_or_else(|| "{}".into());
        if !raw.starts_with('{') {
            return Err(Failure::invalid("arguments must be an object."));
        }
        let has_confirm = check_strictly(&raw, confirm_key).map_err(invalid)?;
        let Some(confirm_key) = confirm_key.filter(|_| has_confirm) else { return Ok((Self(raw), None)) };

        let mut members: Members<'_> = serde_json::from_str(&raw).map_err(invalid)?;
        // Some models fill every declared argument, with "" or null for those they have no use for.
        let ticket =
            members.take(confirm_key).map(|text| serde_json::from_str(&text).unwrap_or(Some(text.to_string())));
        Ok((Self(members.json()), ticket.flatten().filter(|ticket| !ticket.is_empty())))
    }

    pub(crate) fn without(self, (holder, key): &(&str, String)) -> Self {
        let members = Members::of(&self.0).unwrap_or_default();
        let Some(mut inner) = members.object(holder).filter(|inner| inner.get(key).is_some()) else { return self };
        inner.take(key);
        Self(members.clone().with(*holder, inner.json()).json())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Failure> {
        serde_json::from_str(self.as_str()).map_err(invalid)
    }

    /// The same for arguments that differ only in spacing, escapes or key order, as a model's repeat may.
    pub(crate) fn canonical(&self) -> String {
        canonical(&self.0)
    }

    /// Every value, for the approval window.
    pub(crate) fn listed(&self) -> Vec<Argument> {
        let (mut shown, mut left_out, mut room) = (Vec::new(), 0, MOST_CHARACTERS_SHOWN);
        each_value(&self.0, "", &mut |path, value| {
            if shown.len() < MOST_SHOWN {
                let value = shorten(value, room.max(LEAST_SHOWN_OF_EACH));
                room = room.saturating_sub(value.chars().count());
                shown.push(Argument { path: reveal(path), value: reveal_lines(&value) });
            } else {
                left_out += 1;
            }
        });
        if left_out > 0 {
            shown.push(Argument {
                path: "…".into(),
                value: format!("{}, too many to show", counted(left_out, "more value")),
            });
        }
        shown
    }
}

fn invalid(error: serde_json::Error) -> Failure {
    let message = error.to_string();
    // The position is within text that the model never saw as such.
    Failure::invalid(format!("{}.", message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause)))
}
