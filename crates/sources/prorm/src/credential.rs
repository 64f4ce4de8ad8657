//! A token, together with the only addresses to which it may be sent.

use keylend_policy::TokenSecret;
use keylend_policy::text::is_invisible;
use keylend_store::Home;
use keylend_store::keychain::{self, KeychainError, off_thread};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Addresses, BadInput, Fault};

const LONGEST: usize = 8192;

#[derive(Clone, Debug)]
pub struct Credential {
    secret: SecretString,
    pub addresses: Addresses,
}

/// The addresses are kept with the secret, so that editing Keylend's state can't redirect it.
#[derive(Serialize, Deserialize)]
struct Stored {
    token: String,
    api: String,
    mcp: String,
}

impl Credential {
    /// Spaces, quotes and a header's words that were copied along with the token do no harm.
    pub fn pasted(text: &str, addresses: Addresses) -> Result<Self, BadInput> {
        let mut token = unwrapped(text);
        for label in ["PRORM_TOKEN=", "Authorization:", "Bearer "] {
            token = unwrapped(without_label(token, label).unwrap_or(token));
        }
        let is_token_character = |c: char| c.is_ascii_alphanumeric() || "-._~+/=".contains(c);
        let mistake = if token.is_empty() {
            "The prorm token is empty."
        } else if without_label(token, "Klock ").is_some() {
            "That is a klock sign-in, whose format prorm has not published. Use a console, CLI or delegated token."
        } else if TokenSecret::is_keylends(token) && addresses.is_prorms_own() {
            "That token is for a Keylend server, so it needs that server's address."
        } else if token.len() > LONGEST || !token.chars().all(is_token_character) {
            "That doesn't look like a prorm token. Copy it again, whole and with nothing else."
        } else {
            return Ok(Self { secret: token.into(), addresses });
        };
        Err(BadInput(mistake.into()))
    }

    /// `None` when `PRORM_TOKEN` is not set at all.
    pub fn from_environment() -> Option<Result<Self, BadInput>> {
        let token = std::env::var_os("PRORM_TOKEN")?;
        let credential =
            Addresses::from_environment().and_then(|addresses| Self::pasted(&token.to_string_lossy(), addresses));
        Some(credential.map_err(|mistake| BadInput(format!("PRORM_TOKEN can't be used. {mistake}"))))
    }

    pub fn is_delegated(&self) -> bool {
        TokenSecret::is_delegated(self.expose())
    }

    /// Told from the token, which the owner gave, and never from what a server says of itself.
    pub fn is_keylends(&self) -> bool {
        TokenSecret::is_keylends(self.expose())
    }

    pub fn expose(&self) -> &str {
        self.secret.expose_secret()
    }

    /// Stands for it in files.
    pub(crate) fn digest(&self) -> String {
        hex::encode(Sha256::new_with_prefix(self.addresses.api_origin()).chain_update(self.expose()).finalize())
    }

    pub async fn load(key: &str) -> Result<Self, Fault> {
        let key = key.to_owned();
        let text = off_thread(move || keychain::read(&key)).await.map_err(Fault::Keychain)?;
        let credential = serde_json::from_str(text.expose_secret()).ok().and_then(|Stored { token, api, mcp }| {
            Self::pasted(&token, Addresses::new(Some(&api), Some(&mcp)).ok()?).ok()
        });
        credential.ok_or(Fault::Keychain(KeychainError::NoEntry))
    }

    pub async fn store(&self, home: &Home, key: &str) -> Result<(), Fault> {
        let stored =
            Stored { token: self.expose().into(), api: self.addresses.api_origin(), mcp: self.addresses.mcp_origin() };
        let (home, key, text) = (home.clone(), key.to_owned(), serde_json::to_string(&stored).unwrap_or_default());
        off_thread(move || keychain::write(&home, &key, text.into())).await.map_err(Fault::Keychain)
    }

    pub async fn erase(key: &str) -> Result<(), Fault> {
        let key = key.to_owned();
        off_thread(move || keychain::delete(&key)).await.map_err(Fault::Keychain)
    }
}

fn unwrapped(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c) || "\"'`“”‘’<>,".contains(c))
}

fn without_label<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_at_checked(label.len()).filter(|(start, _)| start.eq_ignore_ascii_case(label)).map(|(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pasted(text: &str) -> Result<Credential, BadInput> {
        Credential::pasted(text, Addresses::new(Some("http://127.0.0.1:1"), None).unwrap())
    }

    #[test]
    fn copying_does_no_harm() {
        for text in [
            "a.b-c",
            "\u{FEFF} a.b-c\r\n",
            "“Bearer a.b-c”",
            "\"Authorization: bearer  a.b-c\",",
            "PRORM_TOKEN='a.b-c'",
        ] {
            assert_eq!(pasted(text).unwrap().expose(), "a.b-c", "{text}");
        }
    }

    #[test]
    fn what_is_not_a_token_is_refused_without_being_repeated() {
        for text in [" ", "secret\r\nHost: x", "Klock secret", "prorm_dt_secret…"] {
            assert!(!pasted(text).unwrap_err().to_string().contains("secret"), "{text}");
        }
        assert!(Credential::pasted("keylend_dt_secret", Addresses::new(None, None).unwrap()).is_err());
        assert!(!format!("{:?}", pasted("hunter2").unwrap()).contains("hunter2"));
    }
}
