//! The secret form of a token, which is shown once and never stored.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

const PREFIX: &str = "keylend_dt_";
const DELEGATED_MARK: &str = "_dt_";
const SHORTEST_MASKED: usize = 20;

/// Redacted in `Debug`, and not `Serialize`, so that writing one out by accident does not compile.
#[derive(Debug)]
pub struct TokenSecret(SecretString);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SecretHash(pub [u8; 32]);

impl TokenSecret {
    pub fn new(random: [u8; 32]) -> Self {
        Self(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(random)).into())
    }

    /// Spaces picked up in copying do no harm.
    pub fn pasted(text: &str) -> Self {
        Self(text.trim().into())
    }

    pub fn hash(&self) -> SecretHash {
        SecretHash(Sha256::digest(self.expose()).into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

/// Blanks anything shaped like a delegated token, for text that is about to be stored.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    // Far quicker than the search below, and every call's arguments come this way.
    if !text.contains(DELEGATED_MARK) {
        return text.into();
    }
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(DELEGATED_MARK) {
        // The whole run is the body: random text may spell the mark again.
        let beyond = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        masked.extend([before, DELEGATED_MARK]);
        rest = after;
        if after.len() - beyond.len() >= SHORTEST_MASKED {
            masked.push('…');
            rest = beyond;
        }
    }
    (masked + rest).into()
}
