//! The computer that a session is bound to.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Capabilities, Capability};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    pub id: String,
    /// Its person may answer the server's requests for approval.
    pub approves: bool,
    /// When its ticket runs out.
    pub enrol_by: Timestamp,
    /// Absent until that ticket has been redeemed.
    pub keys: Option<DeviceKeys>,
    pub stepped_up_at: Option<Timestamp>,
    /// The device itself was revoked, and not only its session.
    pub is_revoked: bool,
}

/// Both are public, in base64url.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeviceKeys {
    pub signing: String,
    pub approval: String,
    /// What the computer calls itself.
    pub computer: String,
}

impl Device {
    pub const TICKET_LASTS: SignedDuration = SignedDuration::from_mins(15);
    pub const STEP_UP_LASTS: SignedDuration = SignedDuration::from_mins(10);
    /// Those that only tools which need a step-up have any use for.
    pub const DORMANT: Capabilities = Capabilities::of(&[Capability::DeviceManage, Capability::AccessRuleWrite]);

    /// When the step-up that is in force ends. Setting the clock back does not stretch it.
    pub fn stepped_up_until(&self, now: Timestamp) -> Option<Timestamp> {
        let at = self
            .stepped_up_at
            .filter(|at| (SignedDuration::ZERO..Self::STEP_UP_LASTS).contains(&now.duration_since(*at)))?;
        at.checked_add(Self::STEP_UP_LASTS).ok()
    }
}
