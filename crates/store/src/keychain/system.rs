//! The keychains of macOS and Windows.

use keyring::{Entry, Result};

use super::SERVICE;
use super::pieces::Shelf;

pub(super) struct System;

impl Shelf for System {
    /// Windows holds 2,560 bytes of UTF-16 in an entry, which is less than some sign-ins need.
    const LONGEST: usize = if cfg!(windows) { 1200 } else { usize::MAX };

    fn get(&self, key: &str) -> Result<String> {
        Entry::new(SERVICE, key)?.get_password()
    }

    fn set(&self, key: &str, text: &str) -> Result<()> {
        Entry::new(SERVICE, key)?.set_password(text)
    }

    fn remove(&self, key: &str) -> Result<()> {
        Entry::new(SERVICE, key)?.delete_credential()
    }
}
