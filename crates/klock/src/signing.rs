//! Signed requests: RFC 9421 for the signature, and RFC 9530 for the body's digest.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue, Uri};
use jiff::Timestamp;
use sfv::{BareItem, Dictionary, FieldType, InnerList, ListEntry, Parser};
use sha2::{Digest, Sha256};

use crate::Denial::{self, SignatureInvalid};
use crate::{PublicKey, SCHEME, SecretKey, random_text};

/// In seconds, either way.
pub const MOST_SKEW: u64 = 60;
const LABEL: &str = "klock";
const DIGEST: &str = "content-digest";
const INPUT: &str = "signature-input";
const SIGNATURE: &str = "signature";
const NONCE_LENGTHS: std::ops::RangeInclusive<usize> = 16..=128;

pub struct Message<'a> {
    pub method: &'a str,
    /// Whole, as its sender wrote it.
    pub url: &'a str,
    pub headers: &'a HeaderMap,
}

/// The grant in a request's `Authorization`, if that names our scheme.
pub fn grant_in(headers: &HeaderMap) -> Option<&str> {
    let (scheme, grant) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case(SCHEME).then(|| grant.trim())
}

impl Message<'_> {
    /// Returns the nonce, which has still to be claimed. The body has still to be held to its digest.
    pub fn verify(&self, key: &PublicKey, now: Timestamp) -> Result<String, Denial> {
        let input = self.verified_input(key)?;
        let covers = |name: &str| input.items.iter().any(|item| text(&item.bare_item) == Some(name));
        if !self.required().all(covers) {
            return Err(SignatureInvalid("it must cover @method, @target-uri, content-digest and any authorization"));
        }
        let number = |name: &str| input.params.get(name).and_then(BareItem::as_integer).map(i64::from);
        let nonce = input.params.get("nonce").and_then(text).filter(|nonce| NONCE_LENGTHS.contains(&nonce.len()));
        let (created, nonce) = number("created")
            .zip(nonce)
            .ok_or(SignatureInvalid("it needs created, and a nonce of 16 to 128 characters"))?;
        if input.params.get("alg").is_some_and(|algorithm| text(algorithm) != Some("ed25519")) {
            return Err(SignatureInvalid("its alg must be ed25519"));
        }
        let is_timely = created.abs_diff(now.as_second()) <= MOST_SKEW
            && number("expires").is_none_or(|end| now.as_second() <= end);
        if is_timely { Ok(nonce.into()) } else { Err(Denial::ClockSkew) }
    }

    fn required(&self) -> impl Iterator<Item = &'static str> {
        ["@method", "@target-uri", DIGEST]
            .into_iter()
            .chain(self.headers.contains_key(AUTHORIZATION).then_some("authorization"))
    }

    /// What a signature by `key` covers, whatever that is.
    fn verified_input(&self, key: &PublicKey) -> Result<InnerList, Denial> {
        let unreadable = || SignatureInvalid("Signature-Input or Signature is missing or malformed");
        let (inputs, signatures) =
            dictionary(self.headers, INPUT).zip(dictionary(self.headers, SIGNATURE)).ok_or_else(unreadable)?;
        let is_alone = inputs.len() == 1;
        let ours = inputs.into_iter().find(|(label, _)| is_alone || label.as_str() == LABEL);
        let Some((label, ListEntry::InnerList(input))) = ours else { return Err(unreadable()) };
        let signature = signatures.get(&label).and_then(bytes).ok_or_else(unreadable)?;
        let names = input.items.iter().map(|item| text(&item.bare_item).filter(|_| item.params.is_empty()));
        let names: Vec<&str> = names.collect::<Option<_>>().ok_or_else(unreadable)?;
        let params = vec![ListEntry::InnerList(input.clone())].serialize().ok_or_else(unreadable)?;
        let base = self
            .base(&names, &params)
            .ok_or(SignatureInvalid("it covers a part that the request lacks, or one twice"))?;
        match key.verifies(base.as_bytes(), signature) {
            true => Ok(input),
            false => Err(SignatureInvalid("it was not made by this device for this request")),
        }
    }

    fn base(&self, names: &[&str], params: &str) -> Option<String> {
        let (mut base, uri) = (String::new(), || self.url.parse::<Uri>().ok());
        for (place, name) in names.iter().enumerate() {
            (!names.iter().take(place).any(|earlier| earlier.eq_ignore_ascii_case(name))).then_some(())?;
            let value = match *name {
                "@method" => self.method.to_owned(),
                "@target-uri" => self.url.to_owned(),
                "@authority" => uri()?.authority()?.as_str().to_lowercase(),
                "@scheme" => uri()?.scheme_str()?.to_owned(),
                "@path" => uri()?.path().to_owned(),
                "@query" => format!("?{}", uri()?.query().unwrap_or_default()),
                header => field(self.headers, header)?,
            };
            base.extend(["\"", name, "\": ", &value, "\n"]);
        }
        Some(base + "\"@signature-params\": " + params)
    }
}

pub fn check_digest(headers: &HeaderMap, body: &[u8]) -> Result<(), Denial> {
    let digests = dictionary(headers, DIGEST).unwrap_or_default();
    let matches = digests.get("sha-256").and_then(bytes).is_some_and(|digest| *digest == *Sha256::digest(body));
    matches.then_some(()).ok_or(SignatureInvalid("Content-Digest does not hold the body's sha-256"))
}

/// Adds the digest and the signature to `headers`.
pub(crate) fn sign(key: &SecretKey, method: &str, url: &str, headers: &mut HeaderMap, body: &[u8]) -> Option<()> {
    let value = |text: String| HeaderValue::try_from(text).ok();
    headers.insert(DIGEST, value(format!("sha-256=:{}:", STANDARD.encode(Sha256::digest(body))))?);
    let message = Message { method, url, headers };
    let (names, created, nonce) =
        (Vec::from_iter(message.required()), Timestamp::now().as_second(), random_text().ok()?);
    let params = format!(r#"("{}");created={created};nonce="{nonce}";alg="ed25519""#, names.join("\" \""));
    let signature = STANDARD.encode(key.sign(message.base(&names, &params)?.as_bytes()));
    headers.insert(INPUT, value(format!("{LABEL}={params}"))?);
    headers.insert(SIGNATURE, value(format!("{LABEL}=:{signature}:"))?);
    Some(())
}

/// All of a header's lines, as one.
fn field(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(name).iter().map(|line| line.to_str().ok().map(str::trim));
    lines.collect::<Option<Vec<_>>>().filter(|lines| !lines.is_empty()).map(|lines| lines.join(", "))
}

fn dictionary(headers: &HeaderMap, name: &str) -> Option<Dictionary> {
    Parser::new(&field(headers, name)?).parse().ok()
}

fn text(item: &BareItem) -> Option<&str> {
    item.as_string().map(sfv::StringRef::as_str)
}

fn bytes(entry: &ListEntry) -> Option<&[u8]> {
    if let ListEntry::Item(item) = entry { item.bare_item.as_byte_sequence() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(pairs: &[(&'static str, &str)]) -> HeaderMap {
        pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    /// RFC 9421, appendices B.1.4 and B.2.6.
    #[test]
    fn the_rfcs_ed25519_vector_passes() {
        let pkcs8 = STANDARD.decode("MC4CAQAwBQYDK2VwBCIEIJ+DYvh6SEqVTm50DFtMDoQikTmiCqirVv9mWG9qfSnF").unwrap();
        let key = SecretKey::from_pkcs8(&pkcs8).unwrap();
        assert_eq!(key.public().to_string(), "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs");
        let names = ["date", "@method", "@path", "@authority", "content-type", "content-length"];
        let params = format!(r#"("{}");created=1618884473;keyid="test-key-ed25519""#, names.join("\" \""));
        let signature = "wqcAqbmYJ2ji2glfAMaRy4gruYYnx2nEFN2HN6jrnDnQCK1u02Gb04v9EDgwUPiu4A0w6vuQv5lIp5WPpBKRCw==";
        let headers = headers(&[
            ("date", "Tue, 20 Apr 2021 02:07:55 GMT"),
            ("content-type", "application/json"),
            ("content-length", "18"),
            (INPUT, &format!("sig-b26={params}")),
            (SIGNATURE, &format!("sig-b26=:{signature}:")),
        ]);
        let message = Message { method: "POST", url: "https://example.com/foo?param=Value&Pet=dog", headers: &headers };
        assert_eq!(message.verified_input(&key.public()).unwrap().items.len(), 6);
        assert_eq!(STANDARD.encode(key.sign(message.base(&names, &params).unwrap().as_bytes())), signature);
        assert!(Message { method: "PUT", ..message }.verified_input(&key.public()).is_err());
    }

    /// RFC 9530, appendix D.
    #[test]
    fn the_rfcs_digest_passes() {
        let headers = headers(&[(DIGEST, "sha-256=:X48E9qOokqqrvdts8nOJRJN3OWDUoyWxBf7kbu9DBPE=:")]);
        assert_eq!(check_digest(&headers, br#"{"hello": "world"}"#), Ok(()));
        assert!(check_digest(&headers, br#"{"hello": "World"}"#).is_err());
    }

    #[test]
    fn what_we_sign_is_accepted_for_a_minute_and_by_its_own_key_alone() {
        let (key, other) = (SecretKey::generate().unwrap(), SecretKey::generate().unwrap());
        let (url, mut headers) = ("https://example.com/mcp", headers(&[("authorization", "Klock a.b.c")]));
        sign(&key, "POST", url, &mut headers, b"{}").unwrap();
        let (message, now) = (Message { method: "POST", url, headers: &headers }, Timestamp::now());
        assert!(message.verify(&key.public(), now).is_ok());
        assert_eq!(message.verify(&other.public(), now).unwrap_err().code(), "signature_invalid");
        let later = now.checked_add(jiff::SignedDuration::from_secs(62)).unwrap();
        assert_eq!(message.verify(&key.public(), later), Err(Denial::ClockSkew));
    }
}
