//! Sessions that are bound to a device's key. `docs/device-protocol.md` gives every format that is used here.

mod authority;
mod claims;
mod denial;
mod device;
mod keys;
pub mod signing;
mod trust;

pub use authority::Authority;
pub use claims::{Checked, Confirmation, Enrolling, Feed, Grant, Keyset, Revoked, Sealed, StepUp, Ticket, Verdict};
pub use denial::Denial;
pub use device::{Badge, Connection, Trouble};
pub use keys::{PublicKey, SecretKey, random_text};
pub use trust::Trust;

/// Before a grant, in `Authorization`.
pub const SCHEME: &str = "Klock";
