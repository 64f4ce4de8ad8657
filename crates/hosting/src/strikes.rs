//! Counting failed sign-ins, by the address that they come from.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use parking_lot::Mutex;

use crate::answers::Refused;
use crate::listening::{Peer, network_of};

const MOST: u32 = 60;
const PERIOD: Duration = Duration::from_secs(60);
const MOST_ADDRESSES: usize = 10_000;

#[derive(Default)]
pub(crate) struct Strikes(Mutex<HashMap<IpAddr, (Instant, u32)>>);

impl Strikes {
    pub fn check(&self, address: IpAddr) -> Result<(), Refused> {
        match self.0.lock().get(&network_of(address)) {
            Some((since, count)) if *count >= MOST && since.elapsed() < PERIOD => Err(Refused::new(
                StatusCode::TOO_MANY_REQUESTS,
                "too_many_attempts",
                format!("{MOST} sign-ins from this address have failed within a minute. Wait for a minute."),
            )),
            _ => Ok(()),
        }
    }

    /// Counts a failed sign-in, and gives the answer to it.
    pub fn count(&self, Peer { address }: Peer, refusal: Refused) -> Refused {
        let is_over = self.check(address).err();
        self.add(address);
        is_over.unwrap_or(refusal)
    }

    pub fn add(&self, address: IpAddr) {
        let mut counts = self.0.lock();
        if counts.len() >= MOST_ADDRESSES {
            counts.retain(|_, (since, count)| since.elapsed() < PERIOD && *count >= MOST);
            // So that a flood from everywhere can't fill the memory.
            if counts.len() >= MOST_ADDRESSES / 2 {
                counts.clear();
            }
        }
        let (since, count) = counts.entry(network_of(address)).or_insert((Instant::now(), 0));
        if since.elapsed() >= PERIOD {
            (*since, *count) = (Instant::now(), 0);
        }
        *count += 1;
    }
}
