//! Keeping a sign-in fresh. A refresh token may be good only once, and several processes share it.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use keylend_mcp_client::oauth::Grant;
use keylend_mcp_client::{Bearer, ClientError};
use keylend_store::{Home, Turn};
use keylend_wire::BoxFuture;
use parking_lot::Mutex;
use reqwest::Url;

use crate::reach::Sealed;

const LONGEST_WAIT_FOR_TURN: Duration = Duration::from_secs(35);

pub(crate) struct Renewal {
    home: Home,
    key: String,
    url: Url,
    grant: Mutex<Grant>,
}

impl Renewal {
    pub fn new(home: &Home, key: &str, url: &Url, grant: Grant) -> Self {
        Self { home: home.clone(), key: key.into(), url: url.clone(), grant: Mutex::new(grant) }
    }

    fn usable(&self, rejected: Option<&str>) -> Option<String> {
        self.grant.lock().access_token(Timestamp::now()).filter(|token| Some(&**token) != rejected)
    }

    async fn renew(&self, rejected: Option<&str>) -> Result<String, ClientError> {
        let turn =
            Turn::wait(&self.home, &format!("sign-in-{}", self.key), LONGEST_WAIT_FOR_TURN).await.map_err(failed)?;
        let _turn = turn.ok_or_else(|| failed("another renewal is taking too long"))?;
        // Another process may have renewed it meanwhile.
        let mut sealed = Sealed::read(&self.key).await.map_err(failed)?;
        let stored = sealed.grant.take().ok_or(ClientError::Unauthorized(None))?;
        *self.grant.lock() = stored.clone();
        if let Some(token) = self.usable(rejected) {
            return Ok(token);
        }
        let renewed = stored.renewed(&self.url).await?;
        *self.grant.lock() = renewed.clone();
        Sealed { grant: Some(renewed), ..sealed }.write(&self.home, &self.key).await.map_err(failed)?;
        self.usable(None).ok_or(ClientError::Unauthorized(None))
    }
}

impl Bearer for Renewal {
    fn token(self: Arc<Self>, rejected: Option<String>) -> BoxFuture<'static, Result<String, ClientError>> {
        Box::pin(async move {
            match self.usable(rejected.as_deref()) {
                Some(token) => Ok(token),
                // In a task of its own: a cancelled call must not lose the new refresh token.
                None => tokio::spawn(async move { self.renew(rejected.as_deref()).await }).await.map_err(failed)?,
            }
        })
    }
}

fn failed(why: impl ToString) -> ClientError {
    ClientError::SignIn(why.to_string().trim_end_matches('.').into())
}
