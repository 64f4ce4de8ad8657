//! Ed25519 keys, and the JWS that they sign.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};

use crate::Sealed;

const UNUSABLE: &str = "it is not an Ed25519 key in base64url";

/// Written as its 32 bytes in base64url.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey([u8; 32]);

/// Written as PKCS #8 in base64url. Not `Debug`, so that it stays out of logs.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SecretKey {
    pair: Arc<Ed25519KeyPair>,
    pkcs8: Vec<u8>,
    public: PublicKey,
}

/// 144 random bits.
pub fn random_text() -> Result<String, &'static str> {
    let mut random = [0; 18];
    aws_lc_rs::rand::fill(&mut random).map_err(|_| "the system has no source of randomness")?;
    Ok(URL_SAFE_NO_PAD.encode(random))
}

impl PublicKey {
    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        UnparsedPublicKey::new(&ED25519, &self.0).verify(message, signature).is_ok()
    }

    /// `None` unless this key signed it as a `T`. What its claims say is for the caller to judge.
    pub fn open<T: Sealed>(&self, jws: &str) -> Option<T> {
        let mut validation = Validation::new(Algorithm::EdDSA);
        (validation.validate_exp, validation.validate_aud) = (false, false);
        validation.required_spec_claims.clear();
        let key = DecodingKey::from_ed_components(&self.to_string()).ok()?;
        let opened = jsonwebtoken::decode::<T>(jws, &key, &validation).ok()?;
        (opened.header.typ.as_deref() == Some(T::TYPE)).then_some(opened.claims)
    }
}

impl SecretKey {
    pub fn generate() -> Result<Self, &'static str> {
        let pkcs8 = Ed25519KeyPair::generate().and_then(|pair| pair.to_pkcs8v1());
        Self::from_pkcs8(pkcs8.map_err(|_| "no key could be made")?.as_ref())
    }

    pub(crate) fn from_pkcs8(pkcs8: &[u8]) -> Result<Self, &'static str> {
        let pair = Ed25519KeyPair::from_pkcs8_maybe_unchecked(pkcs8).map_err(|_| UNUSABLE)?;
        let public = PublicKey(pair.public_key().as_ref().try_into().map_err(|_| UNUSABLE)?);
        Ok(Self { pair: Arc::new(pair), pkcs8: pkcs8.into(), public })
    }

    pub const fn public(&self) -> PublicKey {
        self.public
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Vec<u8> {
        self.pair.sign(message).as_ref().into()
    }

    /// A JWS whose `kid` is the public key itself.
    pub fn seal<T: Sealed>(&self, claims: &T) -> Result<String, &'static str> {
        let mut header = Header::new(Algorithm::EdDSA);
        (header.typ, header.kid) = (Some(T::TYPE.into()), Some(self.public.to_string()));
        jsonwebtoken::encode(&header, claims, &EncodingKey::from_ed_der(&self.pkcs8))
            .map_err(|_| "it could not be signed")
    }
}

impl FromStr for PublicKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        URL_SAFE_NO_PAD.decode(text.trim()).ok().and_then(|bytes| bytes.try_into().ok()).map(Self).ok_or(UNUSABLE)
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&URL_SAFE_NO_PAD.encode(self.0))
    }
}

impl TryFrom<String> for PublicKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for SecretKey {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::from_pkcs8(&URL_SAFE_NO_PAD.decode(text).map_err(|_| UNUSABLE)?)
    }
}

impl From<SecretKey> for String {
    fn from(key: SecretKey) -> Self {
        URL_SAFE_NO_PAD.encode(key.pkcs8)
    }
}
