//! Calling one tool, by the route that its credential is good for, and reading the answer.

use keylend_gate::Reply;
use reqwest::Method;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::fault::Confirmation;
use crate::http::{self, Errand, Http, Request};
use crate::worker::Endpoint;
use crate::{Credential, Fault};

const LONGEST_REFUSAL: usize = 8192;

pub(crate) enum Answer {
    /// The API's own JSON.
    Plain(String),
    Mcp(ToolResult),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolResult {
    content: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    #[serde(default)]
    is_error: bool,
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type")]
    _kind: String,
    text: Option<String>,
}

/// `arguments` is JSON, and is sent as it is.
pub(crate) async fn account_tool(
    http: &Http,
    credential: &Credential,
    errand: Errand,
    tool: &str,
    arguments: &str,
) -> Result<Answer, Fault> {
    if !credential.is_delegated() {
        let endpoint = Endpoint { http, url: credential.addresses.account_tools(), credential: Some(credential) };
        return mcp_tool(&endpoint, errand, tool, arguments).await?.unless_asking();
    }
    let (url, body) = (credential.addresses.api(&["security", "mcp", "call"]), Some(named("tool", tool, arguments)));
    let body = http
        .send(&Request { errand, method: Method::POST, url, credential: Some(credential), body, is_mcp: false })
        .await?;
    match ToolResult::read(&body) {
        Some(result) => result.checked(true),
        None if body.trim().is_empty() => Ok(Answer::Plain("{}".into())),
        None => serde_json::from_str::<IgnoredAny>(&body).map(|_| Answer::Plain(body)).map_err(|_| Fault::Garbled),
    }?
    .unless_asking()
}

pub(crate) async fn mcp_tool(
    endpoint: &Endpoint<'_>,
    errand: Errand,
    tool: &str,
    arguments: &str,
) -> Result<Answer, Fault> {
    let result = endpoint.request(errand, "tools/call", &named("name", tool, arguments)).await?;
    ToolResult::read(result.get()).ok_or(Fault::Garbled)?.checked(false)
}

pub(crate) async fn prompt(endpoint: &Endpoint<'_>, name: &str, arguments: &str) -> Result<Reply, Fault> {
    #[derive(Serialize, Deserialize)]
    struct Prompt<'a> {
        #[serde(borrow, skip_serializing_if = "Option::is_none")]
        description: Option<&'a RawValue>,
        messages: &'a RawValue,
    }
    let result = endpoint.request(Errand::Read, "prompts/get", &named("name", name, arguments)).await?;
    let prompt = serde_json::from_str::<Prompt<'_>>(result.get()).and_then(|prompt| to_raw_value(&prompt));
    prompt.map(|prompt| Reply::raw(prompt.get())).map_err(|_| Fault::Garbled)
}

pub(crate) fn named(key: &str, name: &str, arguments: &str) -> String {
    format!(r#"{{"{key}":{},"arguments":{arguments}}}"#, Value::from(name))
}

impl ToolResult {
    fn read(json: &str) -> Option<Self> {
        let result: Self = serde_json::from_str(json).ok().filter(|_| json.trim_start().starts_with('{'))?;
        result.blocks().is_some().then_some(result)
    }

    fn blocks(&self) -> Option<Vec<Block>> {
        serde_json::from_str(self.content.get()).ok()
    }

    fn text(&self) -> String {
        self.blocks().into_iter().flatten().filter_map(|block| block.text).collect::<Vec<_>>().join("\n")
    }

    /// The MCP endpoint passes the API's refusals on as text, which is that refusal's JSON or begins with its code.
    fn checked(self, delegated: bool) -> Result<Answer, Fault> {
        if !self.is_error {
            return Ok(Answer::Mcp(self));
        }
        let text = self.text();
        if let Some(asking) = asking_in(&text) {
            return Err(asking);
        }
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let field = |key| json.get(key).and_then(Value::as_str);
        let code = match field("error").or_else(|| text.split([':', ' ']).next()) {
            _ if text.contains("prorm step-up") => "step_up_required",
            code => code.unwrap_or_default(),
        };
        Err(http::refused(200, code, field("message").unwrap_or(&text), delegated))
    }
}

/// A request for confirmation that is the whole of `text`. One that is merely quoted in data is not.
fn asking_in(text: &str) -> Option<Fault> {
    if text.starts_with("confirmation required") {
        return http::confirmation_in(text).map(Fault::Confirm);
    }
    let json: Value = serde_json::from_str(text).ok()?;
    let field = |key| json.get(key).and_then(Value::as_str);
    let token = || {
        field("confirm").map(|token| Confirmation(token.into())).or_else(|| http::confirmation_in(field("message")?))
    };
    (field("error")? == "confirmation_required").then(|| token().map_or(Fault::Garbled, Fault::Confirm))
}

impl Answer {
    /// The service may ask for confirmation without marking its answer as an error.
    fn unless_asking(self) -> Result<Self, Fault> {
        let asking = match &self {
            Self::Plain(json) if json.len() <= LONGEST_REFUSAL => asking_in(json),
            Self::Mcp(result) if result.content.get().len() <= LONGEST_REFUSAL => asking_in(&result.text()),
            Self::Plain(_) | Self::Mcp(_) => None,
        };
        asking.map_or(Ok(self), Err)
    }

    /// `None` if it holds no JSON.
    pub fn data(&self) -> Option<Value> {
        match self {
            Self::Plain(json) => serde_json::from_str(json).ok(),
            Self::Mcp(ToolResult { structured_content: Some(json), .. }) => serde_json::from_str(json.get()).ok(),
            Self::Mcp(result) => serde_json::from_str(&result.text()).ok(),
        }
    }

    pub fn into_reply(self) -> Reply {
        match self {
            Self::Plain(json) => Reply::text(&json),
            Self::Mcp(result) => {
                to_raw_value(&result).map_or_else(|_| Reply::text(&result.text()), |raw| Reply::raw(raw.get()))
            }
        }
    }
}

/// The array in an answer: the answer itself, or one under any of `keys`, perhaps inside a wrapper.
pub(crate) fn array_in<'a>(data: &'a Value, keys: &[&str]) -> Option<(&'a Value, &'a [Value])> {
    let own = data.as_array().or_else(|| keys.iter().find_map(|key| data.get(key)?.as_array()));
    own.map(|items| (data, items.as_slice()))
        .or_else(|| ["result", "data"].iter().find_map(|key| array_in(data.get(key)?, keys)))
}

/// An id may be written as a string or as a number.
pub(crate) fn id_text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into).or_else(|| value.as_number().map(ToString::to_string))
}
