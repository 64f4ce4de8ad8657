//! A call at each stage of its way through the gate.

use std::sync::Arc;

use keylend_store::View;
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use crate::EffectDigest;

/// A call as it arrives, trusted for nothing.
pub struct Call {
    pub tool: String,
    pub arguments: Option<Box<RawValue>>,
    pub cancel: CancellationToken,
}

/// A call that its token allows, which a source may look into but not carry out.
pub struct Permitted<R> {
    pub(crate) request: Arc<R>,
    pub(crate) view: Arc<View>,
    pub(crate) cancel: CancellationToken,
    pub(crate) must_ask: bool,
}

impl<R> Permitted<R> {
    pub fn request(&self) -> &R {
        &self.request
    }

    /// The caller's token and sources, as last checked.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The source has already answered [`Failure::ApprovalRequired`](crate::Failure::ApprovalRequired) to this call.
    pub fn must_ask(&self) -> bool {
        self.must_ask
    }

    pub fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }
}

/// Proof that a call may run, once. It owns the call, so nobody can clear one thing and send another.
///
/// Only the gate makes one:
///
/// ```compile_fail,E0451
/// fn forge(call: keylend_gate::Permitted<()>) -> keylend_gate::Cleared<()> {
///     keylend_gate::Cleared { call, approved_effect: None }
/// }
/// ```
#[must_use]
pub struct Cleared<R> {
    pub(crate) call: Permitted<R>,
    pub(crate) approved_effect: Option<EffectDigest>,
}

impl<R> Cleared<R> {
    pub fn call(&self) -> &Permitted<R> {
        &self.call
    }

    /// The effect that a person approved. Without one, the call may only read or plainly add.
    pub fn approved_effect(&self) -> Option<EffectDigest> {
        self.approved_effect
    }
}

/// An MCP result, as one line of JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply(String);

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::new(text, false)
    }

    /// `result` is a JSON object with at least one member, and no `_meta` or `resultType`.
    pub fn raw(result: &RawValue) -> Self {
        // In valid JSON a line end can only be spacing.
        Self(result.get().replace(['\n', '\r'], " "))
    }

    pub(crate) fn error(text: &str) -> Self {
        Self::new(text, true)
    }

    fn new(text: &str, is_error: bool) -> Self {
        #[derive(serde::Serialize)]
        #[serde(tag = "type", rename = "text")]
        struct Text<'a> {
            text: &'a str,
        }
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        struct ToolResult<'a> {
            content: [Text<'a>; 1],
            is_error: bool,
        }
        // Strings and booleans always serialise.
        Self(serde_json::to_string(&ToolResult { content: [Text { text }], is_error }).unwrap_or_default())
    }

    pub fn into_json(self) -> String {
        self.0
    }
}
