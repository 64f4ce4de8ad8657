//! One HTTP/1.1 response, read from the bytes that have arrived so far.

use std::borrow::Cow;

use crate::Result;
use crate::http::header;

pub struct Answer<'a> {
    pub status: &'a str,
    pub body: Cow<'a, [u8]>,
    pub closes: bool,
}

impl<'a> Answer<'a> {
    /// `None` until all of it is there.
    pub fn read(bytes: &'a [u8]) -> Result<Option<Self>> {
        let Some(end) = find(bytes, b"\r\n\r\n") else { return Ok(None) };
        let (head, rest) = (str::from_utf8(&bytes[..end])?, &bytes[end + 4..]);
        let body = match (header(head, "content-length"), header(head, "transfer-encoding")) {
            (Some(length), _) => rest.get(..length.parse()?).map(Cow::Borrowed),
            (None, Some("chunked")) => chunks(rest)?.map(Cow::Owned),
            _ => return Err(format!("an answer of no stated length: {head:.300}").into()),
        };
        let status = head.split(' ').nth(1).unwrap_or_default();
        let closes = header(head, "connection").is_some_and(|value| value.eq_ignore_ascii_case("close"));
        Ok(body.map(|body| Self { status, body, closes }))
    }

    /// Fails unless it is a success that holds each of `expected`.
    pub fn check(&self, expected: &[String]) -> Result<()> {
        let body = str::from_utf8(&self.body)?;
        let is_error = body.contains(r#""isError":true"#) || body.contains(r#""error":{"#);
        if self.status != "200" || is_error || !expected.iter().all(|text| body.contains(text)) {
            return Err(format!("wanted {expected:?}, got {} {body:.300}", self.status).into());
        }
        Ok(())
    }
}

fn chunks(mut rest: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(end) = find(rest, b"\r\n") {
        let size = u32::from_str_radix(str::from_utf8(&rest[..end])?, 16)? as usize;
        let Some((chunk, after)) = rest[end + 2..].split_at_checked(size + 2) else { break };
        if size == 0 {
            return Ok(Some(body));
        }
        body.extend_from_slice(&chunk[..size]);
        rest = after;
    }
    Ok(None)
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window == wanted)
}
