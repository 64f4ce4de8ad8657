//! Keylend's rules, as pure functions. Nothing here does I/O or reads a clock: time is passed in.

mod capability;
mod deed;
mod device;
mod extra;
mod launch;
mod preset;
mod refusal;
pub mod registry;
pub mod rows;
mod secret;
mod shown;
mod terms;
pub mod text;
mod ticket;
mod token;
mod tool_kind;
mod verdict;

pub use capability::{Capabilities, Capability, CapabilityError};
pub use deed::{Deed, Verb};
pub use device::{Device, DeviceKeys};
pub use extra::{EXTRA_LASTS, Extra, Wish};
pub use launch::{Launch, Setting, mask_credentials};
pub use preset::Preset;
pub use refusal::{Ended, Refusal};
pub use secret::{SecretHash, TokenSecret, mask_secrets};
pub use shown::Shown;
pub use terms::{InvalidTerms, Lifetime, checked_name};
pub use ticket::{Ticket, TicketKey, approval_is_fresh};
pub use token::{Standing, Token, TokenKind, source_of};
pub use tool_kind::ToolKind;
pub use verdict::{Effect, Intent, Verdict, decide, is_listed};
