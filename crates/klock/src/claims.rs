//! What is signed, and what is sent to enrol. Times are seconds since 1970.

use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use keylend_policy::text::is_invisible;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::PublicKey;

const TICKET: &str = "keylend_enrol_";

/// The claims of one kind of JWS. Its `typ` keeps it from being taken for another kind.
pub trait Sealed: Serialize + DeserializeOwned + Clone {
    const TYPE: &str;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub iss: PublicKey,
    pub aud: Vec<String>,
    /// The person's name.
    pub sub: String,
    pub sid: String,
    pub did: String,
    pub cnf: Confirmation,
    pub caps: Vec<String>,
    pub dormant: Vec<String>,
    pub approves: bool,
    pub iat: i64,
    pub exp: i64,
    pub check_in_by: i64,
}

/// RFC 7800's way of naming the key that has to sign.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Confirmation {
    pub jwk: Jwk,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Jwk {
    kty: String,
    crv: String,
    pub kid: String,
    pub x: PublicKey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Keyset {
    pub seq: u64,
    pub keys: Vec<Jwk>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feed {
    pub iat: i64,
    /// It holds what came after `since`, up to `seq`.
    pub since: i64,
    pub seq: i64,
    pub revoked: Vec<Revoked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Revoked {
    Session(String),
    Device(String),
    /// A bearer's SHA-256, in base64url.
    Token(String),
}

/// A person's answer to one request for approval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub sid: String,
    pub digest: String,
    pub approve: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepUp {
    pub sid: String,
    pub iat: i64,
    pub jti: String,
}

impl Sealed for Grant {
    const TYPE: &str = "klock-grant+jwt";
}

impl Sealed for Keyset {
    const TYPE: &str = "klock-keyset+jwt";
}

impl Sealed for Feed {
    const TYPE: &str = "klock-feed+jwt";
}

impl Sealed for Verdict {
    const TYPE: &str = "klock-answer+jwt";
}

impl Sealed for StepUp {
    const TYPE: &str = "klock-step-up+jwt";
}

impl Revoked {
    pub fn token(sha256: [u8; 32]) -> Self {
        Self::Token(URL_SAFE_NO_PAD.encode(sha256))
    }
}

impl From<PublicKey> for Jwk {
    fn from(x: PublicKey) -> Self {
        Self { kty: "OKP".into(), crv: "Ed25519".into(), kid: x.to_string(), x }
    }
}

/// Not `Debug`, since it holds a secret.
#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub url: String,
    pub root: PublicKey,
    pub secret: String,
}

impl Ticket {
    pub fn written(&self) -> String {
        [TICKET, &URL_SAFE_NO_PAD.encode(serde_json::to_vec(self).unwrap_or_default())].concat()
    }
}

/// Line breaks and quotes that a mail or a chat put in do no harm.
impl FromStr for Ticket {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_noise = |c: char| c.is_whitespace() || is_invisible(c) || "\"'`“”‘’<>.,".contains(c);
        let text = text.replace(is_noise, "");
        let (_, body) = text.split_once(TICKET).ok_or("That is not a ticket. A ticket starts with keylend_enrol_.")?;
        let read = URL_SAFE_NO_PAD.decode(body).ok().and_then(|json| serde_json::from_slice(&json).ok());
        read.ok_or("That ticket is incomplete. Copy it again, whole and with nothing after it.")
    }
}

/// The body of `POST /klock/enrol`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Enrolling {
    pub secret: String,
    pub key: PublicKey,
    pub approval_key: PublicKey,
    pub computer: String,
}

/// The answer to enrolling, checking in and stepping up.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub grant: String,
    pub keyset: String,
}
