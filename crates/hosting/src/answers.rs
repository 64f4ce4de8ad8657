//! Answers in JSON, and refusals as `{error, message}`.

use axum::body::Body;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use keylend_klock::Denial;
use keylend_owner::Problem;
use keylend_policy::{Capabilities, Capability, Ended};
use keylend_store::StoreError;
use serde_json::{Value, json};

pub(crate) type Answer = Result<Response, Refused>;

#[derive(Debug)]
pub(crate) struct Refused {
    pub status: StatusCode,
    pub code: &'static str,
    message: String,
    /// The scheme of the credential that was turned down.
    scheme: &'static str,
}

impl Refused {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        let message = message.to_string();
        let said_once = message.strip_prefix(code).and_then(|rest| rest.strip_prefix(": ")).map(str::to_owned);
        Self { status, code, message: said_once.unwrap_or(message), scheme: "Bearer" }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid_request", message)
    }

    pub fn unauthorised(code: &'static str, message: impl ToString) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, code, message)
    }

    #[must_use]
    pub fn of_a_device(self) -> Self {
        Self { scheme: keylend_klock::SCHEME, ..self }
    }

    pub fn lacking(capability: Capability) -> Self {
        Self::new(StatusCode::FORBIDDEN, "capability_missing", format!("This needs {}.", capability.id()))
    }

    /// The cause may name the owner's files, so it goes to the log alone.
    pub fn unavailable(cause: impl std::fmt::Display) -> Self {
        tracing::error!("keylend serve: {cause}");
        let message = "The server can't check this request. Nothing was done. Its owner can run: keylend doctor";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "capabilities_unavailable", message)
    }
}

impl From<StoreError> for Refused {
    fn from(error: StoreError) -> Self {
        Self::unavailable(error)
    }
}

impl From<Denial> for Refused {
    fn from(denial: Denial) -> Self {
        Self::unauthorised(denial.code(), denial).of_a_device()
    }
}

impl From<Problem> for Refused {
    fn from(problem: Problem) -> Self {
        if matches!(problem, Problem::Invalid { .. }) { Self::invalid(problem) } else { Self::unavailable(problem) }
    }
}

impl From<Ended> for Refused {
    fn from(ended: Ended) -> Self {
        match ended {
            Ended::Paused => Self::new(StatusCode::LOCKED, "session_frozen", ended),
            Ended::Revoked => Self::unauthorised("token_revoked", ended),
            Ended::Expired | Ended::Idle | Ended::SessionOver => Self::unauthorised("token_expired", ended),
        }
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let mut response = value(self.status, &json!({"error": self.code, "message": self.message}));
        let extra = match self.status {
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, format!("{} error=\"{}\"", self.scheme, self.code))),
            StatusCode::TOO_MANY_REQUESTS => Some((RETRY_AFTER, "60".into())),
            _ => None,
        };
        response.headers_mut().extend(extra.and_then(|(name, text)| Some((name, HeaderValue::try_from(text).ok()?))));
        response
    }
}

pub(crate) fn value(status: StatusCode, value: &Value) -> Response {
    raw(status, value.to_string())
}

pub(crate) fn raw(status: StatusCode, json: String) -> Response {
    (status, [(CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(json)).into_response()
}

pub(crate) fn time(at: Timestamp) -> String {
    format!("{at:.3}")
}

/// In the order of the alphabet.
pub(crate) fn ids(capabilities: Capabilities) -> Vec<&'static str> {
    let mut ids: Vec<_> = capabilities.iter().map(Capability::id).collect();
    ids.sort_unstable();
    ids
}
