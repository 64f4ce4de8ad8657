//! Names for requests that are waiting on a person, and how long that person's approval lasts.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;

const WINDOW_SECONDS: i64 = 120;
const TICKET_BYTES: usize = 24;

/// Made afresh by each process and never stored, so no ticket outlives the gate that issued it.
pub struct TicketKey(Hmac<Sha256>);

/// Names one waiting request. Holding it approves nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket(String);

impl TicketKey {
    pub fn new(random: [u8; 64]) -> Self {
        Self(Hmac::new(&random.into()))
    }

    pub fn ticket(&self, token_id: &str, tool: &str, arguments: &str, nonce: &[u8]) -> Ticket {
        let mut mac = self.0.clone();
        for part in [token_id.as_bytes(), tool.as_bytes(), arguments.as_bytes(), nonce] {
            // The length keeps ("ab", "c") apart from ("a", "bc").
            mac.update(&(part.len() as u64).to_be_bytes());
            mac.update(part);
        }
        let tag: Vec<u8> = mac.finalize().into_bytes().into_iter().take(TICKET_BYTES).collect();
        Ticket(URL_SAFE_NO_PAD.encode(tag))
    }
}

impl Ticket {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// An approval is good in the two-minute window in which it was given, and in the next.
pub fn approval_is_fresh(approved_at: Timestamp, now: Timestamp) -> bool {
    let window = |at: Timestamp| at.as_second().div_euclid(WINDOW_SECONDS);
    matches!(window(now) - window(approved_at), 0 | 1)
}
