//! The secret form of a token, which is shown once and never stored.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

const DELEGATED: &str = "keylend_dt_";
const SESSION: &str = "keylend_st_";
/// Any service's delegated tokens have this after its name.
const DELEGATED_MARK: &str = "_dt_";
const SHORTEST_MASKED: usize = 20;

/// Redacted in `Debug`, and not `Serialize`, so that writing one out by accident does not compile.
#[derive(Debug)]
pub struct TokenSecret(SecretString);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SecretHash(pub [u8; 32]);

impl TokenSecret {
    pub fn new(random: [u8; 32]) -> Self {
        Self(format!("{DELEGATED}{}", URL_SAFE_NO_PAD.encode(random)).into())
    }

    pub fn for_session(random: [u8; 32]) -> Self {
        Self(format!("{SESSION}{}", URL_SAFE_NO_PAD.encode(random)).into())
    }

    /// Whether a Keylend, this one or another, issued it.
    pub fn is_keylends(text: &str) -> bool {
        text.starts_with(DELEGATED) || text.starts_with(SESSION)
    }

    /// Keylend's or prorm's.
    pub fn is_delegated(text: &str) -> bool {
        text.starts_with(DELEGATED) || text.starts_with("prorm_dt_")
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

/// Blanks anything shaped like a delegated token or a session, for text that is about to be stored.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    // Far quicker than the search below, and every call's arguments come this way.
    [DELEGATED_MARK, SESSION]
        .into_iter()
        .fold(text.into(), |text, mark| if text.contains(mark) { masked_after(mark, &text).into() } else { text })
}

fn masked_after(mark: &str, text: &str) -> String {
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(mark) {
        // The whole run is the body: random text may spell the mark again.
        let beyond = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        masked.extend([before, mark]);
        rest = after;
        if after.len() - beyond.len() >= SHORTEST_MASKED {
            masked.push('…');
            rest = beyond;
        }
    }
    masked + rest
}
