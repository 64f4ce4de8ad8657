//! Reading a request's body, within limits. It is read only once its sender is known.

use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use keylend_policy::text::{grouped, shorten};
use keylend_wire::check_strictly;
use serde::Deserialize;

use crate::answers::Refused;

/// As on stdio.
pub(crate) const CALL: usize = 16 << 20;
/// For a guest, and for whatever carries no rows.
pub(crate) const SMALL: usize = 64 << 10;
const LONGEST_SENDING: Duration = Duration::from_secs(30);

pub(crate) async fn read(headers: &HeaderMap, body: Body, limit: usize) -> Result<Bytes, Refused> {
    if body.is_end_stream() {
        return Ok(Bytes::new());
    }
    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
    if !kind.is_some_and(|kind| kind.trim().eq_ignore_ascii_case("application/json")) {
        let message = "Send the header Content-Type: application/json.";
        return Err(Refused::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_media_type", message));
    }
    let too_large = || {
        let message = format!("The body is over the limit of {} KiB.", grouped(limit as u64 >> 10));
        Refused::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(LONGEST_SENDING, Limited::new(body, limit).collect()).await {
        Ok(Ok(collected)) => Ok(collected.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(_)) => Err(Refused::invalid("The body was cut short.")),
        Err(_) => {
            let message = format!("The body did not arrive within {} seconds.", LONGEST_SENDING.as_secs());
            Err(Refused::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message))
        }
    }
}

pub(crate) fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Refused> {
    let unreadable =
        |why: &dyn std::fmt::Display| Refused::invalid(shorten(&format!("The body can't be read: {why}."), 300));
    let text = str::from_utf8(body).map_err(|why| unreadable(&why))?.trim();
    if !text.starts_with('{') {
        return Err(unreadable(&"it must be a JSON object"));
    }
    check_strictly(text, None).and_then(|_| serde_json::from_str(text)).map_err(|why| unreadable(&why))
}
