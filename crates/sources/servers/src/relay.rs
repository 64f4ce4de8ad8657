//! Sending one request on to a server, and saying what came of it.

use std::sync::Arc;

use keylend_gate::{Failure, Permitted, Reply};
use keylend_mcp_client::{ClientError, Errand};
use keylend_policy::Refusal;
use keylend_policy::text::counted;
use keylend_wire::Members;

use crate::ServerError;
use crate::catalog::{Entry, Server};
use crate::source::Request;
use crate::upstream::{Connection, NotReady, Ready};

pub(crate) struct Relay<'a> {
    pub server: &'a Server,
    /// What the server must still offer, just as it was pinned.
    pub pinned: Option<&'a Entry>,
    pub call: &'a Permitted<Request>,
    pub is_change: bool,
}

impl Relay<'_> {
    /// With `afresh`, the server is asked for its definitions again first.
    pub async fn ready(&self, afresh: bool) -> Result<Ready, Failure> {
        let requester = self.call.requester();
        let elicitation = requester.as_ref().and_then(|requester| requester.elicitation());
        let ready = self.call.cancel().run_until_cancelled(self.server.upstream.ready(elicitation, afresh)).await;
        let ready = ready.ok_or(Failure::Cancelled)?.map_err(|not_ready| self.unavailable(not_ready))?;
        if self.pinned.is_some_and(|entry| ready.offered.get(&entry.key) != Some(&entry.digest)) {
            return Err(Refusal::NoSuchTool.into());
        }
        self.call.still_stands()?;
        Ok(ready)
    }

    pub async fn send(&self, method: &str, params: Members<'_>, afresh: bool) -> Result<Reply, Failure> {
        let definition = self.pinned.map(|entry| &*entry.tool.definition);
        let still_stands = || self.call.still_stands().is_ok();
        let errand = Errand {
            requester: self.call.requester(),
            is_change: self.is_change,
            definition,
            last_word: Some(&still_stands),
        };
        let (params, errand) = (&params, &errand);
        let request = |to: Arc<Connection>| async move { to.client.request(method, params.clone(), errand).await };
        let mut result = self.attempt(afresh, request).await?;
        self.server.naming.mark_all(&mut result);
        Ok(Reply(result))
    }

    /// Runs `request` on the server, and once more if the server's session turns out to have ended.
    pub async fn attempt<T, F>(&self, afresh: bool, request: impl Fn(Arc<Connection>) -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, ClientError>>,
    {
        let mut may_repeat = true;
        loop {
            let request = request(self.ready(afresh).await?.connection);
            let outcome =
                self.call.cancel().run_until_cancelled(request).await.ok_or_else(|| match self.is_change {
                    true => Failure::OutcomeUnknown(format!(
                        "The call was cancelled while the server {} had it.",
                        self.server.title
                    )),
                    false => Failure::Cancelled,
                })?;
            // Only a request that the server never took is sent again.
            if !(matches!(outcome, Err(ClientError::Ended)) && std::mem::take(&mut may_repeat)) {
                return self.outcome(outcome);
            }
        }
    }

    fn outcome<T>(&self, outcome: Result<T, ClientError>) -> Result<T, Failure> {
        if matches!(outcome, Err(ClientError::Withdrawn)) {
            return Err(self.call.still_stands().err().unwrap_or(Failure::Cancelled));
        }
        self.server.upstream.note(&outcome);
        outcome.map_err(|error| match error {
            ClientError::Rpc(error) => Failure::Relayed(error),
            error if self.is_change && error.leaves_doubt() => {
                Failure::OutcomeUnknown(format!("The server {} gave no answer. {error}", self.server.title))
            }
            error => self.unavailable(NotReady { fault: error.into(), back_off: None }),
        })
    }

    fn unavailable(&self, NotReady { fault, back_off }: NotReady) -> Failure {
        let next = match (&fault, back_off) {
            (ServerError::Client(ClientError::Unauthorized(_)), _) => {
                "The owner can sign in again, or give it a new key, in the Keylend app.".into()
            }
            (_, Some(wait)) => {
                format!("Keylend will try it again if you call after {}.", counted(wait.as_secs() + 1, "second"))
            }
            (_, None) => "Try again. If this goes on, the owner can check the server in the Keylend app.".into(),
        };
        Failure::new(
            "server_unavailable",
            format!("There is no result from the server {}. {fault} {next}", self.server.title),
        )
    }
}
