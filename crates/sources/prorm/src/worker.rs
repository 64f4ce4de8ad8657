//! The service's MCP endpoints. They keep no session, so each request is one POST.

use reqwest::{Method, Url};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::http::{self, Errand, Http, Request};
use crate::{Credential, Fault};

const MOST_PAGES: usize = 20;
const METHOD_NOT_FOUND: &str = "method_not_found";

pub(crate) struct Endpoint<'a> {
    pub http: &'a Http,
    pub url: Url,
    pub credential: Option<&'a Credential>,
}

#[derive(Deserialize)]
struct Response {
    result: Option<Box<RawValue>>,
    error: Option<Complaint>,
}

#[derive(Deserialize)]
struct Complaint {
    code: i64,
    message: String,
}

impl Endpoint<'_> {
    /// `params` is JSON.
    pub async fn request(&self, errand: Errand, method: &str, params: &str) -> Result<Box<RawValue>, Fault> {
        let body = Some(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#));
        let request = Request {
            errand,
            method: Method::POST,
            url: self.url.clone(),
            credential: self.credential,
            body,
            is_mcp: true,
        };
        match response_in(&self.http.send(&request).await?).ok_or(Fault::Garbled)? {
            Response { result: Some(result), .. } => Ok(result),
            Response { error: Some(Complaint { code, message }), .. } => Err(match code {
                -32602 if message.starts_with("No such") => http::refused(404, "tool_not_found", "", false),
                -32601 => http::refused(404, METHOD_NOT_FOUND, &message, false),
                _ => match http::refused(400, "", &message, false) {
                    // Only these say that the request was never acted on.
                    Fault::Refused { .. } if !matches!(code, -32700 | -32600 | -32602) => Fault::Unavailable(500),
                    fault => fault,
                },
            }),
            Response { .. } => Err(Fault::Garbled),
        }
    }

    /// Every page of `tools` or `prompts`.
    pub async fn list(&self, what: &str) -> Result<Vec<Value>, Fault> {
        let (mut all, mut params) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let page = match self.request(Errand::Lookup, &format!("{what}/list"), &params.to_string()).await {
                Err(Fault::Refused { code, .. }) if code == METHOD_NOT_FOUND => break,
                page => page?,
            };
            let mut page: Value = serde_json::from_str(page.get()).map_err(|_| Fault::Garbled)?;
            all.append(page.get_mut(what).and_then(Value::as_array_mut).ok_or(Fault::Garbled)?);
            match page.get("nextCursor").filter(|cursor| cursor.is_string()) {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => break,
            }
        }
        Ok(all)
    }
}

/// The body is one JSON message, or a stream of events of which one is the response.
fn response_in(body: &str) -> Option<Response> {
    let is_answer = |response: &Response| response.result.is_some() || response.error.is_some();
    serde_json::from_str(body).ok().or_else(|| {
        body.replace("\r\n", "\n").split("\n\n").find_map(|event| {
            let data: Vec<&str> = event.lines().filter_map(|line| line.strip_prefix("data:")).collect();
            serde_json::from_str(&data.join("\n")).ok().filter(is_answer)
        })
    })
}
