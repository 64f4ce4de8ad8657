//! The AI app, as a server may reach it while one of its requests runs.

use std::pin::Pin;

use crate::Members;

pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

pub trait Requester: Send + Sync {
    /// The members of the request's params, `_meta` among them, that mean nothing to Keylend.
    fn extras(&self) -> Members<'_>;

    fn wants_progress(&self) -> bool;

    /// The params of a progress notification, under any token.
    fn progress(&self, params: Members<'_>);

    /// The `elicitation` capability that it declared, as JSON.
    fn elicitation(&self) -> Option<&str>;

    /// Puts questions to its user: the params of an `elicitation/create` under each key.
    /// Returns the results under the same keys, or `None` if there will be none.
    fn elicit(&self, questions: Members<'static>) -> BoxFuture<'_, Option<Members<'static>>>;
}
