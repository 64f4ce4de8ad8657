//! The quick picks.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Capabilities, Capability};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export)]
pub enum Preset {
    Docs,
    #[default]
    Read,
    Write,
}

impl Preset {
    pub const ALL: [Self; 3] = [Self::Docs, Self::Read, Self::Write];

    pub const fn capabilities(self) -> Capabilities {
        use Capability::{AccountRead, CatalogRead, DataRead, DataWrite, DocsRead, ResourceRead};
        match self {
            Self::Docs => Capabilities::of(&[DocsRead, CatalogRead]),
            Self::Read => Self::Docs.capabilities().with(Capabilities::of(&[AccountRead, ResourceRead, DataRead])),
            Self::Write => Self::Read.capabilities().with(Capabilities::of(&[DataWrite])),
        }
    }

    /// The quick pick that is exactly these capabilities, if there is one.
    pub fn matching(capabilities: Capabilities) -> Option<Self> {
        Self::ALL.into_iter().find(|preset| preset.capabilities() == capabilities)
    }

    pub const fn title(self) -> &'static str {
        match self {
            Self::Docs => "Docs only",
            Self::Read => "Read my data",
            Self::Write => "Read and write data",
        }
    }

    pub const fn explanation(self) -> &'static str {
        match self {
            Self::Docs => "It can read the documents that you choose, and none of your other data.",
            Self::Read => "It can look, but can't change anything.",
            Self::Write => "It can look and add. Changing or deleting asks you first.",
        }
    }
}

impl FromStr for Preset {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "docs" => Ok(Self::Docs),
            "read" => Ok(Self::Read),
            "write" => Ok(Self::Write),
            _ => Err("choose docs, read or write"),
        }
    }
}
