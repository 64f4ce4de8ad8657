//! A call at each stage of its way through the gate.

use std::sync::Arc;
use std::time::Instant;

use keylend_store::{Receipt, View};
use keylend_wire::{Members, Requester, quoted};
use tokio_util::sync::CancellationToken;

use crate::standing::Standing;
use crate::{EffectDigest, Failure};

const LONGEST_INDENTED: usize = 16 << 10;

/// A call as it arrives, trusted for nothing.
pub struct Call {
    pub tool: String,
    /// JSON.
    pub arguments: Option<String>,
    pub cancel: CancellationToken,
    /// The way back to the AI app, when it can be told of progress or asked, or sent more than arguments.
    pub requester: Option<Arc<dyn Requester>>,
    pub ticketing: Ticketing,
    /// It is judged as things stand at some time after this.
    pub arrived: Instant,
}

/// When a call that needs approval is handed a ticket. None of these lets it run without that approval.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ticketing {
    /// Once it has waited for as long as it can.
    AfterWaiting,
    /// Also when nobody can be asked yet, or its own ticket is spent: its caller is far from the window.
    Readily,
    /// As that, and a first call does not wait at all.
    AtOnce,
}

impl Call {
    pub fn new(tool: String, arguments: Option<String>, cancel: CancellationToken) -> Self {
        Self { tool, arguments, cancel, requester: None, ticketing: Ticketing::AfterWaiting, arrived: Instant::now() }
    }
}

/// A call that its token allows, which a source may look into but not carry out.
pub struct Permitted<R> {
    pub(crate) request: Arc<R>,
    pub(crate) view: Arc<View>,
    pub(crate) cancel: CancellationToken,
    pub(crate) must_ask: bool,
    pub(crate) arrived: Instant,
    pub(crate) requester: Option<Arc<dyn Requester>>,
    /// Of a change that is being run.
    pub(crate) standing: Option<Arc<Standing>>,
}

impl<R> Clone for Permitted<R> {
    fn clone(&self) -> Self {
        let Self { request, view, cancel, must_ask, arrived, requester, standing } = self;
        let (request, view, cancel) = (request.clone(), view.clone(), cancel.clone());
        let (requester, standing) = (requester.clone(), standing.clone());
        Self { request, view, cancel, must_ask: *must_ask, arrived: *arrived, requester, standing }
    }
}

impl<R> Permitted<R> {
    pub fn request(&self) -> &R {
        &self.request
    }

    /// The caller's token and sources, as last checked.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The source has already answered [`Failure::ApprovalRequired`] to this call.
    pub fn must_ask(&self) -> bool {
        self.must_ask
    }

    /// An answer has to hold every change that was made before this.
    pub fn arrived(&self) -> Instant {
        self.arrived
    }

    pub fn cancel(&self) -> &CancellationToken {
        &self.cancel
    }

    /// Fails if the call has been cancelled, or is a change whose access or approval has ended since it was cleared.
    /// It reads the state, so it would deadlock inside a read or a write of that.
    pub fn still_stands(&self) -> Result<(), Failure> {
        if self.cancel.is_cancelled() {
            return Err(Failure::Cancelled);
        }
        self.standing.as_ref().map_or(Ok(()), |standing| standing.check())
    }

    pub fn requester(&self) -> Option<Arc<dyn Requester>> {
        self.requester.clone()
    }
}

/// Proof that a call may run, once. It owns the call, so nobody can clear one thing and send another.
///
/// Only the gate makes one:
///
/// ```compile_fail,E0451
/// fn forge(call: keylend_gate::Permitted<()>) -> keylend_gate::Cleared<()> {
///     keylend_gate::Cleared { call, approved_effect: None, approver: None, receipt: None }
/// }
/// ```
#[must_use]
pub struct Cleared<R> {
    pub(crate) call: Permitted<R>,
    pub(crate) approved_effect: Option<EffectDigest>,
    pub(crate) approver: Option<String>,
    pub(crate) receipt: Option<Receipt>,
}

impl<R> Cleared<R> {
    pub fn call(&self) -> &Permitted<R> {
        &self.call
    }

    /// The effect that a person approved. Without one, the call may only read or plainly add.
    pub fn approved_effect(&self) -> Option<EffectDigest> {
        self.approved_effect
    }

    /// Who approved it, if they did so from another computer.
    pub fn approver(&self) -> Option<&str> {
        self.approver.as_deref()
    }

    /// The call's line in History, which is on disk already unless the call only reads.
    pub fn receipt(&self) -> Option<Receipt> {
        self.receipt
    }
}

/// An MCP result that belongs to no era.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply(pub Members<'static>);

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::new(text, "false")
    }

    /// `result` is a JSON object.
    pub fn raw(result: &str) -> Self {
        Self(Members::of(result).unwrap_or_default().into_owned())
    }

    /// `value` is an object. It is given both as `structuredContent` and as text, which is indented unless it is long.
    pub fn structured(value: &impl serde::Serialize) -> Self {
        // Deep indentation can make a value a hundred times as long.
        let indented = |json: &String| {
            if json.len() > LONGEST_INDENTED { Ok(json.clone()) } else { serde_json::to_string_pretty(value) }
        };
        match serde_json::to_string(value).and_then(|json| Ok((indented(&json)?, json))) {
            Ok((text, json)) => Self(Self::text(&text).0.with("structuredContent", json)),
            Err(error) => Self::error(&format!("internal_error: {error}")),
        }
    }

    #[must_use]
    pub fn failed(self) -> Self {
        Self(self.0.with("isError", "true"))
    }

    pub(crate) fn error(text: &str) -> Self {
        Self::new(text, "true")
    }

    fn new(text: &str, is_error: &'static str) -> Self {
        let content = [r#"[{"type":"text","text":"#, &quoted(text), "}]"].concat();
        Self(Members::default().with("content", content).with("isError", is_error))
    }

    /// Its first piece of text.
    pub fn words(&self) -> String {
        let blocks = self.0.items("content").unwrap_or_default();
        blocks.into_iter().find_map(|block| Members::of(block)?.text("text")).unwrap_or_default()
    }

    /// What the tool said, if it reported a failure.
    pub fn complaint(&self) -> Option<String> {
        (self.0.get("isError")? == "true").then(|| self.words())
    }

    pub fn into_json(self) -> String {
        self.0.json()
    }
}
