//! What the owner has allowed for a short while, beyond a token's own terms.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::token::source_of;
use crate::{Capabilities, Capability, Token};

pub const EXTRA_LASTS: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extra {
    pub wish: Wish,
    pub until: Timestamp,
}

/// What one refused call lacked. It never takes away the need for an approval.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wish {
    /// Its listed name. The capability holds for this tool alone.
    pub tool: String,
    pub capability: Option<Capability>,
    /// The id of the only source on which that is so. Absent for a tool that names none.
    pub source: Option<String>,
    /// The token did not reach that source, and does meanwhile.
    pub adds_source: bool,
    /// The tool was switched off, and is on meanwhile.
    pub switches_on: bool,
}

impl Token {
    /// This token, as it stands for that tool on any source.
    pub fn for_tool(&self, tool: &str) -> Cow<'_, Self> {
        self.widened(|wish| wish.tool == tool)
    }

    /// This token, as it stands for one call.
    pub fn for_call(&self, tool: &str, resource: Option<&str>) -> Cow<'_, Self> {
        self.widened(|wish| wish.tool == tool && wish.source.as_deref() == resource.map(source_of))
    }

    fn widened(&self, applies: impl Fn(&Wish) -> bool) -> Cow<'_, Self> {
        let mut token = Cow::Borrowed(self);
        for Wish { tool, capability, switches_on, .. } in
            self.extras.iter().map(|extra| &extra.wish).filter(|wish| applies(wish))
        {
            let token = token.to_mut();
            token.capabilities =
                token.capabilities.with(Capabilities::of(capability.as_slice()).within(token.kind.ceiling()));
            token.switched_off.retain(|off| !(*switches_on && off == tool));
        }
        token
    }
}
